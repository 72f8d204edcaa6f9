import { type Finding, isSerious } from '../domain/finding.ts';
import type { Receipt, Verdict } from '../domain/receipt.ts';
import { listSome, splitLines } from '../util/text.ts';
import { proofLines } from './proofs.ts';
import { indented, inert, joinBlocks, type Paint, painter, type Screen, type Style } from './terminal-text.ts';
import * as words from './wording.ts';

const VERDICT_STYLES: Record<Verdict, Style> = {
  approve: ['bold', 'green'],
  request_changes: ['bold', 'red'],
  incomplete: ['bold', 'yellow'],
};

/** The verdict comes last, where the cursor ends up. */
export function renderTerminal(receipt: Receipt, screen: Screen): string {
  const paint = painter(screen.color);
  const prose = (text: string, indent: number) => indented(text, screen, indent);
  const list = (title: string, items: string[][]) => (items.length > 0 ? [paint('bold', title), ...items.flat()] : []);
  const contextLimits = words.contextLimits(receipt);

  const blocks = [
    [
      paint(
        'dim',
        inert(`Review of ${receipt.headName}, ${words.short(receipt.mergeBase)}..${words.short(receipt.head)}`),
      ),
    ],
    receipt.summary ? prose(receipt.summary, 2) : [],
    ...receipt.findings.map((finding) => renderFinding(finding, paint, prose)),
    list(
      'Closed',
      receipt.dismissed.map((one) => [
        ...prose(`${one.severity} ${one.title} (${words.place(one)})`, 2),
        ...prose(words.whyDismissed(one), 4),
      ]),
    ),
    list(
      'Not read',
      words.unreadFiles(receipt).map(({ why, paths }) => [...prose(why, 2), ...prose(listSome(paths, 20), 4)]),
    ),
    list(
      'Unfinished passes',
      words.unfinishedPasses(receipt).map((line) => prose(line, 2)),
    ),
    [
      `${paint(VERDICT_STYLES[receipt.verdict], words.VERDICT_TITLES[receipt.verdict])}: ${words.verdictReason(receipt)}`,
      ...[
        `Mode      ${words.modeLine(receipt)}`,
        `Coverage  ${words.coverageLine(receipt)}`,
        ...(contextLimits ? [`Context   ${contextLimits}; --json has the details`] : []),
        `Usage     ${words.usageLine(receipt)}`,
        `Receipt   ${receipt.id}`,
      ].map((line) => paint('dim', inert(line))),
      ...[words.nextStep(receipt) ?? []].flat(),
    ],
  ];
  return `${joinBlocks(blocks)}\n`;
}

function renderFinding(finding: Finding, paint: Paint, prose: (text: string, indent: number) => string[]): string[] {
  const { title, explanation, suggestion, verification, proof, frame, startLine, endLine } = finding;
  const accent = isSerious(finding) ? 'red' : 'yellow';
  const width = String((frame?.startLine ?? 0) + (frame?.lines.length ?? 0)).length;
  const code = (frame?.lines ?? []).map((text, index) => {
    const line = (frame?.startLine ?? 0) + index;
    const row = `${String(line).padStart(width)} │ ${inert(text).replaceAll('\t', '    ')}`.trimEnd();
    return line >= startLine && line <= endLine ? ` ${paint(accent, '>')} ${row}` : paint('dim', `   ${row}`);
  });
  return [
    `${paint(['bold', accent], words.labelOf(finding))} ${paint('bold', inert(title))}`,
    `   ${paint('cyan', inert(words.place(finding)))} ${paint('dim', `(${words.statusOf(finding)}; key ${finding.key})`)}`,
    ...code,
    ...prose(explanation, 3),
    ...(suggestion === undefined
      ? []
      : ['   Suggested replacement:', ...splitLines(inert(suggestion)).map((line) => paint('green', `   + ${line}`))]),
    ...(verification
      ? prose(`Verifier (${verification.outcome}): ${verification.reason}`, 3).map((line) => paint('dim', line))
      : []),
    ...(proof ? proofLines(proof, paint, (text) => prose(text, 3)) : []),
  ];
}
