// Commits and branches of our own. Nothing here reads or writes a checkout's files.
import fs from 'node:fs';
import path from 'node:path';
import { CannotRun } from '../../../util/errors.ts';
import { complaint, withConfig } from '../process.ts';
import type { Repository } from '../repository.ts';

const NETWORK = { timeoutMs: 300_000 };
const STAND_IN = withConfig(['user.name=Counterproof', 'user.email=task@counterproof.invalid']);

export interface NewCommit {
  tree: string;
  parent: string;
  message: string;
  /** Signed where the user's config asks for that. */
  isFinal?: boolean;
}

/** In the user's name, where git knows one. */
export async function commitTree({ git }: Repository, { tree, parent, message, isFinal }: NewCommit): Promise<string> {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)$/.test(name)),
  );
  const [identity, signs] = await Promise.all([
    git.run(['var', 'GIT_COMMITTER_IDENT'], { env }),
    isFinal && git.ask(['config', '--type=bool', 'commit.gpgSign']),
  ]);
  const config = [...withConfig(['i18n.commitEncoding=UTF-8']), ...(identity.code === 0 ? [] : STAND_IN)];
  const args = ['commit-tree', signs === 'true' ? '--gpg-sign' : '--no-gpg-sign', '-p', parent, tree];
  return git.text([...config, ...args], { env, input: `${message.replaceAll('\0', '').trim()}\n` });
}

/** Compare and swap. With no `from`, the ref must not exist. */
export async function moveRef({ git }: Repository, ref: string, to: string, from = ''): Promise<void> {
  await git.bytes(['update-ref', '-m', 'counterproof', ref, to, from]);
}

export async function branchTips({ git }: Repository): Promise<Map<string, string>> {
  const listing = await git.text(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads']);
  return new Map(listing.split('\n').map((line) => line.split(' ') as [string, string]));
}

/** Git leaves one that is checked out, or is being rebased or bisected. */
export async function deleteBranch({ git }: Repository, branch: string): Promise<void> {
  await git.run(['branch', '--delete', '--force', '--', branch]);
}

/** For a branch that is ours alone, after a git that was moving it was killed. */
export const unlockBranch = ({ commonDir }: Repository, branch: string): void => {
  const file = path.join(commonDir, 'refs', 'heads', `${branch}.lock`);
  if (fs.existsSync(file)) fs.rmSync(file);
};

export async function fetchBranch({ git }: Repository, remote: string, branch: string): Promise<void> {
  const refspec = `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`;
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--recurse-submodules=no'];
  const result = await git.run(['fetch', ...flags, '--', remote, refspec], NETWORK);
  if (result.code !== 0) throw new CannotRun(`cannot fetch ${branch} from ${remote}: ${complaint(result)}`);
}

/** It overwrites only what we pushed before. */
export async function pushBranch({ git }: Repository, remote: string, commit: string, branch: string): Promise<void> {
  const flags = ['--quiet', '--force-with-lease', '--no-follow-tags', '--recurse-submodules=no'];
  const result = await git.run(['push', ...flags, '--', remote, `${commit}:refs/heads/${branch}`], NETWORK);
  if (result.code !== 0) throw new CannotRun(`cannot push ${branch} to ${remote}: ${complaint(result)}`);
}
