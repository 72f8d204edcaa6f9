import fs from 'node:fs';
import { CannotRun } from '../domain/errors.ts';
import { isFromModel, isSerious } from '../domain/finding.ts';
import { type Attended, attend, type Errand } from '../pulls/attend.ts';
import type { Host } from '../pulls/host.ts';
import type { Judged } from '../pulls/judge.ts';
import { inline } from '../report/markdown-text.ts';
import { headline } from '../report/pull-summary.ts';
import { inert } from '../report/terminal-text.ts';
import { type HostOptions, openHost } from './host.ts';
import { chosenFormat, EXIT, type Format, notice, printJson, printReceipt, REVIEW_EXITS } from './output.ts';
import { addJobSummary, annotate, reportToRunner } from './runner.ts';

export interface Options extends HostOptions {
  post?: boolean;
  full?: boolean;
  format?: Format;
  /** A file for the JSON. */
  receipt?: string;
}

export async function reviewPull(options: Options, target: string): Promise<number> {
  const { host, number } = await openHost(options, target);
  if (number === undefined) throw new CannotRun('--pr takes the number or the URL of a pull request');
  return runErrand(host, { number, post: options.post ?? false, full: options.full }, options);
}

export async function runErrand(host: Host, errand: Errand, options: Options): Promise<number> {
  const format = chosenFormat(options);
  const keep = (attended: Attended) => {
    const document = documentOf(attended, errand);
    if (options.receipt) fs.writeFileSync(options.receipt, `${JSON.stringify(document, null, 2)}\n`);
    return document;
  };
  // The runner is thrown away, so what was judged is handed over before the posting can fail.
  const onJudged = (judged: Judged) =>
    reportToRunner(judged.judgement, keep({ outcome: 'judged', ...judged }), host.forge);
  const attended = await attend(host, { ...errand, onJudged });
  const document = keep(attended);
  if (attended.outcome === 'skipped') {
    const words = `Not reviewed: ${attended.why}.${attended.override ? ` ${attended.override.by} passed it.` : ''}`;
    addJobSummary(inline(words));
    if (format === 'json') printJson(document);
    else notice(words);
    return attended.override || options.keyless ? EXIT.ok : EXIT.noDecision;
  }

  const { judgement, refusal } = attended;
  const { receipt, findings, override } = judgement;
  if (refusal && !override) throw new CannotRun(refusal);
  if (receipt?.model === null) annotate(receipt);
  if (format === 'json') printJson(document);
  else if (receipt) printReceipt(receipt, format);
  else process.stdout.write(`${inert(headline(judgement))}\n`);

  if (attended.outcome === 'overtaken') notice(`Nothing was posted: ${attended.why}.`);
  else if (attended.url) notice(`Posted ${attended.url}`);
  if (options.keyless)
    return findings.some((one) => isSerious(one) && !isFromModel(one)) ? EXIT.changesRequested : EXIT.ok;
  if (attended.outcome === 'overtaken') return EXIT.noDecision;
  return override ? EXIT.ok : REVIEW_EXITS[judgement.verdict];
}

/** The receipt, where there was a review. Every form has a verdict. */
function documentOf(attended: Attended, { number }: Errand) {
  const { outcome } = attended;
  if (outcome === 'skipped')
    return { verdict: 'incomplete', pullRequest: { number, outcome, why: attended.why, override: attended.override } };
  const { judgement, recheck }: Judged = attended;
  const { receipt, round, verdict, head, findings, dismissed, override } = judgement;
  const fate = outcome === 'judged' ? { url: attended.url } : { why: attended.why };
  return {
    ...(receipt ?? { verdict, head, findings, dismissed }),
    recheck: recheck ?? round,
    pullRequest: { number, outcome, ...fate, override },
  };
}
