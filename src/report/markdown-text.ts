import { oneLine, visible } from '../util/text.ts';

const BREAK = '\u200b';

/** A fence longer than any run of backticks inside. */
const fenceFor = (text: string, minLength: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), minLength));

export function codeSpan(text: string): string {
  const line = visible(text).replaceAll('\n', ' ');
  const [fence, space] = [fenceFor(line, 1), line.includes('`') ? ' ' : ''];
  return fence + space + line + space + fence;
}

export function codeBlock(text: string, language = ''): string {
  const fence = fenceFor(text, 3);
  return [fence + language, ...(text ? [visible(text)] : []), fence].join('\n');
}

/** A backslash does not stop a forge from linking a mention, an issue number or an address. A zero-width space does. */
const escapeMarkup = (text: string) =>
  text.replace(/[\\`*_[\]<>&#|~!$]/g, '\\$&').replace(/@|#(?=\d)|:(?=\/\/)|www(?=\.)/gi, `$&${BREAK}`);

/** One line of untrusted text. Its code spans stay, since nothing inside one is markup. */
export const inline = (text: string): string =>
  oneLine(text)
    .split(/(?<!`)(`[^`]+`)(?!`)/)
    .map((piece, index) => (index % 2 === 1 ? piece : escapeMarkup(piece)))
    .join('')
    .replace(/^(?=[-+=:/]|\d+[.)])/, BREAK);

export const paragraphs = (text: string): string =>
  visible(text)
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.split('\n').map(inline).filter(Boolean).join('  \n'))
    .join('\n\n');
