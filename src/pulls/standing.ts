import type { DismissedFinding, Finding } from '../domain/finding.ts';
import { dismisses, latestMarkOn } from '../domain/mark.ts';
import { withFindingsOf } from '../domain/state.ts';
import type { Orders } from './orders.ts';
import { findingsOf } from './prior.ts';
import type { Visit } from './visit.ts';

/** The findings of the last review under today's marks, for a run that makes no review. */
export function standingFindings({ conversation, alsoFound = [] }: Visit, { marks }: Orders) {
  const [open, marked]: [Finding[], DismissedFinding[]] = [[], []];
  for (const { finding: stored, closed } of withFindingsOf(findingsOf(conversation), alsoFound, '')) {
    // One that a mark closed is open again once the mark is taken back.
    if (closed && closed.cause !== 'marked') continue;
    const { outcome, by = '', at = '', note } = latestMarkOn(stored, marks) ?? {};
    const finding = { ...stored, mark: outcome && { outcome, by, at, ...(note && { note }) } };
    if (!dismisses(outcome)) open.push(finding);
    else if (!closed) marked.push({ ...finding, reason: 'marked' });
  }
  return { open, marked };
}
