import { CannotRun } from '../domain/errors.ts';
import type { PassFailure } from '../domain/pass.ts';
import { count } from '../domain/text.ts';
import type { Model } from './model.ts';

export interface Limits {
  tokens: number;
  usd?: number;
  minutes: number;
  /** Model replies in one pass. */
  steps: number;
}

interface Amount {
  tokens: number;
  usd: number;
}

export interface Hold {
  outputTokens: number;
  /** Replaces the estimate with what the call really used. */
  settle(used: Amount): void;
}

/** Too few to submit anything with. */
const LEAST_OUTPUT_TOKENS = 500;

/** One allowance for concurrent passes. Each call sets aside the most that it could use before it is sent. */
export class Budget {
  readonly deadline: number;
  readonly timeUp: AbortSignal;
  private readonly committed: Amount = { tokens: 0, usd: 0 };
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    readonly limits: Limits,
    models: Iterable<Model>,
  ) {
    const unpriced = [...models].find((model) => model.price({ input: 1, output: 1 }) === null);
    if (limits.usd !== undefined && unpriced) {
      throw new CannotRun(
        `the price of ${unpriced.name} is not known, so a dollar budget cannot hold: use --budget-tokens`,
      );
    }
    const milliseconds = Math.ceil(limits.minutes * 60_000);
    this.deadline = Date.now() + milliseconds;
    this.timeUp = AbortSignal.timeout(milliseconds);
  }

  get outOfTime(): PassFailure {
    return { kind: 'budget', reason: `the time budget of ${count(this.limits.minutes, 'minute')} ran out` };
  }

  /** `share` is how much of the whole this pass may see spent, which keeps the rest for later ones. */
  async hold(model: Model, inputTokens: number, share: number): Promise<Hold | PassFailure> {
    let outputTokens = model.mostOutputTokens;
    for (;;) {
      if (this.timeUp.aborted) return this.outOfTime;
      // The first request of a conversation may be written to the provider's cache, which costs more.
      const usd = model.price({ input: inputTokens, cacheWrite: inputTokens, output: outputTokens }) ?? 0;
      const most = { tokens: inputTokens + outputTokens, usd };
      const shortOf = this.shortOf(most, share);
      if (!shortOf) return { outputTokens, settle: this.commit(most) };

      // Calls under way usually give back most of what they hold.
      if (this.inFlight.size > 0) await Promise.race(this.inFlight);
      else if (outputTokens > LEAST_OUTPUT_TOKENS) outputTokens = Math.max(LEAST_OUTPUT_TOKENS, outputTokens >> 1);
      else return { kind: 'budget', reason: `the budget of ${shortOf} does not cover another request` };
    }
  }

  private shortOf(wanted: Amount, share: number): string | undefined {
    const { tokens, usd = Infinity } = this.limits;
    if (this.committed.tokens + wanted.tokens > tokens * share) return count(tokens, 'token');
    return this.committed.usd + wanted.usd > usd * share ? `$${usd}` : undefined;
  }

  private commit(most: Amount): Hold['settle'] {
    this.committed.tokens += most.tokens;
    this.committed.usd += most.usd;
    let wake = () => {};
    const settled = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.inFlight.add(settled);
    return (used) => {
      this.committed.tokens += used.tokens - most.tokens;
      this.committed.usd += used.usd - most.usd;
      this.inFlight.delete(settled);
      wake();
    };
  }
}
