import { groupBy } from '../util/collections.ts';

/** Pairs items whose keys are equal, in order. An item with no key stays unpaired. */
export function pairByKey<T>(
  before: readonly T[],
  after: readonly T[],
  keyOf: (item: T) => string | undefined,
): [T, T][] {
  if (before.length === 0) return [];
  const waiting = groupBy(after.toReversed(), keyOf);
  waiting.delete(undefined);
  return before.flatMap((old): [T, T][] => {
    const now = waiting.get(keyOf(old))?.pop();
    return now === undefined ? [] : [[old, now]];
  });
}

/** Pairs the most alike first. A score of 0 forbids a pair. */
export function pairByLikeness<T>(before: readonly T[], after: readonly T[], score: (old: T, now: T) => number) {
  const candidates: { old: T; now: T; score: number }[] = [];
  for (const old of before) {
    for (const now of after) {
      const value = score(old, now);
      if (value > 0) candidates.push({ old, now, score: value });
    }
  }
  const taken = new Set<T>();
  return candidates
    .sort((a, b) => b.score - a.score)
    .flatMap(({ old, now }): [T, T][] => {
      if (taken.has(old) || taken.has(now)) return [];
      taken.add(old).add(now);
      return [[old, now]];
    });
}
