// Findings as workflow commands, which a runner turns into annotations with no write permission.
import { type Finding, isSerious } from '../domain/finding.ts';
import { clip, oneLine, visible } from '../util/text.ts';
import { place } from './wording.ts';

/** The runner also acts on `##[`, anywhere in a line. */
const asData = (text: string) =>
  visible(text)
    .replace(/[%\r\n]/g, encodeURIComponent)
    .replaceAll('##[', '##\u200b[');
const asProperty = (text: string) => asData(text).replace(/[:,]/g, encodeURIComponent);

export function annotationOf(finding: Finding): string {
  const { severity, title, explanation, path, startLine, endLine, side } = finding;
  // An annotation can point only into the head.
  const lines = side === 'base' ? {} : { line: startLine, endLine };
  const properties = Object.entries({ file: path, ...lines, title: `${severity} ${clip(oneLine(title), 200)}` });
  const message = `${side === 'base' ? `${place(finding)}: ` : ''}${clip(explanation, 2000)}`;
  const level = isSerious(finding) ? 'error' : 'warning';
  return `::${level} ${properties.map(([name, value]) => `${name}=${asProperty(String(value))}`).join(',')}::${asData(message)}`;
}

export const noticeOf = (text: string): string => `::notice::${asData(text)}`;
