// Finding cited code again after the file has changed.
import { type Citation, findQuote, type LineRange, linesIn, spanOf } from './citation.ts';
import { type Claim, digestOfCode, frameLine } from './finding.ts';

type CitedCode = Citation & Pick<Claim, 'frame'>;

export interface CodePlace extends LineRange {
  /** The source's own spelling of the quote. */
  quote: string;
  /** Every cited line is as it was, apart from its indentation. */
  isSameCode: boolean;
}

/** The cited lines as they were. */
export const citedCode = ({ frame, startLine, endLine, quote }: CitedCode): string =>
  frame?.lines.slice(startLine - frame.startLine, endLine - frame.startLine + 1).join('\n') ?? quote;

/** Where the quote stands now, likeliest first: by the same code, then the same surroundings, then nearness to `line`. */
export function placesOf(cited: CitedCode, lines: readonly string[], line = cited.startLine): CodePlace[] {
  const { frame } = cited;
  const linesAbove = (findQuote(citedCode(cited).split('\n'), cited.quote)[0]?.startLine ?? 1) - 1;
  const isAsFramed = (shift: number, at: number) =>
    frameLine(lines[at + shift - 1] ?? '').trim() === frame?.lines[at - frame.startLine]?.trim();
  const framed = frame?.lines.map((_, index) => frame.startLine + index) ?? [];

  const scored = findQuote(lines, cited.quote).map((match) => {
    const startLine = match.startLine - linesAbove;
    const range = { startLine, endLine: startLine + spanOf(cited) - 1 };
    const shift = startLine - cited.startLine;
    const isInside = startLine >= 1 && range.endLine <= lines.length && match.endLine <= range.endLine;
    const isSameCode =
      isInside &&
      (frame?.digest
        ? frame.digest === digestOfCode(linesIn(lines, range))
        : framed.every((at) => at < cited.startLine || at > cited.endLine || isAsFramed(shift, at)));
    const place = { ...match, ...(isSameCode && range), isSameCode };
    return { place, agreeing: framed.filter((at) => isAsFramed(shift, at)).length };
  });
  const distance = ({ startLine }: CodePlace) => Math.abs(startLine - line);
  return scored
    .sort(
      (a, b) =>
        Number(b.place.isSameCode) - Number(a.place.isSameCode) ||
        b.agreeing - a.agreeing ||
        distance(a.place) - distance(b.place),
    )
    .map(({ place }) => place);
}
