// What a run tells GitHub's, Gitea's or Forgejo's Actions. Elsewhere none of these variables is set.
import fs from 'node:fs';
import { isFromModel } from '../../../domain/finding.ts';
import type { HeadVerdict } from '../../../domain/pull.ts';
import type { Receipt } from '../../../domain/receipt.ts';
import type { Forge } from '../../../infra/forge/forge.ts';
import { annotationOf, noticeOf } from '../../../report/annotations.ts';
import { codeBlock } from '../../../report/markdown-text.ts';
import { folded } from '../../../report/pull-comment.ts';
import { renderSummary } from '../../../report/pull-summary.ts';
import { byteLength } from '../../../util/text.ts';

/** GitHub drops a summary of over 1 MiB whole. */
const LONGEST_JOB_SUMMARY = 1_000_000;

export function runUrl(): string | undefined {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: run } = process.env;
  return server && repository && run ? `${server}/${repository}/actions/runs/${run}` : undefined;
}

function append(variable: string, text: string): void {
  const file = process.env[variable];
  if (file) fs.appendFileSync(file, `${text}\n`);
}

export const addJobSummary = (markdown: string): void => append('GITHUB_STEP_SUMMARY', markdown);

export function reportToRunner(judgement: HeadVerdict, document: object, { linkTo }: Forge): void {
  const summary = renderSummary(judgement, { threaded: new Set(), capacity: LONGEST_JOB_SUMMARY, linkTo });
  const whole = `${summary}\n\n${folded('The whole receipt', [codeBlock(JSON.stringify(document, null, 1), 'json')])}`;
  addJobSummary(byteLength(whole) <= LONGEST_JOB_SUMMARY ? whole : summary);
  append(
    'GITHUB_OUTPUT',
    `verdict=${judgement.verdict}\nproofs=${judgement.findings.some(({ proof }) => proof?.code)}`,
  );
}

/** On standard error, which the runner reads too, so that `--json` stays one document. */
export function annotate({ findings, investigation }: Receipt): void {
  const lines = [
    ...findings.filter((finding) => !isFromModel(finding)).map(annotationOf),
    ...investigation.cuts.filter((cut) => cut.includes('the guard')).map((cut) => noticeOf(`Left out: ${cut}`)),
  ];
  if (process.env.GITHUB_ACTIONS) process.stderr.write(lines.map((line) => `${line}\n`).join(''));
}
