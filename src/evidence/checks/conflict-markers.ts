import { overlaps } from '../../domain/citation.ts';
import type { Claim } from '../../domain/finding.ts';
import { isSample, isTest, kindOf } from '../../domain/paths.ts';
import { type Change, type ChangedFile, isAddedLine } from '../change.ts';
import { staticClaim } from './claim.ts';

// SEARCH and REPLACE belong to an edit format for models, and never to a merge.
const OPENING = /^<{7}( (?!SEARCH$)|$)/;
const MIDDLE = /^={7}$/;
const CLOSING = /^>{7}( (?!REPLACE$)|$)/;

export async function findConflictMarkers(change: Change, file: ChangedFile): Promise<Claim[]> {
  const source = file.after;
  const markers = source ? markersAdded(file, source.lines) : [];
  if (!source || markers.length === 0) return [];

  const outline = await change.head.outline(file.path);
  const mayBeQuoted = isSample(file.path) || /\.(diff|patch|snap|txt|rst|adoc)$/i.test(file.path);
  return markers.flatMap(({ startLine, endLine, isWhole }) => {
    // Code that parses holds the markers in a string or a comment.
    const breaksSyntax = outline?.errors.some((error) => overlaps(error, { startLine, endLine }));
    const isInFence = kindOf(file.path) === 'prose' && isFenced(source.lines, startLine);
    const certain = !mayBeQuoted && (breaksSyntax ?? (isWhole && !isInFence && !isTest(file.path)));
    return staticClaim(source, startLine, {
      certain,
      title: 'Conflict marker left in the file',
      explanation: certain
        ? 'A merge conflict was committed unresolved, so the file holds marker lines in place of its content. Choose the right lines and delete the markers.'
        : 'This looks like the remains of a merge conflict. If it is not there on purpose, choose the right lines and delete the markers.',
    });
  });
}

function markersAdded(file: ChangedFile, lines: string[]) {
  const found: { startLine: number; endLine: number; isWhole: boolean }[] = [];
  let open: (typeof found)[number] | undefined;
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
  return found.filter(({ startLine, endLine }) => isAddedLine(file, startLine) || isAddedLine(file, endLine));
}

const isFenced = (lines: string[], line: number) =>
  lines.slice(0, line).filter((text) => /^\s*(```|~~~)/.test(text)).length % 2 === 1;
