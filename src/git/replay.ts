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
