import fs from 'node:fs';
import path from 'node:path';
import { branchOf } from '../../../domain/task.ts';
import { CannotRun } from '../../../util/errors.ts';
import { configuredFilters, withoutFilter, withoutNewFilters } from '../filters.ts';
import { asInput, entriesOf, rowsOf } from '../index-rows.ts';
import type { ObjectStore } from '../objects.ts';
import { complaint, Git, withConfig } from '../process.ts';
import { blobId, type Repository, resolveCommit } from '../repository.ts';
import { decodePath } from '../tree.ts';
import { moveRef } from './branches.ts';
import { onDisk } from './checkout.ts';
import { LfsStore, pointerIn, pointerText } from './lfs.ts';
import { changedLfsPointers } from './lfs-files.ts';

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
  // git-lfs sees only the person's own files, to tell which they have edited. On those that land it would obey the
  // task's `.lfsconfig`, so they come out as pointers, for `expandLanded`.
  if (await usesLfs(git))
    await git.run([...withConfig(filters), 'update-index', '-q', '--refresh', '--force-write-index']);
  const result = await git.run([
    ...withConfig([...config, ...filters, ...withoutFilter('lfs')]),
    'merge',
    ...flags,
    to,
  ]);
  if (result.code !== 0)
    throw new CannotRun(
      `git refused to move ${branchOf(ref)} in ${git.cwd}, and changed nothing: ${complaint(result)}`,
    );
}

const usesLfs = async (git: Git) => (await configuredFilters(git)).includes('lfs');

/** Gives the Git LFS files that landed their content, in the checkout of `ref`. It can be repeated after a kill. */
export async function expandLanded(objects: ObjectStore, { ref, from, to }: Landing): Promise<void> {
  const { repository } = objects;
  const pointers = await changedLfsPointers(objects, from, to);
  const [checkout] = pointers.size > 0 ? await checkoutsOf(repository, ref) : [];
  const git = checkout === undefined ? undefined : new Git(checkout);
  // Without the filter, the person's git would take the content for an edit.
  if (!git || !(await usesLfs(git))) return;
  const landed = [...entriesOf(rowsOf(await git.bytes(['ls-files', '--stage', '-z'])))].filter(([name, entry]) => {
    const [pointer, file] = [pointers.get(decodePath(name)), onDisk(git.cwd, name)];
    if (!pointer || !entry.endsWith(blobId(repository, pointerText(pointer)))) return false;
    return fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() && pointerIn(file)?.oid === pointer.oid;
  });
  // Git takes a file of another size for edited without reading it. These entries have no size.
  const input = asInput(landed.map(([name, entry]) => `${entry}\t${name}`));
  await git.bytes([...withConfig(withoutFilter('lfs')), 'update-index', '-z', '--index-info'], { input });
  const store = await LfsStore.of(repository);
  for (const [name] of landed) await store.expand(onDisk(git.cwd, name), onDisk(git.cwd, `${name}.counterproof-draft`));
}
