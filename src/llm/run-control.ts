// What whoever runs a review may impose on it from outside: a stop, and limits that other reviews share.
import { setTimeout as sleep } from 'node:timers/promises';
import type { PassFailure } from '../domain/pass.ts';
import { memoize } from '../util/collections.ts';
import { messageOf } from '../util/errors.ts';
import { type Amount, Budget, type BudgetLimits, type Clock, type Hold, maxFor, type Share } from './budget.ts';
import type { Model } from './model.ts';

export type Reservation =
  | { settle(used: Amount): void }
  /** `mayPass`: only what other calls hold is in the way. */
  | { refusal: string; mayPass: boolean };

export interface RunControl {
  /** Ends the passes that are under way, and starts no other. The review still returns, with what was finished. */
  signal: AbortSignal;
  reserve?(max: Amount): Promise<Reservation>;
}

const RETRY_MS = 200;
const MIN_OUTPUT_TOKENS = 2000;

class ControlledBudget extends Budget {
  private readonly stoppable = memoize(({ deadline, timeUp }: Clock) => ({
    deadline,
    timeUp: AbortSignal.any([timeUp, this.control.signal]),
  }));

  constructor(
    limits: BudgetLimits,
    models: Iterable<Model>,
    private readonly control: RunControl,
  ) {
    super(limits, models);
  }

  override clockFor(share: Share): Clock {
    return this.stoppable(super.clockFor(share));
  }

  override get outOfTime(): PassFailure {
    const { aborted, reason } = this.control.signal;
    return aborted ? { kind: 'other', reason: `cancelled: ${messageOf(reason)}` } : super.outOfTime;
  }

  override async hold(model: Model, input: number, share: Share): Promise<Hold | PassFailure> {
    const own = await super.hold(model, input, share);
    const { reserve } = this.control;
    if ('reason' in own || !reserve) return own;
    const { timeUp } = this.clockFor(share);
    let shared: Hold | undefined;
    try {
      for (let output = own.outputTokens; !timeUp.aborted; ) {
        const max = maxFor(model, input, output);
        const reservation = await reserve(max);
        if ('settle' in reservation) {
          const settle = (used: Amount) => {
            own.settle(used);
            // A provider may charge for a call that was broken off, and does not say how much.
            reservation.settle(timeUp.aborted && used.tokens === 0 ? max : used);
          };
          shared = { outputTokens: output, settle };
          return shared;
        }
        if (reservation.mayPass) await sleep(RETRY_MS * (1 + Math.random()));
        else if (output >= 2 * MIN_OUTPUT_TOKENS) output >>= 1;
        else return { kind: 'budget', reason: reservation.refusal };
      }
      return this.outOfTime;
    } finally {
      if (!shared) own.settle({ tokens: 0, usd: 0 });
    }
  }
}

export const budgetUnder = (control: RunControl | undefined, limits: BudgetLimits, models: Model[]): Budget =>
  control ? new ControlledBudget(limits, models, control) : new Budget(limits, models);
