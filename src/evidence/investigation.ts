import { posix } from 'node:path';
import { holds } from '../domain/citation.ts';
import { isTest, kindOf } from '../domain/paths.ts';
import { languageOf } from '../syntax/parser.ts';
import type { Change, ChangedFile } from './change.ts';
import { diffRows } from './diff-rows.ts';
import { type NameIndex, searchNames } from './name-search.ts';
import { dottedName, isUbiquitous, moduleName, namesOf, searchName } from './names.ts';
import { type ChangedSymbol, type FileSymbols, findSymbols } from './symbols.ts';
import type { Part } from './units.ts';

/** What is known before the first model call: what each file's change touches, and where the head names it. */
export interface Investigation {
  change: Change;
  files: Map<ChangedFile, FileSymbols>;
  index: NameIndex;
}

/** `whileSearching` is called once git has the search, when this process would otherwise be idle. */
export async function investigate(change: Change, whileSearching?: () => Promise<unknown>): Promise<Investigation> {
  const reviewed = change.files.filter(({ skipped }) => !skipped);
  const entries = await Promise.all(reviewed.map(async (file) => [file, await findSymbols(change, file)] as const));
  const files = new Map(entries);

  const symbols = entries.flatMap(([, found]) => found.symbols);
  const named = (...kinds: string[]) => symbols.filter((symbol) => kinds.includes(symbol.change)).map(searchName);
  const paths = change.files.flatMap(namesOf);
  const calls = (inTests: boolean) =>
    entries
      .filter(([{ path }]) => isTest(path) === inTests)
      .flatMap(([, found]) => found.calls.map(({ name }) => name));
  const search = searchNames(change, [
    ...named('removed', 'altered'),
    ...paths.map((path) => posix.basename(path)),
    ...paths.filter((path) => languageOf(path) || !change.head.hasFile(path)).map(moduleName),
    ...paths.flatMap((path) => dottedName(path) ?? []),
    ...named('added'),
    ...[...calls(false), ...calls(true)].filter((name) => !isUbiquitous(name)),
  ]);

  const [index] = await Promise.all([search, whileSearching?.()]);

  for (const [file, found] of files) {
    const names = [posix.basename(file.path), ...found.symbols.map(searchName)];
    if (kindOf(file.path) === 'code' && !names.every(index.isComplete))
      found.gap ??= 'the search for its names hit a limit';
  }
  return { change, files, index };
}

/** The changed declarations that one piece of a file's diff shows. */
export function symbolsIn({ files }: Investigation, part: Part): ChangedSymbol[] {
  const symbols = files.get(part.file)?.symbols ?? [];
  if (part.isWhole) return symbols;
  const isShown = (symbol: ChangedSymbol) =>
    part.rows.some(({ mark, line }) => (mark === '-') === (symbol.change === 'removed') && holds(symbol, line));
  return symbols.filter(isShown);
}

/** The whole diff of each file that a model is to read. */
export const partsOf = ({ files }: Investigation): Part[] =>
  [...files].map(([file, { outline }]) => ({ file, rows: diffRows(file, outline), isWhole: true }));
