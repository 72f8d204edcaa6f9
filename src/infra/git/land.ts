import fs from 'node:fs';
import path from 'node:path';
import { branchOf } from '../../domain/task.ts';
import { CannotRun } from '../../util/errors.ts';
import { moveRef } from './branches.ts';
import { withoutNewFilters } from './filters.ts';
import { complaint, Git, withConfig } from './process.ts';
import { type Repository, resolveCommit } from './repository.ts';

export interface Landing {
  ref: string;
  from: string;
  /** A child of `from`. */
  to: string;
}

/** False, with nothing changed, where the ref is no longer at `from`. Throws where git refuses for another reason. */
export async function land(repository: Repository, landing: Landing): Promise<boolean> {
  const { ref, from, to } = landing;
  const hasMoved = async () => (await resolveCommit(repository, ref)) !== from;
  refuseWhileRebasing(repository, ref);
  const [checkout, other] = await checkoutsOf(repository, ref);
  if (other) throw new CannotRun(`${branchOf(ref)} is checked out in both ${checkout} and ${other}: leave one`);
  if (await hasMoved()) return false;
  try {
    await (checkout ? fastForward(new Git(checkout), landing) : moveRef(repository, ref, to, from));
    return true;
  } catch (error) {
    if (await hasMoved()) return false;
    throw error;
  }
}

async function checkoutsOf({ git }: Repository, ref: string): Promise<string[]> {
  const listing = await git.text(['worktree', 'list', '--porcelain']);
  return listing
    .split('\n\n')
    .filter((record) => record.split('\n').includes(`branch ${ref}`))
    .flatMap((record) => /^worktree (.*)\nHEAD /s.exec(record)?.[1] ?? [])
    .filter((folder) => fs.existsSync(folder));
}

/** The branch is then checked out nowhere, but `git rebase --abort` would put it back and drop what landed. */
function refuseWhileRebasing({ commonDir }: Repository, ref: string): void {
  const linked = path.join(commonDir, 'worktrees');
  const others = fs.existsSync(linked) ? fs.readdirSync(linked).map((name) => path.join(linked, name)) : [];
  const isRebasing = [commonDir, ...others]
    .flatMap((gitDir) => ['rebase-merge', 'rebase-apply'].map((name) => path.join(gitDir, name, 'head-name')))
    .some((file) => fs.existsSync(file) && fs.readFileSync(file, 'utf8').trim() === ref);
  if (isRebasing) throw new CannotRun(`${branchOf(ref)} is being rebased: finish that first`);
}

async function fastForward(git: Git, { ref, from, to }: Landing): Promise<void> {
  const config = [`branch.${branchOf(ref)}.mergeOptions=`, 'submodule.recurse=false'];
  const flags = ['--ff-only', '--quiet', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  const filters = await withoutNewFilters(git, from);
  const result = await git.run([...withConfig([...config, ...filters]), 'merge', ...flags, to]);
  if (result.code !== 0)
    throw new CannotRun(
      `git refused to move ${branchOf(ref)} in ${git.cwd}, and changed nothing: ${complaint(result)}`,
    );
}
