import { inert } from './terminal-text.ts';

export type Cell = string | number | null;

/** The first row is the heading. Columns of figures are set right. */
export function renderTable(rows: Cell[][]): string {
  const cells = rows.map((row) => row.map((cell) => inert(String(cell ?? 'unknown')).replaceAll('\n', ' ')));
  const columns = (cells[0] ?? []).map((_, at) => ({
    width: Math.max(...cells.map((row) => row[at]?.length ?? 0)),
    isFigures: cells.slice(1).every((row) => /^([-$\d]|unknown)/.test(row[at] ?? '')),
  }));
  const fit = (cell: string, at: number) =>
    cell[columns[at]?.isFigures ? 'padStart' : 'padEnd'](columns[at]?.width ?? 0);
  return cells.map((row) => `  ${row.map(fit).join('  ')}`.trimEnd()).join('\n');
}

/** A spreadsheet runs text that starts like a formula, so an apostrophe goes before it. Numbers stay numbers. */
function csvCell(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = /^\s*[=+@-]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const renderCsv = (rows: Cell[][]): string => rows.map((row) => `${row.map(csvCell).join(',')}\r\n`).join('');
