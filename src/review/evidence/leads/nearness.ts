import { posix } from 'node:path';
import type { Hit } from '../../../infra/git/objects.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { memoize, unique } from '../../../util/collections.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { IMPORT_LINE, moduleName, namesOf } from '../names.ts';

export const NEAR = { sameFile: 4, linkedByImport: 3, sameFolder: 2 };

/** Scores how close other files are to a changed one. The fraction counts shared folders, and breaks ties. */
export function nearnessTo(
  { change, files }: Investigation,
  file: ChangedFile,
  importsOf: (name: string) => Hit[],
): (path: string) => number {
  const modules = languageOf(file.path)?.modules;
  const imports = files.get(file)?.outline?.imports ?? [];
  const imported = imports.flatMap(({ specifier }) => change.head.resolve(specifier, file.path) ?? []);
  const importLines = namesOf(file)
    .flatMap((path) => importsOf(moduleName(path)))
    .filter(({ path, text }) => {
      // A relative import says exactly which file it means.
      const specifier = /["'](\.\.?\/[^"']*)["']/.exec(text)?.[1];
      const target = specifier && change.head.resolve(specifier, path);
      return !target || target === file.path;
    });
  const linked = new Set([...imported, ...importLines.map(({ path }) => path)]);

  // Where imports cannot be resolved, their words are the best evidence.
  const ownLines = modules ? [] : (file.after?.lines.filter((line) => IMPORT_LINE.test(line)) ?? []);
  const ownImports = unique(ownLines.flatMap((line) => line.split(/[^\w/-]+/)));
  const isImported = (path: string) => ownImports.some((word) => `/${word}`.endsWith(`/${moduleName(path)}`));

  const [ours, folder] = [file.path.split('/'), posix.dirname(file.path)];
  return memoize((path: string) => {
    if (path === file.path) return NEAR.sameFile;
    const theirs = path.split('/');
    const fraction = theirs.findIndex((name, depth) => name !== ours[depth]) / Math.max(ours.length, theirs.length);
    if (linked.has(path) || isImported(path)) return NEAR.linkedByImport + fraction;
    return (posix.dirname(path) === folder ? NEAR.sameFolder : 0) + fraction;
  });
}
