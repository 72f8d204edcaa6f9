// What earlier reviews left in the pull request itself.

import { distinct, type Fact } from '../../domain/facts.ts';
import { isFromModel } from '../../domain/finding.ts';
import { dismisses } from '../../domain/mark.ts';
import type { Ledger, Prior } from '../../domain/state.ts';
import type { PullRequest } from '../../infra/forge/forge.ts';
import { groupBy, unique } from '../../util/collections.ts';
import type { Conversation, OwnThread } from '../read/conversation.ts';
import type { UnpostedRecord } from '../state/records.ts';
import { isFindingFact, type Tracked } from '../state/tracked.ts';

/** One that an automatic check no longer finds is forgotten. */
const trackedIn = ({ record: { tracked, current } }: OwnThread): Tracked[] =>
  current === 'fixed' && !isFromModel(tracked.finding) ? [] : [tracked];

/** What reviews of the pull request found, and no summary has told since. */
export const unpostedIn = ({ unpostedRecords, summary }: Conversation): UnpostedRecord[] =>
  unpostedRecords.filter(({ review, queued }) => !queued && !summary?.record.takenIn.includes(review));

/** What merge groups found: those of `head`, or else all. */
export function queuedFindingsOf({ unpostedRecords }: Conversation, head?: string): Tracked[] {
  const found = unpostedRecords.flatMap(({ queued, findings }) =>
    queued && queued === (head ?? queued) ? findings : [],
  );
  return [...new Map(found.map((one) => [one.finding.key, one])).values()];
}

/**
 * Each finding, with the facts of all its records. A signed summary outweighs a thread. Of an unsigned one and a
 * thread, the open one counts, and then no unsigned closure does.
 */
export function findingsOf(conversation: Conversation): Tracked[] {
  const { summary, threads } = conversation;
  const [threaded, summarised] = [threads.flatMap(trackedIn), summary?.record.findings ?? []];
  const unposted = unpostedIn(conversation).flatMap(({ findings }) => findings);
  const byKey = new Map(threaded.map((one) => [one.finding.key, one]));
  for (const one of summarised) {
    const other = byKey.get(one.finding.key);
    if (summary?.isSigned || !one.closed || !other || other.closed) byKey.set(one.finding.key, one);
  }
  for (const one of unposted) byKey.set(one.finding.key, one);

  const records = groupBy([...threaded, ...unposted, ...summarised], ({ finding }) => finding.key);
  const all = [...byKey].map(([key, one]) => ({
    ...one,
    facts: distinct(records.get(key)?.flatMap(({ facts }) => facts) ?? []),
  }));
  const signed = new Set(summary?.isSigned ? summarised.flatMap(({ facts }) => facts) : []);
  const open = new Set(
    all.flatMap(({ closed, facts }) => (closed ? [] : facts.filter(isFindingFact).map(({ defect }) => defect))),
  );
  const counts = (fact: Fact) =>
    isFindingFact(fact) || signed.has(fact) || (fact.kind === 'closure' && !open.has(fact.defect));
  return all.map((one) => ({ ...one, facts: one.facts.filter(counts) }));
}

export const factsIn = (conversation: Conversation): Fact[] => [
  ...queuedFindingsOf(conversation).flatMap(({ facts }) => facts.filter(isFindingFact)),
  ...findingsOf(conversation).flatMap(({ facts }) => facts),
];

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

export const postedLedger = (conversation: Conversation, pull: PullRequest): Ledger | undefined =>
  conversation.summary?.isSigned && !isRetargeted(conversation, pull) ? conversation.summary.record.ledger : undefined;

/** This machine may have read further than the summary says, in a review that a push cancelled or that was not posted. */
export function historyOf(conversation: Conversation, pull: PullRequest, stored: Prior): Omit<Prior, 'facts'> {
  const ids = conversation.summary ? [conversation.summary.record.review.id] : [];
  const posted = postedLedger(conversation, pull);
  const readings = posted?.head === pull.head ? [posted, stored.ledger] : [stored.ledger, posted];
  const [ledger, ...others] = readings.flatMap((one) => one ?? []);
  const open = findingsOf(conversation).filter(({ closed, finding }) => !closed && !dismisses(finding.mark?.outcome));
  return {
    ...(!isRetargeted(conversation, pull) && { ledger, others: [...others, ...(stored.others ?? [])] }),
    open: ids.length > 0 || open.length > 0 ? open.map(({ finding }) => finding) : stored.open,
    receiptIds: unique([...ids, ...stored.receiptIds]),
  };
}
