import { type LineRange, linesIn, type Side, spanOf } from '../../domain/citation.ts';
import { isTest } from '../../domain/paths.ts';
import type { Edit } from '../../infra/git/diff.ts';
import { MODES } from '../../infra/git/tree.ts';
import { enclosing, type Outline } from '../../infra/syntax/outline.ts';
import { MASK } from '../../secrets/known-secrets.ts';
import { listSome, oneLine, showPath } from '../../util/text.ts';
import { type ChangedFile, changedRanges } from './change.ts';
import { describeNotebook, type NotebookRow } from './notebook.ts';
import { type SourceFile, shownRows } from './source-file.ts';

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
  const [before, after] = [file.before ? shownRows(file.before) : [], file.after ? shownRows(file.after) : []];
  const edits = file.rowEdits ?? file.edits;
  const rows: Row[] = [];
  const push = (mark: Row['mark'], from: number, until: number) => {
    for (const { line, text } of (mark === '-' ? before : after).slice(from - 1, until - 1))
      append(rows, mark, line, text);
  };

  // A test is usually readable from its changed lines, and its helpers arrive as related code.
  const wholeAt = (line: number): LineRange | undefined => {
    if (file.rowEdits) return shortCellAt(after, line);
    if (!outline || isTest(file.path)) return undefined;
    return after.length <= WHOLE_FILE_LINES ? { startLine: 1, endLine: after.length } : shortFunctionAt(outline, line);
  };

  let next = 1;
  edits.forEach((edit, index) => {
    const end = edit.newStart + edit.newCount;
    const from = Math.max(next, Math.min(edit.newStart - CONTEXT_LINES, wholeAt(edit.newStart)?.startLine ?? Infinity));
    if (from > next) {
      const holder = enclosing(outline, edit.newStart);
      const { cell, line = from } = after[from - 1] ?? {};
      const name = holder && holder.nameLine < from ? oneLine(holder.name) : cell && `cell ${cell}`;
      append(rows, '@', line, name ? `in ${name}` : '');
    }
    push(' ', from, edit.newStart);
    push('-', edit.oldStart, edit.oldStart + edit.oldCount);
    push('+', edit.newStart, end);
    const until = Math.max(end + CONTEXT_LINES, (wholeAt(end - 1)?.endLine ?? 0) + 1);
    next = Math.min(until, edits[index + 1]?.newStart ?? after.length + 1);
    push(' ', end, next);
  });
  return rows;
}

function shortCellAt(rows: NotebookRow[], position: number): LineRange | undefined {
  const { cell } = rows[position - 1] ?? {};
  let [startLine, endLine] = [position, position];
  if (cell === undefined) return undefined;
  while (rows[startLine - 2]?.cell === cell) startLine--;
  while (rows[endLine]?.cell === cell) endLine++;
  return endLine - startLine < WHOLE_FUNCTION_LINES ? { startLine, endLine } : undefined;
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

const lineEndingsOf = ({ text }: SourceFile) =>
  !text.includes('\r\n') ? 'LF' : /(?<!\r)\n/.test(text) ? 'mixed' : 'CRLF';

const TRAITS: ((file: SourceFile) => string)[] = [
  (file) => `${lineEndingsOf(file)} line endings`,
  ({ encoding }) => `the encoding ${encoding.toUpperCase()}`,
  ({ text }) => (text.endsWith('\n') ? 'a final line break' : 'no final line break'),
  ({ hasByteOrderMark }) => (hasByteOrderMark ? 'a byte order mark' : 'no byte order mark'),
];

/** What happened to a file, with whatever its rows cannot show. */
export function describeFile(file: ChangedFile): string {
  const { kind, before, after, edits, rowEdits } = file;
  const notes = [kind === 'renamed' && before ? `renamed from ${showPath(before.path)}` : kind];
  const [oldMode, newMode] = [before, after].map((side) => side && (MODE_NAMES[side.mode] ?? 'plain file'));
  const mode = newMode ?? oldMode;
  if (oldMode && newMode && oldMode !== newMode) notes.push(`${oldMode} became ${newMode}`);
  else if (mode && mode !== 'plain file') notes.push(mode);

  if (before && before.form !== 'text') notes.push(`was ${before.form}`);

  if (before?.pointer) notes.push(`was a ${before.pointer} pointer`);
  if (!before && after && after.encoding !== 'utf-8') notes.push(`saved as ${after.encoding.toUpperCase()}`);
  const { notebook } = after ?? before ?? {};
  if (notebook) notes.push(describeNotebook(notebook));

  if (before?.size && after?.size && before.form === 'text') {
    for (const trait of TRAITS)
      if (trait(before) !== trait(after)) notes.push(`had ${trait(before)}, now has ${trait(after)}`);
    notes.push(...mixedLineEndings(before, after, edits));
  }
  const rotated = linesWithNewSecrets({ before, after, edits });
  if (rotated.length > 0) notes.push(`the masked value differs from the old one on line ${rotated.join(', ')}`);
  if (edits.length === 0) notes.push(before && after ? 'same content' : 'empty');
  else if (rowEdits?.length === 0) notes.push('only execution records, layout or masked values differ');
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

/** Where a file has one kind of line ending, its traits say so. */
function mixedLineEndings(before: SourceFile, after: SourceFile, edits: Edit[]): string[] {
  if (![before, after].some((file) => lineEndingsOf(file) === 'mixed')) return [];
  const withCrlf = ({ text }: SourceFile, side: Side) => {
    const lines = text.split('\n');
    const numbers = changedRanges({ edits }, side).flatMap((range) =>
      linesIn(lines, range).flatMap((line, at) => (line.endsWith('\r') ? String(range.startLine + at) : [])),
    );
    return listSome(numbers, MAX_LINES_NAMED) || 'none';
  };
  return [
    `removed lines that end in CRLF: ${withCrlf(before, 'base')}`,
    `added lines that end in CRLF: ${withCrlf(after, 'head')}`,
  ];
}
