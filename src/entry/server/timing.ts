import { setTimeout as sleep } from 'node:timers/promises';

/** Fails where `work` is slower, which then goes on. */
export async function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer within ${milliseconds / 1000} s`)), milliseconds);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Runs `work` now, and after each pause until `stop`. */
export async function repeat(
  pauseMs: number,
  stop: AbortSignal,
  work: () => Promise<unknown>,
  onError: (error: unknown) => void,
): Promise<void> {
  while (!stop.aborted) {
    await work().catch((error) => stop.aborted || onError(error));
    await sleep(pauseMs, undefined, { signal: stop }).catch(() => {});
  }
}
