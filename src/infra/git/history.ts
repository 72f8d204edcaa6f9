import os from 'node:os';
import type { Repository } from './repository.ts';

const MAX_COMMITS = 1000;

/** The branch that a revision names, however it is spelled: `feature`, `refs/heads/feature`, `origin/feature`. */
export async function branchNamed({ git }: Repository, revision: string): Promise<string | undefined> {
  const fullName = (name: string) =>
    git.ask(['rev-parse', '--verify', '--quiet', '--symbolic-full-name', '--end-of-options', name]);
  const ref = (await fullName(revision)) ?? (await fullName(`refs/remotes/origin/${revision}`));
  return /^refs\/(?:heads\/|remotes\/origin\/|(?=remotes\/|pull\/))(.+)/.exec(ref ?? '')?.[1];
}

/** The latest commits of a change. */
export async function commitsBetween(repository: Repository, from: string, to: string): Promise<Set<string>> {
  const range = from === repository.emptyTree ? [to] : [to, `^${from}`];
  return new Set((await repository.git.text(['rev-list', `--max-count=${MAX_COMMITS}`, ...range, '--'])).split('\n'));
}

/** Who git would name as an author, or else the account's name. */
export async function currentUser({ git }: Repository): Promise<string> {
  const [name, email] = await Promise.all(['user.name', 'user.email'].map((key) => git.ask(['config', key])));
  const { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL } = process.env;
  const address = GIT_AUTHOR_EMAIL || email;
  return [GIT_AUTHOR_NAME || name, address && `<${address}>`].filter(Boolean).join(' ') || accountName();
}

function accountName(): string {
  try {
    return os.userInfo().username;
  } catch {
    // A container may run as an id that has no entry.
    return `user ${process.getuid?.()}`;
  }
}
