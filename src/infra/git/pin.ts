import { CannotRun } from '../../util/errors.ts';
import { deepenUntil, fetchMissingObjects, mainRemote, promisorOf, shallowEdge } from './remote/fetch.ts';
import { currentBranch, defaultBranch, type Repository, resolveCommit } from './repository.ts';
import { type SnapshotKind, snapshot } from './snapshot.ts';
import { type Omission, omittedFromWorktree } from './unsnapshotted.ts';

export interface PinRequest {
  base?: string;
  head?: string;
  snapshot?: SnapshotKind;
  /** For revisions that are given by id: what they are called, and whose settings count. */
  known?: Pick<Pin, 'baseName' | 'headName' | 'authority'>;
}

/** Object ids, resolved once. Before a root commit, `base` and `mergeBase` are the empty tree. */
export interface Pin {
  base: string;
  mergeBase: string;
  head: string;
  baseName: string;
  headName: string;
  /** Where settings, guidance and attributes are read, if not at the base. An author may own the base of a stack. */
  authority?: Base;
  /** Work in the work tree that its snapshot does not hold. */
  omissions?: Omission[];
}

/** `whileWaiting` is called when git looks for the merge base, which may take it a while. */
export async function pin(repository: Repository, request: PinRequest, whileWaiting?: () => unknown): Promise<Pin> {
  const isCheckedOut = request.head === undefined || request.head === 'HEAD';
  // Starting git costs more than any of its answers, so the questions that stand apart are asked at once.
  const [branch, tip, found, promisor] = await Promise.all([
    isCheckedOut && !request.known ? currentBranch(repository) : undefined,
    request.head === undefined ? resolveCommit(repository, 'HEAD') : requireCommit(repository, request.head),
    standsAlone(repository, request.base) ? pinTip(repository, request.base) : undefined,
    promisorOf(repository),
  ]);
  const headName = branch ?? request.head ?? 'HEAD';
  const { base, baseName } = found ?? (await pinBase(repository, request, tip, headName));

  const [head, omissions] = await Promise.all([
    request.snapshot ? snapshot(repository, request.snapshot, { parent: tip, base }) : tip,
    request.snapshot === 'worktree' && repository.workTree ? omittedFromWorktree(repository, base) : [],
  ]);
  if (!head) throw new CannotRun('nothing to review: there is no commit yet. Use --worktree to review the files');
  const [mergeBase] = await Promise.all([
    base === repository.emptyTree ? base : requireMergeBase(repository, base, head, baseName),
    whileWaiting?.(),
  ]);
  if (promisor)
    await fetchMissingObjects(repository, promisor, [base, mergeBase, head, request.known?.authority?.base ?? base]);
  return {
    base,
    mergeBase,
    head,
    baseName,
    headName: request.snapshot ? `${headName} (${request.snapshot})` : headName,
    ...(omissions.length > 0 && { omissions }),
    ...request.known,
  };
}

/** Whether a revision needs neither the head nor more history to be resolved. */
function standsAlone(repository: Repository, revision?: string): boolean {
  if (revision === undefined || revision === repository.emptyTree || /[~^]|^HEAD$/.test(revision)) return false;
  return !/^[0-9a-f]{7,}$/.test(revision) || shallowEdge(repository).length === 0;
}

type Base = { base: string; baseName: string };

/** The named revision, or else the default branch, if there is one. */
export async function pinTip(repository: Repository, revision?: string): Promise<Base | undefined> {
  const ref = revision ?? (await defaultBranch(repository));
  if (ref === undefined) return undefined;
  return { base: await requireCommit(repository, ref), baseName: ref.replace(/^refs\/(heads|remotes)\//, '') };
}

async function pinBase(
  repository: Repository,
  request: PinRequest,
  tip: string | undefined,
  headName: string,
): Promise<Base> {
  const nothing = { base: repository.emptyTree, baseName: 'the empty tree' };
  const child = request.base?.match(/^(.+)[~^]1?$/)?.[1];
  // Before the first commit, a commit hook's `--base HEAD` names nothing yet.
  const isUnborn = !tip && (request.base === undefined || request.base === 'HEAD');
  const isBeforeRoot = child !== undefined && (await isRoot(repository, await resolveCommit(repository, child)));
  if (isBeforeRoot || request.base === repository.emptyTree || isUnborn) return nothing;

  const found = await pinTip(repository, request.base);
  // A first commit has nothing to be compared with. A new branch that merely points at it is an empty change.
  if (request.base === undefined && !request.snapshot && (await isRoot(repository, tip))) {
    const isBranch = await resolveCommit(repository, `refs/heads/${headName}`);
    if (!isBranch || !found || found.baseName.replace(/^origin\//, '') === headName) return nothing;
  }
  if (!found) {
    const mend = shallowEdge(repository).length > 0 ? `. ${await howToUnshallow(repository)}` : '';
    throw new CannotRun(`cannot tell which branch is the default: name the base with --base${mend}`);
  }
  return found;
}

/** Reads the commit itself, because at a shallow clone's edge git reports no parents either. */
async function isRoot({ git }: Repository, commit: string | undefined): Promise<boolean> {
  return commit !== undefined && !/^tree \w+\nparent /.test(await git.text(['cat-file', 'commit', commit]));
}

async function requireCommit(repository: Repository, revision: string): Promise<string> {
  // CI checkouts have `origin/main` and no `main`.
  const find = async () =>
    (await resolveCommit(repository, revision)) ?? resolveCommit(repository, `refs/remotes/origin/${revision}`);
  const [commit] = await Promise.all([
    /[~^]|^[0-9a-f]{7,}$/.test(revision) ? deepenUntil(repository, find) : find(),
    refuseShadowedBranch(repository, revision),
  ]);
  if (commit) return commit;
  const mend = shallowEdge(repository).length > 0 ? `. ${await howToUnshallow(repository)}` : '';
  const hint = revision.includes('..') ? '. Give the ends of a range as --base and --head' : mend;
  throw new CannotRun(`unknown revision "${revision}"${hint}`);
}

/** Git prefers a tag to a branch of the same name, and whoever pushes a change may be able to push a tag. */
async function refuseShadowedBranch(repository: Repository, revision: string): Promise<void> {
  const name = revision.replace(/[~^].*/, '');
  const tag = /^(HEAD$|refs\/|[0-9a-f]{40})/.test(name)
    ? undefined
    : await resolveCommit(repository, `refs/tags/${name}`);
  if (!tag) return;
  for (const ref of [`refs/heads/${name}`, `refs/remotes/${name}`, `refs/remotes/origin/${name}`]) {
    const branch = await resolveCommit(repository, ref);
    if (branch && branch !== tag)
      throw new CannotRun(`"${name}" is both a tag and a branch: write ${ref} or refs/tags/${name}`);
  }
}

async function requireMergeBase(repository: Repository, base: string, head: string, baseName: string): Promise<string> {
  const mergeBase = await deepenUntil(repository, () => repository.git.ask(['merge-base', base, head]));
  if (mergeBase) return mergeBase;
  const mend =
    shallowEdge(repository).length > 0
      ? await howToUnshallow(repository)
      : `To review every file, use --base ${repository.emptyTree}`;
  throw new CannotRun(`the head has no merge base with ${baseName}. ${mend}`);
}

async function howToUnshallow(repository: Repository): Promise<string> {
  const remote = await mainRemote(repository);
  return `This clone is shallow; run: git fetch --unshallow ${remote} '+refs/heads/*:refs/remotes/${remote}/*'`;
}
