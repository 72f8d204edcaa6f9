// An import is broken when it resolved in the base and does not in the head. One that never resolved is left alone:
// its target may be generated or installed.
import { posix } from 'node:path';
import type { Claim } from '../../../domain/finding.ts';
import { foldersAbove, isSample } from '../../../domain/paths.ts';
import type { ModuleRules } from '../../../infra/syntax/language.ts';
import type { Import } from '../../../infra/syntax/outline.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { showPath } from '../../../util/text.ts';
import type { Change, ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { moduleName } from '../names.ts';
import type { Revision } from '../revision.ts';
import { losesLines } from '../symbols.ts';
import { staticClaim } from './claim.ts';
import { hasTwin, mayBeSupplied, mayInventNames } from './supplied.ts';

const MAX_IMPORTERS = 300;
const EXPECTED_TO_FAIL = /@ts-(expect-error|ignore)|type: ?ignore|import\/no-unresolved/;

export async function findBrokenImports(investigation: Investigation): Promise<Claim[]> {
  const { change } = investigation;
  const claims = (await possibleImporters(investigation)).map(async (path) => {
    const [rules, outline] = [languageOf(path)?.modules, await change.head.outline(path)];
    const source = await change.head.read(path);
    if (!rules || !outline || !source) return [];
    const breaks = await Promise.all(outline.imports.map((one) => breaksIn(change, rules, path, one)));
    return breaks.flat().map(({ line, certain, ...wording }) => {
      const isExcused =
        isSample(path) || source.lines.slice(Math.max(0, line - 2), line).some((text) => EXPECTED_TO_FAIL.test(text));
      return staticClaim(source, line, { ...wording, certain: certain && !isExcused });
    });
  });
  return (await Promise.all(claims)).flat();
}

async function possibleImporters({ change, index, files }: Investigation): Promise<string[]> {
  const paths = new Set<string>();
  const lostNames = new Set<string>();
  let isAnyNameAtRisk = false;
  for (const file of change.files.filter(losesLines)) {
    const { before, after, kind } = file;
    if (!before || (!languageOf(before.path)?.modules && kind === 'modified')) continue;
    const [old, current] = await exportsOf(change, file, files.get(file)?.isScanned);
    const lost = [...(old?.names ?? [])].filter((name) => !current?.names.has(name));
    const lostModules = old?.allFrom.some((from) => !current?.allFrom.includes(from));
    if (kind === 'modified' && lost.length === 0 && !lostModules) continue;
    for (const name of lost) lostNames.add(name);
    isAnyNameAtRisk ||= lostModules === true;

    const importLines = index.importsAround(moduleName(before.path), before.path, Infinity);
    // An import of `.` or `..` does not spell the module's name, and stands in or below its folder.
    const folder = before.path.replace(/[^/]*$/, '');
    const isFolderModule = !after && /(^|\/)(index|__init__)\./.test(before.path);
    const symbols = isFolderModule ? (files.get(file)?.symbols ?? []) : [];
    const below = symbols.flatMap(({ name }) => index.hits(name)).filter(({ path }) => path.startsWith(folder));
    // A name can also arrive by way of a module that passes it on.
    for (const { path } of [after ?? [], importLines, below, ...lost.map(index.hits)].flat()) paths.add(path);
  }

  const suspects: string[] = [];
  for (const path of paths) {
    const isAtRisk = (name: string) => isAnyNameAtRisk || lostNames.has(name);
    if (suspects.length < MAX_IMPORTERS && (await isWorthParsing(change, path, isAtRisk))) suspects.push(path);
  }
  return suspects;
}

/** Before and after. An import of a deleted module breaks whatever it names, and few tests export anything. */
async function exportsOf({ base, head }: Change, { before, after }: ChangedFile, isScanned = false) {
  if (
    !before ||
    !after ||
    (isScanned && languageOf(before.path)?.family === 'javascript' && !/^export\b/m.test(before.text))
  )
    return [];
  return [(await base.outline(before.path))?.exports, (await head.outline(after.path))?.exports];
}

/** Most files that spell a lost name do not import it, which their words show without a parse. */
async function isWorthParsing(change: Change, path: string, isAtRisk: (name: string) => boolean): Promise<boolean> {
  const rules = languageOf(path)?.modules;
  if (!rules?.sketchImports) return rules !== undefined;
  const oldPath = oldPathOf(change, path);
  for (const { specifier, names } of await change.head.sketchImports(path)) {
    const [oldTarget, target] = [change.base.resolve(specifier, oldPath), change.head.resolve(specifier, path)];
    if (oldTarget === undefined) continue;
    if (target === undefined) return true;
    for (const name of names.filter((one) => oldTarget !== target || isAtRisk(one))) {
      if (
        (await offers(change.head, rules, target, name)) === false &&
        (await offers(change.base, rules, oldTarget, name))
      )
        return true;
    }
  }
  return false;
}

const oldPathOf = ({ listed }: Change, path: string) => listed.find((file) => file.path === path)?.before?.path ?? path;

interface Break {
  line: number;
  title: string;
  explanation: string;
  certain: boolean;
}

async function breaksIn(change: Change, rules: ModuleRules, importer: string, imported: Import): Promise<Break[]> {
  const { base, head } = change;
  const { specifier, line, guarded } = imported;
  const oldImporter = oldPathOf(change, importer);
  const [oldTarget, target] = [rules.resolve(specifier, oldImporter, base), rules.resolve(specifier, importer, head)];
  // A folder that became a link or a submodule is an entry of its own, and what is behind it cannot be seen.
  if (oldTarget === undefined || foldersAbove(oldTarget).some(head.hasFile)) return [];
  const isSure = !guarded && rules.isSurelyLocal(specifier, importer, head);

  if (target === undefined) {
    const explanation = `\`${specifier}\` led to ${showPath(oldTarget)}, ${fateOf(change, oldTarget)}. The import now finds no file in the repository.`;
    const certain = isSure && !(await mayBeSupplied(change, oldTarget));
    return [{ line, title: `Import of \`${specifier}\` no longer resolves`, explanation, certain }];
  }

  const breaks: Break[] = [];
  for (const { name, line } of imported.names) {
    const submoduleIn = (revision: Revision, from: string) =>
      rules.submodule && rules.resolve(rules.submodule(specifier, name), from, revision);
    if (submoduleIn(head, importer) || (await offers(head, rules, target, name)) !== false) continue;
    const oldSubmodule = submoduleIn(base, oldImporter);
    if (!oldSubmodule && !(await offers(base, rules, oldTarget, name))) continue;
    const isDoubtful =
      hasTwin(head, target) ||
      (oldSubmodule ? await mayBeSupplied(change, oldSubmodule) : await mayInventNames(change));
    breaks.push({
      line,
      title:
        name === 'default'
          ? `The default export of ${posix.basename(target)} is imported, but no longer exists`
          : `\`${name}\` is imported, but no longer exists`,
      explanation: `After the change ${showPath(target)} no longer offers it, and this line still imports it from there.`,
      certain: isSure && !isDoubtful,
    });
  }
  return breaks;
}

/** `undefined` where the module's names are open-ended. */
async function offers(
  revision: Revision,
  rules: ModuleRules,
  module: string,
  name: string,
  seen = new Set<string>(),
): Promise<boolean | undefined> {
  if (!revision.hasFile(module) || seen.has(module)) return false;
  seen.add(module);
  const exports = (await revision.outline(module))?.exports;
  if (!exports || exports.names.has(name)) return exports && true;
  let answer: boolean | undefined = false;
  for (const specifier of exports.allFrom) {
    const inner = rules.resolve(specifier, module, revision);
    const found = inner === undefined ? undefined : await offers(revision, rules, inner, name, seen);
    if (found) return true;
    if (found === undefined) answer = undefined;
  }
  return answer;
}

function fateOf({ listed, head }: Change, path: string): string {
  if (head.hasFile(path)) return 'before the change moved this file';
  const renamed = listed.find(({ before }) => before?.path === path)?.after;
  return renamed ? `which the change renames to ${showPath(renamed.path)}` : 'which the change removes';
}
