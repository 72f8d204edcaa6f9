import { withStandInKeys } from '../agent/endpoints.ts';
import { CannotRun } from '../domain/errors.ts';
import { HOW_TO_NAME_A_MODEL } from '../domain/model-name.ts';
import type { Reviewed } from '../review/review.ts';
import { atDesk, requestAt, reviewAt } from './desk.ts';
import {
  chosenFormat,
  EXIT,
  type Format,
  type GlobalOptions,
  notice,
  printForecast,
  printReceipt,
  REVIEW_EXITS,
} from './output.ts';
import { pinRequestOf, type RevisionFlags } from './revisions.ts';
import type { SettingFlags } from './settings.ts';
import { tuneForShortRuns } from './tuning.ts';

interface Options extends GlobalOptions, RevisionFlags, SettingFlags {
  pr?: string;
  post?: boolean;
  intent?: string;

  full?: boolean;
  dryRun?: boolean;
  format?: Format;
}

export async function run(options: Options, operand?: string): Promise<number> {
  const revisions = pinRequestOf(options, operand);
  tuneForShortRuns();
  if (options.pr !== undefined) return (await import('./pull.ts')).reviewPull(options, options.pr);
  if (options.post) throw new CannotRun('--post needs a pull request: name it with --pr');
  const format = chosenFormat(options);

  if (options.dryRun && format === 'sarif') throw new CannotRun('SARIF has no place for a plan: use another format');
  return atDesk(options, revisions, async (desk) => {
    const env = options.dryRun ? withStandInKeys(process.env) : process.env;
    const request = await requestAt(desk, options, env);
    if (!options.dryRun) return conclude(await reviewAt(desk, request), format);
    printForecast(await (await import('../review/dry-run.ts')).forecast(request), format);
    return EXIT.ok;
  });
}

function conclude({ receipt, refusal }: Reviewed, format: Format): number {
  if (refusal) {
    const hasResults = receipt.findings.length > 0 || receipt.coverage.reviewedBytes > 0;
    throw new CannotRun(refusal + (hasResults ? `. What was found so far: counterproof show ${receipt.id}` : ''));
  }
  printReceipt(receipt, format);
  // The other formats say this themselves.
  if (receipt.model === null && (format === 'json' || format === 'sarif')) notice(HOW_TO_NAME_A_MODEL);
  return REVIEW_EXITS[receipt.verdict];
}
