// A gate that names a file says the same when it follows that path to its new place, or exempts a new test.
import { posix } from 'node:path';
import { foldersAbove } from '../../domain/paths.ts';
import { surplus } from '../../util/collections.ts';
import { escapeRegExp } from '../../util/text.ts';
import { isTestCode } from '../roles.ts';
import type { FileVersions, RevisionReaders } from '../versions.ts';
import { exclusion, itemsIn } from './directions.ts';
import { ruleFor } from './rules.ts';
import type { ToolSetting } from './settings.ts';

const MAX_MOVES = 200;

/** Respells each path in a text that the change emptied into a place that is new. */
export async function pathsFollowed(files: FileVersions[], sides: RevisionReaders): Promise<(text: string) => string> {
  const renames = files.flatMap(({ path, before }) =>
    before && before.path !== path ? { from: before.path, to: path } : [],
  );
  if (renames.length === 0) return String;
  const placesIn = async (side: keyof RevisionReaders) =>
    new Set([...(await sides[side].entries()).keys()].flatMap((path) => [path, ...foldersAbove(path)]));
  const [before, after] = await Promise.all([placesIn('before'), placesIn('after')]);

  const moves = new Map<string, string>();
  for (let { from, to } of renames) {
    const isMove = (old: string, now: string) => !after.has(old) && !before.has(now);
    while (posix.basename(from) === posix.basename(to) && isMove(posix.dirname(from), posix.dirname(to)))
      [from, to] = [posix.dirname(from), posix.dirname(to)];
    if (isMove(from, to) && moves.size < MAX_MOVES) moves.set(from, to);
  }
  if (moves.size === 0) return String;
  const named = new RegExp(
    `(?<=(?:^|[=,\\s])(?:(?:\\.\\.?|\\*\\*|<rootDir>)/)*)(?:${[...moves.keys()].map(escapeRegExp).join('|')})(?=$|[/,\\s])`,
    'g',
  );
  return (text) => text.replace(named, (from) => moves.get(from) ?? from);
}

/** Drops the exemptions of tests that the change adds, which nothing ran before. */
export function apartFromNewFiles(after: ToolSetting[], before: ToolSetting[], files: FileVersions[]): ToolSetting[] {
  const added = new Set(files.flatMap(({ path, before: old }) => (old || !isTestCode(path) ? [] : path)));
  // A file may be new and its tests old, taken from one that lost lines.
  const lostLines = ({ before: old, after: now }: FileVersions) =>
    old && isTestCode(old.path) && surplus(old.text.split('\n'), now?.text.split('\n') ?? [], String).length > 0;
  if (added.size === 0 || files.some(lostLines)) return after;
  const known = new Set(before.flatMap(({ value }) => itemsIn(value)));
  return after.flatMap((setting) => {
    const isNew = (item: string) =>
      !known.has(item) && added.has(posix.join(posix.dirname(setting.version.path), item));
    if (ruleFor(setting) !== exclusion) return setting;
    if (setting.key.some((one) => one.startsWith('[') && isNew(one.slice(1, -1)))) return [];
    return itemsIn(setting.value).some(isNew)
      ? { ...setting, value: itemsIn(setting.value).filter((item) => !isNew(item)) }
      : setting;
  });
}
