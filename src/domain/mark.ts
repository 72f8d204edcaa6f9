import { type Citation, overlaps } from './citation.ts';
import { type Claim, type Finding, type Frame, isSerious } from './finding.ts';
import { isPlainRewording, isRewording } from './likeness.ts';
import type { Outcome } from './outcome.ts';
import { citedCode, placesOf } from './place.ts';
import type { Revisions } from './state.ts';

export interface Signature {
  by: string;
  /** ISO 8601. */
  at: string;
}

/** A person's judgement of a finding. It holds the finding whole, so it can be applied without the receipt. */
export interface Mark extends Signature, Revisions {
  id: string;
  outcome: Outcome;
  note?: string;
  findingId: string;
  receiptId: string;
  finding: Finding;
  /** The keys of the file's other findings in that receipt. The person saw those apart, and did not mark them. */
  apartFrom: string[];
  /** Its writer may not dismiss a P0 or P1, which the finding may yet turn out to be. */
  minorOnly?: true;
}

/** A bug that a person found and the reviewer did not. */
export interface Miss extends Signature, Citation {
  id: string;
  outcome: 'missed';
  text: string;
  head: string;
  frame?: Frame;
  /** The latest review of the branch, if it has had one. */
  receiptId?: string;
}

export const dismisses = (outcome: Outcome | undefined): boolean =>
  outcome === 'false-positive' || outcome === 'duplicate' || outcome === 'accepted-risk';

/** For a finding as a receipt has it, with no source at hand. `marks` are oldest first. */
export const latestMarkOn = (finding: Finding, marks: readonly Mark[]): Mark | undefined =>
  marks.findLast(
    ({ finding: marked, minorOnly }) =>
      marked.key === finding.key &&
      marked.frame?.digest === finding.frame?.digest &&
      !(minorOnly && isSerious(finding)),
  );

/** Whoever waved a minor finding through did not judge a serious one, unless it plainly says the same. */
export const saysWhatWasMarked = (marked: Claim, claim: Claim): boolean =>
  (isSerious(claim) && !isSerious(marked) ? isPlainRewording : isRewording)(marked, claim, citedCode(marked));

/** `paths` are the names that the finding's file has had. */
export function mayConcern(mark: Mark, finding: Finding, paths: readonly string[]): boolean {
  const { finding: marked, apartFrom } = mark;
  if (mark.minorOnly && isSerious(finding)) return false;

  const isSameKey = marked.key === finding.key;
  return (
    (isSameKey || (paths.includes(marked.path) && !apartFrom.includes(finding.key))) &&
    (marked.side ?? 'head') === (finding.side ?? 'head') &&
    saysWhatWasMarked(marked, finding)
  );
}

/** Whether the marked code still stands in `lines`, and is what the finding cites. A look-alike elsewhere is not. */
export function citesMarkedCode({ finding: marked }: Mark, finding: Finding, lines: readonly string[]): boolean {
  const [place] = placesOf(marked, lines, marked.key === finding.key ? finding.startLine : marked.startLine);
  return place?.isSameCode === true && overlaps(place, finding);
}
