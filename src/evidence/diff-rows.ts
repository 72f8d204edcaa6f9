import { type LineRange, spanOf } from '../domain/citation.ts';
import { isTest } from '../domain/paths.ts';
import { oneLine, showPath } from '../domain/text.ts';
import { MODES } from '../git/tree.ts';
import { MASK } from '../secrets/known-secrets.ts';
import { enclosing, type Outline } from '../syntax/outline.ts';
import type { ChangedFile } from './change.ts';
import type { SourceFile } from './source-file.ts';

const CONTEXT_LINES = 3;
// Shown whole up to these lengths, which saves the model a call to read them.
const WHOLE_FUNCTION_LINES = 100;
const WHOLE_FILE_LINES = 150;
const MAX_LINES_NAMED = 20;

/** One line of the diff as a model sees it. A removed line has its number in the base, any other in the head. */
export interface Row {
  /** `>` is a line of a summary. */
  mark: '+' | '-' | ' ' | '@' | '>';
  line: number;
  text: string;
  /** Its span in the file's changed text. An unchanged row has an empty one. */
  from: number;
  until: number;
}

/** The number in front also keeps a line of the change from posing as a heading of the prompt. */
export const numbered = (line: number, text: string): string => `${line}| ${text}`;

export const renderRow = ({ mark, line, text }: Row): string =>
  mark === '@' ? `@@ ${text}`.trimEnd() : mark === '>' ? `> ${text}` : mark + numbered(line, text);

function append(rows: Row[], mark: Row['mark'], line: number, text: string): void {
  const from = rows.at(-1)?.until ?? 0;
  rows.push({ mark, line, text, from, until: mark === ' ' || mark === '@' ? from : from + text.length + 1 });
}

export function summaryRows(lines: readonly string[]): Row[] {
  const rows: Row[] = [];
  for (const text of lines) append(rows, '>', 0, text);
  return rows;
}

export function diffRows(file: ChangedFile, outline?: Outline): Row[] {
  const [before, after] = [file.before?.lines ?? [], file.after?.lines ?? []];
  const rows: Row[] = [];
  const push = (mark: Row['mark'], from: number, until: number) => {
    const lines = mark === '-' ? before : after;
    for (let line = from; line < until; line++) append(rows, mark, line, lines[line - 1] ?? '');
  };

  // A test is usually readable from its changed lines, and its helpers arrive as related code.
  const wholeAt = (line: number): LineRange | undefined => {
    if (!outline || isTest(file.path)) return undefined;
    return after.length <= WHOLE_FILE_LINES ? { startLine: 1, endLine: after.length } : shortFunctionAt(outline, line);
  };

  let next = 1;
  file.edits.forEach((edit, index) => {
    const end = edit.newStart + edit.newCount;
    const from = Math.max(next, Math.min(edit.newStart - CONTEXT_LINES, wholeAt(edit.newStart)?.startLine ?? Infinity));
    if (from > next) {
      const holder = enclosing(outline, edit.newStart);
      append(rows, '@', from, holder && holder.nameLine < from ? `in ${oneLine(holder.name)}` : '');
    }
    push(' ', from, edit.newStart);
    push('-', edit.oldStart, edit.oldStart + edit.oldCount);
    push('+', edit.newStart, end);
    const until = Math.max(end + CONTEXT_LINES, (wholeAt(end - 1)?.endLine ?? 0) + 1);
    next = Math.min(until, file.edits[index + 1]?.newStart ?? after.length + 1);
    push(' ', end, next);
  });
  return rows;
}

function shortFunctionAt(outline: Outline | undefined, line: number): LineRange | undefined {
  const holder = enclosing(outline, line);
  return holder && holder.kind !== 'type' && spanOf(holder) <= WHOLE_FUNCTION_LINES ? holder : undefined;
}

const MODE_NAMES: Record<string, string> = {
  [MODES.executable]: 'executable',
  [MODES.symlink]: 'symbolic link',
  [MODES.submodule]: 'submodule',
};

const TRAITS: ((file: SourceFile) => string)[] = [
  ({ text }) =>
    !text.includes('\r\n') ? 'LF line endings' : /(?<!\r)\n/.test(text) ? 'mixed line endings' : 'CRLF line endings',
  ({ text }) => (text.endsWith('\n') ? 'a final line break' : 'no final line break'),
  ({ hasByteOrderMark }) => (hasByteOrderMark ? 'a byte order mark' : 'no byte order mark'),
];

/** What happened to a file, with whatever its rows cannot show. */
export function describeFile({ kind, before, after, edits }: ChangedFile): string {
  const notes = [kind === 'renamed' && before ? `renamed from ${showPath(before.path)}` : kind];
  const [oldMode, newMode] = [before, after].map((side) => side && (MODE_NAMES[side.mode] ?? 'plain file'));
  const mode = newMode ?? oldMode;
  if (oldMode && newMode && oldMode !== newMode) notes.push(`${oldMode} became ${newMode}`);
  else if (mode && mode !== 'plain file') notes.push(mode);

  if (before && before.form !== 'text') notes.push(`was ${before.form}`);

  if (before?.text && after?.text) {
    for (const trait of TRAITS)
      if (trait(before) !== trait(after)) notes.push(`had ${trait(before)}, now has ${trait(after)}`);
  }
  const rotated = linesWithNewSecrets({ before, after, edits });
  if (rotated.length > 0) notes.push(`the masked value differs from the old one on line ${rotated.join(', ')}`);
  if (edits.length === 0) notes.push(before && after ? 'same content' : 'empty');
  return notes.join('; ');
}

/** All masks look alike, so a secret that was replaced would pass for the one that stood there. */
function linesWithNewSecrets({ before, after, edits }: Pick<ChangedFile, 'before' | 'after' | 'edits'>): number[] {
  if (!before || !after?.text.includes(MASK)) return [];
  // New line endings alter every line, whatever its mask hides.
  const isResaved = TRAITS.some((trait) => trait(before) !== trait(after));
  const old = new Set(before.secrets.map(({ value }) => value));
  const fresh = new Set(after.secrets.filter(({ value }) => !old.has(value)).map(({ line }) => line));
  const lines = edits.flatMap(({ oldStart, oldCount, newStart, newCount }) => {
    const removed = before.lines.slice(oldStart - 1, oldStart - 1 + oldCount).filter((text) => text.includes(MASK));
    if (removed.length === 0) return [];
    // Git pairs equal lines, so one that reads the same on both sides of an edit differs under its mask.
    const same = new Set(isResaved ? [] : removed);
    const added = Array.from({ length: newCount }, (_, offset) => newStart + offset);
    return added.filter((line) => fresh.has(line) || same.has(after.lines[line - 1] ?? ''));
  });
  return lines.slice(0, MAX_LINES_NAMED);
}
