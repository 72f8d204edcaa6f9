import { CannotRun } from '../../util/errors.ts';
import { escapeRegExp } from '../../util/text.ts';

const BOM = '\ufeff';

/** A model writes plain line ends, whatever the file has. */
const withLineEndsOf = (file: string, text: string) =>
  file.includes('\r\n') && !/(?<!\r)\n/.test(file) ? text.replace(/\r?\n/g, '\r\n') : text;

/** New content for a file, saved as the old was. */
export const savedLike = (old: string, content: string): string =>
  (old.startsWith(BOM) && !content.startsWith(BOM) ? BOM : '') + withLineEndsOf(old, content);

/**
 * Replaces the one place where `old` stands in `shown`, which is `raw` with its secrets masked and has the same lines.
 * Matching the raw text would tell the model whether it had guessed a part of a secret.
 */
export function edited(raw: string, shown: string, old: string, replacement: string): string {
  const bom = raw.startsWith(BOM) ? BOM : '';
  const text = raw.slice(bom.length);
  const pattern = old.split(/\r?\n/).map(escapeRegExp).join('\\r?\\n');
  const [match, second] = shown.matchAll(new RegExp(`(?<!\\r(?=\\n))(?=(${pattern}))`, 'g'));
  if (!match) throw new CannotRun('`old` is not in the file. Read it again, and copy the text with its indentation.');
  if (second) throw new CannotRun('`old` stands in more than one place. Add lines around it until it is unique.');
  const [start, end] = [match.index, match.index + (match[1]?.length ?? 0)].map((at) => offsetIn(text, shown, at));
  return bom + text.slice(0, start) + withLineEndsOf(text, replacement) + text.slice(end);
}

function offsetIn(raw: string, shown: string, at: number): number {
  const above = shown.slice(0, at).split('\n');
  const [before, after] = [above.pop() ?? '', shown.slice(at).split('\n', 1)[0] ?? ''];
  const lines = raw.split('\n');
  const line = lines[above.length] ?? '';
  const lineStart = lines.slice(0, above.length).reduce((total, one) => total + one.length + 1, 0);
  if (line.startsWith(before)) return lineStart + before.length;
  if (line.endsWith(after)) return lineStart + line.length - after.length;
  throw new CannotRun('`old` starts or ends among masked secrets, where its place is not sure.');
}
