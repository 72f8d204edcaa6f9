// Processes that are the user's own, and so run outside the sandbox. Nothing of a repository may choose one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { assetPath } from '../../util/assets.ts';

const MAX_NOTIFY_MS = 10_000;

/** Starts the command, to outlive the terminal. Returns the way to ask whether it has ended. */
export async function startDetached(args: string[], logFile: string): Promise<() => boolean> {
  const log = fs.openSync(logFile, 'a', 0o600);
  const child = spawn(process.execPath, [assetPath('#dist/counterproof.js'), ...args], {
    detached: true,
    stdio: ['ignore', log, log],
  });
  await once(child, 'spawn').finally(() => fs.closeSync(log));
  child.unref();
  return () => child.exitCode !== null || child.signalCode !== null;
}

/** Texts go in as variables, so that none is read as part of the command. Says whether it succeeded. */
export async function runOwnCommand(command: string, variables: Record<string, string>): Promise<boolean> {
  const child = spawn('/bin/sh', ['-c', command], {
    cwd: os.tmpdir(),
    env: { ...process.env, ...variables },
    stdio: 'ignore',
    timeout: MAX_NOTIFY_MS,
    killSignal: 'SIGKILL',
  });
  const [code] = await once(child, 'exit').catch(() => []);
  return code === 0;
}
