// What a run that fails leaves on the pull request.
import { type Override, outcomeOf } from '../../domain/pull.ts';
import type { Directives } from '../read/directives.ts';
import type { PullRequestView } from '../read/view.ts';
import type { ReviewedHead } from '../review-head.ts';
import { answerCommands, putOff } from './answers.ts';
import { setUnreviewed } from './check.ts';
import { commentOnUnposted, commentOnUnshared } from './unposted.ts';
import { leaveUnreviewed, overrideWithoutReview } from './unreviewed.ts';

/** How far a run has come. */
export interface Attempt {
  /** The head, or a merge group's. */
  commit: string;
  /** The verdict that is up for it stays true without this run. */
  isSettled: boolean;
  directives: Directives;
  reviewed?: ReviewedHead;
}

/** The first error is the one to report. */
const ignore = () => {};

/** Returns the override that passes the commit all the same, if one does. */
export async function leaveFailed(view: PullRequestView, attempt: Attempt, why: string): Promise<Override | undefined> {
  const { commit, isSettled, directives, reviewed } = attempt;
  if (reviewed) return leaveUnposted(view, attempt, reviewed, why).then(() => undefined);
  await commentOnUnshared(view).catch(ignore);
  const override = overrideWithoutReview(view, commit, directives);
  if (override) await leaveUnreviewed(view, commit, why, directives);
  else
    await (isSettled ? answerCommands(view, directives) : leaveUnreviewed(view, commit, why, directives)).catch(ignore);
  await putOff(view, waitingIn(view, directives), why).catch(ignore);
  return override;
}

const waitingIn = ({ commands }: PullRequestView, { refused }: Directives) =>
  commands.filter((one) => one.verb !== 'override' && !refused.some(({ command }) => command === one));

async function leaveUnposted(
  view: PullRequestView,
  { commit, isSettled, directives }: Attempt,
  reviewed: ReviewedHead,
  why: string,
) {
  const { pull, conversation } = view;
  const isAsItWas = isSettled && outcomeOf(reviewed.judgement) === conversation.summary?.record.outcome;
  if (!isAsItWas && !view.hasSetVerdict) await setUnreviewed(view, commit, why).catch(ignore);
  if (view.hasPosted || commit !== pull.head) return;
  await commentOnUnposted(view).catch(ignore);
  // The answer ties a request to this head.
  if (pull.isFork) await putOff(view, waitingIn(view, directives), why).catch(ignore);
}
