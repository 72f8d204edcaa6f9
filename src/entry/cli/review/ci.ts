// What a run reports to the CI job that it runs in.
import { type Finding, isFromModel, isSerious } from '../../../domain/finding.ts';
import type { HeadVerdict } from '../../../domain/pull.ts';
import type { Receipt } from '../../../domain/receipt.ts';
import type { Annotation, CiRunner } from '../../../infra/forge/adapter.ts';
import type { Forge } from '../../../infra/forge/forge.ts';
import { codeBlock } from '../../../report/markdown-text.ts';
import { folded } from '../../../report/pulls/comment.ts';
import { renderSummary } from '../../../report/pulls/summary.ts';
import { place } from '../../../report/wording.ts';
import { byteLength, clip, oneLine } from '../../../util/text.ts';

export function reportToRunner(ci: CiRunner, judgement: HeadVerdict, document: object, { linkTo }: Forge): void {
  const summary = renderSummary(judgement, { threaded: new Set(), capacity: ci.maxSummaryBytes, linkTo });
  const whole = `${summary}\n\n${folded('The whole receipt', [codeBlock(JSON.stringify(document, null, 1), 'json')])}`;
  ci.addSummary(byteLength(whole) <= ci.maxSummaryBytes ? whole : summary);
  ci.setOutputs({ verdict: judgement.verdict, proofs: judgement.findings.some(({ proof }) => proof?.code) });
}

export const annotationOf = (finding: Finding): Annotation => ({
  level: isSerious(finding) ? 'error' : 'warning',
  path: finding.path,
  // An annotation can point only into the head.
  lines: finding.side === 'base' ? undefined : finding,
  title: `${finding.severity} ${clip(oneLine(finding.title), 200)}`,
  message: `${finding.side === 'base' ? `${place(finding)}: ` : ''}${clip(finding.explanation, 2000)}`,
});

export const annotationsOf = ({ findings, investigation }: Receipt): Annotation[] => [
  ...findings.filter((finding) => !isFromModel(finding)).map(annotationOf),
  ...investigation.cuts
    .filter((cut) => cut.includes('the guard'))
    .map((cut): Annotation => ({ level: 'notice', message: `Left out: ${cut}` })),
];
