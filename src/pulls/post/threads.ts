// One thread a finding, which says what became of it.

import type { DismissedFinding, Finding } from '../../domain/finding.ts';
import { compareReports } from '../../domain/likeness.ts';
import { dismisses, type Mark } from '../../domain/mark.ts';
import type { HeadVerdict } from '../../domain/pull.ts';
import { closedComment, openComment, proofOf } from '../../report/pulls/comment.ts';
import { digest } from '../../util/digest.ts';
import type { OwnThread } from '../read/conversation.ts';
import type { PullRequestView } from '../read/view.ts';
import type { ReviewedHead } from '../review-head.ts';
import { type ThreadRecord, threadMarker } from '../state/records.ts';
import type { Tracked } from '../state/tracked.ts';
import { ifAllowed } from './sending.ts';

/** Earlier releases gave a refuted finding's key to the next defect on that line. */
export const threadOf = (threads: OwnThread[], finding: Finding): OwnThread | undefined =>
  threads.findLast(({ record: { tracked, current } }) => {
    if (tracked.finding.key !== finding.key) return false;
    return current !== 'refuted' || compareReports(tracked.finding, finding) !== 'different';
  });

function recordOf(finding: Finding | DismissedFinding, tracked: Tracked): ThreadRecord {
  const reason = 'reason' in finding ? finding.reason : 'open';
  const current = reason === 'evidence_invalid' ? 'refuted' : reason;
  const { severity, status, title, mark } = finding;
  const shown = digest(
    current,
    severity,
    status,
    title,
    mark,
    !tracked.closed,
    ...proofOf(finding.proof).slice(0, 1),
  ).slice(0, 12);
  return { format: 1, tracked, current, shown };
}

function trackedOf({ state, judgement: { review } }: ReviewedHead, finding: Finding): Tracked {
  const tracked = state.findings.find((one) => one.finding.key === finding.key);
  return tracked ?? { finding, mergeBase: review.mergeBase, head: review.head, facts: [], closed: 'gone' };
}

export const bodyOfOpen = (reviewed: ReviewedHead, finding: Finding, suggestionTag?: string): string =>
  `${openComment(finding, suggestionTag)}\n\n${threadMarker(recordOf(finding, trackedOf(reviewed, finding)))}`;

/** What this run says of a thread's finding. It says nothing of one that closed earlier. */
function latestStateOf(
  thread: OwnThread,
  threads: OwnThread[],
  judgement: HeadVerdict,
  marks: Mark[],
): Finding | DismissedFinding | undefined {
  // Two runs that post at once can each open a thread for one finding.
  const isTwin = ({ key }: Finding) => thread.record.current === 'open' && key === thread.record.tracked.finding.key;
  const all = [...judgement.findings, ...judgement.dismissed];
  const latest = all.find((one) => threadOf(threads, one) === thread) ?? all.find(isTwin);
  if (latest || !judgement.receipt || thread.record.current !== 'open') return latest;
  const { finding } = thread.record.tracked;
  // A review drops a marked finding without a word once its code has changed.
  const mark = marks.findLast((one) => one.finding.key === finding.key);
  if (mark && dismisses(mark.outcome))
    return { ...finding, reason: 'marked', mark: { outcome: mark.outcome, by: mark.by, at: mark.at, note: mark.note } };
  return { ...finding, reason: 'fixed', fix: { reason: 'It no longer stands.', evidence: [] } };
}

export async function updateThreads(view: PullRequestView, reviewed: ReviewedHead, marks: Mark[]): Promise<void> {
  const { threads } = view.conversation;
  for (const thread of threads) {
    const latest = latestStateOf(thread, threads, reviewed.judgement, marks);
    if (latest) await show(view, thread, latest, trackedOf(reviewed, latest));
  }
}

/** For a head that changes nothing. What they track stays as it is, for the next review to judge. */
export async function closeThreads(view: PullRequestView): Promise<void> {
  const fix = { reason: 'Its file left the change.', evidence: [] };
  for (const thread of view.conversation.threads) {
    const { tracked, current } = thread.record;
    if (current === 'open') await show(view, thread, { ...tracked.finding, reason: 'fixed', fix }, tracked);
  }
}

async function show(
  { host, pull }: PullRequestView,
  thread: OwnThread,
  latest: Finding | DismissedFinding,
  tracked: Tracked,
) {
  const { forge } = host;
  const record = recordOf(latest, tracked);
  if (record.shown === thread.record.shown) return;
  const [isOpen, wasOpen] = [record.current === 'open', thread.record.current === 'open'];
  // The edit comes last, because it is what tells a rerun that this thread is done.
  if (isOpen !== wasOpen) await ifAllowed(() => forge.setResolved(pull.number, thread, !isOpen));
  // The lines under the comment may have moved, so a suggestion is no longer offered for a click.
  const words = 'reason' in latest ? closedComment(latest, pull.head) : openComment(latest);
  const why = await ifAllowed(() => forge.editThread(pull.number, thread, `${words}\n\n${threadMarker(record)}`));
  if (why) host.notice(`Note: a comment could not be brought up to date: ${why}`);
}
