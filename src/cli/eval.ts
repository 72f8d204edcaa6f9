import { evaluate, type Selection } from '../learn/evaluate.ts';
import { renderEvaluation } from '../report/evaluation.ts';
import { inArchive, print } from './archive.ts';
import { EXIT } from './output.ts';
import { configurationOf, replayOptionsOf, type TrialFlags } from './trial.ts';

interface Options extends TrialFlags, Partial<Pick<Selection, 'split' | 'limit'>> {
  case?: string[];
}

export const run = (options: Options): Promise<number> =>
  inArchive(options, async (archive) => {
    const { case: only, split = only ? 'all' : 'learning', limit } = options;
    const configuration = await configurationOf(archive, options);
    const evaluation = await evaluate(archive, configuration, {
      split,
      only,
      limit,
      ...replayOptionsOf(options, configuration),
    });
    print(options, evaluation, renderEvaluation(evaluation));
    return evaluation.notRun > 0 ? EXIT.noDecision : EXIT.ok;
  });
