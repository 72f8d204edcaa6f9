// What later reviews, gates and people showed about a round.
import { type Finding, isSerious } from '../domain/finding.ts';
import { isInsideRepair } from '../domain/footprint.ts';
import type { Mark, Miss } from '../domain/mark.ts';
import { citedCode } from '../domain/place.ts';
import type { Receipt } from '../domain/receipt.ts';
import type { Recheck } from '../domain/recheck.ts';

/** Each oldest first. */
export interface Records {
  rechecks: Recheck[];
  reviews: { receipt: Receipt; changeName: string | null }[];
  marks: Mark[];
  misses: Miss[];
}

export type FoundBy = 'audit' | 'review' | 'gate' | 'person';

export interface LaterEvidence {
  /** Who found an obligation unfixed, or a new problem inside the repair. */
  faultFoundBy?: FoundBy;
  /** Whether a whole review of this very head, or such a finding, tells how good the repair was. */
  isKnown: boolean;
}

const isWhole = ({ states }: Receipt) => states.includes('reviewed');

export function laterEvidenceOn(round: Recheck, records: Records): LaterEvidence {
  const later = records.reviews
    .filter(
      ({ receipt, changeName }) =>
        receipt.id === round.reviewId ||
        (receipt.createdAt > round.createdAt && (changeName === round.changeName || receipt.head === round.head)),
    )
    .map(({ receipt }) => receipt)
    .filter(({ model }) => model !== null);
  const outcomeOf = ({ key }: Finding) => records.marks.findLast(({ finding }) => finding.key === key)?.outcome;
  const isReal = (finding: Finding) =>
    outcomeOf(finding) === 'confirmed' ||
    (isSerious(finding) &&
      finding.status === 'verified' &&
      !/^(false-positive|duplicate)$/.test(outcomeOf(finding) ?? ''));
  // A review that failed carries findings unread, and after the first whole one a defect may have come back.
  const firstWhole = later.find(isWhole);
  const faults = (receipt: Receipt) =>
    receipt.findings
      .filter(isReal)
      .some((finding) =>
        round.obligations.includes(finding.key)
          ? receipt === firstWhole
          : isInsideRepair(round, receipt.head, finding, citedCode(finding)),
      );

  const review = later.find(faults);
  const isReported = records.misses.some(
    (miss) => miss.at > round.createdAt && isInsideRepair(round, miss.head, miss, miss.quote),
  );
  const byReview = review && (review.id === round.reviewId && round.audited ? 'audit' : 'review');
  const faultFoundBy = byReview ?? (failedAgain(round, records) ? 'gate' : isReported ? 'person' : undefined);
  return {
    faultFoundBy,
    isKnown: faultFoundBy !== undefined || later.some((receipt) => isWhole(receipt) && receipt.head === round.head),
  };
}

/** The same check failed on this head, or the next head had to repair it once more. */
function failedAgain(round: Recheck, { rechecks }: Records): boolean {
  const later = rechecks.filter(
    ({ follows, failedCheck }) => follows.includes(round.id) && failedCheck === round.failedCheck,
  );
  // A merge or a rebase gives another head with the same repair.
  const repairOf = ({ footprint }: Recheck) => footprint.map(({ path, lines }) => [path, lines]).join();
  const next = later.find((other) => other.head !== round.head && repairOf(other) !== repairOf(round));
  const isRedHere = later.findLast(({ head, gate }) => head === round.head && gate)?.cause === 'gate_failed';
  const wasGreen = round.gate?.outcome === 'passed';
  return round.kind === 'gate' && ((isRedHere && !wasGreen) || (next !== undefined && next.cause !== 'same_patch'));
}

/** The very head that was returned went on to be approved, or every finding that it was returned for was false. */
export function wasReturnedNeedlessly(round: Recheck, { reviews, rechecks, marks }: Records): boolean {
  if (round.route !== 'returned') return false;
  const isLaterHere = ({ head, createdAt }: Receipt | Recheck) => head === round.head && createdAt > round.createdAt;
  if (round.by === 'gate')
    return rechecks.some(
      (other) => isLaterHere(other) && other.failedCheck === round.failedCheck && other.gate?.outcome === 'passed',
    );
  const isFalse = (key: string) => marks.findLast(({ finding }) => finding.key === key)?.outcome === 'false-positive';
  const allFalse = round.by === 'classifier' && round.obligations.every(isFalse);
  return allFalse || reviews.some(({ receipt }) => isLaterHere(receipt) && receipt.verdict === 'approve');
}
