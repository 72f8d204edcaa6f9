// Makes the pull request say what was judged. Each step looks at what is there, so a rerun finishes what a failure left.

import { randomBytes } from 'node:crypto';
import { isSerious } from '../../domain/finding.ts';
import { type HeadVerdict, outcomeOf } from '../../domain/pull.ts';
import type { Review, ReviewVerdict } from '../../infra/forge/forge.ts';
import { renderSummary } from '../../report/pulls/summary.ts';
import { unique } from '../../util/collections.ts';
import { byteLength } from '../../util/text.ts';
import type { PinnedChange } from '../host.ts';
import { isSameLogin } from '../read/conversation.ts';
import type { Directives } from '../read/directives.ts';
import { commandAndMarkIds, hasNews, isSummaryCurrent, type PullRequestView } from '../read/view.ts';
import type { ReviewedHead } from '../review-head.ts';
import { readMarker } from '../state/markers.ts';
import { type SummaryRecord, summaryMarker, summaryRecord } from '../state/records.ts';
import { answerCommands } from './answers.ts';
import { setVerdict } from './check.ts';
import { type Placed, placeFindings } from './placement.ts';
import { dismissAll, supersedeAllBut } from './retire.ts';
import { ifAllowed, sendReview } from './sending.ts';
import { bodyOfOpen, threadOf, updateThreads } from './threads.ts';

const MAX_INLINE_COMMENTS = 100;

function stanceOf({ verdict, findings, isAdvisory }: HeadVerdict, { settings }: PinnedChange): ReviewVerdict {
  if (isAdvisory) return 'comment';
  if (verdict === 'approve') return settings.pullRequests.approve ? 'approve' : 'comment';
  // A review with no model is incomplete whatever stands.
  return verdict === 'request_changes' || findings.some((one) => isSerious(one) && one.status === 'verified')
    ? 'request_changes'
    : 'comment';
}

export async function publish(
  view: PullRequestView,
  change: PinnedChange,
  directives: Directives,
  reviewed: ReviewedHead,
): Promise<Review> {
  const { judgement } = reviewed;
  const stance = stanceOf(judgement, change);
  // Whichever write fails, the check is never kinder than the summary.
  const passes = outcomeOf(judgement) === 'passed';
  if (!passes) await setVerdict(view, judgement);
  await answerCommands(view, directives, judgement.override);
  const review = await postSummary(view, change, directives, reviewed, stance);
  view.hasPosted = true;
  if (passes) await setVerdict(view, judgement);

  for (const stale of ['approve', 'request_changes'] as const) if (stale !== stance) await dismissAll(view, stale);
  await supersedeAllBut(view, review);
  await updateThreads(view, reviewed, directives.marks);
  return review;
}

async function postSummary(
  view: PullRequestView,
  change: PinnedChange,
  directives: Directives,
  reviewed: ReviewedHead,
  stance: ReviewVerdict,
) {
  const { host, pull, signingKey, conversation, logins } = view;
  const { forge } = host;
  const { judgement, state, rounds } = reviewed;
  const { head, review, findings, receipt } = judgement;
  const record: SummaryRecord = {
    ...{ format: 1, posting: randomBytes(6).toString('hex'), head, baseBranch: pull.baseBranch, stance },
    ...{ heard: commandAndMarkIds(view), ignored: view.ignored, review, rounds, marks: directives.marks },
    takenIn: unique([review.id, ...conversation.unpostedRecords.flatMap((one) => (one.queued ? [] : one.review))]),
    markedKeys: Object.fromEntries(directives.marks.map(({ id, finding }) => [id, finding.key])),
    ...{
      findings: state.findings,
      ledger: state.ledger,
      mergeBase: change.pin.mergeBase,
      outcome: outcomeOf(judgement),
      isAdvisory: judgement.isAdvisory,
      passedAuthor: judgement.passedAuthor,
      tries: conversation.summary?.record.tries,
    },
  };
  const threadUrls = new Map(
    [...findings, ...judgement.dismissed].flatMap((one) => {
      const thread = threadOf(conversation.threads, one);
      return thread ? [[one.key, thread.comments[0].url] as const] : [];
    }),
  );
  const bodyWith = (placed: Placed[]) => {
    const threaded = new Set([...threadUrls.keys(), ...placed.map(({ finding }) => finding.key)]);
    const hidden = summaryMarker(record, threaded, signingKey);
    const capacity = forge.longestBody - byteLength(hidden) - 2;
    const page = { threaded, threadUrls, capacity, runUrl: host.runUrl, pageOf: host.pageOf, linkTo: forge.linkTo };
    return `${renderSummary(judgement, page)}\n\n${hidden}`;
  };

  const same = conversation.summary?.record.head === head ? conversation.summary : undefined;
  // What went into this commit's body stays there, or each rerun would offer the forge what it refused.
  const inBody = new Set(same?.record.findings.flatMap(({ finding, closed }) => (closed ? [] : finding.key)));
  const fresh = receipt ? findings.filter(({ key }) => !threadUrls.has(key) && !inBody.has(key)) : [];
  const { minThreadSeverity = 'P3' } = change.settings.pullRequests;
  const graveEnough = fresh.filter(({ severity }) => severity <= minThreadSeverity);
  const comments = (await placeFindings(change.objects, change.pin, graveEnough)).slice(0, MAX_INLINE_COMMENTS);
  // No edit brings back an approval that was dismissed.
  const isStanceUp = stance === same?.record.stance && !(stance === 'approve' && same.review.isDismissed);
  if (same && comments.length === 0 && (stance === 'comment' || isStanceUp)) {
    const why = await ifAllowed(() => forge.editReview(pull.number, same.review, bodyWith([])));
    // Where it cannot be edited, a new one is worth the noise only if it says something else.
    if (!why || (same.record.outcome === record.outcome && isSummaryCurrent(view) && !hasNews(view)))
      return same.review;
  }

  const draftOf = (taken: ReviewVerdict, placed: Placed[]) => ({
    ...{ commit: head, stance: taken, body: bodyWith(placed) },
    comments: placed.map(({ finding, isExact, ...place }) => ({
      ...place,
      body: bodyOfOpen(reviewed, finding, isExact ? forge.suggestionTag?.(place) : undefined),
    })),
  });
  const isOwnPull = logins.some((login) => isSameLogin(login, pull.author));
  const isIt = ({ body }: Review) => readMarker(body, 'summary', summaryRecord)?.posting === record.posting;
  return sendReview(forge, pull.number, { stance: isOwnPull ? 'comment' : stance, comments }, draftOf, isIt);
}
