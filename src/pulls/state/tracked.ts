// A finding as a pull request keeps it: how it stood in the last review, and the facts that later reviews start from.

import { distinct, type Fact, type FindingFact, type FindingHistory } from '../../domain/facts.ts';
import { isFromModel, isSerious } from '../../domain/finding.ts';
import { dismisses, type Mark } from '../../domain/mark.ts';
import type { Receipt } from '../../domain/receipt.ts';
import type { Revisions } from '../../domain/revisions.ts';
import { factsOfTracked, type OldTracked } from '../../domain/upgrade.ts';
import { groupBy } from '../../util/collections.ts';

export interface Tracked extends FindingHistory, Revisions {
  /** For a run that makes no review. A review asks the facts. `marked` stood dismissed when it left the review. */
  closed?: 'marked' | 'gone';
}

export const blocks = ({ closed, finding }: Tracked): boolean => !closed && isSerious(finding);

export const isFindingFact = (fact: Fact): fact is FindingFact => fact.kind === 'finding';

/** Earlier releases wrote no facts. */
export function upgraded(one: Tracked | OldTracked): Tracked {
  if ('facts' in one) return one;
  const { finding, mergeBase, head, closed } = one;
  return {
    ...{ finding, mergeBase, head, facts: isFromModel(finding) ? factsOfTracked(one) : [] },
    closed: closed && (closed.cause === 'marked' ? 'marked' : 'gone'),
  };
}

/** An `earlier` finding that the review no longer lists keeps its facts, since its code may come back. */
export function trackedAfter(
  receipt: Receipt,
  histories: FindingHistory[],
  earlier: Tracked[],
  marks: Mark[],
): Tracked[] {
  const { mergeBase, head, findings, dismissed } = receipt;
  const current = [...findings, ...dismissed.filter(({ reason }) => reason === 'marked')];
  const before = new Map(earlier.filter(({ finding }) => isFromModel(finding)).map((one) => [one.finding.key, one]));
  const now = groupBy(histories, ({ finding }) => finding.key);
  const factsOf = (key: string) =>
    distinct([before.get(key) ?? [], now.get(key) ?? []].flat().flatMap(({ facts }) => facts));

  const all = new Map(before);
  for (const { finding } of histories) all.set(finding.key, { finding, mergeBase, head, facts: factsOf(finding.key) });
  for (const [key, one] of all) {
    const isMarked = dismisses(marks.findLast(({ finding }) => finding.key === key)?.outcome);
    all.set(key, { ...one, closed: isMarked && one.facts.every(isFindingFact) ? 'marked' : 'gone' });
  }
  for (const { reason: _, ...finding } of current.map((one) => ({ reason: undefined, ...one })))
    all.set(finding.key, { finding, mergeBase, head, facts: factsOf(finding.key) });
  return [...all.values()];
}

/** The findings that a review under way has reported or verified, and has not closed since. */
export function trackedSoFar(learned: Fact[]): Tracked[] {
  const byDefect = groupBy(learned, (fact) => ('defect' in fact ? fact.defect : undefined));
  return [...byDefect.values()].flatMap((facts) => {
    const last = facts.at(-1);
    return last?.kind === 'finding' ? { finding: last.finding, mergeBase: last.mergeBase, head: last.head, facts } : [];
  });
}

/** A proof is long, and can be written again. */
export const withoutProof = <T extends Pick<FindingHistory, 'finding'>>(one: T): T => ({
  ...one,
  finding: { ...one.finding, proof: undefined },
});

export const withoutProofs = (one: Tracked): Tracked => ({
  ...withoutProof(one),
  facts: one.facts.map((fact) => (isFindingFact(fact) ? withoutProof(fact) : fact)),
});

/** The least that keeps it open: its latest version, with the files of its cause in place of the lines. */
export function abridged(one: Tracked): Tracked {
  const latest = one.facts
    .filter(isFindingFact)
    .reduce<FindingFact | undefined>((a, b) => (a && a.at > b.at ? a : b), undefined);
  if (!latest) return withoutProofs(one);
  const { cause, ...rest } = latest;
  const sources = cause ? [...new Set([...cause.own, ...cause.others].map(({ path }) => path))] : rest.sources;
  // It has an id of its own, so that it never takes the place of the whole fact.
  return withoutProofs({ ...one, facts: [cause ? { ...rest, sources, id: `${rest.id}-abridged` } : rest] });
}
