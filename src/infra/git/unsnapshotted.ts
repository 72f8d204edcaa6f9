// Work in the work tree that `git add --all` does not take.
import fs from 'node:fs';
import path from 'node:path';
import { listSome, showPath } from '../../util/text.ts';
import { withoutNewFilters } from './filters.ts';
import { asInput, isSubmodule, rowsOf } from './index-rows.ts';
import { Git, withConfig } from './process.ts';
import type { Repository } from './repository.ts';
import { ScratchFolder } from './scratch.ts';
import { decodePath } from './tree.ts';

export interface Omission {
  path: string;
  change: 'added' | 'modified';
  /** Why, and what to do. */
  reason: string;
}

const NESTED = 'a git repository of its own, whose files were not read; remove its .git, or have git ignore it';
const DIRTY_SUBMODULE = 'a submodule with uncommitted work, which was not read; review it there with -C';
const flagged = (flag: string) =>
  `edited, but marked ${flag}, so the edit was not read; undo it, or run git update-index --no-${flag} on it`;

export const describeOmissions = (omissions: readonly Omission[]): string =>
  listSome(
    omissions.map(({ path, reason }) => `${showPath(path)} (${reason})`),
    5,
  );

/** `trusted` is the revision whose filters may run. Nothing in the repository is written. */
export async function omittedFromWorktree({ git }: Repository, trusted: string): Promise<Omission[]> {
  const [untracked, index] = await Promise.all([
    git.bytes(['ls-files', '--others', '--exclude-standard', '-z']),
    git.bytes(['ls-files', '--stage', '-v', '-z']),
  ]);
  const nested = rowsOf(untracked)
    .filter((name) => name.endsWith('/'))
    .map((name): Omission => ({ path: decodePath(name.slice(0, -1)), change: 'added', reason: NESTED }));

  const entries = rowsOf(index).map((row) => ({
    tag: row.charAt(0),
    row: row.slice(2),
    name: row.slice(row.indexOf('\t') + 1),
  }));
  const submodules = entries.filter(({ row }) => isSubmodule(row)).map(({ name }) => decodePath(name));
  // A sparse checkout marks the files that it leaves off the disk.
  const isOnDisk = (name: string) =>
    fs.existsSync(Buffer.concat([Buffer.from(`${git.cwd}/`), Buffer.from(name, 'latin1')]));
  const marked = entries.filter(({ tag, name }) => tag === 'h' || (/s/i.test(tag) && isOnDisk(name)));
  if (submodules.length + marked.length === 0) return nested;

  const config = withConfig(await withoutNewFilters(git, trusted));
  const rows = marked.map(({ row }) => row);
  const edited = new Set(rows.length > 0 ? await editedAmong(git, config, rows) : []);
  const isDirty = await Promise.all(submodules.map((name) => holdsUncommittedWork(path.join(git.cwd, name), config)));
  return [
    ...nested,
    ...submodules
      .filter((_, at) => isDirty[at])
      .map((name) => ({ path: name, change: 'modified' as const, reason: DIRTY_SUBMODULE })),
    ...marked
      .filter(({ name }) => edited.has(name))
      .map(({ name, tag }) => ({
        path: decodePath(name),
        change: 'modified' as const,
        reason: flagged(tag === 'h' ? 'assume-unchanged' : 'skip-worktree'),
      })),
  ];
}

/** Compares index rows with the disk, in an index where they carry no mark. */
async function editedAmong(git: Git, config: string[], rows: string[]): Promise<string[]> {
  const scratch = new ScratchFolder();
  try {
    const env = { GIT_INDEX_FILE: scratch.file('index') };
    const plain = [
      ...config,
      ...withConfig(['core.splitIndex=false', 'core.ignoreStat=false', 'core.sparseCheckout=false']),
    ];
    await git.bytes([...plain, 'update-index', '-z', '--index-info'], { env, input: asInput(rows) });
    await git.bytes([...plain, 'update-index', '-q', '--refresh'], { env });
    return rowsOf(await git.bytes([...plain, 'diff-files', '--name-only', '-z'], { env }));
  } finally {
    scratch.remove();
  }
}

async function holdsUncommittedWork(folder: string, config: string[]): Promise<boolean> {
  if (!fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  const names = fs.readdirSync(folder);
  // Git never looks into the folder of a submodule that is not checked out.
  if (!names.includes('.git')) return names.length > 0;
  const status = [
    '--no-optional-locks',
    'status',
    '--porcelain',
    '--untracked-files=normal',
    '--ignore-submodules=none',
  ];
  return (await new Git(folder).ask([...config, ...status])) !== '';
}
