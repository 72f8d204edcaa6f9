// Finds the edges of an excerpt by indentation. Parsing every related file would double the time to the first request.
import type { LineRange } from '../../../domain/citation.ts';

const MAX_LINES = 400;
const CONTROL =
  /^\s*([})\]]|(if|else|elif|for|foreach|while|do|switch|case|match|try|catch|except|finally|with|return|await)\b)/;

const indentOf = (text: string) => text.search(/\S/);
/** Blank lines and the preprocessor's say nothing of depth. */
const isFlat = (text: string) => /^\s*$|^#/.test(text);

/** From a line that opens a block to the block's end. */
export function blockAt(lines: readonly string[], startLine: number): LineRange {
  const depth = indentOf(lines[startLine - 1] ?? '');
  let endLine = startLine;
  for (let line = startLine + 1; line <= Math.min(lines.length, startLine + MAX_LINES); line++) {
    const text = lines[line - 1] ?? '';
    if (isFlat(text)) continue;
    const isEdge = indentOf(text) === depth && /^\s*([{})\]]|end\b)/.test(text);
    if (indentOf(text) <= depth && !isEdge) break;
    endLine = line;
  }
  return { startLine, endLine };
}

/** The first line of the function that holds a line. */
export function headerAbove(lines: readonly string[], line: number): number | undefined {
  let depth = indentOf(lines[line - 1] ?? '');
  for (let above = line - 1; above >= Math.max(1, line - MAX_LINES) && depth > 0; above--) {
    const text = lines[above - 1] ?? '';
    if (isFlat(text) || indentOf(text) >= depth || /^\s*([{)]|\w+:\s*$)/.test(text)) continue;
    if (!CONTROL.test(text) && /\b(def|function)\b|^[^=.]*\w\s*[(<]|=>\s*\{\s*$/.test(text)) return above;
    depth = indentOf(text);
  }
  return undefined;
}
