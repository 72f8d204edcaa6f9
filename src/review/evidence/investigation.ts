import { posix } from 'node:path';
import { type LineRange, overlaps } from '../../domain/citation.ts';
import { isTest, kindOf } from '../../domain/paths.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { groupBy, once, unique } from '../../util/collections.ts';
import { startEarly } from '../../util/errors.ts';
import type { Change, ChangedFile } from './change.ts';
import { diffRows, summaryRows } from './diff-rows.ts';
import { type HistoryHints, readHistoryHints } from './history-hints.ts';
import { commitsOf } from './intent.ts';
import type { Movement } from './movement.ts';
import { type NameIndex, searchNames } from './name-search.ts';
import { dottedName, isUbiquitous, moduleName, namesOf, searchName, typesAround } from './names.ts';
import { LOCK_FILE } from './skipping.ts';
import { type ChangedSymbol, type FileSymbols, findAllSymbols } from './symbols.ts';
import type { Part } from './units.ts';

/** What is known before the first model call: what each file's change touches, and where the head names it. */
export interface Investigation {
  change: Change;
  files: Map<ChangedFile, FileSymbols>;
  index: NameIndex;
  /** By name, where the base declared what the change removes. */
  deleted: Map<string, { path: string; line: number }[]>;
  since?: Since;
  history(): Promise<HistoryHints>;
  commits(): ReturnType<typeof commitsOf>;
}

/** For a review that builds on an earlier one. */
export interface Since {
  /** Missing where that was of the same code. */
  movement?: Movement;
  /** The changed paths that are not read again. */
  carried: ReadonlySet<string>;
}

interface InvestigationOptions {
  /** A model will be briefed, so git starts on the history while this process parses. */
  willBrief?: boolean;
  since?: Since;
}

/** Each further name slows the search, and a large change has no room to show what it would find. */
const MAX_FURTHER_NAMES = 100;

export async function investigate(
  change: Change,
  { since, willBrief }: InvestigationOptions = {},
): Promise<Investigation> {
  const history = once(() => readHistoryHints(change));
  const commits = once(() => commitsOf(change));
  if (willBrief) startEarly(history(), commits());
  const files = await findAllSymbols(change);
  const entries = [...files];
  const moved = change.files.flatMap(({ path }) => since?.movement?.readable.get(path)?.target ?? []);

  const symbols = entries.flatMap(([, found]) => found.symbols);
  const named = (...kinds: string[]) => symbols.filter((symbol) => kinds.includes(symbol.change)).map(searchName);
  const paths = [...change.files.flatMap(namesOf), ...moved.flatMap((target) => target.paths)];
  const calls = (inTests: boolean) =>
    entries
      .filter(([{ path }]) => isTest(path) === inTests)
      .flatMap(([, found]) => found.calls.flatMap(({ name, change }) => (change === 'removed' ? [] : name)));
  const further = unique(entries.flatMap(([file, found]) => furtherNames(file, found)));
  const index = await searchNames(change, [
    ...named('removed', 'altered'),
    ...paths.map((path) => posix.basename(path)),
    ...paths.filter((path) => languageOf(path) || !change.head.hasFile(path)).map(moduleName),
    ...paths.flatMap((path) => dottedName(path) ?? []),
    ...named('added'),
    ...moved.flatMap(({ names }) => names),
    ...[...calls(false), ...calls(true)].filter((name) => !isUbiquitous(name)),
    ...further.slice(0, MAX_FURTHER_NAMES),
  ]);

  for (const [file, found] of files) {
    const names = [posix.basename(file.path), ...found.symbols.map(searchName)];
    if (kindOf(file.path) === 'code' && !names.every(index.isComplete))
      found.gap ??= 'the search for its names hit a limit';
  }
  const removed = entries.flatMap(([{ before }, found]) =>
    found.symbols.flatMap(({ name, change, nameLine }) =>
      before && change === 'removed' ? { name, path: before.path, line: nameLine } : [],
    ),
  );
  return { change, files, index, deleted: groupBy(removed, ({ name }) => name), since, history, commits };
}

/** What a file's edits write or no longer call, and the types that its calls and altered methods belong to. */
function furtherNames({ path, before, after }: ChangedFile, { sharedWrites, calls, symbols }: FileSymbols): string[] {
  if (!before || !after || isTest(path)) return [];
  const methods = symbols.filter(({ kind, change }) => kind === 'method' && change === 'altered');
  return [
    ...sharedWrites.map(({ name }) => name),
    ...calls.flatMap(({ name, change }) => (change === 'removed' && !isUbiquitous(name) ? name : [])),
    ...methods.flatMap(({ nameLine }) => typesAround(after.lines, nameLine)),
    ...calls.flatMap(({ name, receiver = '' }) =>
      /^[A-Z][a-z]/.test(receiver) && !isUbiquitous(name) ? receiver : [],
    ),
  ];
}

/** The changed declarations that one piece of a file's diff shows. */
export function symbolsIn({ files }: Investigation, part: Part): ChangedSymbol[] {
  const symbols = files.get(part.file)?.symbols ?? [];
  if (part.isWhole) return symbols;
  const [removed, kept] = [true, false].map((isRemoved) => {
    const rows = part.rows.filter(({ mark }) => (mark === '-') === isRemoved);
    return { startLine: rows[0]?.line ?? 0, endLine: rows.at(-1)?.line ?? 0 };
  }) as [LineRange, LineRange];
  return symbols.filter((symbol) => overlaps(symbol, symbol.change === 'removed' ? removed : kept));
}

/** The whole diff of each file that a model is to read. */
export const partsOf = ({ files }: Investigation): Part[] =>
  [...files].map(([file, { outline }]) => ({ file, rows: diffRows(file, outline), isWhole: true }));

/** A summary of each lock file whose packages or sources changed. */
export async function lockPartsOf(files: readonly ChangedFile[]): Promise<Part[]> {
  const locks = files.filter(({ skipped, after }) => skipped?.reason === LOCK_FILE && after?.form === 'text');
  if (locks.length === 0) return [];
  const { summariseLock } = await import('./locks/summary.ts');
  return locks
    .map((file) => ({ file, rows: summaryRows(summariseLock(file)), isWhole: true }))
    .filter(({ rows }) => rows.length > 0);
}
