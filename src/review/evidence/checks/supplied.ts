// Reasons to doubt that an import is broken: something other than a tracked file may satisfy it.
import { posix } from 'node:path';
import { foldersAbove, globMatcher } from '../../../domain/paths.ts';
import { type Change, changedLines } from '../change.ts';
import type { Revision } from '../revision.ts';

const BUILD_RECIPE =
  /(^|\/)(setup\.(py|cfg)|pyproject\.toml|extconf\.rb|Cargo\.toml|binding\.gyp|meson\.build|CMakeLists\.txt|Makefile|\.gitignore)$|\.(pyx|proto)$/;
const NAME_MAGIC = /\bsys\.(modules|meta_path)\b|global_enum|\bsetattr\(|\bdeclare module\b|\brootDirs\b/;

/** A file of the same stem, such as `x.d.ts`, `x.ios.js` or `x.pyx`, which a build may prefer or compile. */
export function hasTwin(head: Revision, path: string): boolean {
  const stem = `${path.replace(/\.[^./]+$/, '')}.`;
  const isTwin = (other: string) =>
    other !== path && other.startsWith(stem) && !/\.(test|spec|stories)\.|\.(s?css|md)$/.test(other);
  return [...head.entries.keys()].some(isTwin);
}

export const mayInventNames = async (change: Change): Promise<boolean> =>
  (await change.load(change.listed)).some((file) => changedLines(file, 'head').some((line) => NAME_MAGIC.test(line)));

/** Whether a file that left the repository may be built, or stood in for, from now on. */
export async function mayBeSupplied(change: Change, path: string): Promise<boolean> {
  const changesBuild = (await change.load(change.listed)).some(
    (file) => BUILD_RECIPE.test(file.path) && file.edits.some(({ newCount }) => newCount > 0),
  );
  return changesBuild || hasTwin(change.head, path) || (await mayInventNames(change)) || isIgnored(change.head, path);
}

async function isIgnored(head: Revision, path: string): Promise<boolean> {
  for (const folder of foldersAbove(path)) {
    const lines = (await head.read(posix.join(folder, '.gitignore')))?.lines.map((line) => line.trim()) ?? [];
    if (globMatcher(lines.filter((line) => /^[^#]/.test(line)))(posix.relative(folder, path))) return true;
  }
  return false;
}
