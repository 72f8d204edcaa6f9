/** The command cannot run as asked. The message is the whole report: it names the cause and what to mend. */
export class CannotRun extends Error {
  override name = 'CannotRun';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** `undefined` where `work` throws, for a failure that means no more than "not there" or "not readable". */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** For work whose result is remembered. Whoever comes to wait for it hears of a failure. */
export const startEarly = (...work: Promise<unknown>[]): void => void Promise.allSettled(work);
