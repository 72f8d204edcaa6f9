/** A stretch of a file's changed text, counted in characters. It leaves out `until`. */
export type Span = readonly [from: number, until: number];

export const covers = (spans: readonly Span[], at: number): boolean =>
  spans.some(([from, until]) => from <= at && at < until);

export const lengthOf = (spans: readonly Span[]): number =>
  spans.reduce((total, [from, until]) => total + until - from, 0);

/** Sorted, with those that touch joined. */
export function joined(spans: readonly Span[]): Span[] {
  const result: [number, number][] = [];
  for (const [from, until] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], until);
    else if (from < until) result.push([from, until]);
  }
  return result;
}

export function without(spans: readonly Span[], taken: readonly Span[]): Span[] {
  const cutOut = (left: Span[], [start, end]: Span) =>
    left.flatMap(([from, until]): Span[] => [
      [from, Math.min(until, start)],
      [Math.max(from, end), until],
    ]);
  return joined(taken).reduce((left, span) => joined(cutOut(left, span)), joined(spans));
}
