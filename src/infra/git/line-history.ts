// The past of some lines. It is read with no refs, so nothing is reached but the ancestors of the commit that is named.
import path from 'node:path';
import type { LineRange } from '../../domain/citation.ts';
import { decodeText } from '../../util/encoding.ts';
import { spellBytes } from '../../util/text.ts';
import type { ObjectStore } from './objects.ts';
import { promisorOf, shallowEdge } from './remote/fetch.ts';
import { SNAPSHOT_EMAIL } from './snapshot.ts';
import { decodePath, type Entry, parseTree } from './tree.ts';

/** A row of a patch, without its text, which has to be read masked. A removed row is numbered as in the parent. */
export interface PatchRow {
  sign: '+' | '-' | ' ';
  line: number;
}

export interface LineCommit {
  id: string;
  parents: string[];
  oldPath?: string;
  newPath?: string;
  rows: PatchRow[];
}

export interface PastCommit extends LineCommit {
  date: string;
  /** Not masked. */
  message: string;
  isSnapshot: boolean;
  /** A shallow clone lacks its parents, so it seems to add every line. */
  isShallowEdge: boolean;
}

export interface LineHistory {
  commits: PastCommit[];
  /** Why the lines could not be followed. The commits are then those that changed the file. */
  obstacle?: 'partial clone' | 'too slow' | 'unreadable';
}

const LIMITS = { maxBytes: 64_000_000, timeoutMs: 20_000 };
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

const run = (objects: ObjectStore, args: string[]) =>
  objects
    .withEmptyIndex()
    .run(args, { ...LIMITS, env: { GIT_SHALLOW_FILE: path.join(objects.repository.commonDir, 'shallow') } });

/** Newest first, across renames. Without a range, the commits that changed the file. */
export async function lineHistory(
  objects: ObjectStore,
  from: string,
  { file, range, maxCommits }: { file: string; range?: LineRange; maxCommits: number },
): Promise<LineHistory> {
  const log = (...args: string[]) => run(objects, ['log', `--max-count=${maxCommits}`, '--format=%x00%H %P', ...args]);
  const traced = range && (await log('--find-renames', `-L${range.startLine},${range.endLine}:${file}`, from, '--'));
  const listed = traced?.code === 0 ? traced : await log(from, '--', file);
  const commits = await Promise.all(parseLog(listed.stdout).map((commit) => describe(objects, commit)));
  if ((traced ?? listed).code === 0) return { commits };
  if ((traced ?? listed).cut) return { commits, obstacle: 'too slow' };
  return { commits, obstacle: (await promisorOf(objects.repository)) ? 'partial clone' : 'unreadable' };
}

/** Every line of content starts with a sign, so none can pose as the start of a commit, a file or a hunk. */
function parseLog(output: Buffer): LineCommit[] {
  const commits: LineCommit[] = [];
  let next: { old: number; new: number } | undefined;
  for (const text of output.toString('latin1').split('\n')) {
    const [commit, sign] = [commits.at(-1), text[0]];
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (/^\0[0-9a-f]{40,64} [0-9a-f ]*$/.test(text)) {
      const [id = '', ...parents] = text.slice(1).trim().split(' ');
      commits.push({ id, parents, rows: [] });
      next = undefined;
    } else if (hunk) next = { old: Number(hunk[1]), new: Number(hunk[2]) };
    else if (text.startsWith('diff ')) next = undefined;
    else if (commit && next && (sign === '+' || sign === '-' || sign === ' ')) {
      commit.rows.push({ sign, line: sign === '-' ? next.old : next.new });
      next.old += Number(sign !== '+');
      next.new += Number(sign !== '-');
    } else if (commit && text.startsWith('--- ')) commit.oldPath = pathIn(text);
    else if (commit && text.startsWith('+++ ')) commit.newPath = pathIn(text);
  }
  return commits;
}

export function pathIn(header: string): string | undefined {
  const name = header.slice(4).replace(/\t$/, '');
  const plain = name.startsWith('"')
    ? name
        .slice(1, -1)
        .replace(/\\(\d{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
        )
    : name;
  return name === '/dev/null' ? undefined : decodePath(plain.slice(2));
}

async function describe(objects: ObjectStore, commit: LineCommit): Promise<PastCommit> {
  const { stdout } = await run(objects, ['log', '-1', '--encoding=UTF-8', '--format=%as%n%ae%n%B', commit.id, '--']);
  const [date = '', email, ...lines] = spellBytes(decodeText(stdout)).split(/\r?\n/);
  const message = lines.join('\n').trim();
  const isShallowEdge = shallowEdge(objects.repository).includes(commit.id);
  return { ...commit, date, message, isSnapshot: email === SNAPSHOT_EMAIL && !message, isShallowEdge };
}

/** The commits that `head` reaches and `base` does not. */
export async function commitsSince(objects: ObjectStore, base: string, head: string): Promise<Set<string>> {
  return new Set((await run(objects, ['rev-list', head, `^${base}`, '--'])).stdout.toString().split('\n'));
}

/** Unlike `ObjectStore.entries`, this keeps nothing, and gives no file where a partial clone lacks the tree. */
export const filesAt = async (objects: ObjectStore, commit: string): Promise<Map<string, Entry>> =>
  parseTree((await run(objects, ['ls-tree', '-r', '-z', commit])).stdout);
