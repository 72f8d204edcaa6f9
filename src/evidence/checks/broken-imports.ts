// An import is broken when it resolved in the base and does not in the head. One that never resolved is left alone:
// its target may be generated or installed.
import { posix } from 'node:path';
import { unique } from '../../domain/collections.ts';
import type { Claim } from '../../domain/finding.ts';
import { isSample } from '../../domain/paths.ts';
import { showPath } from '../../domain/text.ts';
import type { ModuleRules } from '../../syntax/language.ts';
import type { Import } from '../../syntax/outline.ts';
import { languageOf } from '../../syntax/parser.ts';
import type { Change } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { IMPORT_LINE, moduleName } from '../names.ts';
import type { Revision } from '../revision.ts';
import { staticClaim } from './claim.ts';

const MOST_IMPORTERS = 300;

export async function findBrokenImports(investigation: Investigation): Promise<Claim[]> {
  const { change } = investigation;
  const claims = (await possibleImporters(investigation)).map(async (path) => {
    const [rules, outline] = [languageOf(path)?.modules, await change.head.outline(path)];
    const source = await change.head.read(path);
    if (!rules || !outline || !source) return [];
    const breaks = await Promise.all(outline.imports.map((one) => breaksIn(change, rules, path, one)));
    return breaks
      .flat()
      .map(({ line, certain, ...wording }) =>
        staticClaim(source, line, { ...wording, certain: certain && !isSample(path) }),
      );
  });
  return (await Promise.all(claims)).flat();
}

async function possibleImporters({ change, index }: Investigation): Promise<string[]> {
  const paths: string[] = [];
  for (const { before, after, kind, skipped } of change.files) {
    if (!before) continue;
    if (kind === 'modified') {
      if (skipped) continue;
      const [old, current] = [await change.base.outline(before.path), await change.head.outline(before.path)];
      if (!current?.exports || [...(old?.exports ?? [])].every((name) => current.exports?.has(name))) continue;
    }
    const importLines = index.hits(moduleName(before.path)).filter(({ text }) => IMPORT_LINE.test(text));
    for (const { path } of [...(after ? [after] : []), ...importLines]) paths.push(path);
  }
  return unique(paths).filter(languageOf).slice(0, MOST_IMPORTERS);
}

interface Break {
  line: number;
  title: string;
  explanation: string;
  certain: boolean;
}

async function breaksIn(change: Change, rules: ModuleRules, importer: string, imported: Import): Promise<Break[]> {
  const { base, head } = change;
  const { specifier, line, guarded } = imported;
  const oldImporter = change.files.find(({ path }) => path === importer)?.before?.path ?? importer;
  const [oldTarget, target] = [rules.resolve(specifier, oldImporter, base), rules.resolve(specifier, importer, head)];
  if (oldTarget === undefined) return [];
  const isSure = !guarded && rules.isSurelyLocal(specifier, importer, head);

  if (target === undefined) {
    const explanation = `\`${specifier}\` led to ${showPath(oldTarget)}, ${fateOf(change, oldTarget)}. The import now finds no file in the repository.`;
    return [
      {
        line,
        title: `Import of \`${specifier}\` no longer resolves`,
        explanation,
        certain: isSure && !mayBeSupplied(change, oldTarget),
      },
    ];
  }

  /** `undefined` where the module's names are open-ended. */
  const offers = async (revision: Revision, from: string, module: string, name: string) => {
    if (rules.submodule && rules.resolve(rules.submodule(specifier, name), from, revision)) return true;
    return revision.hasFile(module) ? (await revision.outline(module))?.exports?.has(name) : false;
  };
  const breaks: Break[] = [];
  for (const { name, line } of imported.names) {
    if ((await offers(head, importer, target, name)) !== false || !(await offers(base, oldImporter, oldTarget, name)))
      continue;
    breaks.push({
      line,
      title: `\`${name}\` is imported, but no longer exists`,
      explanation: `The change takes \`${name}\` out of ${showPath(target)}, and this line still imports it from there.`,
      certain:
        isSure &&
        !hasTwin(head, target) &&
        !mayBeSupplied(change, posix.join(target.replace(/\/?__init__\.py$/, ''), name)),
    });
  }
  return breaks;
}

function fateOf({ files, head }: Change, path: string): string {
  if (head.hasFile(path)) return 'before the change moved this file';
  const renamed = files.find(({ before }) => before?.path === path)?.after;
  return renamed ? `which the change renames to ${showPath(renamed.path)}` : 'which the change removes';
}

/** A file of the same stem, such as `x.d.ts`, `x.ios.js` or `x.pyx`, which a build may prefer or compile. */
function hasTwin(head: Revision, path: string): boolean {
  const stem = `${path.replace(/\.[^./]+$/, '')}.`;
  const isTwin = (other: string) =>
    other !== path && other.startsWith(stem) && !/\.(test|spec|stories)\.|\.(s?css|md)$/.test(other);
  return [...head.entries.keys()].some(isTwin);
}

/** A file that leaves git as an ignore rule arrives is usually built from then on. */
const mayBeSupplied = ({ files, head }: Change, path: string) =>
  hasTwin(head, path) ||
  files.some((file) => posix.basename(file.path) === '.gitignore' && file.edits.some(({ newCount }) => newCount > 0));
