// Finds the edges of an excerpt by indentation. Parsing every related file would double the time to the first request.
import type { LineRange } from '../../../domain/citation.ts';

const MAX_LINES = 400;
const CONTROL =
  /^\s*([})\]]|(if|else|elif|for|foreach|while|do|switch|case|match|try|catch|except|finally|with|return|await)\b)/;

const indentOf = (text: string) => text.search(/\S/);
/** Blank lines and the preprocessor's say nothing of depth. */
const isFlat = (text: string) => /^\s*$|^#/.test(text);

/** From a line that opens a block to the block's end. */
export function blockAt(lines: readonly string[], startLine: number, maxLines = MAX_LINES): LineRange {
  const depth = indentOf(lines[startLine - 1] ?? '');
  let endLine = startLine;
  for (let line = startLine + 1; line <= Math.min(lines.length, startLine + maxLines); line++) {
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

export const EXIT = /\b(return|throw|raise|goto|panic!?|bail!|exit|abort)\b|\?[;.]$|^\w+:\s*$/;
const COMMENT = /^\s*(\/\/|\/\*|\*|#\s|#\[|@)/;
const MAX_SIGNATURE_LINES = 8;

/** The lines of a declaration's header. */
export function signatureAt(lines: readonly string[], line: number): number[] {
  const length = lines.slice(line - 1, line - 1 + MAX_SIGNATURE_LINES).findIndex((text) => /[{:;)]\s*$/.test(text));
  return Array.from({ length: Math.max(0, length) + 1 }, (_, offset) => line + offset);
}

/** The lines on which a block returns, throws or jumps, each with the condition that leads there. */
export function exitsIn(lines: readonly string[], { startLine, endLine }: LineRange): number[] {
  const found = new Set<number>();
  for (let line = startLine; line <= endLine; line++) {
    const text = lines[line - 1] ?? '';
    if (!EXIT.test(text) || COMMENT.test(text)) continue;
    const above = lines.slice(Math.max(startLine, line - 8), line - 1).reverse();
    const at = above.findIndex((other) => !isFlat(other) && indentOf(other) < indentOf(text));
    if (at >= 0) found.add(line - 1 - at);
    found.add(line);
  }
  return [...found];
}

/** The first line of the comments and attributes above a declaration. */
export function commentAbove(lines: readonly string[], line: number): number {
  // In C, the return type may have a line of its own.
  let start = /^\w+\(/.test(lines[line - 1] ?? '') && /^\w[\w *]*$/.test(lines[line - 2] ?? '') ? line - 1 : line;
  while (COMMENT.test(lines[start - 2] ?? '')) start--;
  return start;
}
