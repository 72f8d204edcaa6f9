// Answers what people have asked for beside a verdict. It runs once the verdict is up, and never alters the check.
import { isTurnedDown } from '../../infra/forge/forge.ts';
import { inline } from '../../report/markdown-text.ts';
import { helpComment } from '../../report/pulls/answer.ts';
import { maskText } from '../../secrets/mask.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { clip } from '../../util/text.ts';
import { draftDescription } from '../describe.ts';
import { currentFindings } from '../history/current-findings.ts';
import { Interrupted, Overtaken } from '../host.ts';
import { EDITED, type Request } from '../read/commands.ts';
import type { PullRequestView } from '../read/view.ts';
import { stillOpen, withPinnedPull } from './open.ts';
import { questionsIn, unansweredIn } from './questions.ts';
import { reply, respondTo } from './reply.ts';
import { respond } from './respond.ts';

export const mayHoldTalk = (view: PullRequestView): boolean => view.requests.length + unansweredIn(view).length > 0;

/** Returns whether a finding was conceded, which the summary has yet to say. */
export async function talk(view: PullRequestView): Promise<boolean> {
  let hasConceded = false;
  try {
    for (const request of view.requests.filter(({ verb }) => verb !== 'fix')) await carryOut(view, request);
    for (const question of await questionsIn(view)) {
      const answer = () =>
        withPinnedPull(view, async (change, directives) => {
          if (await reply(view, change, stillOpen(view, currentFindings(view, directives).open), question))
            hasConceded = true;
        });
      await orSayWhy(answer, (why) => respondTo(view, question, `This could not be answered: ${why}`));
    }
    // Last, since it takes longest.
    for (const request of view.requests.filter(({ verb }) => verb === 'fix')) await carryOut(view, request);
  } catch (error) {
    // A locked conversation must not fail every later review.
    if (!isTurnedDown(error)) throw error;
    view.host.notice(`Note: an answer could not be posted: ${messageOf(error)}`);
  }
  return hasConceded;
}

/** It needs neither git nor the settings, so it works where no review does. */
export async function answerHelp(view: PullRequestView): Promise<void> {
  for (const request of view.requests.filter(({ verb }) => verb === 'help')) await carryOut(view, request);
}

function carryOut(view: PullRequestView, request: Request): Promise<void> {
  const { verb, remark } = request;
  const work = async () => {
    if (verb === 'help') return respond(view, request, helpComment(), { isHelp: true });
    if (verb === 'describe') return respond(view, request, draftDescription(view));
    if (remark.isEdited) return respond(view, request, `This command was not carried out. ${EDITED}`);
    const act = verb === 'fix' ? (await import('./fix.ts')).offerFix : (await import('./remember.ts')).remember;
    return withPinnedPull(view, (change, directives) => act(view, request, change, directives));
  };
  return orSayWhy(work, (why) => respond(view, request, `This command was not carried out: ${why}`));
}

/** A failure is an answer too, or each later run would pay for the same try. */
async function orSayWhy(work: () => Promise<void>, say: (why: string) => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof CannotRun) || error instanceof Interrupted || error instanceof Overtaken) throw error;
    await say(inline(clip(await maskText(error.message), 1500)));
  }
}
