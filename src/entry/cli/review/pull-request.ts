import fs from 'node:fs';
import type { ReviewOptions } from '../../../app/options.ts';
import {
  type PullRequestAnswer,
  type PullRequestOptions,
  reviewPullRequest,
} from '../../../app/review/pull-request.ts';
import { type Finding, isFromModel, isSerious } from '../../../domain/finding.ts';
import { ciRunner } from '../../../infra/forge/adapters.ts';
import { renderCodeQuality } from '../../../report/code-quality.ts';
import { inline } from '../../../report/markdown-text.ts';
import { headline } from '../../../report/pulls/summary.ts';
import { inert } from '../../../report/terminal-text.ts';
import { asCaller } from '../caller.ts';
import {
  chosenFormat,
  EXIT,
  type Format,
  type GlobalOptions,
  notice,
  printJson,
  printReceipt,
  REVIEW_EXITS,
} from '../output.ts';
import { annotationsOf, reportToRunner } from './ci.ts';

export interface PullFlags extends GlobalOptions, ReviewOptions {
  keyless?: boolean;
  format?: Format;
  /** A file for the JSON. */
  receipt?: string;
}

/** It fails only for a certain defect. */
export const keylessExit = (findings: Finding[]): number =>
  findings.some((one) => isSerious(one) && !isFromModel(one)) ? EXIT.changesRequested : EXIT.ok;

export const run = (options: PullFlags): Promise<number> => printAnswer(options, reviewPullRequest);

export async function printAnswer(
  options: PullFlags,
  answer: (options: PullRequestOptions) => Promise<PullRequestAnswer>,
): Promise<number> {
  const ci = ciRunner();
  const format = chosenFormat(options);
  const { handled, report } = await answer({
    ...asCaller(options),
    runUrl: ci.runUrl(),
    // The runner is thrown away, so what was judged is handed over before the posting can fail.
    onReport(report, reviewed) {
      if (options.receipt) fs.writeFileSync(options.receipt, `${JSON.stringify(report, null, 2)}\n`);
      if (reviewed) reportToRunner(ci, reviewed.judgement, report, reviewed.forge);
    },
  });
  if (handled.outcome === 'skipped') {
    const words = `Not reviewed: ${handled.why}.${handled.override ? ` ${handled.override.by} passed it.` : ''}`;
    ci.addSummary(inline(words));
    if (format === 'json') printJson(report);
    else notice(words);
    if (format === 'codequality') printJson([]);
    return handled.override || options.keyless ? EXIT.ok : EXIT.noDecision;
  }

  const { judgement } = handled;
  const { receipt, findings, override, passedAuthor, isAdvisory } = judgement;
  // On standard error, which the runner reads too, so that `--json` stays one document.
  if (receipt?.model === null && ci.isRunning()) process.stderr.write(ci.annotate(annotationsOf(receipt)));
  if (format === 'json') printJson(report);
  else if (format === 'codequality') printJson(renderCodeQuality(findings));
  else if (receipt && !passedAuthor) printReceipt(receipt, format);
  else process.stdout.write(`${inert(headline(judgement))}\n`);

  if (handled.outcome === 'overtaken') notice(`Nothing was posted: ${handled.why}.`);
  else if (handled.url) notice(`Posted ${handled.url}`);
  if (options.keyless) return isAdvisory ? EXIT.ok : keylessExit(findings);
  if (handled.outcome === 'overtaken') return EXIT.noDecision;
  return override || passedAuthor ? EXIT.ok : REVIEW_EXITS[judgement.verdict];
}
