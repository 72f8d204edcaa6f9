// What is said about one head of a pull request.
import type { DismissedFinding, Finding } from './finding.ts';
import type { Signature } from './mark.ts';
import type { PassRecord, Receipt, Verdict } from './receipt.ts';
import type { Recheck } from './recheck.ts';

export const CHECK_NAME = 'Counterproof';

/** As much of a receipt as a later shortcut has to stand on. */
export interface ReviewNote extends Pick<Receipt, 'id' | 'verdict' | 'states' | 'model' | 'mergeBase' | 'head'> {
  passes: Pick<PassRecord, 'status'>[];
  /** In words. */
  coverage: string;
}

export type RoundNote = Pick<
  Recheck,
  'id' | 'head' | 'standsOn' | 'route' | 'by' | 'cause' | 'reason' | 'obligations' | 'audited' | 'classifier'
>;

export interface Override extends Signature {
  why: string;
}

export interface MissReport extends Signature {
  id: string;
  path: string;
  startLine: number;
  endLine: number;
  text: string;
  /** What we had last reviewed when it was written. */
  head?: string;
}

export interface Judgement {
  head: string;
  verdict: Verdict;
  findings: Finding[];
  dismissed: DismissedFinding[];
  /** The review that the verdict rests on. After a shortcut it is an earlier one, and there is no receipt. */
  review: ReviewNote;
  receipt?: Receipt;
  round?: RoundNote;
  override?: Override;
  missed: MissReport[];
}

/** An override stands in for a reading that could not be made. It does not outweigh what a reading found. */
export const mayOverride = ({ verdict, findings }: Pick<Judgement, 'verdict' | 'findings'>): boolean =>
  verdict === 'incomplete' && !findings.some(({ status }) => status === 'verified');
