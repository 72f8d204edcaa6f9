import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Evaluation } from '../../domain/evaluation.ts';
import { compare as compareOnCases } from '../../learn/compare.ts';
import type { Configuration } from '../../learn/configuration.ts';
import { evaluate as evaluateOnCases } from '../../learn/evaluate.ts';
import { renderComparisonHtml } from '../../report/comparison-html.ts';
import { CannotRun } from '../../util/errors.ts';
import { resolveNamed, writeWhole } from '../files.ts';
import type { CompareOptions, EvaluateOptions } from '../options.ts';
import { withRepository } from '../repository.ts';
import type { ComparisonReport } from '../results.ts';
import { configurationOf, replayOptionsOf } from './configuration.ts';

export const evaluate = (options: EvaluateOptions): Promise<Evaluation> =>
  withRepository(options, async (opened) => {
    const { case: only, split = only ? 'all' : 'learning', limit } = options;
    const configuration = await configurationOf(opened, options);
    return evaluateOnCases(opened, configuration, { split, only, limit, ...replayOptionsOf(options, configuration) });
  });

const whatIsTried = ({ settings, prompts, lessons }: Configuration) => ({ settings, prompts, lessons });

function adviceFor({ model, candidateModel, candidateConfig }: CompareOptions): string {
  const chooser = model ? '--model' : process.env.COUNTERPROOF_MODEL?.trim() && 'COUNTERPROOF_MODEL';
  return candidateConfig && chooser && !candidateModel
    ? `${chooser} outranks a model in ${candidateConfig}, and nothing else in it differs. Name the model with --candidate-model`
    : 'give --candidate-model, --candidate-config, --candidate-lessons or --candidate-prompts';
}

export const compare = (options: CompareOptions): Promise<ComparisonReport> =>
  withRepository(options, async (opened) => {
    const baseline = await configurationOf(opened, options);
    const candidate = await configurationOf(opened, {
      ...options,
      model: options.candidateModel ?? options.model,
      config: options.candidateConfig ?? options.config,
      lessons: options.candidateLessons ?? options.lessons,
      prompts: options.candidatePrompts ?? options.prompts,
    });
    if (isDeepStrictEqual(whatIsTried(baseline), whatIsTried(candidate)))
      throw new CannotRun(`the candidate is the same as the baseline: ${adviceFor(options)}`);
    const comparison = await compareOnCases(opened, baseline, candidate, {
      limit: options.limit,
      ...replayOptionsOf(options, baseline),
    });
    await opened.store.catalog.saveComparison(comparison);
    const html = options.html
      ? resolveNamed(options, options.html)
      : path.join(opened.repository.commonDir, 'counterproof', 'comparison.html');
    writeWhole(html, renderComparisonHtml(comparison));
    return { ...comparison, html };
  });
