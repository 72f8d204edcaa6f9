// Which of this run's claims restate an earlier finding.
import { overlaps } from '../domain/citation.ts';
import { unique } from '../domain/collections.ts';
import { type Claim, type Finding, type Fix, isFromModel, type Merged } from '../domain/finding.ts';
import { isPlainRewording, isRewording, likeness, rewording } from '../domain/likeness.ts';
import { saysWhatWasMarked } from '../domain/mark.ts';
import { citedCode } from '../domain/place.ts';
import type { Carried } from './carry.ts';

const isSamePlace = (a: Claim, b: Claim) => a.path === b.path && (a.side ?? 'head') === (b.side ?? 'head');

export const isSameStatic = (claim: Claim, earlier: Finding): boolean =>
  isSamePlace(claim, earlier) && claim.title === earlier.title && overlaps(claim, earlier);

function isReportOf(claim: Claim, { finding, original, isMarked }: Carried, fix: Fix | undefined): boolean {
  if (!isFromModel(claim) || !isFromModel(finding)) return claim.pass === finding.pass && isSameStatic(claim, finding);
  if (!isSamePlace(claim, finding)) return false;
  if (isMarked) return overlaps(claim, finding) && saysWhatWasMarked(finding, claim);
  if (!finding.outdated) return overlaps(claim, finding) && isRewording(claim, finding, citedCode(finding));

  const [then, now] = [citedCode({ ...finding, ...original?.cited }), citedCode(claim)];
  const code = `${then}\n${now}`;
  if (!isRewording(claim, finding, code)) return false;
  // The model says that it is fixed in one place, and reports a defect in another.
  const fixedAt = fix?.evidence.filter(({ path }) => path === claim.path) ?? [];
  if (fixedAt.length > 0 && !fixedAt.some((cited) => overlaps(cited, claim))) return false;
  if (overlaps(claim, finding)) return true;
  // An outdated finding's place is a guess, so its code may have gone elsewhere.
  return !fix && (likeness(then, now) > 0.6 || isPlainRewording(claim, finding, code));
}

export interface Pairing {
  report: Merged;
  earlier?: Carried;
}

const passesOf = ({ claim, twins }: Merged) => [claim, ...twins].map(({ pass }) => pass);

/** Gives each earlier finding the claim of each pass that best restates it. `fixes` are by key. */
export function pair(merged: Merged[], open: readonly Carried[], fixes: ReadonlyMap<string, Fix>): Pairing[] {
  const candidates = merged.flatMap((report) =>
    open
      .filter((earlier) => isReportOf(report.claim, earlier, fixes.get(earlier.finding.key)))
      .map((earlier) => {
        const { finding } = earlier;
        return {
          report,
          earlier,
          score: Number(overlaps(report.claim, finding)) + rewording(report.claim, finding, citedCode(finding)),
        };
      }),
  );
  candidates.sort((a, b) => b.score - a.score);
  const pairings = new Map<Merged, Pairing>(merged.map((report) => [report, { report }]));
  const taken = new Map<Carried, Pairing>();
  for (const { report, earlier } of candidates) {
    const pairing = pairings.get(report);
    if (!pairing || pairing.earlier || taken.has(earlier)) continue;
    pairing.earlier = earlier;
    taken.set(earlier, pairing);
  }
  for (const { report, earlier } of candidates) {
    const [own, first] = [pairings.get(report), taken.get(earlier)];
    if (!own || own.earlier || !first) continue;
    // What one pass lists apart stays apart.
    if (passesOf(first.report).some((pass) => passesOf(report).includes(pass))) continue;
    first.report = joined(first.report, report);
    pairings.delete(report);
  }
  return [...pairings.values()];
}

function joined(a: Merged, b: Merged): Merged {
  const [lead, other] = b.claim.severity < a.claim.severity ? [b, a] : [a, b];
  const twins = [...lead.twins, other.claim, ...other.twins];
  const alsoFoundBy = unique(twins.map(({ pass }) => pass)).filter((pass) => pass !== lead.claim.pass);
  return { claim: { ...lead.claim, alsoFoundBy }, twins };
}
