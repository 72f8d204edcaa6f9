import type { DismissedFinding, Finding } from '../domain/finding.ts';
import { dismisses, latestMarkOn } from '../domain/mark.ts';
import type { Orders } from './orders.ts';
import { findingsOf } from './prior.ts';
import type { Visit } from './visit.ts';

/** The findings of the last review under today's marks, for a run that makes no review. */
export function standingFindings({ conversation }: Visit, { marks }: Orders) {
  const [open, marked]: [Finding[], DismissedFinding[]] = [[], []];
  for (const { finding: stored } of findingsOf(conversation).filter(({ closed }) => !closed)) {
    const { outcome, by = '', at = '', note } = latestMarkOn(stored, marks) ?? {};
    const finding = { ...stored, mark: outcome && { outcome, by, at, ...(note && { note }) } };
    if (dismisses(outcome)) marked.push({ ...finding, reason: 'marked' });
    else open.push(finding);
  }
  return { open, marked };
}
