import type { Finding } from '../domain/finding.ts';
import type { Receipt } from '../domain/receipt.ts';
import { codeBlock, codeSpan, inline, paragraphs } from './markdown-text.ts';
import { proofBlocks } from './proofs.ts';
import * as words from './wording.ts';

const list = (title: string, items: string[]) =>
  items.length > 0 ? [`### ${title}`, items.map((item) => `- ${item}`).join('\n')] : [];

export function renderMarkdown(receipt: Receipt): string {
  const blocks = [
    `## Counterproof: ${words.VERDICT_TITLES[receipt.verdict]}`,
    `${codeSpan(receipt.headName)} at ${codeSpan(words.short(receipt.head))}: ${words.verdictReason(receipt)}.`,
    words.nextStep(receipt),
    paragraphs(receipt.summary),
    ...receipt.findings.flatMap(renderFinding),
    ...list(
      'Closed',
      receipt.dismissed.map(
        (one) =>
          `${one.severity} ${inline(one.title)} (${codeSpan(words.place(one))}). ${inline(words.whyDismissed(one))}`,
      ),
    ),
    ...list(
      'Not read',
      words.unreadFiles(receipt).map(({ why, paths }) => `${inline(why)}: ${paths.map(codeSpan).join(', ')}`),
    ),
    ...list('Unfinished passes', words.unfinishedPasses(receipt).map(inline)),
    ...list('Receipt', [
      `Mode: ${inline(words.modeLine(receipt))}`,
      `Coverage: ${words.coverageLine(receipt)}`,
      `Usage: ${inline(words.usageLine(receipt))}`,
      `Id: ${codeSpan(receipt.id)}`,
    ]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function renderFinding(finding: Finding): string[] {
  const { title, explanation, suggestion, verification, proof, frame, quote, startLine, endLine } = finding;
  const cited = frame?.lines.slice(startLine - frame.startLine, endLine - frame.startLine + 1).join('\n') ?? quote;
  return [
    `### ${words.labelOf(finding)}: ${inline(title)}`,
    `${codeSpan(words.place(finding))} (${words.statusOf(finding)}; key ${codeSpan(finding.key)})`,
    codeBlock(cited),
    paragraphs(explanation),
    ...(suggestion === undefined ? [] : ['Suggested replacement:', codeBlock(suggestion)]),
    ...(verification ? [`**Verifier (${verification.outcome}):** ${inline(verification.reason)}`] : []),
    ...(proof ? proofBlocks(proof) : []),
  ];
}
