import { posix } from 'node:path';
import { isTest, kindOf } from '../domain/paths.ts';
import { languageOf } from '../syntax/parser.ts';
import type { Change, ChangedFile } from './change.ts';
import { type NameIndex, searchNames } from './name-search.ts';
import { isUbiquitous, moduleName, namesOf, searchName } from './names.ts';
import { type FileSymbols, findSymbols } from './symbols.ts';

/** What is known before the first model call: what each file's change touches, and where the head names it. */
export interface Investigation {
  change: Change;
  files: Map<ChangedFile, FileSymbols>;
  index: NameIndex;
}

export async function investigate(change: Change): Promise<Investigation> {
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
  const index = await searchNames(change, [
    ...named('removed', 'altered'),
    ...paths.map((path) => posix.basename(path)),
    ...paths.filter((path) => languageOf(path) || !change.head.hasFile(path)).map(moduleName),
    ...named('added'),
    ...[...calls(false), ...calls(true)].filter((name) => !isUbiquitous(name)),
  ]);

  for (const [file, found] of files) {
    const names = [posix.basename(file.path), ...found.symbols.map(searchName)];
    if (kindOf(file.path) === 'code' && !names.every(index.isComplete))
      found.gap ??= 'the search for its names hit a limit';
  }
  return { change, files, index };
}
