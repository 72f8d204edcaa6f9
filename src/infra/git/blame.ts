import type { Location } from '../../domain/case.ts';
import type { ObjectStore } from './objects.ts';

export interface Authorship {
  commit: string;
  /** The blamed lines as that commit numbered them. */
  lines: number[];
  /** The file's name then, where git can print it unquoted. */
  path: string;
}

/** The latest commit to have written any of these lines. `undefined` where the history does not reach it. */
export async function lastWriter(objects: ObjectStore, head: string, place: Location): Promise<Authorship | undefined> {
  const range = `-L${place.startLine},${place.endLine}`;
  const blame = ['-c', 'core.quotePath=false', 'blame', '--line-porcelain', range, head, '--', place.path];
  const output = (await objects.withEmptyIndex().ask(blame)) ?? '';
  const rows = [...output.matchAll(/^([0-9a-f]{40,}) (\d+) .*?\ncommitter-time (\d+)\n.*?\nfilename ([^\n]+)/gms)];
  const [, commit, , , path = ''] = rows.toSorted((a, b) => Number(b[3]) - Number(a[3]))[0] ?? [];
  if (!commit) return undefined;
  const lines = rows.filter((row) => row[1] === commit).map((row) => Number(row[2]));
  return { commit, lines, path: path.startsWith('"') ? place.path : path };
}
