// Completes shallow and partial clones. Objects are asked for by id, so none of the user's refs moves.
import fs from 'node:fs';
import path from 'node:path';
import { CannotRun } from '../../../util/errors.ts';
import { splitLines } from '../../../util/text.ts';
import { complaint, type GitResult, withConfig } from '../process.ts';
import type { Repository } from '../repository.ts';

const FETCH_TIMEOUT_MS = 300_000;

function fetchById({ git }: Repository, remote: string, ids: string[], flags: string[]): Promise<GitResult> {
  const quietly = ['--quiet', '--no-tags', '--no-write-fetch-head', '--recurse-submodules=no', '--stdin'];
  const args = [...withConfig(['fetch.negotiationAlgorithm=noop']), 'fetch', ...quietly, ...flags, '--', remote];
  return git.run(args, { input: `${ids.join('\n')}\n`, timeoutMs: FETCH_TIMEOUT_MS });
}

/** The commits whose parents a shallow clone lacks. */
export function shallowEdge({ commonDir }: Repository): string[] {
  const file = path.join(commonDir, 'shallow');
  return fs.existsSync(file) ? splitLines(fs.readFileSync(file, 'utf8')) : [];
}

export async function mainRemote({ git }: Repository): Promise<string> {
  const remotes = splitLines(await git.text(['remote']));
  return remotes.includes('origin') ? 'origin' : (remotes[0] ?? 'origin');
}

/** Asks `find`; while it has no answer and the clone is shallow, fetches more history and asks again. */
export async function deepenUntil<T>(
  repository: Repository,
  find: () => Promise<T | undefined>,
): Promise<T | undefined> {
  for (const depth of ['--deepen=200', '--unshallow']) {
    const found = await find();
    const edge = shallowEdge(repository);
    if (found !== undefined || edge.length === 0) return found;
    if ((await fetchById(repository, await mainRemote(repository), edge, [depth])).code !== 0) break;
  }
  return find();
}

/** The remote that a partial clone gets its missing objects from. */
export async function promisorOf({ git }: Repository): Promise<string | undefined> {
  const promisor = await git.ask(['config', '--get-regexp', '^remote\\..*\\.promisor$', 'true']);
  return promisor?.match(/^remote\.(.*)\.promisor /)?.[1];
}

/** Fetches the folders and files that the given commits lack. Only a folder that has come tells which files it holds. */
export async function fetchMissingObjects(repository: Repository, remote: string, commits: string[]): Promise<void> {
  const list = ['rev-list', '--objects', '--no-walk', '--no-object-names', '--missing=print', ...commits, '--'];
  const asked = new Set<string>();
  for (;;) {
    const missing = splitLines(await repository.git.text(list)).flatMap((line) =>
      line.startsWith('?') ? line.slice(1) : [],
    );
    if (missing.length === 0) return;
    const result = await fetchById(repository, remote, missing, ['--filter=blob:none']);
    if (result.code !== 0 || missing.some((id) => asked.has(id))) {
      throw new CannotRun(
        `this partial clone lacks files of the change, and ${remote} did not send them: ${complaint(result)}. Make ${remote} reachable, or clone without --filter`,
      );
    }
    for (const id of missing) asked.add(id);
  }
}
