// Commits that are offered to people. Each goes to a new branch, and no push is forced, so none moves another's work.
import type { ObjectStore } from '../objects.ts';
import { complaint } from '../process.ts';
import type { Repository } from '../repository.ts';
import { ScratchFolder } from '../scratch.ts';
import { IDENTITY, pushCommit } from './remote-file.ts';

/** The tree of `commit`, with this text in one file. */
export async function treeWith({ git }: Repository, commit: string, path: string, text: string): Promise<string> {
  const scratch = new ScratchFolder();
  const options = { env: { GIT_INDEX_FILE: scratch.file('index') } };
  try {
    const blob = await git.text(['hash-object', '-w', '--stdin'], { input: text });
    await git.text(['read-tree', '--no-sparse-checkout', commit], options);
    await git.text(['update-index', '--add', '--cacheinfo', '100644', blob, path], options);
    return await git.text(['write-tree', '--missing-ok'], options);
  } finally {
    scratch.remove();
  }
}

/** The same arguments give the same commit, so a rerun makes no second branch. `at` is ISO 8601. */
export function commitOf(
  { git }: Repository,
  { tree, parent, message, at }: Record<'tree' | 'parent' | 'message' | 'at', string>,
): Promise<string> {
  const date = `@${Math.floor(Date.parse(at) / 1000)} +0000`;
  const env = { ...IDENTITY, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  return git.text(['commit-tree', '--no-gpg-sign', '-p', parent, tree], { env, input: `${message}\n` });
}

/** The branch's name ends with the commit's id, so it is nobody else's. `refusal` says why origin did not take it. */
export async function pushNewBranch(repository: Repository, commit: string, label: string) {
  const branch = `counterproof/${label}-${commit.slice(0, 10)}`;
  const result = await pushCommit(repository, commit, `refs/heads/${branch}`);
  return { branch, refusal: result.code === 0 ? undefined : complaint(result) };
}

/** Not masked. It has one line of context, the least that `git apply` takes. */
export const patchBetween = (objects: ObjectStore, from: string, to: string): Promise<string> =>
  objects.withEmptyIndex().text(['diff-tree', '-r', '--patch', '--text', '--unified=1', from, to]);
