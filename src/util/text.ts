// Control characters, those that break a line, and those that are not drawn. Reports add U+200B themselves.
const UNDRAWN = /(?!\u200b)\p{Default_Ignorable_Code_Point}/u;
const INVISIBLE = new RegExp(`[^\\P{Cc}\\t\\n]|[\\u2028\\u2029\\ufff9-\\ufffb]|${UNDRAWN.source}`, 'gu');
const UNDECODED_BYTES = /[\udc80-\udcff]+/gu;

/** A joiner or a selector that shapes an emoji or a word of a joining script. It shows in what it does. */
const SHAPING =
  /(?<=[^\p{ASCII}\p{DI}]|\p{Emoji}\ufe0f)[\u200c\u200d]|(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]|\ufe0f\u20e3/uy;

function isShaping(text: string, at: number): boolean {
  SHAPING.lastIndex = at;
  return SHAPING.test(text);
}

const hex = (code: number, digits: number) => code.toString(16).toUpperCase().padStart(digits, '0');

/** Spells out the bytes that `decodeText` could not decode. */
export const spellBytes = (text: string): string =>
  text.replace(UNDECODED_BYTES, (run) => `<0x${[...run].map((char) => hex(char.charCodeAt(0) & 0xff, 2)).join('')}>`);

/** Spells out characters that would otherwise act on a terminal, or hide what a line says. */
export const visible = (text: string): string =>
  spellBytes(text.replaceAll('\r\n', '\n')).replace(INVISIBLE, (char, at: number, whole: string) =>
    isShaping(whole, at) ? char : `<U+${hex(char.codePointAt(0) ?? 0, 4)}>`,
  );

/** `visible` for what is not a report, where a zero-width space too is somebody else's. */
export const revealed = (text: string): string => visible(text).replaceAll('\u200b', '<U+200B>');

const SPELLING = /<(?=(?:U\+[0-9A-F]{4,6}|0x(?:[0-9A-F]{2})+)>)/g;

/** Source as a model sees it. Text that merely reads like a spelling has its `<` spelled, so no two texts look alike. */
export const spelledOut = (text: string): string => revealed(text.replace(SPELLING, '<U+003C>'));

export const holdsSpelling = (text: string): boolean => text.search(SPELLING) >= 0;

export const withoutInvisible = (text: string): string =>
  text
    .replaceAll('\u200b', '')
    .replace(INVISIBLE, (char, at: number, whole: string) => (isShaping(whole, at) ? char : ''));

export const oneLine = (text: string): string => visible(text).replace(/\s+/g, ' ').trim();

/** A path on one line: as it is, or quoted where it holds a line break, a control character or edge spaces. */
export const showPath = (path: string): string =>
  revealed(path) !== path || /[\t\n]|^ | $/.test(path) ? revealed(JSON.stringify(path)) : path;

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
export function leadingLines(lines: readonly string[], maxBytes: number): string[] {
  let used = 0;
  return lines.filter((line, index) => {
    used += byteLength(line) + 1;
    return index === 0 || used <= maxBytes;
  });
}

/** Loading locale data takes about 20 ms, and a small number needs none. */
export const count = (amount: number, noun: string): string =>
  `${amount < 1000 ? amount : amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Number((bytes / 1e3).toFixed(1))} KB` : `${Number((bytes / 1e6).toFixed(1))} MB`;
}

export function listSome(items: string[], max: number): string {
  const rest = items.length - max;
  return items.slice(0, max).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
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
