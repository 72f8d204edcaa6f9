import { posix } from 'node:path';
import { foldersAbove, kindOf } from '../../../domain/paths.ts';
import type { Hit } from '../../../infra/git/objects.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { unique } from '../../../util/collections.ts';
import { escapeRegExp } from '../../../util/text.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { IMPORT_LINE, moduleName } from '../names.ts';

/** The lines that still spell a deleted or renamed file's old path. */
export async function mentionsLeft(investigation: Investigation, { before }: ChangedFile): Promise<Hit[]> {
  const { head } = investigation.change;
  if (!before || head.hasFile(before.path) || foldersAbove(before.path).some(head.hasFile)) return [];
  return [...inSettings(investigation, before.path), ...(await inImports(investigation, before.path))];
}

/** Manifests, workflows and scripts, which spell it from the root or from their own folder. */
function inSettings({ index }: Investigation, oldPath: string): Hit[] {
  return index.hits(posix.basename(oldPath)).filter(({ path, text }) => {
    if (languageOf(path) || kindOf(path) === 'prose' || /ignore$/.test(path) || /^\s*(#|\/\/)/.test(text)) return false;
    const spellings = unique([oldPath, posix.relative(posix.dirname(path), oldPath)]).map(escapeRegExp);
    return (
      /[./]/.test(oldPath) && new RegExp(`(?<![\\w./-])(\\./)?(${spellings.join('|')})(?![\\w/-]|\\.\\w)`).test(text)
    );
  });
}

/** Imports that only a build can resolve, such as `com.shop.Money` or `@/lib/money`. They end as the path did. */
async function inImports(investigation: Investigation, oldPath: string): Promise<Hit[]> {
  const { change, index } = investigation;
  const language = languageOf(oldPath);
  const imports = index
    .hits(moduleName(oldPath))
    .filter(
      ({ path, text }) =>
        languageOf(path)?.family === language?.family && IMPORT_LINE.test(text) && !/["'\s]\.\.?[/\w]/.test(text),
    );
  const ending = language && imports.length > 0 ? await importEnding(investigation, oldPath) : undefined;
  if (!ending) return [];

  const isGo = language?.family === 'go';
  const withoutExtension = (path: string) =>
    language?.family === 'c' ? path : path.replace(/(\/(index|__init__|mod))?(\.d)?\.\w+$/, '');
  const endsSo = (path: string) =>
    `/${isGo ? posix.dirname(path) : withoutExtension(path)}`.endsWith(`/${ending.inTree}`);
  if ([...change.head.entries.keys()].some(endsSo) || (!isGo && change.head.hasFolder(withoutExtension(oldPath))))
    return [];
  const spelled = new RegExp(
    `(?<![\\w-])${ending.inImport.split('/').map(escapeRegExp).join(String.raw`(?:[./\\]|::)`)}(?![\\w/-])`,
  );
  return imports.filter(({ text }) => spelled.test(text));
}

async function importEnding(
  { change }: Investigation,
  oldPath: string,
): Promise<{ inTree: string; inImport: string } | undefined> {
  const family = languageOf(oldPath)?.family;
  const same = (ending: string) => ({ inTree: ending, inImport: ending });
  if (family === 'c') return { inTree: posix.basename(oldPath), inImport: `"${posix.basename(oldPath)}"` };
  const parts = (
    family === 'go' ? posix.dirname(oldPath) : oldPath.replace(/(\/(index|__init__|mod))?\.\w+$/, '')
  ).split('/');
  if (parts.length > 1) return same(parts.slice(-2).join('/'));
  // A Go package at the top is told from the standard one of that name by the module's own path.
  const module = family === 'go' ? (await change.head.read('go.mod'))?.text.match(/^module (\S+)/m)?.[1] : undefined;
  return module ? { inTree: parts.join(), inImport: `${module}/${parts.join()}` } : undefined;
}
