// What the repository keeps of a worktree, in `worktrees/NAME`. Code that runs in the worktree cannot write there.
import fs from 'node:fs';
import path from 'node:path';
import { branchOf } from '../../../domain/task.ts';
import { oneLine } from '../../../util/text.ts';
import { entriesOf, type IndexEntries, rowsOf } from '../index-rows.ts';
import { withConfig } from '../process.ts';
import { type Repository, resolveCommit } from '../repository.ts';
import type { KeptFiles } from './kept-files.ts';

/** By the file that git keeps while each is unfinished. */
const OPERATIONS = {
  'rebase-merge': 'a rebase',
  'rebase-apply/applying': 'git am',
  'rebase-apply': 'a rebase',
  MERGE_HEAD: 'a merge',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
};

const recordOf = ({ commonDir }: Repository, folder: string) =>
  path.join(commonDir, 'worktrees', path.basename(folder));

/** Records a worktree of the branch, and leaves `folder` for the caller to make. What it returns then links the two. */
export async function addWorktree({ git }: Repository, folder: string, branch: string): Promise<() => void> {
  await git.bytes(['worktree', 'add', '--quiet', '--no-checkout', '--', folder, branch]);
  const link = fs.readFileSync(path.join(folder, '.git'));
  fs.rmSync(folder, { recursive: true });
  return () => fs.writeFileSync(path.join(folder, '.git'), link, { flag: 'wx' });
}

/** So that a person's `git status` there shows only what is not committed. */
export async function resetWorktreeIndex(repository: Repository, folder: string, commit: string): Promise<void> {
  const index = path.join(recordOf(repository, folder), 'index');
  // A person may have pruned it.
  if (!fs.existsSync(path.dirname(index))) return;
  const draft = `${index}-${process.pid}`;
  await repository.git.bytes([...withConfig(['core.splitIndex=false']), 'read-tree', commit], {
    env: { GIT_INDEX_FILE: draft },
  });
  fs.renameSync(draft, index);
}

export interface Staged {
  entries: IndexEntries;
  /** The paths that a sparse checkout may keep off the disk. */
  skipped: Set<string>;
}

/** What a person's git tracks there. Missing once they have pruned the record. */
export async function stagedInWorktree(repository: Repository, folder: string): Promise<Staged | undefined> {
  const record = recordOf(repository, folder);
  if (!fs.existsSync(path.join(record, 'index'))) return undefined;
  const place = ['-C', folder, `--git-dir=${record}`, `--work-tree=${folder}`];
  const rows = rowsOf(await repository.git.bytes([...place, 'ls-files', '--stage', '-t', '-z']));
  const tagged = (tag: string) => entriesOf(rows.flatMap((row) => (row.startsWith(tag) ? row.slice(2) : [])));
  return { entries: tagged(''), skipped: new Set(tagged('S').keys()) };
}

/** Why the worktree's files are not those of `branch`, and the way back, in words that follow "the worktree is". */
export async function otherCheckoutIn(
  repository: Repository,
  folder: string,
  branch: string,
): Promise<string | undefined> {
  const record = recordOf(repository, folder);
  const [head, ref] = [path.join(record, 'HEAD'), `refs/heads/${branch}`];
  if (!fs.existsSync(head)) return undefined;
  const [, operation] = Object.entries(OPERATIONS).find(([file]) => fs.existsSync(path.join(record, file))) ?? [];
  if (operation) return `in the middle of ${operation}: finish or abort it`;
  if (fs.readFileSync(head, 'utf8') === `ref: ${ref}\n`) return undefined;
  // With a reftable the file is only a placeholder.
  const current = await repository.git.ask([`--git-dir=${record}`, 'symbolic-ref', '--quiet', 'HEAD']);
  if (current === ref) return undefined;
  const create = (await resolveCommit(repository, ref)) ? '' : '--create ';
  return `${current ? `on another branch, ${oneLine(branchOf(current))}` : 'detached'}: run git switch ${create}${branch}`;
}

/** `git worktree remove` would run git among the files, and `prune` would take other people's worktrees along. */
export function forgetWorktree(repository: Repository, folder: string, kept: KeptFiles): void {
  const record = recordOf(repository, folder);
  // The repositories of its submodules, which may hold the only copy of a commit.
  if (fs.existsSync(path.join(record, 'modules'))) kept.take(record, 'modules');
  fs.rmSync(record, { recursive: true, force: true });
}
