import type { ObjectStore } from './objects.ts';

/**
 * The tree that results from applying the change `from`..`to` on `onto`, or `undefined` where it conflicts. It is a
 * three-way merge, so a hunk cannot land on a look-alike place. `merge-tree --merge-base` needs git 2.40.
 */
export async function replay(
  objects: ObjectStore,
  from: string,
  to: string,
  onto: string,
): Promise<string | undefined> {
  const git = objects.withEmptyIndex();
  const [patch] = await Promise.all([
    git.bytes(['diff-tree', '-r', '--find-renames', '--ignore-submodules=none', '--binary', '--full-index', from, to]),
    git.bytes(['read-tree', onto]),
  ]);
  const applied = await git.run(['apply', '--cached', '--3way', '--whitespace=nowarn'], { input: patch });
  return applied.code === 0 ? git.ask(['write-tree']) : undefined;
}

/** The tree of `revision`, with some paths as `donor` has them. */
export async function graft(
  objects: ObjectStore,
  revision: string,
  donor: string,
  paths: readonly string[],
): Promise<string> {
  const git = objects.withEmptyIndex();
  const [entries] = await Promise.all([objects.entries(donor), git.bytes(['read-tree', revision])]);
  const none = '0'.repeat(revision.length);
  // Removals first, since a file may have become a folder.
  const removals = paths.map((path) => `0 ${none}\t${path}\0`);
  const additions = paths
    .flatMap((path) => entries.get(path) ?? [])
    .map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`);
  await git.bytes(['update-index', '-z', '--index-info'], { input: [...removals, ...additions].join('') });
  return git.text(['write-tree']);
}
