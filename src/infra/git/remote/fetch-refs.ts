// Fetches from a forge. The credential is in git's environment, and so in no file and no process's arguments.
import { CannotRun } from '../../../util/errors.ts';
import { splitLines } from '../../../util/text.ts';
import { complaint, Git, type GitResult } from '../process.ts';
import { type Repository, resolveCommit } from '../repository.ts';

const FETCH_TIMEOUT_MS = 900_000;
const QUIETLY = ['--quiet', '--no-tags', '--no-write-fetch-head', '--recurse-submodules=no', '--refmap='];

/** The same repository, whose git sends `authorization` to that origin alone. */
export function withAccess(repository: Repository, access?: { origin: string; authorization: string }): Repository {
  if (!access) return repository;
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  // The empty value drops a header that a CI checkout saved, since two are refused.
  const settings = ['', `Authorization: ${access.authorization}`].flatMap((value, at) => [
    [`GIT_CONFIG_KEY_${first + at}`, `http.${access.origin}/.extraheader`],
    [`GIT_CONFIG_VALUE_${first + at}`, value],
  ]);
  const env = { ...Object.fromEntries(settings), GIT_CONFIG_COUNT: String(first + 2) };
  return { ...repository, git: new Git(repository.git.cwd, env) };
}

export const originUrl = ({ git }: Repository, remote = 'origin'): Promise<string | undefined> =>
  git.ask(['config', `remote.${remote}.url`]);

/** A repository that was made for this run needs little history, and pinning deepens it if it must. */
async function depthFor({ git }: Repository): Promise<string[]> {
  const refs = await git.text(['for-each-ref', '--count=1', 'refs/heads', 'refs/remotes', 'refs/tags']);
  return refs ? [] : ['--depth=200'];
}

export class NoSuchRef extends CannotRun {}

/** Maps each of origin's refs to one of ours under `refs/counterproof/`, and gives their commits in order. */
export async function fetchRefs(repository: Repository, refs: [theirs: string, ours: string][]): Promise<string[]> {
  const specs = refs.map(([theirs, ours]) => `+${theirs}:refs/counterproof/${ours}`);
  const args = ['fetch', ...QUIETLY, ...(await depthFor(repository)), '--', 'origin', ...specs];
  const result = await repository.git.run(args, { timeoutMs: FETCH_TIMEOUT_MS });
  const Failure = result.stderr.includes("couldn't find remote ref") ? NoSuchRef : CannotRun;
  if (result.code !== 0) throw new Failure(`cannot fetch from origin: ${complaint(result)}`);
  return splitLines(await repository.git.text(['rev-parse', ...refs.map(([, ours]) => `refs/counterproof/${ours}`)]));
}

/** Those of origin's refs that match the pattern and stand at the commit. */
export async function remoteRefsAt({ git }: Repository, pattern: string, commit: string): Promise<string[]> {
  const rows = (await git.text(['ls-remote', '--', 'origin', pattern])).split('\n').map((row) => row.split('\t'));
  return rows.flatMap(([id, ref = '']) => (id === commit ? ref : []));
}

export const fetchCommit = ({ git }: Repository, remote: string, id: string): Promise<GitResult> =>
  git.run(['fetch', ...QUIETLY, '--', remote, id], { timeoutMs: FETCH_TIMEOUT_MS });

/** Asks for each commit that is missing, such as a head that was pushed over. The forge may no longer have it. */
export async function fetchIfServed(repository: Repository, commits: readonly string[]): Promise<void> {
  if (commits.length === 0) return;
  const input = `${commits.join('\n')}\n`;
  const { stdout } = await repository.git.run(['cat-file', '--batch-check=%(objectname) %(objecttype)'], { input });
  const held = new Set(splitLines(stdout.toString()));
  // It may have come with an earlier one.
  for (const commit of commits.filter((id) => !held.has(`${id} commit`)))
    if (!(await resolveCommit(repository, commit))) await fetchCommit(repository, 'origin', commit);
}
