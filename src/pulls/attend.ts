// Answers a pull request: look, fetch, judge, look again, publish.
import { messageOf } from '../domain/errors.ts';
import type { Override } from '../domain/pull.ts';
import type { MergeGroup } from '../domain/wish.ts';
import type { PullRequest } from '../forge/forge.ts';
import { maskText } from '../secrets/mask.ts';
import { noteIgnored } from './amend.ts';
import { isCheckAsRecorded, isLeftUndecided, setRunning, setUnreviewed, setVerdict } from './check.ts';
import { mayWrite } from './commands.ts';
import { whyHeld } from './hold.ts';
import { type Bench, type Host, Interrupted, Overtaken } from './host.ts';
import { type Judged, judge } from './judge.ts';
import { type Orders, ordersOf } from './orders.ts';
import { fetchPull, nameOf } from './pinning.ts';
import { publish } from './publish.ts';
import { lookAgain, sawAnotherRun } from './races.ts';
import { leaveOvertaken, leaveUnreviewed, overrideWithoutReview } from './unreviewed.ts';
import { hasNews, isSummaryCurrent, type Visit, visit } from './visit.ts';

/** Each time that another run posts meanwhile, this one starts again from what both have found. */
const MOST_STARTS = 3;

export interface Errand {
  number: number;
  post: boolean;
  full?: boolean;
  /** A fork gets a model only when a maintainer asks. */
  holdsForks?: boolean;
  /** Do nothing where the summary and the check are current, and no command is waiting. */
  onlyIfNew?: boolean;
  /** Only these people's comments ask for it. Where none may write and no command is waiting, do nothing. */
  commenters?: string[];
  /** A verdict for this is known to be up, though the forge may not list it yet. */
  justPosted?: Pick<PullRequest, 'head' | 'baseBranch'>;
  /** Judge these commits in place of the head, and say so in the check alone. */
  group?: MergeGroup;
  /** Called before anything of it is posted. */
  onJudged?(judged: Judged): void;
}

export type Attended =
  | ({ outcome: 'judged'; url?: string } & Judged)
  /** The head or the base changed under the review. */
  | ({ outcome: 'overtaken'; why: string } & Judged)
  | { outcome: 'skipped'; why: string; override?: Override };

export async function attend(host: Host, errand: Errand): Promise<Attended> {
  for (let start = 1; ; start++) {
    const next = start === 1 ? errand : { ...errand, full: false, onlyIfNew: false, commenters: undefined };
    const attended = await attendOnce(await visit(host, errand.number, errand.post), next, start < MOST_STARTS);
    if (attended) return attended;
  }
}

/** Why there is nothing to do, if that is so. */
async function whyIdle(look: Visit, errand: Errand, isCurrent: boolean): Promise<string | undefined> {
  const { pull, permissionOf } = look;
  const { post, onlyIfNew, commenters, justPosted } = errand;
  if (post && pull.state !== 'open') return `it is ${pull.state}`;
  if (hasNews(look)) return undefined;
  if (commenters && !(await Promise.all(commenters.map(permissionOf))).some(mayWrite))
    return 'the comment is from someone who cannot write';
  const isJustPosted = justPosted?.head === pull.head && justPosted.baseBranch === pull.baseBranch;
  const isDone = onlyIfNew && (isCurrent ? await isCheckAsRecorded(look) : isJustPosted);
  return isDone ? 'nothing is new since the last review' : undefined;
}

/** `undefined` asks for another start. */
async function attendOnce(look: Visit, errand: Errand, mayRestart: boolean): Promise<Attended | undefined> {
  const { host, pull, conversation, commands, marks } = look;
  const { post, group, full } = errand;
  const isCurrent = isSummaryCurrent(look) && !group;
  const idle = await whyIdle(look, errand, isCurrent);
  if (idle) {
    if (post && pull.state === 'open' && (isCurrent || !errand.justPosted)) await noteIgnored(look);
    return { outcome: 'skipped', why: idle };
  }

  const commit = group?.head ?? pull.head;
  // A head that waits gets many looks, and a new check for each would use up the forge's limit on new content.
  const wasWaiting = post && !isCurrent && errand.onlyIfNew && (await isLeftUndecided(look, commit));
  // Before anything can fail, so that a verdict for another base does not stay up.
  if (post && !isCurrent && !wasWaiting) await setRunning(look, commit);
  let orders = ordersOf(commands, { pull, conversation, marks });
  let isJudged = false;
  try {
    const revisions = await fetchPull(host.repository, pull, conversation, group);
    return await host.atBench(revisions, group ? `queue/${pull.number}` : nameOf(pull), async (bench) => {
      const { pullRequests } = bench.settings;
      orders = ordersOf(commands, { pull, conversation, marks, ...pullRequests });
      if (host.keep) await host.keep(await (await import('./outcomes.ts')).recordsOf(orders, host, bench), bench);
      const mayWait = post && !isCurrent && !group && !orders.asked && !full;
      const held = mayWait && whyHeld(pull, pullRequests, errand.holdsForks ?? false);
      if (held) return { outcome: 'skipped', why: held, override: await leaveUnreviewed(look, commit, held, orders) };

      if (wasWaiting) await setRunning(look, commit);
      const judged = await judge(look, bench, orders, { full, isPosting: post, mayRecheck: post && !group });
      isJudged = true;
      errand.onJudged?.(judged);
      if (post && !group) return deliver({ first: look, bench, orders, judged }, errand, mayRestart);
      if (post) await setVerdict(look, judged.judgement);
      return { outcome: 'judged', ...judged };
    });
  } catch (error) {
    if (!post || error instanceof Interrupted) throw error;
    if (error instanceof Overtaken) {
      await (group
        ? setUnreviewed(look, commit, error.message)
        : leaveOvertaken(look, error.message, errand.holdsForks));
      throw error;
    }
    const why = await maskText(messageOf(error));
    if (!isJudged && overrideWithoutReview(look, orders))
      return { outcome: 'skipped', why, override: await leaveUnreviewed(look, commit, why, orders) };
    // A verdict that is up for this head stays true. The first error is the one to report.
    if (!isCurrent && !look.hasSetVerdict)
      await (isJudged ? setUnreviewed(look, commit, why) : leaveUnreviewed(look, commit, why, orders)).catch(() => {});
    throw error;
  }
}

async function deliver(
  { first, bench, orders, judged }: { first: Visit; bench: Bench; orders: Orders; judged: Judged },
  { holdsForks }: Errand,
  mayRestart: boolean,
): Promise<Attended | undefined> {
  const { moved, isRaced } = await lookAgain(first, bench.pin);
  if (moved) {
    const why = `the ${moved} changed during the review`;
    await leaveOvertaken(first, why, holdsForks);
    return { outcome: 'overtaken', why, ...judged };
  }
  if (isRaced && mayRestart) return undefined;
  const review = await publish(first, bench, orders, judged);
  if (mayRestart && (await sawAnotherRun(first, review))) return undefined;
  return { outcome: 'judged', url: review.url, ...judged };
}
