// One file on a ref of origin, which several machines change. No push is forced, so none loses another's change.
import { CannotRun } from '../../../util/errors.ts';
import { complaint, type GitResult } from '../process.ts';
import type { Repository } from '../repository.ts';
import { fetchRefs, NoSuchRef } from './fetch-refs.ts';

const PUSH_TIMEOUT_MS = 120_000;
const ONLY_THIS_REF = ['--quiet', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
export const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Counterproof'],
    [`GIT_${role}_EMAIL`, 'counterproof@invalid'],
  ]),
);

export interface RemoteFile {
  /** Under `refs/counterproof/`, here and on origin. */
  ref: string;
  path: string;
  maxBytes: number;
}

export interface Version {
  /** Missing where origin has no such ref. */
  commit?: string;
  text: string;
}

export const refOf = ({ ref }: RemoteFile): string => `refs/counterproof/${ref}`;

export async function fetchFile(repository: Repository, file: RemoteFile): Promise<Version> {
  const fetch = () =>
    fetchRefs(repository, [[refOf(file), file.ref]]).catch((error) =>
      error instanceof NoSuchRef ? [] : Promise.reject(error),
    );
  // Another run in this clone may hold the ref's lock for a moment.
  const [commit] = await fetch().catch(fetch);
  if (!commit) return { text: '' };
  const read = await repository.git.run(['cat-file', 'blob', `${commit}:${file.path}`], { maxBytes: file.maxBytes });
  if (read.code !== 0 || read.cut)
    throw new CannotRun(
      `${refOf(file)} on origin has no ${file.path} of at most ${file.maxBytes} bytes: restore that ref, or delete it`,
    );
  return { commit, text: read.stdout.toString() };
}

export const pushCommit = ({ git }: Pick<Repository, 'git'>, commit: string, ref: string): Promise<GitResult> =>
  git.run(['push', ...ONLY_THIS_REF, '--', 'origin', `${commit}:${ref}`], { timeoutMs: PUSH_TIMEOUT_MS });

/** The token may not push. */
export class PushDenied extends CannotRun {}

/** Fails, among other causes, where origin has moved on from `parent`. */
export async function pushFile(
  { git }: Repository,
  file: RemoteFile,
  { commit: parent }: Version,
  text: string,
): Promise<Version> {
  const blob = await git.text(['hash-object', '-w', '--stdin'], { input: text });
  const tree = await git.text(['mktree'], { input: `100644 blob ${blob}\t${file.path}\n` });
  const commit = await git.text(
    ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), '-m', `Update ${file.path}`, tree],
    { env: IDENTITY },
  );
  const result = await pushCommit({ git }, commit, refOf(file));
  if (result.code === 0) return { commit, text };
  const isDenied = /error: 40[13]|denied|Authentication failed|could not read Username/i.test(result.stderr);
  throw new (isDenied ? PushDenied : CannotRun)(complaint(result));
}
