import { byteLength, clip, leadingLines, showPath } from '../../util/text.ts';
import { numbered } from './diff-rows.ts';

export interface SearchMatch {
  path: string;
  line: number;
  lines: string[];
  /** Where `lines` are a notebook's rows: the line of the file that each comes from. */
  numbers?: number[];
}

const numberAt = ({ numbers }: SearchMatch, at: number) => numbers?.[at - 1] ?? at;

const rowOf = (match: SearchMatch, at: number) => numbered(numberAt(match, at), clip(match.lines[at - 1] ?? '', 240));

/** As many as fit. Matches whose surroundings touch share one window, under a title that lists their lines. */
export function renderMatches(
  matches: SearchMatch[],
  context: number,
  maxBytes: number,
): { rows: string[]; shown: number } {
  if (context === 0) {
    const all = matches.map((match) => `${showPath(match.path)}:${rowOf(match, match.line)}`);
    const rows = leadingLines(all, maxBytes);
    return { rows, shown: rows.length };
  }
  const windows: { title: string; rows: string[] }[] = [];
  let [shown, capacity] = [0, maxBytes];
  for (const match of matches) {
    const { path, line, lines } = match;
    const last = matches[shown - 1];
    const lastShown = last?.path === path ? last.line + context : -Infinity;
    const open = line - context <= lastShown + 1 ? windows.at(-1) : undefined;
    const from = Math.max(1, line - context, lastShown + 1);
    const length = Math.min(lines.length, line + context) - from + 1;
    const rows = Array.from({ length }, (_, index) => ` ${rowOf(match, from + index)}`);
    const title = open ? `,${numberAt(match, line)}` : `${showPath(path)}:${numberAt(match, line)}`;
    capacity -= byteLength([title, ...rows, ''].join('\n'));
    if (capacity < 0 && shown > 0) break;
    shown++;
    if (open) {
      open.title += title;
      open.rows.push(...rows);
    } else windows.push({ title, rows });
  }
  const all = windows.flatMap(({ title, rows }) => [title, ...rows]);
  return { rows: leadingLines(all, maxBytes), shown };
}
