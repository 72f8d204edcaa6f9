import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Evaluation, ReplayForecast } from '../../domain/evaluation.ts';
import { compare as compareOnCases } from '../../learn/evaluation/compare.ts';
import type { Configuration } from '../../learn/evaluation/configuration.ts';
import { evaluate as evaluateOnCases } from '../../learn/evaluation/evaluate.ts';
import { forecastReplays } from '../../learn/evaluation/forecast.ts';
import { renderComparisonHtml } from '../../report/learning/comparison-html.ts';
import { CannotRun } from '../../util/errors.ts';
import { resolveNamed, writeWhole } from '../files.ts';
import type { CompareOptions, EvaluateOptions } from '../options.ts';
import { withRepository } from '../repository.ts';
import type { ComparisonReport } from '../results.ts';
import { configurationOf, replayOptionsOf } from './configuration.ts';

export const evaluate = (options: EvaluateOptions): Promise<Evaluation | ReplayForecast> =>
  withRepository(options, async (opened) => {
    const { case: only, split = only ? 'all' : 'learning', limit } = options;
    const configuration = await configurationOf(opened, options);
    const run = { split, only, limit, ...(await replayOptionsOf(opened, options, configuration)) };
    return options.dryRun ? forecastReplays(opened, [configuration], run) : evaluateOnCases(opened, configuration, run);
  });

const whatIsTried = ({ settings, prompts, lessons }: Configuration) => ({ settings, prompts, lessons });

function adviceFor({ model, candidateModel, candidateConfig }: CompareOptions): string {
  const chooser = model ? '--model' : process.env.COUNTERPROOF_MODEL?.trim() && 'COUNTERPROOF_MODEL';
  return candidateConfig && chooser && !candidateModel
    ? `${chooser} outranks a model in ${candidateConfig}, and nothing else in it differs. Name the model with --candidate-model`
    : 'give --candidate-model, --candidate-config, --candidate-lessons or --candidate-prompts';
}

export const compare = (options: CompareOptions): Promise<ComparisonReport | ReplayForecast> =>
  withRepository(options, async (opened) => {
    const baseline = await configurationOf(opened, options);
    const candidate = await configurationOf(opened, {
      ...options,
      baseline: false,
      model: options.candidateModel ?? options.model,
      config: options.candidateConfig ?? options.config,
      lessons: options.candidateLessons ?? options.lessons,
      prompts: options.candidatePrompts ?? options.prompts,
    });
    if (isDeepStrictEqual(whatIsTried(baseline), whatIsTried(candidate)))
      throw new CannotRun(`the candidate is the same as the baseline: ${adviceFor(options)}`);
    const run = { limit: options.limit, ...(await replayOptionsOf(opened, options, baseline)) };
    if (options.dryRun) return forecastReplays(opened, [baseline, candidate], { ...run, split: 'all' });
    const comparison = await compareOnCases(opened, baseline, candidate, run);
    await opened.store.catalog.saveComparison(comparison);
    const html = options.html
      ? resolveNamed(options, options.html)
      : path.join(opened.repository.commonDir, 'counterproof', 'comparison.html');
    writeWhole(html, renderComparisonHtml(comparison));
    return { ...comparison, html };
  });
