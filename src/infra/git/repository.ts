import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../util/encoding.ts';
import { CannotRun } from '../../util/errors.ts';
import { spellBytes, splitLines } from '../../util/text.ts';
import { complaint, Git } from './process.ts';

export const OLDEST_GIT = '2.34';

export interface Repository {
  /** Reads the user's config, which refs and remotes need. Content is read through `ObjectStore`. */
  git: Git;
  gitDir: string;
  commonDir: string;
  objectsDir: string;
  objectFormat: string;
  emptyTree: string;
  /** Missing in a bare clone. */
  workTree?: string;
}

export async function openRepository(folder: string): Promise<Repository> {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new CannotRun(`${folder} is not a folder`);
  const git = new Git(folder);
  // Where there is no work tree, git fails at the last question and has answered the others.
  const facts = ['--git-dir', '--git-common-dir', '--show-object-format', '--show-toplevel'];
  const found = await git.run(['rev-parse', '--path-format=absolute', ...facts]);
  const [gitDir = '', commonDir = '', objectFormat, ...rest] = found.stdout.toString().split('\n');
  if (!objectFormat) throw new CannotRun(`cannot open a git repository at ${folder}: ${complaint(found)}`);
  const workTree = rest.slice(0, -1).join('\n') || undefined;
  // An older git echoes the option that it does not know.
  if (gitDir.startsWith('--')) throw new CannotRun(`git is too old: install ${OLDEST_GIT} or later`);
  return {
    git: workTree ? new Git(workTree) : git,
    gitDir,
    commonDir,
    objectsDir: path.join(commonDir, 'objects'),
    objectFormat,
    emptyTree: createHash(objectFormat).update('tree 0\0').digest('hex'),
    workTree,
  };
}

export async function gitVersion(): Promise<{ version: string; supported: boolean }> {
  const version = /\d+(\.\d+)+/.exec(await new Git('.').text(['version']))?.[0] ?? '0';
  return { version, supported: version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0 };
}

/** Names that are asked for at the same time share a process. */
export function resolveCommit({ git }: Repository, revision: string): Promise<string | undefined> {
  if (!/^[\w./~^-]+$/.test(revision)) return resolveAlone(git, revision);
  const batch = batches.get(git) ?? startBatch(git);
  const index = batch.names.push(revision) - 1;
  return batch.ids.then((ids) => ids[index]);
}

const batches = new WeakMap<Git, { names: string[]; ids: Promise<(string | undefined)[]> }>();

function startBatch(git: Git) {
  const names: string[] = [];
  const ids = Promise.resolve().then(async () => {
    batches.delete(git);
    const input = names.map((name) => `${name}^{commit}\n`).join('');
    const { code, stdout } = await git.run(['cat-file', '--batch-check=%(objectname)'], { input });
    // Git stops at a damaged object, which says nothing of the other names.
    if (code !== 0) return Promise.all(names.map((name) => resolveAlone(git, name)));
    return splitLines(stdout.toString()).map((line) => /^\w+$/.exec(line)?.[0]);
  });
  batches.set(git, { names, ids });
  return { names, ids };
}

async function resolveAlone(git: Git, revision: string): Promise<string | undefined> {
  const resolve = (name: string) => git.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', name]);
  // A suffix would become part of the pattern in `:/message`.
  const object = revision.includes(':') ? await resolve(revision) : revision;
  const id = object && (await resolve(`${object}^{commit}`));
  return id && /^\w+$/.test(id) ? id : undefined;
}

export const currentBranch = async ({ git }: Repository): Promise<string | undefined> =>
  (await git.ask(['symbolic-ref', '--quiet', 'HEAD']))?.replace('refs/heads/', '');

const USUAL_NAMES = ['main', 'master', 'trunk', 'develop'];

/** The full name of the ref that changes merge into. */
export async function defaultBranch(repository: Repository): Promise<string | undefined> {
  const listing = await repository.git.text([
    'for-each-ref',
    '--format=%(refname) %(symref)',
    'refs/heads',
    'refs/remotes/origin',
  ]);
  const refs = new Map(listing.split('\n').map((line) => line.split(' ') as [string, string]));
  const branches = [...refs.keys()].filter((ref) => ref.startsWith('refs/heads/'));
  const hasRemote = refs.size > branches.length;
  const candidates = [
    refs.get('refs/remotes/origin/HEAD'),
    ...USUAL_NAMES.flatMap((name) => [`refs/remotes/origin/${name}`, `refs/heads/${name}`]),
    repository.workTree ? undefined : `refs/heads/${await currentBranch(repository)}`,
    branches.length === 1 && !hasRemote ? branches[0] : undefined,
  ];
  return candidates.find((ref) => ref && refs.has(ref));
}

/** The latest ones, oldest first and without merges. Plumbing, so the user's log settings have no say. */
export async function commitMessages(
  repository: Repository,
  from: string,
  to: string,
  max: number,
): Promise<{ id: string; message: string }[]> {
  const range = from === repository.emptyTree ? [to] : [to, `^${from}`];
  const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%H %B%x00', `--max-count=${max}`];
  const output = await repository.git.bytes(['rev-list', '--no-merges', '--reverse', ...format, ...range, '--']);
  const commits = spellBytes(decodeText(output)).matchAll(/(\w+) ([^\0]*)\0/g);
  return [...commits].map(([, id = '', message = '']) => ({ id, message: message.trim() }));
}

/** The distinct addresses of the authors of a range's commits. */
export async function commitAuthors({ git }: Repository, from: string, to: string): Promise<string[]> {
  const output = await git.text(['rev-list', '--no-commit-header', '--format=<%ae>', to, `^${from}`, '--']);
  return [...new Set(output.split('\n').filter(Boolean))];
}

export const isAncestor = async ({ git }: Repository, earlier: string, later: string): Promise<boolean> =>
  (await git.ask(['merge-base', '--is-ancestor', '--end-of-options', earlier, later])) !== undefined;

/** The files of the working copy that git does not ignore. */
export const workingFiles = async ({ git }: Repository): Promise<string[]> =>
  (await git.bytes(['ls-files', '-z', '--cached', '--others', '--exclude-standard']))
    .toString()
    .split('\0')
    .slice(0, -1);

export const blobId = ({ objectFormat }: Repository, text: string): string =>
  createHash(objectFormat)
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest('hex');

/** A command may be started in a task's worktree, whose files are untrusted and which goes when the task ends. */
export const inMainCheckout = (repository: Repository): Repository => ({
  ...repository,
  git: new Git(repository.commonDir.replace(/[\\/]\.git$/, '')),
});
