// What a run would replay and cost, with nothing sent.
import pLimit from 'p-limit';
import type { ReplayForecast } from '../../domain/evaluation.ts';
import { addUsage, BYTES_PER_TOKEN, NO_USAGE, type Usage } from '../../domain/pass.ts';
import type { Model } from '../../llm/model.ts';
import { forecast, OUTPUT_TOKENS } from '../../review/dry-run.ts';
import { MAX_EVIDENCE_BYTES } from '../consult.ts';
import type { OpenRepository } from '../open-repository.ts';
import type { Configuration } from './configuration.ts';
import { describe, type Selection, selectCases } from './evaluate.ts';
import { judgementKey } from './judge.ts';
import type { ReplayPolicy } from './replay.ts';
import { withReplayPlan } from './replay-plan.ts';
import { needsJudge } from './score-case.ts';

export async function forecastReplays(
  opened: OpenRepository,
  configurations: readonly Configuration[],
  options: Selection & ReplayPolicy,
): Promise<ReplayForecast> {
  const { budget, judge, signal } = options;
  const { all, cases, unscored } = await selectCases(opened, options, configurations);
  const planned = new Set<string>();
  const sides: ReplayForecast['sides'] = [];
  let judging = NO_USAGE;
  for (const configuration of configurations) {
    const side = { configuration: describe(configuration), reviews: 0, reused: 0, failures: 0, estimate: NO_USAGE };
    await pLimit(options.concurrency).map(cases, async (one) => {
      if (signal?.aborted) return;
      const ending = await withReplayPlan(opened, { one, all, configuration, ...options }, async (plan) => {
        const { request, key, stored } = plan;
        const isJudged = judge && stored && (!needsJudge(one, stored) || stored.judgements?.[judgementKey(judge, one)]);
        if (judge && one.kind === 'regression' && !isJudged) judging = addUsage(judging, judgementBy(judge.model));
        if (planned.has(key)) return;
        planned.add(key);
        side[stored ? 'reused' : 'reviews']++;
        if (stored) return;
        const { estimate } = await forecast({ ...request, connect: configuration.connect });
        side.estimate = addUsage(side.estimate, { ...NO_USAGE, ...estimate });
      });
      if (ending) side.failures++;
    });
    sides.push(side);
  }
  signal?.throwIfAborted();
  const estimate = sides.map((side) => side.estimate).reduce(addUsage, judging);
  return {
    ...{ dryRun: true, cases: cases.length, unscored, sides, estimate },
    ...(judge && { judging: { model: judge.model.name, estimate: judging } }),
    budget: { tokens: budget.tokens ?? null, usd: budget.usd ?? null },
    fitsBudget:
      estimate.inputTokens + estimate.outputTokens <= (budget.tokens ?? Infinity) &&
      (estimate.costUsd ?? 0) <= (budget.usd ?? Infinity),
  };
}

function judgementBy({ price }: Model): Usage {
  const [input, output] = [MAX_EVIDENCE_BYTES / BYTES_PER_TOKEN, OUTPUT_TOKENS];
  return { ...NO_USAGE, modelCalls: 1, inputTokens: input, outputTokens: output, costUsd: price({ input, output }) };
}
