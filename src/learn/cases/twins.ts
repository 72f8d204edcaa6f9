// One bug is one case, in one split, however often it is marked, reported or mined.
import { type Case, isFromPerson, placesIn } from '../../domain/case.ts';
import { overlaps } from '../../domain/citation.ts';
import { saysTheSame } from '../../domain/likeness.ts';
import type { Mark, Miss } from '../../domain/mark.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { groupBy, memoize } from '../../util/collections.ts';
import { faultyLines } from './changed-lines.ts';

/** Gives each new case the `bug` and the split of an earlier one of the same bug, or else a `bug` of its own. */
export async function sortIntoBugs(objects: ObjectStore, cases: readonly Case[]): Promise<Case[]> {
  const linesOf = memoize((one: Case) => faultyLines(objects, one));
  const earlier = cases.filter(({ bug }) => bug);
  const sorted: Case[] = [];
  for (const one of cases.filter(({ bug }) => !bug)) {
    let twin: Case | undefined;
    for (const other of earlier.filter((other) => mayBeTwins(one, other)))
      if (!twin && (await citeTheSame(one, other, linesOf))) twin = other;
    const placed = { ...one, bug: twin?.bug ?? one.id, split: twin?.split ?? one.split };
    earlier.push(placed);
    sorted.push(placed);
  }
  return sorted;
}

export const withoutNumber = (title: string) => title.replace(/ \(#\d+\)$/, '');

function mayBeTwins(one: Case, other: Case): boolean {
  if (one.kind !== other.kind) return false;
  if (!placesIn(one).some(({ path }) => placesIn(other).some((place) => place.path === path))) return false;
  const isSameChange = one.head === other.head;
  // A person may see two defects in one line.
  if (one.finding && other.finding && (isSameChange || one.kind === 'false_positive'))
    return saysTheSame(other.finding, one.finding);
  if (isFromPerson(one) || isFromPerson(other)) return true;
  // Two fixes in one declaration may mend two bugs, but a line is removed only once.
  const isRemovedTwice = isSameChange && one.rule === 'removed_by_fix' && other.rule === 'removed_by_fix';
  return isRemovedTwice || withoutNumber(one.title) === withoutNumber(other.title);
}

/** For two cases of one head. The base counts only for a finding that cites it, since one edit may bring two bugs. */
export function standTogether(one: Case, other: Case): boolean {
  const side = one.locations.length > 0 && other.locations.length > 0 ? 'locations' : 'removed';
  return (one[side] ?? []).some((a) => other[side]?.some((b) => a.path === b.path && overlaps(a, b)));
}

async function citeTheSame(one: Case, other: Case, linesOf: (one: Case) => Promise<Set<string>>): Promise<boolean> {
  if (one.head === other.head) return standTogether(one, other);
  // This needs neither commit, and a pull request's may be gone.
  if (one.finding && one.finding.quote === other.finding?.quote && saysTheSame(other.finding, one.finding)) return true;
  const [ours, theirs] = [await linesOf(one), await linesOf(other)];
  const shared = [...ours].filter((line) => theirs.has(line)).length;
  return shared > 0 && 2 * shared >= Math.min(ours.size, theirs.size);
}

/** A person's first record stands for each bug, since only that can teach, with their latest words. */
export function oneOfEachBug(cases: readonly Case[], oldestFirst: readonly (Mark | Miss)[]): Case[] {
  const ages = new Map(oldestFirst.map(({ id }, index) => [id, index]));
  const rankOf = ({ id, bug, recordId = '' }: Case) => ages.get(recordId) ?? ages.size + Number(id !== bug);
  const isRejected = ({ confirmation }: Case) => Number(confirmation?.isConfirmed === false);
  return [...groupBy(cases, ({ id, bug }) => bug ?? id).values()].flatMap((same) => {
    const [first, ...twins] = same.toSorted((a, b) => isRejected(a) - isRejected(b) || rankOf(a) - rankOf(b));
    if (!first || twins.length === 0) return same;
    const { title, note } = twins.findLast((twin) => twin.origin === first.origin && twin.note) ?? first;
    return { ...first, title, note, twins };
  });
}
