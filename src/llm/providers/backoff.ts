import type { Retry } from './errors.ts';

const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 30_000;
/** Trouble of every kind gets these, even where other passes have already waited it out in vain. */
const MIN_ATTEMPTS = 4;
/** For a server that keeps asking to be tried again at once. */
const MAX_IMMEDIATE_ATTEMPTS = 8;
const PATIENCE_MS = { glitch: 0, fault: 15_000, outage: 300_000 };
export const PATIENCE_WITH_STAND_IN_MS = 30_000;

export interface Trouble extends Retry {
  /** Failures of this request so far. */
  attempts: number;
  /** Since the model last gave any pass an answer. */
  lastedMs: number;
  timeLeftMs: number;
  /** Another model can take over. */
  hasStandIn: boolean;
}

/** How long to wait before the next attempt. `undefined` to give up. */
export function nextWait({ kind, afterMs, attempts, lastedMs, timeLeftMs, hasStandIn }: Trouble): number | undefined {
  if (afterMs !== undefined && afterMs <= 0) return attempts < MAX_IMMEDIATE_ATTEMPTS ? 0 : undefined;
  const backoff = Math.min(MAX_WAIT_MS, FIRST_WAIT_MS * 2 ** (attempts - 1)) * (1 + Math.random() / 4);
  const wait = Math.max(afterMs ?? 0, backoff);
  if (hasStandIn && lastedMs + wait > Math.min(PATIENCE_WITH_STAND_IN_MS, timeLeftMs / 2)) return undefined;
  return attempts < MIN_ATTEMPTS || lastedMs < PATIENCE_MS[afterMs === undefined ? kind : 'outage'] ? wait : undefined;
}
