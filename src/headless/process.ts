import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutInherited } from '../sandbox/descriptors.ts';
import { isRunning, processTree } from '../sandbox/usage.ts';

export interface Job {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  /** Stops the program. */
  signal: AbortSignal;
  /** Of both streams together. The program is stopped where it prints more. */
  mostOutputBytes: number;
  onLine?(stream: 'stdout' | 'stderr', line: string): void;
}

export interface Ended {
  /** Null where a signal ended it. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  printedTooMuch: boolean;
}

/** To tidy up in, after SIGTERM. */
const GRACE_SECONDS = 1;
/** Ends the process group once our end of descriptor 3 closes, which it does however this process dies. */
const LIFELINE = `( (trap '' TERM; read _ <&3; kill 0; sleep ${GRACE_SECONDS}; kill -9 0) >/dev/null 2>&1 & )`;

/** Runs a program that we trust to be what it says, and returns once it and all that it started have ended. */
export async function runJob({ argv, cwd, env, input, signal, mostOutputBytes, onLine }: Job): Promise<Ended> {
  const stdio = withoutInherited(['pipe', 'pipe', 'pipe', 'pipe']);
  const args = ['-c', `${LIFELINE}; exec "$@" 3>&-`, 'sh', ...argv];
  const child = spawn('/bin/sh', args, { cwd, env, stdio, detached: true });
  const exited = once(child, 'exit');
  const closed = new Promise((resolve) => child.on('close', resolve));
  // It may end without reading its input.
  child.stdin?.on('error', () => {}).end(input);
  (child.stdio[3] as Readable | undefined)?.resume();

  const ended: Ended = { exitCode: null, stdout: '', stderr: '', printedTooMuch: false };
  let stop = () => {};
  const stopped = new Promise<void>((resolve) => {
    stop = resolve;
  });
  let printed = 0;
  for (const name of ['stdout', 'stderr'] as const) {
    let unfinished = '';
    const stream = child[name]?.setEncoding('utf8');
    stream?.on('end', () => unfinished && onLine?.(name, unfinished));
    stream?.on('data', (text: string) => {
      printed += Buffer.byteLength(text);
      ended.printedTooMuch = printed > mostOutputBytes;
      if (ended.printedTooMuch) return stop();
      ended[name] += text;
      const [first = '', ...rest] = text.split('\n');
      const lines = [unfinished + first, ...rest];
      unfinished = lines.pop() ?? '';
      for (const line of lines) onLine?.(name, line);
    });
  }

  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  await Promise.race([exited, stopped]).finally(() => signal.removeEventListener('abort', stop));
  await endTree(child, exited);
  // A process that has left both the group and the tree may hold the pipes open.
  await Promise.race([closed, grace()]);
  for (const stream of child.stdio) stream?.destroy();
  return { ...ended, exitCode: child.exitCode };
}

const grace = () => sleep(GRACE_SECONDS * 1000, undefined, { ref: false });

async function endTree(child: ChildProcess, exited: Promise<unknown>): Promise<void> {
  const leader = child.pid as number;
  // Listed first, since a child in a group of its own cannot be traced once its parent is gone.
  const tree = (await processTree(leader)).map(({ pid }) => pid);
  kill(-leader, 'SIGTERM');
  await Promise.race([exited, grace()]);
  for (const pid of [-leader, ...tree]) kill(pid, 'SIGKILL');
  await exited;
  for (let waits = 0; waits < 200 && tree.some(isRunning); waits++) await sleep(5);
}

function kill(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}
