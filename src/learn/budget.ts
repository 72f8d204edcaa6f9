import { addUsage, NO_USAGE, type Usage } from '../domain/pass.ts';
import { affordableTokens, type BudgetLimits } from '../llm/budget.ts';
import type { Model } from '../llm/model.ts';

/** With less than this a review shortens its prompts, so a run with little left takes its cases one at a time. */
const AMPLE_TOKENS = 200_000;

export interface Allowance {
  limits: BudgetLimits;
  /** It is less than the settings give a review. */
  isReduced: boolean;
  isAllThatIsLeft: boolean;
  /** Hands back what was not used. */
  settle(used: Usage): void;
}

/** One budget for many reviews. Each is given its part before it starts, so that together they cannot overspend. */
export class ReplayBudget {
  spent = NO_USAGE;
  /** How many reviews may run at once. */
  borrowers = 1;
  private readonly free: { tokens: number; usd: number };
  private readonly lent = new Set<Promise<void>>();

  constructor({ tokens = Infinity, usd = Infinity }: { tokens?: number; usd?: number }) {
    this.free = { tokens, usd };
  }

  /** `undefined` once nothing is left. */
  async draw(usual: BudgetLimits, models: readonly Model[]): Promise<Allowance | undefined> {
    const { free, lent } = this;
    const limitsOf = (tokens: number, usd: number) => ({ ...usual, tokens, usd: usd === Infinity ? undefined : usd });
    const affordable = () => affordableTokens(limitsOf(free.tokens, free.usd), models);
    while (lent.size > 0 && affordable() < Math.min(AMPLE_TOKENS, affordableTokens(usual, models)))
      await Promise.race(lent);
    if (!(affordable() >= 1)) return undefined;

    const parts = Math.max(1, Math.min(this.borrowers - lent.size, Math.floor(affordable() / AMPLE_TOKENS)));
    const tokens = Math.min(usual.tokens, Math.floor(free.tokens / parts));
    const usd = Math.min(usual.usd ?? Infinity, free.usd / parts);
    const heldUsd = usd === Infinity ? 0 : usd;
    const isAllThatIsLeft = parts === 1 && lent.size === 0;
    free.tokens -= tokens;
    free.usd -= heldUsd;
    let wake = () => {};
    const loan = new Promise<void>((resolve) => {
      wake = resolve;
    });
    lent.add(loan);
    return {
      limits: limitsOf(tokens, usd),
      isReduced: tokens < usual.tokens || usd < (usual.usd ?? Infinity),
      isAllThatIsLeft,
      settle: (used) => {
        this.spent = addUsage(this.spent, used);
        free.tokens += tokens - used.inputTokens - used.outputTokens;
        free.usd += heldUsd - (used.costUsd ?? 0);
        lent.delete(loan);
        wake();
      },
    };
  }
}
