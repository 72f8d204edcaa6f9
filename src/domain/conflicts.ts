import { type LineRange, overlaps } from './citation.ts';
import { isSample, isTest, kindOf } from './paths.ts';

// SEARCH and REPLACE belong to an edit format for models, and never to a merge.
const OPENING = /^<{7}( (?!SEARCH$)|$)/;
const MIDDLE = /^={7}$/;
const CLOSING = /^>{7}( (?!REPLACE$)|$)/;

export interface Conflict extends LineRange {
  isWhole: boolean;
}

export function conflictsIn(lines: readonly string[]): Conflict[] {
  const found: Conflict[] = [];
  let open: Conflict | undefined;
  let hasMiddle = false;
  lines.forEach((text, index) => {
    const line = index + 1;
    if (MIDDLE.test(text)) hasMiddle = true;
    if (open && CLOSING.test(text)) {
      Object.assign(open, { endLine: line, isWhole: hasMiddle });
      open = undefined;
    } else if (OPENING.test(text) || CLOSING.test(text)) {
      const marker = { startLine: line, endLine: line, isWhole: false };
      found.push(marker);
      [open, hasMiddle] = [OPENING.test(text) ? marker : undefined, false];
    }
  });
  return found;
}

/** Whether the markers cannot be there on purpose. `syntaxErrors` is given for a file that has a grammar. */
export function isSurelyAConflict(
  conflict: Conflict,
  path: string,
  lines: readonly string[],
  syntaxErrors?: LineRange[],
): boolean {
  if (isSample(path) || /\.(diff|patch|snap|txt|rst|adoc)$/i.test(path)) return false;
  // Code that parses holds the markers in a string or a comment.
  if (syntaxErrors) return syntaxErrors.some((error) => overlaps(error, conflict));
  const fences = lines.slice(0, conflict.startLine).filter((text) => /^\s*(```|~~~)/.test(text));
  return conflict.isWhole && !(kindOf(path) === 'prose' && fences.length % 2 === 1) && !isTest(path);
}
