import { posix } from 'node:path';
import { memoize, unique } from '../../domain/collections.ts';
import type { Hit } from '../../git/objects.ts';
import { languageOf } from '../../syntax/parser.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { IMPORT_LINE, moduleName, namesOf } from '../names.ts';

export const NEAR = { sameFile: 4, linkedByImport: 3, sameFolder: 2 };

/** Scores how close other files are to a changed one. The fraction counts shared folders, and breaks ties. */
export function nearnessTo(
  { change, files }: Investigation,
  file: ChangedFile,
  hits: (name: string) => Hit[],
): (path: string) => number {
  const modules = languageOf(file.path)?.modules;
  const imports = files.get(file)?.outline?.imports ?? [];
  const imported = imports.flatMap(({ specifier }) => modules?.resolve(specifier, file.path, change.head) ?? []);
  const importLines = namesOf(file)
    .flatMap((path) => hits(moduleName(path)))
    .filter(({ path, text }) => {
      // A relative import says exactly which file it means.
      const specifier = /["'](\.\.?\/[^"']*)["']/.exec(text)?.[1];
      const target = specifier && modules?.resolve(specifier, path, change.head);
      return IMPORT_LINE.test(text) && (!target || target === file.path);
    });
  const linked = new Set([...imported, ...importLines.map(({ path }) => path)]);

  // Where imports cannot be resolved, their words are the best evidence.
  const ownImports = unique(
    file.after?.lines.filter((line) => IMPORT_LINE.test(line)).flatMap((line) => line.split(/[^\w/-]+/)) ?? [],
  );
  const isImported = (path: string) =>
    !modules && ownImports.some((word) => `/${word}`.endsWith(`/${moduleName(path)}`));

  return memoize((path: string) => {
    if (path === file.path) return NEAR.sameFile;
    const [ours, theirs] = [file.path.split('/'), path.split('/')];
    const fraction = theirs.findIndex((folder, depth) => folder !== ours[depth]) / Math.max(ours.length, theirs.length);
    if (linked.has(path) || isImported(path)) return NEAR.linkedByImport + fraction;
    return (posix.dirname(path) === posix.dirname(file.path) ? NEAR.sameFolder : 0) + fraction;
  });
}
