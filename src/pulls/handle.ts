// Answers a pull request: look, fetch, judge, look again, publish, and then talk.

import { maskText } from '../secrets/mask.ts';
import { messageOf } from '../util/errors.ts';
import { marksFromElsewhere, openAt, openBeforePinning, withdrawDeleted } from './history/sharing.ts';
import { Interrupted, Overtaken, type PinnedChange, type PullRequestHost } from './host.ts';
import { FROM_STRANGER, isFromStrangers, isPassInDoubt, whyIdle } from './idle.ts';
import { noteIgnored } from './post/amend.ts';
import { releaseWaitingJob } from './post/awaited.ts';
import { isLeftUndecided, setRunning, setUnreviewed, setVerdict } from './post/check.ts';
import { type Attempt, leaveFailed } from './post/failure.ts';
import { publish } from './post/publish.ts';
import { commentOnQueued, commentOnUnshared, unpostedOf } from './post/unposted.ts';
import { leaveOvertaken, leaveUnreviewed, withdrawFindings } from './post/unreviewed.ts';
import { lookAgain, sawAnotherRun } from './races.ts';
import { type DirectiveContext, type Directives, directivesOf } from './read/directives.ts';
import { whyHeld } from './read/hold.ts';
import { fetchPull, nameOf } from './read/pinning.ts';
import { isPassedByPolicy } from './read/policy.ts';
import { hasNews, isSummaryCurrent, loadPullRequest, type PullRequestView } from './read/view.ts';
import type { PullRequestRequest, PullRequestResult } from './request.ts';
import { reviewHead } from './review-head.ts';
import { answerHelp, mayHoldTalk, talk } from './talk/talk.ts';

/** Each time that another run posts meanwhile, this one starts again from what both have found. */
const MAX_STARTS = 3;

/** The verdict comes first, so that no answer holds up a check. */
export async function handlePullRequest(
  host: PullRequestHost,
  request: PullRequestRequest,
): Promise<PullRequestResult> {
  const look = () => loadPullRequest(host, request.number, request.post);
  const view = await look();
  if (!request.post || request.group) return settleVerdict(view, request);
  const handled = await settleVerdict(view, request).catch(async (error) => {
    // The first error is the one to report.
    if (!(error instanceof Interrupted)) await answerHelp(view).catch(() => {});
    throw error;
  });
  if (handled.outcome === 'overtaken') return handled;
  // A review closes findings, and lets those who waited for one be heard.
  const now = handled.outcome === 'judged' && mayHoldTalk(view) ? await look() : view;
  if (now.pull.state !== 'open' || !(await talk(now))) return handled;
  const after = await look();
  // A head that came meanwhile has its own run.
  return isSummaryCurrent(after) ? settleVerdict(after, { ...request, full: false, onlyIfNew: false }) : handled;
}

async function settleVerdict(first: PullRequestView, request: PullRequestRequest): Promise<PullRequestResult> {
  const { host } = first;
  for (let start = 1; ; start++) {
    const next = start === 1 ? request : { ...request, full: false, onlyIfNew: false, commenters: undefined };
    const view = start === 1 ? first : await loadPullRequest(host, request.number, request.post);
    const work = () => handleOnce(view, next, start < MAX_STARTS);
    const handled = await (host.savingOnSignal?.(() => commentOnUnshared(view), work) ?? work());
    if (handled) return handled;
  }
}

