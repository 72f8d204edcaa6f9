// Parsing is the dearest part of a review, so the words of the hits decide which files are worth it.
import { posix } from 'node:path';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { unique } from '../../../util/collections.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { isDistinctive, mayDeclare, moduleName, namesOf } from '../names.ts';
import type { Revision } from '../revision.ts';
import type { ChangedSymbol } from '../symbols.ts';

/** A name in more files than this is too common to reason about. */
const MAX_FILES = 30;

/** The files worth parsing for a removed declaration: those that may use it, or declare it in its place. */
export function placesToParse(
  { files, index }: Investigation,
  file: ChangedFile,
  { name, kind, owner }: ChangedSymbol,
): string[] {
  const home = file.before?.path ?? file.path;
  const isLocal = owner !== undefined && owner.kind !== 'type';
  // Where the head did not parse, the declaration may only seem to be gone.
  const mayRemain = files.get(file)?.outline?.errors.length && file.after?.text.includes(name);
  if (kind === 'route' || isLocal || mayRemain || !index.isComplete(name)) return [];

  const { family, modules } = languageOf(home) ?? {};
  const hits = index.hits(name).filter(({ path }) => languageOf(path)?.family === family);
  const paths = unique(hits.map(({ path }) => path));
  if (paths.length > MAX_FILES) return [];
  const where = (test: (text: string) => boolean) =>
    unique(hits.filter(({ text }) => test(text)).map(({ path }) => path));
  const follows = (qualifier: string) => (text: string) =>
    text.replace(/\s*(\??\.|->|::|\\)/g, '.').includes(`${qualifier}.${name}`);
  // A member with an everyday name is tied to its type only by the type's name in front.
  if (owner && !isDistinctive(name) && where(follows(owner.name)).length === 0) return [];
  if (owner) return unique([...where((text) => mayDeclare(name, text)), ...paths]);
  if (kind === 'method' || !modules?.exportedNames) return paths;

  // Imports by name, and of a deleted module, are for broken-imports.ts.
  const requiring = index.hits(moduleName(home)).filter(({ text }) => text.includes('require('));
  const reaching = [file.path, ...where(follows(moduleName(home))), ...requiring.map(({ path }) => path)];
  return file.after ? paths.filter((path) => reaching.includes(path)) : [];
}

/** Whether any of the files is in the type's folder or names it. No other can be tied to one of its members. */
export async function isOwnerKnown(
  head: Revision,
  file: ChangedFile,
  owner: string,
  paths: string[],
): Promise<boolean> {
  if (paths.some((path) => namesOf(file).map(posix.dirname).includes(posix.dirname(path)))) return true;
  return (await Promise.all(paths.map(head.read))).some((source) => source?.text.includes(owner));
}
