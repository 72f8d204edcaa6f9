// Keeps on the pull request the findings that no summary holds: a review's that was not posted, and a merge group's.
import { queuedComment, unpostedComment } from '../report/pull-comment.ts';
import type { Judged } from './judge.ts';
import { findingsOf, queuedFindingsOf } from './prior.ts';
import { type AsideRecord, asideMarker } from './records.ts';
import { sendComment } from './sending.ts';
import { blocks, type Tracked } from './tracked.ts';
import type { Visit } from './visit.ts';

function openIn({ pull }: Visit, { judgement, state }: Judged): AsideRecord {
  const keys = new Set(judgement.findings.map(({ key }) => key));
  const findings = state.findings.filter(({ finding, closed }) => !closed && keys.has(finding.key));
  return { format: 1, pull: pull.number, review: judgement.review.id, findings };
}

export function asideOf(visit: Visit, judged: Judged): AsideRecord {
  const open = openIn(visit, judged);
  return { ...open, findings: open.findings.filter(blocks) };
}

const standingOf = ({ finding, closed }: Tracked) => [finding.key, finding.severity, finding.status, !closed].join();

/** It says nothing where all are `known`. */
async function tell({ host, pull }: Visit, aside: AsideRecord, known: Tracked[], render: typeof queuedComment) {
  const told = new Set(known.map(standingOf));
  const news = aside.findings.filter((one) => !told.has(standingOf(one))).map(({ finding }) => finding);
  if (news.length > 0) await sendComment(host.forge, pull.number, render(news), asideMarker(aside));
}

/** The check holds them too, but not past a push, and not where it is a commit status. */
export async function tellUnposted(visit: Visit): Promise<void> {
  if (!visit.aside || visit.hasPosted) return;
  const asides = visit.conversation.asides.filter(({ isInCheck }) => !isInCheck);
  await tell(visit, visit.aside, findingsOf({ ...visit.conversation, asides }), unpostedComment);
}

/** For a run that ends early. What the shared place holds needs no comment. */
export async function tellUnshared(visit: Visit): Promise<void> {
  if (visit.hasUnshared) await tellUnposted(visit);
}

/** So that a comment can mark them, and the next group of this head starts from them. */
export function tellQueued(visit: Visit, judged: Judged): Promise<void> {
  const { conversation, pull } = visit;
  const known = [...findingsOf(conversation), ...queuedFindingsOf(conversation, pull.head)];
  return tell(visit, { ...openIn(visit, judged), queued: pull.head }, known, queuedComment);
}
