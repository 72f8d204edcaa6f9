// Answers a pull request: look, fetch, judge, look again, publish.

import { messageOf } from '../domain/errors.ts';
import { maskText } from '../secrets/mask.ts';
import { noteIgnored } from './amend.ts';
import { asideOf, tellQueued, tellUnshared } from './asides.ts';
import { isLeftUndecided, setRunning, setUnreviewed, setVerdict } from './check.ts';
import { type Attempt, leaveFailed } from './failure.ts';
import { whyHeld } from './hold.ts';
import { type Bench, type Host, Interrupted, Overtaken } from './host.ts';
import { FROM_STRANGER, isFromStrangers, isPassInDoubt, whyIdle } from './idle.ts';
import { type Judged, judge } from './judge.ts';
import { type Orders, ordersOf } from './orders.ts';
import { fetchPull, nameOf } from './pinning.ts';
import { publish } from './publish.ts';
import { lookAgain, sawAnotherRun } from './races.ts';
import type { Attended, Errand } from './request.ts';
import { marksFromElsewhere, openAt, openBeforeBench, withdrawDeleted } from './sharing.ts';
import { leaveOvertaken, leaveUnreviewed, withdrawFindings } from './unreviewed.ts';
import { hasNews, isSummaryCurrent, type Visit, visit } from './visit.ts';

/** Each time that another run posts meanwhile, this one starts again from what both have found. */
const MOST_STARTS = 3;

export async function attend(host: Host, errand: Errand): Promise<Attended> {
  for (let start = 1; ; start++) {
    const next = start === 1 ? errand : { ...errand, full: false, onlyIfNew: false, commenters: undefined };
    const look = await visit(host, errand.number, errand.post);
    const work = () => attendOnce(look, next, start < MOST_STARTS);
    const attended = await (host.savingOnSignal?.(() => tellUnshared(look), work) ?? work());
    if (attended) return attended;
  }
}

/** `undefined` asks for another start. */
async function attendOnce(look: Visit, errand: Errand, mayRestart: boolean): Promise<Attended | undefined> {
  const { host, pull, conversation, commands, marks } = look;
  const { post, group, full } = errand;
  const isCurrent = isSummaryCurrent(look) && !group;
  const idle = await whyIdle(look, errand);
  if (idle) {
    if (post && pull.state === 'open' && (isCurrent || !errand.justPosted)) await noteIgnored(look);
    // A mark outlasts its pull request, so a closed one can take it back.
    if (post) await withdrawDeleted(look);
    return { outcome: 'skipped', why: idle };
  }

  const commit = group?.head ?? pull.head;
  const isSettled = isCurrent && !isPassInDoubt(look);
  // A head that waits gets many looks, and a new check for each would use up the forge's limit on new content.
  const wasWaiting = post && !isSettled && errand.onlyIfNew && (await isLeftUndecided(look, commit));
  // Before anything can fail, so that a verdict for another base, or one that was taken back, does not stay up.
  if (post && !isSettled && !wasWaiting) await setRunning(look, commit);
  const attempt: Attempt = { commit, isSettled, orders: ordersOf(commands, { pull, conversation, marks }) };
  try {
    const revisions = await fetchPull(host.repository, pull, conversation, group);
    const { mergeBase } = group ? await fetchPull(host.repository, pull) : revisions;
    attempt.isSettled &&= mergeBase === conversation.summary?.record.mergeBase;
    attempt.orders = ordersOf(commands, { pull, conversation, marks, mergeBase });
    if (post) await withdrawDeleted(look);
    if (attempt.orders.override)
      look.alsoOpen = await openBeforeBench(look, { mergeBase: revisions.mergeBase, head: commit }, attempt.orders);
    return await host.atBench(revisions, group ? `queue/${pull.number}` : nameOf(pull), async (bench) => {
      const orders = ordersOf(commands, { pull, conversation, marks, mergeBase, ...bench.settings.pullRequests });
      attempt.orders = orders;
      look.marksElsewhere = await marksFromElsewhere(look, bench);
      if (orders.override) look.alsoOpen = await openAt(look, bench, orders);
      if (post) await host.shared.add({ facts: [], marks: orders.marks.filter((mark) => mark.pull === pull.number) });
      if (host.keep) await host.keep(await (await import('./outcomes.ts')).recordsOf(orders, host, bench), bench);
      const isEmpty = (await bench.objects.changes(revisions.mergeBase, commit)).length === 0;
      const why = isEmpty ? 'it changes nothing' : await whyWaiting(look, errand, bench, orders);
      if (why) {
        const override = post ? await leaveUnreviewed(look, commit, why, orders) : undefined;
        if (post && !group) await (isEmpty ? withdrawFindings(look) : noteIgnored(look));
        return { outcome: 'skipped', why, override };
      }

      if (wasWaiting) await setRunning(look, commit);
      const judged = await judge(look, bench, orders, { full, isPosting: post, isGroup: group !== undefined });
      attempt.judged = judged;
      if (!group) look.aside = asideOf(look, judged);
      errand.onJudged?.(judged);
      if (post && !group) return deliver({ first: look, bench, orders, judged }, errand, mayRestart);
      if (post) await setVerdict(look, judged.judgement).then(() => tellQueued(look, judged));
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
    const override = await leaveFailed(look, attempt, why);
    if (!override) throw error;
    return { outcome: 'skipped', why, override };
  }
}

/** Why the head gets no review until a maintainer asks, if that is so. */
async function whyWaiting(look: Visit, errand: Errand, { settings }: Bench, { asked }: Orders) {
  const { post, group, full, holdsForks = false } = errand;
  if (!post || group) return undefined;
  const isCurrent = isSummaryCurrent(look);
  // A waiting command may have been meant for another head.
  if (!(isCurrent && hasNews(look)) && (await isFromStrangers(look, errand))) return FROM_STRANGER;
  return isCurrent || asked || full ? undefined : whyHeld(look.pull, settings.pullRequests, holdsForks);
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
