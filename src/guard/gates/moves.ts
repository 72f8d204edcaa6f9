// A gate that names a file or folder says the same when it follows that path to its new place.
import { posix } from 'node:path';
import { foldersAbove } from '../../domain/paths.ts';
import { escapeRegExp } from '../../domain/text.ts';
import type { ChangedFile, Sides } from '../versions.ts';

const MOST_MOVES = 200;

/** Respells each path in a text that the change emptied into a place that is new. */
export async function pathsFollowed(files: ChangedFile[], sides: Sides): Promise<(text: string) => string> {
  const renames = files.flatMap(({ path, before }) =>
    before && before.path !== path ? { from: before.path, to: path } : [],
  );
  if (renames.length === 0) return String;
  const placesIn = async (side: keyof Sides) =>
    new Set([...(await sides[side].entries()).keys()].flatMap((path) => [path, ...foldersAbove(path)]));
  const [before, after] = await Promise.all([placesIn('before'), placesIn('after')]);

  const moves = new Map<string, string>();
  for (let { from, to } of renames) {
    const isMove = (old: string, now: string) => !after.has(old) && !before.has(now);
    while (posix.basename(from) === posix.basename(to) && isMove(posix.dirname(from), posix.dirname(to)))
      [from, to] = [posix.dirname(from), posix.dirname(to)];
    if (isMove(from, to) && moves.size < MOST_MOVES) moves.set(from, to);
  }
  if (moves.size === 0) return String;
  const named = new RegExp(
    `(?<=(?:^|[=,\\s])(?:(?:\\.\\.?|\\*\\*|<rootDir>)/)*)(?:${[...moves.keys()].map(escapeRegExp).join('|')})(?=$|[/,\\s])`,
    'g',
  );
  return (text) => text.replace(named, (from) => moves.get(from) ?? from);
}
