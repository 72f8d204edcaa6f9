import { spawnSync } from 'node:child_process';
import { beforeEach } from 'vitest';

/** Asks bubblewrap itself, so that a fault of ours cannot turn into skipped tests. */
export const hasBubblewrap = (user = {}) =>
  spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true'], { cwd: '/', ...user })
    .status === 0;

/** Skips the tests of the enclosing block, by name, on a machine with no sandbox. */
export function needsSandbox(user) {
  const works = hasBubblewrap(user);
  beforeEach(({ skip }) => skip(!works, 'bubblewrap is missing or may not create namespaces'));
}
