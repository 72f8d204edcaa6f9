import { CannotRun, messageOf } from '../../../util/errors.ts';

/** A cloud's library keeps its credentials and renews them, so it is asked before every request. */
export const requireCredentials = <T>(asking: Promise<T>, advice: string): Promise<T> =>
  asking.catch((error) => {
    throw new CannotRun(`has no credentials: ${advice} (${messageOf(error)})`);
  });
