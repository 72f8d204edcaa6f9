// A linter's results, as leads for the reviewer. They are never findings in themselves.
import { type LineRange, overlaps } from '../../domain/citation.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { oneLine, showPath } from '../../util/text.ts';
import type { Unit } from './units.ts';

export interface LinterResult extends LineRange {
  /** As the linter wrote it: from the root, or from wherever it had its checkout. */
  path: string;
  /** Not masked. */
  text: string;
}

/** By the longest end of each result's path that is a file of the head. */
export function byFile(results: readonly LinterResult[], isFile: (path: string) => boolean) {
  return groupBy(results, ({ path }) => {
    const parts = path.split('/');
    return parts.map((_, at) => parts.slice(at).join('/')).find(isFile) ?? '';
  });
}

/** Those on the lines that a unit adds, one a line of text. */
export const linterLines = (results: ReadonlyMap<string, LinterResult[]>, unit: Unit): string[] =>
  unique(
    unit.flatMap(({ file, rows }) =>
      (results.get(file.path) ?? [])
        .filter((one) =>
          rows.some(({ mark, line }) => mark === '+' && overlaps(one, { startLine: line, endLine: line })),
        )
        .map(({ startLine, text }) => `${showPath(file.path)}:${startLine}: ${oneLine(text)}`),
    ),
  );
