import * as z from 'zod';
import type { ToolResult } from '../../domain/pass.ts';
import { MODES } from '../../infra/git/tree.ts';
import { count, leadingLines, showPath } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { locate } from '../evidence/citations.ts';
import { numbered } from '../evidence/diff-rows.ts';
import { describeNotebook } from '../evidence/notebook.ts';
import { type SourceFile, shownRows } from '../evidence/source-file.ts';
import { lineNumber, MAX_LINES, refuse, side, tool } from './shapes.ts';

export const readFile = (change: Change) =>
  tool({
    name: 'read_file',
    description:
      'Read numbered lines of a file as it is after the change, or before it with side "base". Gives about 600 lines a call, and says how to go on.',
    schema: z.object({
      path: z.string(),
      startLine: lineNumber.optional(),
      endLine: lineNumber.optional(),
      side,
      column: lineNumber.optional().describe('Where to go on in a cut line'),
    }),
    async run({ path, side, ...window }, maxBytes) {
      const located = await locate(change, path, side);
      if ('problem' in located) return refuse(located.problem);
      const { lines, mode, pointer, notebook } = located.file;
      const kind = [
        mode === MODES.symlink && ', a link to the path shown',
        pointer && `, only a ${pointer} pointer and not the content`,
        notebook && `, ${describeNotebook(notebook)}`,
      ]
        .filter(Boolean)
        .join('');
      const title = `${showPath(located.file.path)} (${located.side}, ${count(lines.length, 'line')}${kind})`;
      return showLines(title, located.file, window, maxBytes);
    },
  });

export interface LineWindow {
  startLine?: number;
  endLine?: number;
  column?: number;
}

export function showLines(title: string, file: SourceFile, window: LineWindow, maxBytes: number): ToolResult {
  const { startLine = 1, endLine = Infinity, column = 1 } = window;
  if (startLine > Math.max(1, file.lines.length)) return refuse(`${title} has no line ${startLine}`);
  if (endLine < startLine) return refuse('endLine is before startLine');

  const wanted = rowsFrom(file, startLine, column).filter(({ line }) => line <= endLine);
  const width = Math.min(2000, maxBytes >> 2);
  const goOn = (line: number, column: number) =>
    `[cut; go on with startLine=${line}${column > 1 ? ` column=${column}` : ''}]`;
  const rows = wanted
    .slice(0, MAX_LINES)
    .map(({ line, column, text }) =>
      numbered(line, text.length > width ? `${text.slice(0, width)} ${goOn(line, column + width)}` : text),
    );
  const shown = leadingLines(rows, maxBytes);
  const next = wanted[shown.length];
  const more = next ? [goOn(next.line, next.column)] : [];
  return { ok: true, text: [title, ...shown, ...more].join('\n') };
}

/** The rows from a place on, each with its column in its line. */
function rowsFrom(file: SourceFile, startLine: number, startColumn: number) {
  let next = { line: 0, column: 1 };
  return shownRows(file).flatMap(({ line, text }) => {
    const column = line === next.line ? next.column : 1;
    next = { line, column: column + text.length + 1 };
    const skipped = line === startLine ? Math.max(0, startColumn - column) : 0;
    return line < startLine || skipped > text.length
      ? []
      : { line, column: column + skipped, text: text.slice(skipped) };
  });
}
