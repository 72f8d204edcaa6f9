import { bySeverityAndPlace, type Finding, isRemark } from '../../domain/finding.ts';
import type { Walkthrough } from '../../domain/walkthrough.ts';
import { clip, count, showPath } from '../../util/text.ts';
import { codeBlock, codeSpan, inline, paragraphs } from '../markdown-text.ts';
import { place } from '../wording.ts';
import { folded } from './comment.ts';

const MAX_CHECKS = 3;

type Concerns = Walkthrough['concerns'];

function filesOf({ paths, fileCount }: Concerns[number]): string {
  const named = paths.map((path) => codeSpan(showPath(path))).join(', ');
  return fileCount > paths.length ? `${named} and ${count(fileCount - paths.length, 'more file')}` : named;
}

const changesIn = (concerns: Concerns) => concerns.map((one) => `- ${inline(one.what)} · ${filesOf(one)}`).join('\n');

const checksIn = (concerns: Concerns) =>
  concerns.flatMap((one) => (one.check ? `${inline(one.check)} · ${filesOf(one)}` : [])).slice(0, MAX_CHECKS);

const numbered = (items: string[]) => items.map((text, at) => `${at + 1}. ${text}`).join('\n');

export function renderWalkthrough({ concerns }: Walkthrough, findings: Finding[]): string {
  const gravest = findings.filter((one) => !isRemark(one)).sort(bySeverityAndPlace)[0];
  const first = [
    ...(gravest ? [`The ${gravest.severity} at ${codeSpan(clip(place(gravest), 300))}`] : []),
    ...checksIn(concerns),
  ];
  const start = first.length > 0 ? first : concerns.slice(0, 1).map(filesOf);
  return folded('Walkthrough', ['**Look first at**', numbered(start), '**What changes**', changesIn(concerns)]);
}

/** In a fence, so that one click copies it. It is escaped as well, since it is meant to be pasted as Markdown. */
export function renderDescription({ summary, concerns }: Walkthrough): string {
  const checks = checksIn(concerns);
  const draft = [
    paragraphs(summary),
    '### What changes',
    changesIn(concerns),
    ...(checks.length > 0 ? ['### Look first at', numbered(checks)] : []),
  ];
  return codeBlock(draft.filter(Boolean).join('\n\n'), 'markdown');
}
