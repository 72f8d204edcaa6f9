import os from 'node:os';

export interface Limits {
  minutes: number;
  /** Of all processes together. */
  memoryMb: number;
  /** Threads count too. */
  processes: number;
  outputMb: number;
}

export const MB = 2 ** 20;

export const DEFAULT_LIMITS: Limits = {
  minutes: 15,
  memoryMb: 4096,
  // Compilers and test runners start a worker, with a dozen threads, for each core.
  processes: Math.max(512, 64 * os.availableParallelism()),
  outputMb: 8,
};

const UNITS = { minutes: 'minutes', memoryMb: 'MB of memory', processes: 'processes', outputMb: 'MB of output' };

export const describeLimit = (limit: keyof Limits, limits: Limits): string =>
  `its limit of ${limits[limit]} ${UNITS[limit]} (limits.${limit})`;
