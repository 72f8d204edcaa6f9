import { evaluate } from '../../../app/learning/evaluate.ts';
import type { EvaluateOptions } from '../../../app/options.ts';
import { renderEvaluation, renderReplayForecast } from '../../../report/learning/evaluation.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, print } from '../output.ts';

export async function run(options: GlobalOptions & EvaluateOptions): Promise<number> {
  const evaluation = await evaluate(asCaller(options));
  if ('dryRun' in evaluation) return print(options, evaluation, renderReplayForecast(evaluation));
  print(options, evaluation, renderEvaluation(evaluation));
  return evaluation.notRun > 0 ? EXIT.noDecision : EXIT.ok;
}
