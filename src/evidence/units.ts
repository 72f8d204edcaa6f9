import { compareText, sum } from '../domain/collections.ts';
import { byteLength, showPath } from '../domain/text.ts';
import type { ChangedFile } from './change.ts';
import { describeFile, type Row, renderRow } from './diff-rows.ts';

/** A file's diff, or as much of it as fits. */
export interface Part {
  file: ChangedFile;
  rows: Row[];
  isWhole: boolean;
}

/** What one conversation with a model reviews. */
export type Unit = Part[];

const rowBytes = (row: Row) => byteLength(renderRow(row)) + 1;

const heading = ({ file, isWhole }: Part) =>
  `### ${showPath(file.path)} (${describeFile(file)}${isWhole ? '' : '; one piece of a longer diff'})`;

const partBytes = (part: Part) => byteLength(heading(part)) + 2 + sum(part.rows.map(rowBytes));

export const unitBytes = (unit: Unit): number => sum(unit.map(partBytes));

export const renderDiff = (unit: Unit): string =>
  unit.map((part) => [heading(part), ...part.rows.map(renderRow)].join('\n')).join('\n\n');

export const pathsOf = (unit: Unit): string[] => [...new Set(unit.map(({ file }) => file.path))];

/** Tells whether a line of the head stands in the unit's diff. */
export function linesShownIn(unit: Unit): (path: string, line: number) => boolean {
  const shown = new Set(
    unit.flatMap(({ file, rows }) =>
      rows.filter(({ mark }) => mark === '+' || mark === ' ').map(({ line }) => `${line} ${file.path}`),
    ),
  );
  return (path, line) => shown.has(`${line} ${path}`);
}

/** Every row lands in exactly one unit. In path order, so that neighbours and their tests stay together. */
export function pack(parts: readonly Part[], mostBytes: number): Unit[] {
  const ordered = parts.toSorted((a, b) => compareText(a.file.path, b.file.path));
  return fill(
    ordered.flatMap((part) => split(part, mostBytes)),
    partBytes,
    mostBytes,
  );
}

function split(part: Part, mostBytes: number): Part[] {
  if (partBytes(part) <= mostBytes || part.rows.length === 0) return [part];
  const piece = { ...part, isWhole: false };
  const room = Math.max(200, mostBytes - partBytes({ ...piece, rows: [] }));
  const rows = part.rows.flatMap((row) => (rowBytes(row) <= room ? [row] : splitRow(row, room)));
  return fill(rows, rowBytes, room).map((rows) => ({ ...piece, rows }));
}

/** A line longer than a whole unit, as in minified code, goes on in further rows under the same number. */
function splitRow(row: Row, room: number): Row[] {
  const gutter = rowBytes({ ...row, text: '' });
  return fill([...row.text], byteLength, room - gutter).map((characters) => ({ ...row, text: characters.join('') }));
}

function fill<T>(items: readonly T[], bytesOf: (item: T) => number, mostBytes: number): T[][] {
  const groups: T[][] = [];
  let used = Infinity;
  for (const item of items) {
    const bytes = bytesOf(item);
    if (used + bytes > mostBytes) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1)?.push(item);
    used += bytes;
  }
  return groups;
}
