// A shortcut must stand on a review.
import { type Finding, isFromModel, isSerious } from '../domain/finding.ts';
import { dismisses, type Mark } from '../domain/mark.ts';
import type { Receipt } from '../domain/receipt.ts';
import { count } from '../domain/text.ts';
import type { Bar } from './ladder.ts';

/** The blocking findings that nobody has dismissed since. `marks` are oldest first. */
export function openFindingsOf({ findings }: Receipt, marks: readonly Mark[]): Finding[] {
  const latestMarkOn = ({ key, frame }: Finding) =>
    marks.findLast(({ finding }) => finding.key === key && finding.frame?.digest === frame?.digest);
  return findings.filter((finding) => isSerious(finding) && !dismisses(latestMarkOn(finding)?.outcome));
}

function incompleteness({ id, verdict, states, passes }: Receipt): Bar | undefined {
  const isWhole =
    verdict !== 'incomplete' && states.includes('reviewed') && passes.every(({ status }) => status === 'completed');
  return isWhole ? undefined : { cause: 'incomplete_review', reason: `review ${id} was incomplete` };
}

/** After requested changes. */
export function barAfterFindings(review: Receipt, open: Finding[]): Bar | undefined {
  const { id, model } = review;
  if (model === null)
    return { cause: 'first_review', reason: `no model took part in review ${id}, so this is a first review` };
  const incomplete = incompleteness(review);
  if (incomplete) return incomplete;
  if (open.length === 0)
    return { cause: 'no_open_findings', reason: `review ${id} has no open finding for a repair to answer` };
  return open.every(isFromModel)
    ? undefined
    : {
        cause: 'static_findings',
        reason: `a finding of review ${id} came from an automatic check, which the review runs again`,
      };
}

/** After a failed gate the caller vouches for the approved head, unless the latest review on the way says otherwise. */
export function barAfterGate(latest: Receipt | undefined, open: Finding[]): Bar | undefined {
  if (latest && open.length > 0)
    return { cause: 'open_findings', reason: `review ${latest.id} has ${count(open.length, 'open finding')}` };
  return latest && incompleteness(latest);
}
