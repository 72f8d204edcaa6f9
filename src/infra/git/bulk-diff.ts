// Thousands of diffs from a few git processes.
import { unique } from '../../util/collections.ts';
import { splitLines } from '../../util/text.ts';
import { blobPair, type Edit, type FileChange, parseEdits, parseRawDiff } from './diff.ts';
import type { ObjectStore } from './objects.ts';
import { decodePath, type Entry } from './tree.ts';

export type Ends = readonly [from: string, to: string];

export interface Size {
  lines: number;
  paths: string[];
}

/**
 * Asks about each pair of revisions, and cuts the answer where git repeats the question. A pair whose objects the
 * repository lacks has none: git stops there, and is asked again about the rest.
 */
async function diffEach(
  objects: ObjectStore,
  pairs: readonly Ends[],
  flags: string[],
): Promise<(Buffer | undefined)[]> {
  const git = objects.withEmptyIndex();
  const input = pairs.flatMap((ends) => ends.map((revision) => `${revision}^{tree}\n`)).join('');
  const trees = splitLines(await git.text(['cat-file', '--batch-check=%(objectname)'], { input }));
  const questions = pairs.map((_, index) => `${trees[2 * index]} ${trees[2 * index + 1]}\n`);
  const answers = new Map<string, Buffer>();
  const args = ['diff-tree', '--stdin', '-r', '-z', '--find-renames', '-l1000', ...flags];
  for (let left = unique(questions).filter((question) => !question.includes('missing')); left.length > 0; ) {
    const { stdout, code } = await git.run(args, { input: left.join('') });
    let [start, asked] = [0, 0];
    while (start >= 0) {
      const [question = '', next] = [left[asked], left[++asked]];
      const from = start + question.length;
      start = next ? stdout.indexOf(next, from) : -1;
      if (start >= 0 || code === 0) answers.set(question, stdout.subarray(from, start < 0 ? undefined : start));
    }
    left = left.slice(asked);
  }
  return questions.map((question) => answers.get(question));
}

export const changesOfEach = async (
  objects: ObjectStore,
  pairs: readonly Ends[],
): Promise<(FileChange[] | undefined)[]> =>
  (await diffEach(objects, pairs, ['--raw', '--no-abbrev'])).map((output) => output && parseRawDiff(output));

export async function sizesOfEach(objects: ObjectStore, pairs: readonly Ends[]): Promise<(Size | undefined)[]> {
  return (await diffEach(objects, pairs, ['--numstat'])).map((output) => {
    if (!output) return undefined;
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
