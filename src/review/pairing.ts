// Which of this run's claims restate an earlier finding.
import { overlaps } from '../domain/citation.ts';
import { type Claim, type Finding, isFromModel, type Merged } from '../domain/finding.ts';
import { isRewording, rewording } from '../domain/likeness.ts';
import { citedCode } from '../domain/place.ts';
import type { Carried } from './carry.ts';

const isSamePlace = (a: Claim, b: Claim) => a.path === b.path && (a.side ?? 'head') === (b.side ?? 'head');

export const isSameStatic = (claim: Claim, earlier: Finding): boolean =>
  isSamePlace(claim, earlier) && claim.title === earlier.title && overlaps(claim, earlier);

function isReportOf(claim: Claim, earlier: Finding): boolean {
  if (!isFromModel(claim) || !isFromModel(earlier)) return claim.pass === earlier.pass && isSameStatic(claim, earlier);
  // An outdated finding's place is a guess.
  const isNear = overlaps(claim, earlier) || earlier.outdated === true;
  return isSamePlace(claim, earlier) && isNear && isRewording(claim, earlier, citedCode(earlier));
}

/** Pairs each earlier finding with the one claim that best restates it. */
export function pair(merged: Merged[], open: readonly Carried[]): Map<Merged, Carried> {
  const candidates = merged.flatMap((report) =>
    open
      .filter(({ finding }) => isReportOf(report.claim, finding))
      .map((earlier) => {
        const { finding } = earlier;
        return {
          report,
          earlier,
          score: Number(overlaps(report.claim, finding)) + rewording(report.claim, finding, citedCode(finding)),
        };
      }),
  );
  const [pairs, taken] = [new Map<Merged, Carried>(), new Set<Carried>()];
  for (const { report, earlier } of candidates.sort((a, b) => b.score - a.score)) {
    if (pairs.has(report) || taken.has(earlier)) continue;
    pairs.set(report, earlier);
    taken.add(earlier);
  }
  return pairs;
}
