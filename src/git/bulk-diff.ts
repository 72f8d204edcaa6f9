// Thousands of diffs from a few git processes.
import { unique } from '../domain/collections.ts';
import { splitLines } from '../domain/text.ts';
import { blobPair, type Edit, type FileChange, parseEdits, parseRawDiff } from './diff.ts';
import type { ObjectStore } from './objects.ts';
import { decodePath, type Entry } from './tree.ts';

export type Ends = readonly [from: string, to: string];

export interface Size {
  lines: number;
  paths: string[];
}

/** Asks about each pair of revisions, and cuts the answer where git repeats the question. */
async function diffEach(objects: ObjectStore, pairs: readonly Ends[], flags: string[]): Promise<Buffer[]> {
  if (pairs.length === 0) return [];
  const git = objects.withEmptyIndex();
  const names = pairs.flat().map((revision) => `${revision}^{tree}\n`);
  const trees = splitLines(await git.text(['cat-file', '--batch-check=%(objectname)'], { input: names.join('') }));
  const questions = pairs.map((_, index) => `${trees[2 * index]} ${trees[2 * index + 1]}\n`);
  const args = ['diff-tree', '--stdin', '-r', '-z', '--find-renames', '-l1000', ...flags];
  const output = await git.bytes(args, { input: questions.join('') });
  let start = 0;
  return questions.map((question, index) => {
    const [from, next] = [start + question.length, questions[index + 1]];
    start = next ? output.indexOf(next, from) : output.length;
    return output.subarray(from, start);
  });
}

export const changesOfEach = async (objects: ObjectStore, pairs: readonly Ends[]): Promise<FileChange[][]> =>
  (await diffEach(objects, pairs, ['--raw', '--no-abbrev'])).map(parseRawDiff);

export async function sizesOfEach(objects: ObjectStore, pairs: readonly Ends[]): Promise<Size[]> {
  return (await diffEach(objects, pairs, ['--numstat'])).map((output) => {
    const size: Size = { lines: 0, paths: [] };
    const rows = output.toString('latin1').matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?([^\0]+)\0/gy);
    for (const [, added, removed, path = ''] of rows) {
      size.lines += (Number(added) || 0) + (Number(removed) || 0);
      size.paths.push(decodePath(path));
    }
    return size;
  });
}

/** Lays the files side by side in two made-up trees, which one diff compares. A binary file has no edits. */
export async function editsOfEach(
  objects: ObjectStore,
  pairs: readonly (readonly [Entry, Entry])[],
): Promise<(before: Entry, after: Entry) => Edit[]> {
  const git = objects.withEmptyIndex();
  const rows = unique(pairs.map(([before, after]) => blobPair(before, after))).map((pair) => pair.split('..'));
  const treeOf = (side: number) =>
    git.text(['mktree'], { input: rows.map((ids, index) => `100644 blob ${ids[side]}\t${index}\n`).join('') });
  const trees = [await treeOf(0), await treeOf(1)];
  const known = parseEdits(await git.bytes(['diff-tree', '--patch', '--unified=0', '--full-index', ...trees]));
  return (before, after) => known.get(blobPair(before, after)) ?? [];
}
