import type { Proof, ProofReport } from '../domain/proof.ts';
import { count, splitLines } from '../util/text.ts';
import { codeBlock, codeSpan, inline } from './markdown-text.ts';
import { indented, inert, type Paint, painter, type Screen } from './terminal-text.ts';
import { place, short } from './wording.ts';

const labelOf = ({ outcome }: Proof) => `Proof (${outcome.replace('_', ' ')}):`;

/** A review shows a program only where it proves something. `prove` also shows why one broke. */
function listingsOf(
  { outcome, language, code, output }: Proof,
  showsTrouble: boolean,
): [title: string, text: string][] {
  const isReproduced = outcome === 'reproduced';
  const listings: [string, string | false | undefined][] = [
    [`Program (${language}):`, isReproduced && code],
    ['Output:', (isReproduced || (showsTrouble && outcome !== 'not_reproduced')) && output],
  ];
  return listings.flatMap(([title, text]) => (text ? [[title, text.trimEnd()]] : []));
}

export function proofLines(proof: Proof, paint: Paint, prose: (text: string) => string[], showsTrouble = false) {
  const style = proof.outcome === 'reproduced' ? 'bold' : 'dim';
  return [
    ...prose(`${labelOf(proof)} ${proof.reason ?? ''}`).map((line) => paint(style, line)),
    ...listingsOf(proof, showsTrouble).flatMap(([title, text]) => [
      `   ${title}`,
      ...splitLines(inert(text)).map((line) => `   │ ${line.replaceAll('\t', '    ')}`.trimEnd()),
    ]),
  ];
}

export const proofBlocks = (proof: Proof, showsTrouble = false): string[] => [
  `**${labelOf(proof)}** ${inline(proof.reason ?? '')}`,
  ...listingsOf(proof, showsTrouble).flatMap(([title, text]) => [title, codeBlock(text)]),
];

function tally({ findings, receipt, head }: ProofReport): string {
  const reproduced = findings.filter(({ proof }) => proof.outcome === 'reproduced').length;
  return findings.length === 0
    ? `Receipt ${receipt} holds no program.`
    : `${reproduced} of ${count(findings.length, 'finding')} reproduced at ${short(head)}, from receipt ${receipt}.`;
}

export function renderProofsTerminal(report: ProofReport, screen: Screen): string {
  const paint = painter(screen.color);
  const prose = (text: string) => indented(text, screen, 3);
  const blocks = report.findings.map((finding) =>
    [
      paint('bold', `${finding.severity} ${inert(finding.title)}`),
      `   ${paint('cyan', inert(place(finding)))} ${paint('dim', `(key ${finding.key})`)}`,
      ...proofLines(finding.proof, paint, prose, true),
    ].join('\n'),
  );
  return `${[...blocks, tally(report)].join('\n\n')}\n`;
}

export function renderProofsMarkdown(report: ProofReport): string {
  const blocks = report.findings.flatMap((finding) => [
    `### ${finding.severity}: ${inline(finding.title)}`,
    `${codeSpan(place(finding))} (key ${codeSpan(finding.key)})`,
    ...proofBlocks(finding.proof, true),
  ]);
  return `${['## Counterproof: proofs', tally(report), ...blocks].join('\n\n')}\n`;
}
