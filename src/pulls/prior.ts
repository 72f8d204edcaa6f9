// Rebuilds what earlier reviews hand on, from the pull request itself.
import { unique } from '../domain/collections.ts';
import { isFromModel } from '../domain/finding.ts';
import { isSameTracked, type ReviewState, type Tracked, withFindingsOf } from '../domain/state.ts';
import type { PullRequest } from '../forge/forge.ts';
import type { Conversation, OwnThread } from './conversation.ts';
import { type AsideRecord, blocks } from './records.ts';

/** A refuted finding is forgotten, and so is one that an automatic check no longer finds. */
function trackedIn({ record: { tracked, standing } }: OwnThread): Tracked[] {
  const isForgotten = standing === 'refuted' || (standing === 'fixed' && !isFromModel(tracked.finding));
  return isForgotten ? [] : [tracked];
}

/** What reviews of the pull request found, and no summary has told since. */
export const unpostedIn = ({ asides, summary }: Conversation): AsideRecord[] =>
  asides.filter(({ review, queued }) => !queued && !summary?.record.takenIn.includes(review));

/** What merge groups found: those of `head`, or else all. */
export function queuedFindingsOf({ asides }: Conversation, head?: string): Tracked[] {
  const found = asides.flatMap(({ queued, findings }) => (queued && queued === (head ?? queued) ? findings : []));
  return [...new Map(found.map((one) => [one.finding.key, one])).values()];
}

/** A signed summary outweighs a thread. Of an unsigned one and a thread, the open one counts. */
export function findingsOf(conversation: Conversation): Tracked[] {
  const { summary, threads } = conversation;
  const byKey = new Map(threads.flatMap(trackedIn).map((one) => [one.finding.key, one]));
  for (const one of summary?.record.findings ?? []) {
    const threaded = byKey.get(one.finding.key);
    if (summary?.isSigned || !one.closed || !threaded || threaded.closed) byKey.set(one.finding.key, one);
  }
  for (const one of unpostedIn(conversation).flatMap(({ findings }) => findings)) byKey.set(one.finding.key, one);
  return [...byKey.values()];
}

const isRetargeted = ({ summary }: Conversation, pull: PullRequest) =>
  summary !== undefined && summary.record.baseBranch !== pull.baseBranch;

/** Why what earlier reviews read does not count, if there were any and it does not. */
export function whyNoLedger(conversation: Conversation, pull: PullRequest, hasSecret: boolean): string | undefined {
  const { summary, reviews } = conversation;
  if (reviews.length === 0) return undefined;
  if (isRetargeted(conversation, pull)) return 'the base branch changed, which voids the last verdict';
  if (!hasSecret) return 'COUNTERPROOF_STATE_SECRET is not set, so no earlier reading can be trusted';
  if (!summary?.isSigned) return "the last review's state is missing or does not verify";
  return summary.record.ledger ? undefined : "the last review's state had no room for what it read";
}

export function travellingState(conversation: Conversation, pull: PullRequest): ReviewState {
  const { summary } = conversation;
  return {
    ledger: summary?.isSigned && !isRetargeted(conversation, pull) ? summary.record.ledger : undefined,
    findings: findingsOf(conversation),
    receiptIds: summary ? [summary.record.review.id] : [],
  };
}

/** Whether this machine's latest review is not the summary's, or it holds a P0 or P1 that the pull request lacks. */
export function knowsMore({ receiptIds: [latest], findings }: ReviewState, conversation: Conversation): boolean {
  if (latest !== undefined && latest !== conversation.summary?.record.review.id) return true;
  const posted = findingsOf(conversation).filter(blocks);
  return findings.filter(blocks).some((one) => !posted.some((other) => isSameTracked(one, other)));
}

/** Adds what this machine has stored, such as a review whose posting failed, or one that a push cancelled. */
export function withStored(conversation: Conversation, pull: PullRequest, stored: ReviewState): ReviewState {
  const travelling = travellingState(conversation, pull);
  // The stored receipts are listed newest first.
  const followsPosted =
    stored.ledger !== undefined && travelling.receiptIds.some((id) => stored.receiptIds.indexOf(id) > 0);
  const isStoredAhead = (stored.ledger?.head === pull.head || followsPosted) && travelling.ledger?.head !== pull.head;
  const [first, second] =
    isStoredAhead || (stored.ledger && !travelling.ledger) ? [stored, travelling] : [travelling, stored];
  return {
    ledger: isRetargeted(conversation, pull) ? undefined : first.ledger,
    findings: withFindingsOf(first.findings, second.findings, ''),
    receiptIds: unique([...first.receiptIds, ...second.receiptIds]),
  };
}
