// Reviews frozen cases with the real pipeline, as if each were new.

import pLimit from 'p-limit';
import type { Case } from '../../domain/case.ts';
import type { CaseResult } from '../../domain/evaluation.ts';
import { NO_USAGE, type Usage } from '../../domain/pass.ts';
import type { PassRecord } from '../../domain/receipt.ts';
import type { Model } from '../../llm/model.ts';
import { review } from '../../review/review.ts';
import { CannotRun } from '../../util/errors.ts';
import { ReplayBudget } from '../budget.ts';
import type { Consultant } from '../consult.ts';
import type { OpenRepository } from '../open-repository.ts';
import type { Configuration } from './configuration.ts';
import { judgeCatch } from './judge.ts';
import { type ReplayPlan, withReplayPlan } from './replay-plan.ts';
import { failureOf, needsJudge, type Replayed, scoreCase } from './score-case.ts';

const OUT_OF_BUDGET = { outcome: 'not_run', reason: 'the budget of this run was spent' } as const;

export interface ReplayPolicy {
  /** For the whole run. */
  budget: { tokens?: number; usd?: number };
  /** Reviews at once. */
  concurrency: number;
  /** Review again what an earlier run finished. */
  fresh?: boolean;
  /** Decides which findings are catches, in place of their lines. */
  judge?: Consultant;
  /** No review starts once it is aborted. */
  signal?: AbortSignal;
  onResult?(result: CaseResult, done: number, asked: number): void;
}

type ReplayJob = readonly [Case, Configuration];

export class Replayer {
  private readonly spending: ReplayBudget;
  /** The cases of one change share a review. */
  private readonly started = new Map<string, Promise<Replayed>>();
  /** For each review's key, the one that also holds the server's port. */
  private readonly exactKeys = new Map<string, string>();
  private readonly progress = { done: 0, asked: 0 };
  private isSpent = false;
  private refusal?: string;

  constructor(
    private readonly opened: OpenRepository,
    private readonly cases: readonly Case[],
    private readonly options: ReplayPolicy,
  ) {
    this.spending = new ReplayBudget(options.budget);
  }

  get spent(): Usage {
    return this.spending.spent;
  }

  /** It lets the reviews under way finish and be stored before it reports a model that cannot be used at all. */
  async replay(jobs: readonly ReplayJob[]): Promise<CaseResult[]> {
    this.spending.borrowers = Math.min(jobs.length, this.options.concurrency);
    this.progress.asked += jobs.length;
    const run = async ([one, configuration]: ReplayJob) => {
      const replayed = await this.judged(one, await this.replayOne(one, configuration));
      const result = scoreCase(one, replayed, this.cases);
      if (result.outcome !== 'not_run' && !this.refusal)
        this.options.onResult?.(result, ++this.progress.done, this.progress.asked);
      return result;
    };
    const results = await pLimit(this.options.concurrency).map(jobs, run);
    // A large change may need more than its part of the budget, so it gets what the others have left.
    this.spending.borrowers = 1;
    for (const [index, job] of jobs.entries())
      if (results[index]?.outcome === 'not_run' && !this.isSpent) results[index] = await run(job);
    this.options.signal?.throwIfAborted();
    if (this.refusal) throw new CannotRun(this.refusal);
    // A local server may come back on another port to finish a run. After that, another port is another model.
    if (results.every(({ outcome }) => outcome !== 'not_run' && outcome !== 'failed'))
      for (const [key, exact] of this.exactKeys) await this.opened.store.learning.rekeyReplays(key, exact);
    return results;
  }

  private async replayOne(one: Case, configuration: Configuration): Promise<Replayed> {
    if (this.options.signal?.aborted) return { outcome: 'not_run', reason: 'it was stopped' };
    if (this.refusal) return { outcome: 'not_run', reason: this.refusal };
    const models = await configuration.connect();
    const wanted = { one, all: this.cases, configuration, fresh: this.options.fresh };
    return withReplayPlan(this.opened, wanted, async ({ request, key, exactKey, stored }) => {
      this.exactKeys.set(key, exactKey);
      const replayed =
        this.started.get(key) ??
        (stored ? Promise.resolve({ receipt: stored, isReused: true }) : this.review(request, models, key));
      this.started.set(key, replayed);
      if ((await replayed) === OUT_OF_BUDGET) this.started.delete(key);
      return replayed;
    });
  }

  /** A judge's failure is not the reviewer's, so the case is left for the next run. */
  private async judged(one: Case, replayed: Replayed): Promise<Replayed> {
    const { judge } = this.options;
    if (!judge || !('receipt' in replayed) || !needsJudge(one, replayed.receipt)) return replayed;
    try {
      const judgement = await judgeCatch(this.opened, judge, this.spending, one, replayed.receipt);
      if (!('failure' in judgement)) return { ...replayed, judgement };
      return { outcome: 'not_run', reason: `the judge gave no answer: ${judgement.failure.reason}` };
    } catch (error) {
      if (!(error instanceof CannotRun)) throw error;
      this.refusal ??= error.message;
      return { outcome: 'not_run', reason: error.message };
    }
  }

  private async review(
    request: ReplayPlan['request'],
    models: ReadonlyMap<string, Model>,
    key: string,
  ): Promise<Replayed> {
    const { store } = this.opened;
    const allowance = await this.spending.draw(request.settings.budget, [...models.values()]);
    let used = NO_USAGE;
    try {
      this.isSpent ||= !allowance;
      if (!allowance || this.isSpent) return OUT_OF_BUDGET;
      const { receipt, refusal } = await review({
        ...request,
        settings: { ...request.settings, budget: allowance.limits },
        connect: async () => models,
        savePass: store.savePass.bind(store),
        report() {},
        startedAt: performance.now(),
      });
      used = receipt.usage;
      // A review goes on without an agent that is missing, signed out or at its limit, but that is no result to score.
      this.refusal ??=
        refusal ?? [...models.values()].flatMap(({ availability }) => availability.refusal?.reason ?? [])[0];
      await store.learning.saveReplay(receipt, failureOf(receipt) ? undefined : key);
      // Our own thrift is no failure of the reviewer's.
      const isStarved = allowance.isReduced && receipt.passes.some(isOutOfFunds);
      this.isSpent ||= isStarved && allowance.isAllThatIsLeft;
      return isStarved ? OUT_OF_BUDGET : { receipt, isReused: false };
    } finally {
      allowance?.settle(used);
    }
  }
}

const isOutOfFunds = ({ status, reason }: PassRecord) =>
  status === 'budget_exhausted' && /^the budget of/.test(reason ?? '');
