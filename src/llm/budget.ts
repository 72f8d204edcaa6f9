import type { PassFailure } from '../domain/pass.ts';
import { CannotRun } from '../util/errors.ts';
import { count } from '../util/text.ts';
import type { Model } from './model.ts';

export interface BudgetLimits {
  tokens: number;
  usd?: number;
  minutes: number;
  /** Model replies in one pass. */
  steps: number;
}

export interface Amount {
  tokens: number;
  usd: number;
}

export interface Hold {
  outputTokens: number;
  /** Replaces the estimate with what the call really used. */
  settle(used: Amount): void;
}

/** How much of the whole a pass may see spent, which keeps the rest for later ones. It may fall while the pass runs. */
export type Share = () => number;

export interface Clock {
  deadline: number;
  timeUp: AbortSignal;
}

/** The most of any limit that finding defects may use. A finding that cannot be verified decides nothing. */
export const FINDING_SHARE = 0.9;
/** Too few to submit anything with. */
const MIN_OUTPUT_TOKENS = 500;

type Priced = Pick<Model, 'name' | 'price' | 'fallbacks'>;

export function requirePrices({ usd }: BudgetLimits, models: Iterable<Priced>): void {
  const unpriced =
    usd !== undefined &&
    [...models]
      .flatMap((model) => [model, ...(model.fallbacks ?? [])])
      .find((model) => model.price({ input: 1, output: 1 }) === null);
  if (unpriced)
    throw new CannotRun(
      `the price of ${unpriced.name} is not known, so a dollar budget cannot hold: use --budget-tokens`,
    );
}

/** The first request of a conversation may be written to the provider's cache, which costs more. */
export const maxFor = (model: Priced, input: number, output: number): Amount => ({
  tokens: input + output,
  usd: model.price({ input, cacheWrite: input, output }) ?? 0,
});

/** About how many tokens of prompts the limits pay for, with the dearest model. */
export function affordableTokens({ tokens, usd }: BudgetLimits, models: Iterable<Priced>): number {
  if (usd === undefined) return tokens;
  const sample = 10_000;
  return Math.min(tokens, ...[...models].map((model) => (usd / maxFor(model, sample, MIN_OUTPUT_TOKENS).usd) * sample));
}

/** One allowance for concurrent passes. Each call sets aside the most that it could use before it is sent. */
export class Budget {
  private readonly clocks: Record<'whole' | 'partial', Clock>;
  private readonly spent: Amount = { tokens: 0, usd: 0 };
  private readonly held: Amount = { tokens: 0, usd: 0 };
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    readonly limits: BudgetLimits,
    models: Iterable<Model>,
  ) {
    requirePrices(limits, models);
    const clock = (share: number) => {
      const milliseconds = Math.ceil(limits.minutes * 60_000 * share);
      return { deadline: Date.now() + milliseconds, timeUp: AbortSignal.timeout(milliseconds) };
    };
    this.clocks = { whole: clock(1), partial: clock(FINDING_SHARE) };
  }

  clockFor(share: Share): Clock {
    return share() < 1 ? this.clocks.partial : this.clocks.whole;
  }

  get outOfTime(): PassFailure {
    return { kind: 'budget', reason: `the time budget of ${count(this.limits.minutes, 'minute')} ran out` };
  }

  /** Why so many more tokens cannot be paid for, even if the calls under way cost nothing. */
  shortfall(model: Model, inputTokens: number, share: Share): PassFailure | undefined {
    if (this.clockFor(share).timeUp.aborted) return this.outOfTime;
    return this.shortOf(maxFor(model, Math.ceil(inputTokens), MIN_OUTPUT_TOKENS), share());
  }

  async hold(model: Model, inputTokens: number, share: Share): Promise<Hold | PassFailure> {
    let outputTokens = model.maxOutputTokens;
    for (;;) {
      if (this.clockFor(share).timeUp.aborted) return this.outOfTime;
      const max = maxFor(model, inputTokens, outputTokens);
      const failure = this.shortOf({ tokens: max.tokens + this.held.tokens, usd: max.usd + this.held.usd }, share());
      if (!failure) return { outputTokens, settle: this.commit(max) };

      // Calls under way usually give back most of what they hold.
      if (this.inFlight.size > 0) await Promise.race(this.inFlight);
      else if (outputTokens > MIN_OUTPUT_TOKENS) outputTokens = Math.max(MIN_OUTPUT_TOKENS, outputTokens >> 1);
      else return failure;
    }
  }

  /** For requests that another program sends, and that cannot be held back. Less than none corrects an estimate. */
  charge(tokens: number): void {
    this.spent.tokens += tokens;
  }

  private shortOf(wanted: Amount, share: number): PassFailure | undefined {
    const { tokens, usd } = this.limits;
    const failure = (limit: string) =>
      ({ kind: 'budget', reason: `the budget of ${limit} does not cover another request` }) as const;
    if (this.spent.tokens + wanted.tokens > tokens * share) return failure(count(tokens, 'token'));
    return usd !== undefined && this.spent.usd + wanted.usd > usd * share ? failure(`$${usd}`) : undefined;
  }

  private commit(max: Amount): Hold['settle'] {
    this.held.tokens += max.tokens;
    this.held.usd += max.usd;
    let wake = () => {};
    const settled = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.inFlight.add(settled);
    return (used) => {
      for (const kind of ['tokens', 'usd'] as const) {
        this.held[kind] -= max[kind];
        this.spent[kind] += used[kind];
      }
      this.inFlight.delete(settled);
      wake();
    };
  }
}
