import { revealed } from '../util/text.ts';

export type Side = 'head' | 'base';

export interface LineRange {
  startLine: number;
  endLine: number;
}

export interface Citation extends LineRange {
  path: string;
  quote: string;
  side?: Side;
}

export interface Anchor extends LineRange {
  /** The source's own spelling of the quote. */
  quote: string;
  /** The range is the one meant, so a replacement written for it still fits. */
  sameSpan: boolean;
}

const MAX_SLIP_LINES = 8;
const MAX_SPARE_LINES = 40;
const LINE_NUMBER_GUTTER = /^[ +-]?\s*\d+\| ?/gm;

export const overlaps = (a: LineRange, b: LineRange): boolean => a.startLine <= b.endLine && b.startLine <= a.endLine;

export const holds = (range: LineRange, line: number): boolean => range.startLine <= line && line <= range.endLine;

export const spanOf = (range: LineRange): number => range.endLine - range.startLine + 1;

export const linesIn = (lines: readonly string[], range: LineRange): string[] =>
  lines.slice(range.startLine - 1, range.endLine);

/** Every place where `quote` stands in `lines`. Only the amount of white space may differ. */
export function findQuote(lines: readonly string[], quote: string): (LineRange & { quote: string })[] {
  const source = lines.join('\n');
  const spelled = revealed(quote);
  const offsets = occurrences(source, spelled);
  const found = offsets.length > 0 ? offsets : occurrences(source, spelled.replace(LINE_NUMBER_GUTTER, ''));
  let [line, counted] = [1, 0];
  return found.map(([start, end]) => {
    for (; counted < start; counted++) if (source[counted] === '\n') line++;
    const text = source.slice(start, end);
    return { startLine: line, endLine: line + text.split('\n').length - 1, quote: text };
  });
}

function occurrences(source: string, quote: string): [start: number, end: number][] {
  const [first, ...rest] = quote.trim().split(/\s+/);
  const found: [number, number][] = [];
  if (!first) return found;
  const gap = /\s+/y;
  for (let start = source.indexOf(first); start >= 0; start = source.indexOf(first, start + 1)) {
    let end = start + first.length;
    const whole = rest.every((word) => {
      gap.lastIndex = end;
      if (!gap.test(source) || !source.startsWith(word, gap.lastIndex)) return false;
      end = gap.lastIndex + word.length;
      return true;
    });
    if (whole) found.push([start, end]);
  }
  return found;
}

/** Where a citation really stands: at its own lines, at the nearest match a few lines off, or nowhere. */
export function anchor(lines: readonly string[], cited: LineRange & { quote: string }): Anchor | undefined {
  const slip = (place: LineRange) => Math.max(0, cited.startLine - place.startLine, place.endLine - cited.endLine);
  const gap = (place: LineRange) => Math.max(place.startLine - cited.endLine, cited.startLine - place.endLine);
  const [place] = findQuote(lines, cited.quote)
    .filter((match) => gap(match) <= MAX_SLIP_LINES)
    .sort((a, b) => slip(a) - slip(b));
  if (!place) return undefined;

  const fits = slip(place) === 0 && cited.endLine <= lines.length && spanOf(cited) - spanOf(place) <= MAX_SPARE_LINES;
  if (fits) return { startLine: cited.startLine, endLine: cited.endLine, quote: place.quote, sameSpan: true };
  return { ...place, sameSpan: spanOf(place) === spanOf(cited) };
}
