// Keeps on the pull request the findings that no summary holds: a review's that was not posted, and a merge group's.
import { queuedComment, unpostedComment } from '../../report/pulls/comment.ts';
import { findingsOf, queuedFindingsOf } from '../history/prior.ts';
import type { PullRequestView } from '../read/view.ts';
import type { ReviewedHead } from '../review-head.ts';
import { type UnpostedRecord, unpostedMarker } from '../state/records.ts';
import { blocks, type Tracked } from '../state/tracked.ts';
import { sendComment } from './sending.ts';

function openIn({ pull }: PullRequestView, { judgement, state }: ReviewedHead): UnpostedRecord {
  const keys = new Set(judgement.findings.map(({ key }) => key));
  const findings = state.findings.filter(({ finding, closed }) => !closed && keys.has(finding.key));
  return { format: 1, pull: pull.number, review: judgement.review.id, findings };
}

export function unpostedOf(view: PullRequestView, reviewed: ReviewedHead): UnpostedRecord {
  const open = openIn(view, reviewed);
  return { ...open, findings: open.findings.filter(blocks) };
}

const statusOf = ({ finding, closed }: Tracked) => [finding.key, finding.severity, finding.status, !closed].join();

/** It says nothing where all are `known`. */
async function commentOnNew(
  { host, pull }: PullRequestView,
  unposted: UnpostedRecord,
  known: Tracked[],
  render: typeof queuedComment,
) {
  const posted = new Set(known.map(statusOf));
  const news = unposted.findings.filter((one) => !posted.has(statusOf(one))).map(({ finding }) => finding);
  if (news.length > 0) await sendComment(host.forge, pull.number, render(news), unpostedMarker(unposted));
}

/** The check holds them too, but not past a push, and not where it is a commit status. */
export async function commentOnUnposted(view: PullRequestView): Promise<void> {
  if (!view.unposted || view.hasPosted) return;
  const unpostedRecords = view.conversation.unpostedRecords.filter(({ isInCheck }) => !isInCheck);
  await commentOnNew(view, view.unposted, findingsOf({ ...view.conversation, unpostedRecords }), unpostedComment);
}

/** For a run that ends early. What the shared place holds needs no comment. */
export async function commentOnUnshared(view: PullRequestView): Promise<void> {
  if (view.hasUnshared) await commentOnUnposted(view);
}

/** So that a comment can mark them, and the next group of this head starts from them. */
export function commentOnQueued(view: PullRequestView, reviewed: ReviewedHead): Promise<void> {
  const { conversation, pull } = view;
  const known = [...findingsOf(conversation), ...queuedFindingsOf(conversation, pull.head)];
  return commentOnNew(view, { ...openIn(view, reviewed), queued: pull.head }, known, queuedComment);
}
