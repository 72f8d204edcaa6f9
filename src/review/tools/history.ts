import type { Side } from '../../domain/citation.ts';
import type { ToolResult } from '../../domain/pass.ts';
import { commitsSince, lineHistory, type PastCommit } from '../../infra/git/line-history.ts';
import { byteLength, clip, count, leadingLines, quoted, showPath, splitLines } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { locate } from '../evidence/citations.ts';
import { numbered } from '../evidence/diff-rows.ts';
import { type BeforeAndAfter, PastFiles } from '../evidence/past-files.ts';
import { refuse } from './shapes.ts';

const MAX_COMMITS = 6;
const MAX_MESSAGE = 3000;
const MAX_ROWS = 40;
const CONTEXT = 2;

const OBSTACLES = {
  'partial clone': 'This is a partial clone that lacks the older files',
  'too slow': 'The search took too long',
  unreadable: 'Git cannot read the older versions',
};

interface HistoryArguments {
  path: string;
  startLine?: number;
  endLine?: number;
  side?: Side;
  offset?: number;
}

export async function showHistory(change: Change, query: HistoryArguments, maxBytes: number): Promise<ToolResult> {
  const { startLine = 1, offset = 0 } = query;
  const located = await locate(change, query.path, query.side);
  if ('problem' in located) return refuse(located.problem);
  const { file, side } = located;
  const { length } = file.lines;
  if (startLine > Math.max(1, length))
    return refuse(`${showPath(file.path)} (${side}, ${count(length, 'line')}) has no line ${startLine}`);
  if ((query.endLine ?? startLine) < startLine) return refuse('endLine is before startLine');
  const range = length > 0 ? { startLine, endLine: Math.min(query.endLine ?? length, length) } : undefined;

  const [{ commits, obstacle }, ownCommits] = await Promise.all([
    lineHistory(change.objects, change[side].id, { file: file.path, range, maxCommits: offset + MAX_COMMITS + 1 }),
    commitsSince(change.objects, change.base.id, change.head.id),
  ]);
  if (obstacle && commits.length === 0) return refuse(`${OBSTACLES[obstacle]}, so there is no history to show.`);
  // Under any earlier name, a credential file held the same things.
  const withheldAt = commits.findIndex(({ oldPath }) => oldPath && change.head.isWithheld(oldPath));
  const open = withheldAt < 0 ? commits : commits.slice(0, withheldAt + 1);
  const page = open.slice(offset, offset + MAX_COMMITS);

  const past = new PastFiles(change);
  const versions = await Promise.all(page.map((commit) => past.around(commit)));
  const rows = [
    `History of ${showPath(file.path)}${range ? `:${startLine}-${range.endLine}` : ''} (${side}), newest first. Lines are numbered as they were then.`,
    ...(obstacle ? [`${OBSTACLES[obstacle]}, so these are commits that changed the file, on any line.`] : []),
  ];
  let next = offset;
  for (const [index, commit] of page.entries()) {
    const message = clip(await past.mask(commit.message), Math.min(MAX_MESSAGE, maxBytes >> 2));
    const block = [
      `\n${heading(commit, ownCommits.has(commit.id))}`,
      ...(message ? splitLines(quoted(message)) : []),
      ...(await edits(commit, versions[index] ?? [], past)),
    ];
    const room = maxBytes - byteLength(rows.join('\n'));
    const fitting = leadingLines(block, room);
    if (fitting.length < block.length && index > 0) break;
    rows.push(...fitting, ...(fitting.length < block.length ? ['[cut]'] : []));
    next++;
  }
  if (page.length === 0) rows.push('No further commits.');
  if (next < open.length) rows.push(`[older commits; go on with offset=${next}]`);
  return { ok: true, text: rows.join('\n') };
}

function heading({ id, date, parents, isSnapshot }: PastCommit, isOwn: boolean): string {
  if (isSnapshot && isOwn) return 'Not committed yet, part of this change';
  const kind = parents.length > 1 ? 'Merge' : 'Commit';
  return `${kind} ${id.slice(0, 10)}, ${date}, ${isOwn ? 'part of this change' : 'before this change'}`;
}

async function edits(commit: PastCommit, versions: BeforeAndAfter, past: PastFiles): Promise<string[]> {
  const { oldPath, newPath, rows, isShallowEdge } = commit;
  if (isShallowEdge) return ['[This clone is shallow and ends here. The lines may come from an older commit.]'];
  if (!newPath) return [];
  const place = oldPath && oldPath !== newPath ? `${showPath(oldPath)} -> ${showPath(newPath)}` : showPath(newPath);
  const closed = versions.find((file) => file && file.form !== 'text');
  if (closed) return [`${place} [${closed.form === 'withheld' ? 'a credential file, withheld' : closed.form}]`];

  const [before, after] = await Promise.all(versions.map((file) => file && past.linesOf(file)));
  const nearEdits = rows.filter((_, at) =>
    rows.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ sign }) => sign !== ' '),
  );
  const shown = nearEdits
    .slice(0, MAX_ROWS)
    .map(({ sign, line }) => sign + numbered(line, clip((sign === '-' ? before : after)?.[line - 1] ?? '', 240)));
  const more = nearEdits.length - shown.length;
  return [place, ...shown, ...(more > 0 ? [`[${count(more, 'more line')}; ask about fewer lines]`] : [])];
}
