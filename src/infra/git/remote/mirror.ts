// A server's bare copy of a repository. Its address and its token are in git's environment, and so in no file.
import fs from 'node:fs';
import path from 'node:path';
import { CannotRun } from '../../../util/errors.ts';
import { complaint, Git } from '../process.ts';
import { openRepository, type Repository } from '../repository.ts';

const CLONE_TIMEOUT_MS = 3_600_000;
const LIST_TIMEOUT_MS = 60_000;

export interface Origin {
  url: string;
  /** As `GIT_ALLOW_PROTOCOL` takes them. */
  protocols: string;
  /** Only that origin is sent the header. */
  access?: { origin: string; authorization: string };
}

function gitFor(folder: string, { url, protocols, access }: Origin): Git {
  const settings = [
    ['remote.origin.url', url],
    ['credential.helper', ''],
    // Git would send the header on to wherever it is led.
    ['http.followRedirects', 'false'],
    ...(access ? [[`http.${access.origin}/.extraheader`, `Authorization: ${access.authorization}`]] : []),
  ];
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const variables = settings.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${first + at}`, key],
    [`GIT_CONFIG_VALUE_${first + at}`, value],
  ]);
  const count = String(first + settings.length);
  return new Git(folder, { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: count, GIT_ALLOW_PROTOCOL: protocols });
}

export const fetchingFrom = (mirror: Repository, origin: Origin): Repository => ({
  ...mirror,
  git: gitFor(mirror.gitDir, origin),
});

/** The commit of each of origin's branches, by its ref. Git runs in `folder`, which need not be a repository. */
export async function branchesOf(origin: Origin, folder: string): Promise<Map<string, string>> {
  const args = ['ls-remote', '--heads', '--', origin.url];
  const result = await gitFor(folder, origin).run(args, { timeoutMs: LIST_TIMEOUT_MS });
  if (result.code !== 0) throw new CannotRun(`cannot list the branches of origin: ${complaint(result)}`);
  return new Map([...`${result.stdout}`.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = '', ref = '']) => [ref, commit]));
}

const underWay = new Map<string, Promise<void>>();

/** Makes it where it is missing. `commit` is any of its ids, which tells how the repository hashes. */
export async function openMirror(folder: string, origin: Origin, commit: string): Promise<Repository> {
  if (!fs.existsSync(folder)) {
    const making = underWay.get(folder) ?? make(folder, origin, commit).finally(() => underWay.delete(folder));
    underWay.set(folder, making);
    await making;
  }
  return openRepository(folder);
}

/** It has the whole history, since shallow fetches cannot run side by side, and appears only once it is complete. */
async function make(folder: string, origin: Origin, commit: string): Promise<void> {
  fs.mkdirSync(path.dirname(folder), { recursive: true, mode: 0o700 });
  const draft = fs.mkdtempSync(`${folder}.draft-`);
  try {
    const git = gitFor(draft, origin);
    const format = commit.length === 64 ? 'sha256' : 'sha1';
    await git.text(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
    const args = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', 'origin', '+refs/heads/*:refs/heads/*'];
    const result = await git.run(args, { timeoutMs: CLONE_TIMEOUT_MS });
    if (result.code !== 0) throw new CannotRun(`cannot fetch from origin: ${complaint(result)}`);
    // Another process may have been quicker.
    await fs.promises.rename(draft, folder).catch((error) => fs.existsSync(folder) || Promise.reject(error));
  } finally {
    await fs.promises.rm(draft, { recursive: true, force: true });
  }
}

/** A git that was killed leaves locks that would stop every later fetch. The caller alone writes under `name`. */
export function dropLocks({ gitDir }: Repository, name: string): void {
  const folder = path.join(gitDir, 'refs', 'counterproof', name);
  for (const file of fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    if (file.endsWith('.lock')) fs.rmSync(path.join(folder, file), { force: true });
}

/** Packs the mirrors that need it, and removes what a killed first fetch left. */
export async function tidyMirrors(parent: string): Promise<void> {
  for (const name of fs.existsSync(parent) ? fs.readdirSync(parent) : []) {
    const folder = path.join(parent, name);
    const age = Date.now() - (fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (name.endsWith('.git'))
      await new Git(folder).run(['-c', 'gc.auto=6700', '-c', 'gc.autoDetach=false', 'gc', '--auto', '--quiet']);
    else if (name.includes('.git.draft-') && age > 2 * CLONE_TIMEOUT_MS)
      await fs.promises.rm(folder, { recursive: true, force: true });
  }
}