/** `undefined` asks for another start. */
async function handleOnce(
  view: PullRequestView,
  request: PullRequestRequest,
  mayRestart: boolean,
): Promise<PullRequestResult | undefined> {
  const { host, pull, conversation, commands, marks } = view;
  const { post, group, full } = request;
  const isCurrent = isSummaryCurrent(view) && !group;
  const idle = await whyIdle(view, request);
  if (idle) {
    if (post && pull.state === 'open' && (isCurrent || !request.justPosted)) await noteIgnored(view);
    if (post && pull.state === 'open') await releaseWaitingJob(view);
    // A mark outlasts its pull request, so a closed one can take it back.
    if (post) await withdrawDeleted(view);
    return { outcome: 'skipped', why: idle };
  }

  const commit = group?.head ?? pull.head;
  const isSettled = isCurrent && !isPassInDoubt(view);
  // A head that waits gets many looks, and a new check for each would use up the forge's limit on new content.
  const wasWaiting = post && !isSettled && request.onlyIfNew && (await isLeftUndecided(view, commit));
  // Before anything can fail, so that a verdict for another base, or one that was taken back, does not stay up.
  if (post && !isSettled && !wasWaiting) await setRunning(view, commit);
  const directivesWith = (known: Partial<DirectiveContext>) =>
    directivesOf(commands, { pull, conversation, marks, ...known });
  const attempt: Attempt = { commit, isSettled, directives: directivesWith({}) };
  try {
    const revisions = await fetchPull(host.repository, pull, { conversation, group });
    const { mergeBase } = group ? await fetchPull(host.repository, pull) : revisions;
    attempt.isSettled &&= mergeBase === conversation.summary?.record.mergeBase;
    if (post && isSettled && !attempt.isSettled) await setRunning(view, commit);
    attempt.directives = directivesWith({ mergeBase });
    if (post) await withdrawDeleted(view);
    const span = { mergeBase: revisions.mergeBase, head: commit };
    if (attempt.directives.override) view.alsoOpen = await openBeforePinning(view, span, attempt.directives);
    return await host.withChange(revisions, group ? `queue/${pull.number}` : nameOf(pull), async (change) => {
      const directives = directivesWith({ mergeBase, ...change.settings.pullRequests });
      attempt.directives = directives;
      view.isAdvisory = change.settings.pullRequests.advisory;
      view.marksElsewhere = await marksFromElsewhere(view, change);
      if (directives.override) view.alsoOpen = await openAt(view, change, directives);
      if (post)
        await host.shared.add({ facts: [], marks: directives.marks.filter((mark) => mark.pull === pull.number) });
      if (host.keep)
        await host.keep(await (await import('./history/outcomes.ts')).recordsOf(directives, host, change), change);
      const isEmpty = (await change.objects.changes(revisions.mergeBase, commit)).length === 0;
      const isUnasked = post && !group && !full && !directives.asked;
      const byPolicy = isUnasked && !isEmpty && (await isPassedByPolicy(view, change));
      const why = isEmpty ? 'it changes nothing' : await whyWaiting(view, request, change, directives, byPolicy);
      if (why) {
        const override = post ? await leaveUnreviewed(view, commit, why, directives) : undefined;
        if (post && !group) await (isEmpty ? withdrawFindings(view) : noteIgnored(view));
        return { outcome: 'skipped', why, override };
      }

      if (wasWaiting) await setRunning(view, commit);
      const reviewed = await reviewHead(view, change, directives, {
        full,
        isPosting: post,
        isGroup: group !== undefined,
        isPassedByPolicy: byPolicy,
      });
      attempt.reviewed = reviewed;
      if (!group) view.unposted = unpostedOf(view, reviewed);
      request.onReviewed?.(reviewed);
      if (post && !group) return deliver(view, change, { directives, reviewed }, request, mayRestart);
      if (post) await setVerdict(view, reviewed.judgement).then(() => commentOnQueued(view, reviewed));
      return { outcome: 'judged', ...reviewed };
    });
  } catch (error) {
    if (!post || error instanceof Interrupted) throw error;
    if (error instanceof Overtaken) {
      await (group
        ? setUnreviewed(view, commit, error.message)
        : leaveOvertaken(view, error.message, request.holdsForks));
      throw error;
    }
    const why = await maskText(messageOf(error));
    const override = await leaveFailed(view, attempt, why);
    if (!override) throw error;
    return { outcome: 'skipped', why, override };
  }
}

/** Why the head gets no review until a maintainer asks, if that is so. */
async function whyWaiting(
  view: PullRequestView,
  request: PullRequestRequest,
  { settings }: PinnedChange,
  { asked }: Directives,
  byPolicy: boolean,
) {
  const { post, group, full, holdsForks = false } = request;
  if (!post || group) return undefined;
  const isCurrent = isSummaryCurrent(view);
  // A waiting command may have been meant for another head.
  if (!(isCurrent && hasNews(view)) && (await isFromStrangers(view, request))) return FROM_STRANGER;
  // A pass by policy is no sign that a maintainer let a model read this head.
  const wasLetIn = isCurrent && !view.conversation.summary?.record.passedAuthor;
  return wasLetIn || asked || full || byPolicy ? undefined : whyHeld(view.pull, settings.pullRequests, holdsForks);
}

async function deliver(
  view: PullRequestView,
  change: PinnedChange,
  { directives, reviewed }: Required<Pick<Attempt, 'directives' | 'reviewed'>>,
  { holdsForks }: PullRequestRequest,
  mayRestart: boolean,
): Promise<PullRequestResult | undefined> {
  const { moved, isRaced } = await lookAgain(view, change.pin);
  if (moved) {
    const why = `the ${moved} changed during the review`;
    await leaveOvertaken(view, why, holdsForks);
    return { outcome: 'overtaken', why, ...reviewed };
  }
  if (isRaced && mayRestart) return undefined;
  const review = await publish(view, change, directives, reviewed);
  if (mayRestart && (await sawAnotherRun(view, review))) return undefined;
  return { outcome: 'judged', url: review.url, ...reviewed };
}
