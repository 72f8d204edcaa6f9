import { compare } from '../../../app/learning/evaluate.ts';
import type { CompareOptions } from '../../../app/options.ts';
import { renderComparison, renderReplayForecast } from '../../../report/learning/evaluation.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, print } from '../output.ts';

export async function run(options: GlobalOptions & CompareOptions): Promise<number> {
  const comparison = await compare(asCaller(options));
  if ('dryRun' in comparison) return print(options, comparison, renderReplayForecast(comparison));
  print(options, comparison, `${renderComparison(comparison)}\nReport: ${comparison.html}`);
  return comparison.learning.baseline.notRun + comparison.heldOut.baseline.notRun > 0 ? EXIT.noDecision : EXIT.ok;
}
