import path from 'node:path';
import { pathIn } from './line-history.ts';
import type { ObjectStore } from './objects.ts';
import { MAX_COPIED_COMMITS } from './worktree/history-copy.ts';

const LIMITS = { maxBytes: 200_000_000, timeoutMs: 60_000 };
/** Longer lines are generated. */
const MAX_LINE_LENGTH = 2000;
/** With signs of their own, no line of content can pose as a heading. */
const PATCHES = ['--patch', '--unified=0', '--no-renames', '--output-indicator-old=<', '--output-indicator-new=>'];

/** By file, the lines that match `pattern` in any case, of those that the commits of a history copy add or remove. */
export async function pastLines(objects: ObjectStore, tip: string, pattern: string): Promise<Map<string, Set<string>>> {
  const env = { GIT_SHALLOW_FILE: path.join(objects.repository.commonDir, 'shallow') };
  const log = ['log', '--format=', `--max-count=${MAX_COPIED_COMMITS}`, ...PATCHES, tip, '--'];
  const { stdout } = await objects.withEmptyIndex().run(log, { ...LIMITS, env });
  const [found, wanted] = [new Map<string, Set<string>>(), new RegExp(pattern, 'i')];
  let file = '';
  for (const [row] of stdout.toString('latin1').matchAll(/(?<=\n)(?:[<>]|--- |\+\+\+ ).*/g)) {
    if (!/^[<>]/.test(row)) file = pathIn(row) ?? file;
    else if (row.length <= MAX_LINE_LENGTH && wanted.test(row))
      found.set(file, (found.get(file) ?? new Set<string>()).add(Buffer.from(row.slice(1), 'latin1').toString()));
  }
  return found;
}
