import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CannotRun } from '../domain/errors.ts';
import { compare } from '../learn/compare.ts';
import type { Configuration } from '../learn/replay.ts';
import { renderComparisonHtml } from '../report/comparison-html.ts';
import { renderComparison } from '../report/evaluation.ts';
import { inArchive, print } from './archive.ts';
import { resolveNamed, writeWhole } from './named-files.ts';
import { EXIT } from './output.ts';
import { configurationOf, replayOptionsOf, type TrialFlags } from './trial.ts';

interface Options extends TrialFlags {
  candidateModel?: string;
  candidateConfig?: string;
  candidateLessons?: string;
  candidatePrompts?: string;
  limit?: number;
  html?: string;
}

const whatIsTried = ({ settings, prompts, lessons }: Configuration) => ({ settings, prompts, lessons });

function adviceFor({ model, candidateModel, candidateConfig }: Options): string {
  const chooser = model ? '--model' : process.env.COUNTERPROOF_MODEL?.trim() && 'COUNTERPROOF_MODEL';
  return candidateConfig && chooser && !candidateModel
    ? `${chooser} outranks a model in ${candidateConfig}, and nothing else in it differs. Name the model with --candidate-model`
    : 'give --candidate-model, --candidate-config, --candidate-lessons or --candidate-prompts';
}

export const run = (options: Options): Promise<number> =>
  inArchive(options, async (archive) => {
    const baseline = await configurationOf(archive, options);
    const candidate = await configurationOf(archive, {
      ...options,
      model: options.candidateModel ?? options.model,
      config: options.candidateConfig ?? options.config,
      lessons: options.candidateLessons ?? options.lessons,
      prompts: options.candidatePrompts ?? options.prompts,
    });
    if (isDeepStrictEqual(whatIsTried(baseline), whatIsTried(candidate)))
      throw new CannotRun(`the candidate is the same as the baseline: ${adviceFor(options)}`);
    const comparison = await compare(archive, baseline, candidate, {
      limit: options.limit,
      ...replayOptionsOf(options, baseline),
    });
    await archive.store.catalog.saveComparison(comparison);
    const html = options.html
      ? resolveNamed(options, options.html)
      : path.join(archive.repository.commonDir, 'counterproof', 'comparison.html');
    writeWhole(html, renderComparisonHtml(comparison));
    print(options, { ...comparison, html }, `${renderComparison(comparison)}\nReport: ${html}`);
    return comparison.learning.baseline.notRun + comparison.heldOut.baseline.notRun > 0 ? EXIT.noDecision : EXIT.ok;
  });
