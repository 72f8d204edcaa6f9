// The index as plumbing prints and takes it. Paths are raw, as Latin-1.
import { MODES } from './tree.ts';

/** By path, a mode and an object id. */
export type IndexEntries = Map<string, string>;

export const rowsOf = (listing: Buffer): string[] => listing.toString('latin1').split('\0').slice(0, -1);
export const asInput = (rows: readonly string[]): Buffer =>
  Buffer.from(rows.map((row) => `${row}\0`).join(''), 'latin1');

export const isSubmodule = (entry = ''): boolean => entry.startsWith(MODES.submodule);

/** From the rows of `ls-files --stage`. Of a conflict, the last side stands. */
export const entriesOf = (rows: readonly string[]): IndexEntries =>
  new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.split(' ', 2).join(' ')]));

/** Rows for `update-index --index-info`. Removals come first, since a file may have become a folder. */
export const changesBetween = (from: IndexEntries, to: IndexEntries): string[] => [
  ...[...from].flatMap(([name, entry]) => (to.has(name) ? [] : `${entry.replace(/^\d+/, '0')}\t${name}`)),
  ...[...to].flatMap(([name, entry]) => (from.get(name) === entry ? [] : `${entry}\t${name}`)),
];
