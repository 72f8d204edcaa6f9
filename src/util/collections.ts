export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    const value = known.get(key);
    if (value !== undefined || known.has(key)) return value as Value;
    const computed = compute(key);
    known.set(key, computed);
    return computed;
  };
}

/** `memoize` for objects, each of which is forgotten once nothing else holds it. */
export function cached<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}

/** Keeps the latest values, until their sizes add up to `maxSize`. The last one is kept whatever its size. */
export function memoizeRecent<Key, Value>(maxSize: number): (key: Key, size: number, compute: () => Value) => Value {
  const known = new Map<Key, { size: number; value: Value }>();
  let total = 0;
  return (key, size, compute) => {
    const found = known.get(key);
    if (found) return found.value;
    for (const [oldest, entry] of known) {
      if (total + size <= maxSize) break;
      total -= entry.size;
      known.delete(oldest);
    }
    const value = compute();
    known.set(key, { size, value });
    total += size;
    return value;
  };
}

/** Orders by code unit, so that results do not depend on the machine's locale. */
export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** A copy of a JSON value in which `null` counts as left out. */
export const withoutNulls = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value), (_, inner) => inner ?? undefined);

/** Computes a value the first time that it is asked for. */
export function once<Value>(compute: () => Value): () => Value {
  const known = memoize<undefined, Value>(compute);
  return () => known(undefined);
}

/** How many items pass a test that all the first ones pass and all the later ones fail. */
export function countLeading<T>(items: readonly T[], test: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Dice's coefficient, counting repeats: 0 for nothing in common, and 1 for all. */
export const dice = (ours: readonly string[], theirs: readonly string[]): number =>
  (2 * (ours.length - surplus(ours, theirs, String).length)) / (ours.length + theirs.length || 1);

/** The items of `ours` that `theirs` has no counterpart for, counting repeats. */
export function surplus<T>(ours: readonly T[], theirs: readonly T[], keyOf: (item: T) => string): T[] {
  if (ours.length === 0 || theirs.length === 0) return [...ours];
  const left = groupBy(theirs, keyOf);
  return ours.filter((item) => left.get(keyOf(item))?.pop() === undefined);
}
