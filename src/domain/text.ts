// Control characters, and those that break a line or reverse its direction on screen.
const INVISIBLE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out characters that would otherwise act on a terminal, or hide what a line says. */
export const visible = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(INVISIBLE, (char) => `<U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`);

export const oneLine = (text: string): string => visible(text).replace(/\s+/g, ' ').trim();

/** A path on one line: as it is, or quoted where it holds a line break, a control character or edge spaces. */
export const showPath = (path: string): string =>
  visible(path) !== path || /[\t\n]|^ | $/.test(path) ? visible(JSON.stringify(path)) : path;

export const splitLines = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

/** Marks every line as quoted, so that the text cannot pose as a heading of the page around it. */
export const quoted = (text: string): string =>
  splitLines(visible(text))
    .map((line) => `> ${line}`)
    .join('\n');

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…` : text;

export const byteLength = (text: string): number => Buffer.byteLength(text);

/** As many leading lines as fit, and never none. */
export function leadingLines(lines: readonly string[], mostBytes: number): string[] {
  let used = 0;
  return lines.filter((line, index) => {
    used += byteLength(line) + 1;
    return index === 0 || used <= mostBytes;
  });
}

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Number((bytes / 1e3).toFixed(1))} KB` : `${Number((bytes / 1e6).toFixed(1))} MB`;
}

export function listSome(items: string[], most: number): string {
  const rest = items.length - most;
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export const escapeRegExp = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** The candidate that the fewest keystrokes separate from `word`. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const distanceTo = (candidate: string) => editDistance(word.toLowerCase(), candidate.toLowerCase());
  return candidates.toSorted((a, b) => distanceTo(a) - distanceTo(b))[0];
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + Number(a[i] !== b[j])));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}
