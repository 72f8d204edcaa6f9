import { join } from 'node:path';
import type { Location } from '../../domain/case.ts';
import type { ObjectStore } from './objects.ts';
import { shallowEdge } from './remote/fetch.ts';

export interface Authorship {
  commit: string;
  /** The blamed lines as that commit numbered them. */
  lines: number[];
  /** The file's name then, where git can print it unquoted. */
  path: string;
}

/** The latest commit to have written any of these lines. `undefined` where the history does not reach it. */
export async function lastWriter(objects: ObjectStore, head: string, place: Location): Promise<Authorship | undefined> {
  const range = `-L${place.startLine},${place.endLine}`;
  const blame = ['-c', 'core.quotePath=false', 'blame', '--line-porcelain', range, head, '--', place.path];
  const output = (await objects.withEmptyIndex().ask(blame)) ?? '';
  const rows = [...output.matchAll(/^([0-9a-f]{40,}) (\d+) .*?\ncommitter-time (\d+)\n.*?\nfilename ([^\n]+)/gms)];
  const [, commit, , , path = ''] = rows.toSorted((a, b) => Number(b[3]) - Number(a[3]))[0] ?? [];
  if (!commit) return undefined;
  const lines = rows.filter((row) => row[1] === commit).map((row) => Number(row[2]));
  return { commit, lines, path: path.startsWith('"') ? place.path : path };
}

interface LineOrigin {
  commit: string;
  path: string;
  line: number;
}

/**
 * By line, the commit that last changed more than its white space, and its place then. A line that is older than
 * `since`, in seconds, or than a shallow clone has none. `undefined` where git lacks the files or takes too long.
 */
export async function writersOf(
  objects: ObjectStore,
  head: string,
  file: string,
  lines: readonly number[],
  { since, timeoutMs }: { since: number; timeoutMs?: number },
): Promise<Map<number, LineOrigin> | undefined> {
  const ranges = lines.map((line) => `-L${line},${line}`);
  const { code, stdout } = await objects
    .withEmptyIndex()
    .run(
      [
        '-c',
        'core.quotePath=false',
        'blame',
        '--line-porcelain',
        '--root',
        '-w',
        `--max-age=${since}`,
        ...ranges,
        head,
        '--',
        file,
      ],
      {
        timeoutMs,
        env: { GIT_SHALLOW_FILE: join(objects.repository.commonDir, 'shallow') },
      },
    );
  if (code !== 0) return undefined;
  const edge = shallowEdge(objects.repository);
  const rows = stdout.toString().matchAll(/([0-9a-f]{40,}) (\d+) (\d+)(.*?)\nfilename ([^\n]+)\n\t[^\n]*\n/gsy);
  const writers = new Map<number, LineOrigin>();
  for (const [, commit = '', then, line, headers = '', name = ''] of rows) {
    if (headers.endsWith('\nboundary') || edge.includes(commit)) continue;
    writers.set(Number(line), { commit, path: name.startsWith('"') ? file : name, line: Number(then) });
  }
  return writers;
}
