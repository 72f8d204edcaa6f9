import { posix } from 'node:path';
import { linesIn, type Side } from '../../domain/citation.ts';
import { foldersAbove } from '../../domain/paths.ts';
import { type Change, type ChangedFile, changedRanges } from './change.ts';

const LOCKS: Record<string, string[]> = {
  'package.json': ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'],
  'pyproject.toml': ['uv.lock', 'poetry.lock', 'pdm.lock'],
  Pipfile: ['Pipfile.lock'],
  'Cargo.toml': ['Cargo.lock'],
  'go.mod': ['go.sum'],
  Gemfile: ['Gemfile.lock'],
  'composer.json': ['composer.lock'],
  'pubspec.yaml': ['pubspec.lock'],
  'mix.exs': ['mix.lock'],
};

const DEPENDENCY_SECTION = /dependenc|require|overrides|resolutions|\bdeps\b|^\s*gem\b/i;

/** The nearest lock file of a manifest whose dependencies changed, where the change leaves it as it was. */
export function staleLockOf({ head, listed }: Change, file: ChangedFile): string | undefined {
  const name = posix.basename(file.path);
  const names = Object.hasOwn(LOCKS, name) && file.kind === 'modified' ? (LOCKS[name] ?? []) : [];
  const locks = foldersAbove(file.path)
    .map((folder) => names.map((lock) => posix.join(folder, lock)).filter(head.hasFile))
    .find((found) => found.length > 0);
  if (!locks || listed.some(({ path }) => locks.includes(path))) return undefined;
  return (['base', 'head'] as const).some((side) => changesDependencies(file, side)) ? locks[0] : undefined;
}

function changesDependencies(file: ChangedFile, side: Side): boolean {
  const lines = (side === 'head' ? file.after : file.before)?.lines ?? [];
  const indentOf = (text: string) => text.search(/\S/);
  return changedRanges(file, side).some((range) =>
    linesIn(lines, range).some((text, offset) => {
      if (!/^\s*[^\s#/}\])]/.test(text)) return false;
      // Its section starts at a table's heading, or where the indentation is less.
      const section = lines
        .slice(0, range.startLine + offset - 1)
        .findLast((above) => above.startsWith('[') || (above.trim() !== '' && indentOf(above) < indentOf(text)));
      return DEPENDENCY_SECTION.test(section ?? '') || DEPENDENCY_SECTION.test(text.split(/[:=]/, 1)[0] ?? '');
    }),
  );
}
