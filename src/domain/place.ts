// Finding cited code again after the file has changed.
import { sum } from '../util/collections.ts';
import { type Citation, holds, type LineRange, linesIn, spanOf } from './citation.ts';
import { type Claim, digestOfCode, frameLine } from './finding.ts';

type CitedCode = Citation & Pick<Claim, 'frame'>;

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The cited lines as they were. */
export const citedCode = ({ frame, startLine, endLine, quote }: CitedCode): string =>
  frame?.lines.slice(startLine - frame.startLine, endLine - frame.startLine + 1).join('\n') ?? quote;

/** Tells whether a range has the cited lines, apart from their indentation. An old frame has no digest. */
export function citedCodeTest(cited: CitedCode): (lines: readonly string[], range: LineRange) => boolean {
  const shown = citedCode(cited).split('\n');
  const opening = shown[0]?.trim().slice(0, 80) ?? '';
  const asKept = (code: string[]) => (cited.frame?.digest ? code : code.slice(0, shown.length).map(frameLine));
  const wanted = cited.frame?.digest ?? digestOfCode(shown);
  return (lines, range) =>
    lines[range.startLine - 1]?.includes(opening) === true && digestOfCode(asKept(linesIn(lines, range))) === wanted;
}

/** Every place where the cited lines stand as they were. */
export function copiesOf(cited: CitedCode, lines: readonly string[]): LineRange[] {
  const isCitedCode = citedCodeTest(cited);
  const ranges = lines.map((_, at) => ({ startLine: at + 1, endLine: at + spanOf(cited) }));
  return ranges.filter((range) => isCitedCode(lines, range));
}

/**
 * The share of the lines around the cited ones that stand around `range`, or nothing where none has a word.
 * One that is near, and not as far away as it was, counts a little less. `isInStep` says that one is exactly as far.
 */
export function surroundingsAt(cited: CitedCode, lines: readonly string[], range: LineRange) {
  const scores = (cited.frame?.lines ?? []).flatMap((text, at): number[] | number => {
    const line = (cited.frame?.startLine ?? 0) + at;
    if (holds(cited, line) || wordsOf(text).length === 0) return [];
    const [edge, step, distance] =
      line < cited.startLine ? [range.startLine, -1, cited.startLine - line] : [range.endLine, 1, line - cited.endLine];
    const standsAt = (away: number) => frameLine(lines[edge + step * away - 1] ?? '').trim() === text.trim();
    return standsAt(distance) ? 1 : [0, 1, 2, 3].some(standsAt) ? 0.99 : 0;
  });
  return scores.length > 0 ? { share: sum(scores) / scores.length, isInStep: scores.includes(1) } : undefined;
}
