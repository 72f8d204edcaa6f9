// One bug has many heads: each push of its pull request, and the commit that it was squashed or rebased into.
// They share no id, so they are known by the lines that they write and delete.
import type { Case, Location } from '../../domain/case.ts';
import { holds, linesIn } from '../../domain/citation.ts';
import type { Edit } from '../../infra/git/diff.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import type { Entry } from '../../infra/git/tree.ts';

interface ChangedLine {
  side: 'base' | 'head';
  path: string;
  number: number;
  /** The same wherever the line moves within its file. */
  mark: string;
}

const markOf = (side: ChangedLine['side'], path: string, text: string) =>
  `${side}\0${path}\0${text.replace(/\s+/g, '')}`;

/** A brace or a blank line could be any change's. */
const isTelling = (text: string) => /[\p{L}\p{N}]/u.test(text);

const textOf = async (objects: ObjectStore, entry?: Entry) =>
  entry && entry.mode !== '160000' ? (await objects.blob(entry.id)).bytes.toString().split('\n') : [];

export const holdsChange = async (objects: ObjectStore, { base, head }: Case): Promise<boolean> =>
  (await objects.holds(head)) && objects.holds(base);

const pathsIn = async (objects: ObjectStore, { base, head }: Case) =>
  (await objects.changes(base, head)).flatMap(({ path, before }) => [path, before?.path ?? path]);

async function changedLines(
  objects: ObjectStore,
  { base, head }: Case,
  paths: ReadonlySet<string>,
): Promise<ChangedLine[]> {
  const files = (await objects.changes(base, head)).filter(
    ({ path, before }) => paths.has(path) || paths.has(before?.path ?? path),
  );
  if (files.length === 0) return [];
  const editsOf = await objects.edits(base, head);
  const lines: ChangedLine[] = [];
  for (const { path, before, after } of files) {
    const [old, now] = [await textOf(objects, before), await textOf(objects, after)];
    const whole: Edit = { oldStart: 1, oldCount: old.length, newStart: 1, newCount: now.length };
    const edits = before && after && old.length > 0 && now.length > 0 ? await editsOf(before, after) : [whole];
    // A later push may rename the file.
    const oldPath = before?.path ?? path;
    const take = (side: ChangedLine['side'], all: string[], start: number, count: number) => {
      for (const [index, text] of all.slice(start - 1, start - 1 + count).entries()) {
        const place = { side, path: side === 'base' ? oldPath : path, number: start + index };
        if (isTelling(text)) lines.push({ ...place, mark: markOf(side, oldPath, text) });
      }
    };
    for (const { oldStart, oldCount, newStart, newCount } of edits) {
      take('base', old, oldStart, oldCount);
      take('head', now, newStart, newCount);
    }
  }
  return lines;
}

/** Whether both write or delete the same line anywhere. A bug may be cited far from the edit that causes it. */
export async function shareAnEdit(objects: ObjectStore, one: Case, other: Case): Promise<boolean> {
  const ofOne = new Set(await pathsIn(objects, one));
  const common = new Set((await pathsIn(objects, other)).filter((path) => ofOne.has(path)));
  const marks = new Set((await changedLines(objects, one, common)).map(({ mark }) => mark));
  return (await changedLines(objects, other, common)).some(({ mark }) => marks.has(mark));
}

/** The expected lines that the change wrote or deleted, or all of them where it did neither. */
export async function faultyLines(objects: ObjectStore, one: Case): Promise<Set<string>> {
  if (!(await holdsChange(objects, one))) return new Set();
  const places: Record<ChangedLine['side'], Location[]> = { head: one.locations, base: one.removed ?? [] };
  const paths = new Set([...places.head, ...places.base].map(({ path }) => path));
  const marks = (await changedLines(objects, one, paths))
    .filter(({ side, path, number }) => places[side].some((place) => place.path === path && holds(place, number)))
    .map(({ mark }) => mark);
  if (marks.length > 0) return new Set(marks);
  for (const place of places.head) {
    const cited = linesIn(await textOf(objects, (await objects.entries(one.head)).get(place.path)), place);
    marks.push(...cited.filter(isTelling).map((text) => markOf('head', place.path, text)));
  }
  return new Set(marks);
}
