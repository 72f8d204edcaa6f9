// Ctrl+C, SIGTERM and a closed terminal. Exiting, as opposed to being killed, removes temporary folders.
import { notice } from './output.ts';

const EXITS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
/** A wrapper such as `npx` passes on the signal that the terminal has already sent. */
const ECHO_MS = 500;

/** Work that has something to save. */
let windDown: ((exitCode: number) => void) | undefined;

/** What has to be said before the process ends, wherever the signal finds it. */
const saves = new Set<() => Promise<void>>();
let leftAt: number | undefined;

async function leave(exitCode: number): Promise<void> {
  if (saves.size === 0 || performance.now() - (leftAt ?? Infinity) > ECHO_MS) process.exit(exitCode);
  if (leftAt !== undefined) return new Promise(() => {});
  leftAt = performance.now();
  const results = await Promise.allSettled([...saves].map((save) => save()));
  if (results.some(({ status }) => status === 'rejected')) notice('What was found could not be posted.');
  process.exit(exitCode);
}

export async function savingOnSignal<T>(save: () => Promise<void>, work: () => Promise<T>): Promise<T> {
  saves.add(save);
  try {
    return await work();
  } finally {
    // The process ends when `save` has, and not when `work` has.
    if (leftAt !== undefined) await new Promise(() => {});
    saves.delete(save);
  }
}

export function exitOnSignals(): void {
  for (const [signal, code] of Object.entries(EXITS)) process.on(signal, () => (windDown ?? leave)(code));
}

/** Once `work` has called `protect`, a signal asks it to end, and the process exits when it has. A second one exits at once. */
export async function interruptibly<T>(work: (signal: AbortSignal, protect: () => void) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  let first: { exitCode: number; at: number } | undefined;
  const onSignal = (exitCode: number) => {
    if (first && performance.now() - first.at > ECHO_MS) process.exit(exitCode);
    if (!first) notice('Stopping, and saving what has been read. Interrupt again to drop it.');
    first ??= { exitCode, at: performance.now() };
    stop.abort(new Error('interrupted'));
  };
  try {
    return await work(stop.signal, () => {
      windDown = onSignal;
    });
  } catch (error) {
    if (first) notice('It could not be saved.');
    throw error;
  } finally {
    windDown = undefined;
    if (first) await leave(first.exitCode);
  }
}
