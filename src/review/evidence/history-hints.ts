// What the history before a change says about it.
import { isLockFile, isNamedAsMedia, isTestSide, kindOf } from '../../domain/paths.ts';
import { type RecentCommit, RecentHistory } from '../../infra/git/recent-history.ts';
import { cached, groupBy } from '../../util/collections.ts';
import { startEarly } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import { type Change, type ChangedFile, changedLines, changedRanges } from './change.ts';
import type { ListedFile } from './listing.ts';
import { CHANGELOG, COMMENT_OR_IMPORT } from './names.ts';
import { PastFiles } from './past-files.ts';
import type { Revision } from './revision.ts';

/** A change or a commit with more files than this is a sweep, which says nothing of any one of them. */
const MAX_FILES = 30;
const MAX_FILES_BLAMED = 4;
const MAX_RANGES = 50;
const MAX_FIXES = 3;
const MAX_MESSAGE_LENGTH = 400;
const MAX_FILES_TOGETHER = 12;
const MIN_SHARED_COMMITS = 4;
const MIN_SHARE = 0.6;

const FIX_SUBJECT =
  /\b((bug|hot)?fix(e[sd])?|bug|regression|crash|leak|overflow|race|revert|work ?around|avoid|prevent)\b/i;
const FIX_BODY = /\b(fix(es|ed)?:? (\S*#|https?:)|regression|reported-by|CVE-\d)/i;
const NO_FIX =
  /^feat\b|\b(typos?|spelling|lint\w*|clippy|format(ting)?|style|warnings?|annotations?|comments?|docs?)\b/i;
const TRAILER = /^[\w-]+-by:.*$/gim;

export interface UndoneFix {
  path: string;
  /** In the base. */
  lines: number[];
  commit: string;
  date: string;
  /** Masked, on one line. */
  message: string;
}

export interface Companion {
  path: string;
  /** It is not in the change, though it was in `shared` of `total` recent commits to `path`. */
  missing: string;
  shared: number;
  total: number;
}

export interface HistoryHints {
  fixes: UndoneFix[];
  companions: Companion[];
}

const pastOf = cached((_: Revision) => new Map<string, Promise<RecentCommit[]>>());

function commitsTouching({ objects, base }: Change, paths: string[]): Promise<RecentCommit[]> {
  const [known, key] = [pastOf(base), paths.join('\0')];
  const commits = known.get(key) ?? new RecentHistory(objects, base.id).commitsTouching(paths);
  known.set(key, commits);
  return commits;
}

/** Sets git to work before the files are opened, on those that their names alone do not rule out. */
export function startOnHistory(change: Change, files: readonly ListedFile[]): void {
  const isRead = (path: string) => !change.isExcluded(path) && !isLockFile(path) && !isNamedAsMedia(path);
  const paths = files.flatMap(({ before, path }) =>
    before && isRead(path) && kindOf(path) !== 'prose' ? before.path : [],
  );
  if (paths.length > 0 && change.listed.length <= MAX_FILES) startEarly(commitsTouching(change, paths));
}

export async function readHistoryHints(change: Change): Promise<HistoryHints> {
  const files = change.files.filter(
    ({ kind, skipped, path }) => kind !== 'added' && !skipped && kindOf(path) !== 'prose',
  );
  if (files.length === 0 || change.listed.length > MAX_FILES) return { fixes: [], companions: [] };
  const history = new RecentHistory(change.objects, change.base.id);
  const commits = (await commitsTouching(change, files.map(oldPathOf))).filter(
    ({ paths }) => paths.length <= MAX_FILES,
  );
  return {
    fixes: await undoneFixes(change, files, history, commits.filter(isFix)),
    companions: files.flatMap((file) => companionsOf(change, file, commits)),
  };
}

const oldPathOf = ({ before, path }: ChangedFile) => before?.path ?? path;

function isFix({ message }: RecentCommit): boolean {
  const [subject = ''] = message.split('\n', 1);
  return !NO_FIX.test(subject) && (FIX_SUBJECT.test(subject) || FIX_BODY.test(message));
}

async function undoneFixes(
  change: Change,
  files: ChangedFile[],
  history: RecentHistory,
  fixes: RecentCommit[],
): Promise<UndoneFix[]> {
  const kept = new Set(change.files.flatMap((file) => changedLines(file, 'head')).map((text) => text.trim()));
  const isLost = (text = '') => /\w\w/.test(text) && !COMMENT_OR_IMPORT.test(text) && !kept.has(text.trim());
  const blamed = files
    .filter((file) => !isTestSide(file.path) && fixes.some(({ paths }) => paths.includes(oldPathOf(file))))
    .map((file) => ({ file, lost: changedLines(file, 'base').filter(isLost).length }))
    .filter(({ lost }) => lost > 0)
    .sort((a, b) => b.lost - a.lost)
    .slice(0, MAX_FILES_BLAMED)
    .map(async ({ file }) => {
      const writers = await history.blame(oldPathOf(file), changedRanges(file, 'base').slice(0, MAX_RANGES));
      const lost = [...writers.keys()].filter((line) => isLost(file.before?.lines[line - 1]));
      const byCommit = groupBy(lost, (line) => writers.get(line));
      return fixes.flatMap((fix) => (byCommit.has(fix.id) ? { file, fix, lines: byCommit.get(fix.id) ?? [] } : []));
    });
  const found = (await Promise.all(blamed))
    .flat()
    .sort((a, b) => b.lines.length - a.lines.length)
    .slice(0, MAX_FIXES);

  // A message may quote a secret that the files held only then.
  const past = new PastFiles(change);
  await Promise.all(
    found.map(({ file, fix }) => past.around({ ...fix, oldPath: oldPathOf(file), newPath: oldPathOf(file) })),
  );
  return Promise.all(
    found.map(async ({ file, fix, lines }) => {
      const message = clip(oneLine((await past.mask(fix.message)).replace(TRAILER, '')), MAX_MESSAGE_LENGTH);
      return { path: file.path, lines, commit: fix.id, date: fix.date, message };
    }),
  );
}

function companionsOf({ listed, head }: Change, file: ChangedFile, commits: RecentCommit[]): Companion[] {
  // A test follows its subject, and not the other way round.
  if (isTestSide(file.path)) return [];
  const own = commits.filter(({ paths }) => paths.length <= MAX_FILES_TOGETHER && paths.includes(oldPathOf(file)));
  const isMissing = (path: string) =>
    head.hasFile(path) && !listed.some((one) => one.path === path) && !CHANGELOG.test(path) && !isLockFile(path);
  return [
    ...groupBy(
      own.flatMap(({ paths }) => paths),
      (path) => path,
    ),
  ]
    .map(([missing, { length }]) => ({ path: file.path, missing, shared: length, total: own.length }))
    .filter(
      ({ missing, shared, total }) => shared >= Math.max(MIN_SHARED_COMMITS, total * MIN_SHARE) && isMissing(missing),
    )
    .sort((a, b) => b.shared - a.shared)
    .slice(0, 2);
}
