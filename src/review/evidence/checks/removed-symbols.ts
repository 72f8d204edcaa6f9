// A line that merely spells a removed name usually means a namesake. It counts only where something ties it to the
// declaration's old home: a qualifier, the same file or package, an import, or the owning type's name.
import { posix } from 'node:path';
import type { Occurrence } from '../../../infra/syntax/occurrences.ts';
import { occurrencesOf } from '../../../infra/syntax/occurrences.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { groupBy, memoize } from '../../../util/collections.ts';
import { escapeRegExp } from '../../../util/text.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { IMPORT_LINE, isDistinctive, isUbiquitous, moduleName } from '../names.ts';
import type { Revision } from '../revision.ts';
import type { ChangedSymbol } from '../symbols.ts';
import { isOwnerKnown, placesToParse } from './suspects.ts';

export interface ReferencePlace {
  path: string;
  line: number;
}

interface Suspect {
  path: string;
  lines: string[];
  occurrences: Occurrence[];
}

/** Returns the way to find what still uses a removed declaration. Each file is parsed once, for all of them. */
export function removedSymbolFinder(
  investigation: Investigation,
): (file: ChangedFile, symbol: ChangedSymbol) => Promise<ReferencePlace[]> {
  const { change, files } = investigation;
  const removed = [...files].flatMap(([file, { symbols }]) =>
    symbols
      .filter(({ change }) => change === 'removed')
      .map((symbol) => [symbol, placesToParse(investigation, file, symbol)] as const),
  );
  const pathsOf = new Map(removed);
  const wanted = groupBy(
    removed.flatMap(([{ name }, paths]) => paths.map((path) => ({ name, path }))),
    ({ path }) => path,
  );
  const namesIn = memoize(async (path: string) => {
    const source = await change.head.read(path);
    const names = new Set(wanted.get(path)?.map(({ name }) => name));
    const occurrences = source ? await occurrencesOf(path, source.text, names) : [];
    return { lines: source?.lines ?? [], byName: groupBy(occurrences, ({ name }) => name) };
  });

  return async (file, symbol) => {
    const { name } = symbol;
    const paths = pathsOf.get(symbol) ?? [];
    if (paths.length === 0) return [];
    if (symbol.owner && !(await isOwnerKnown(change.head, file, symbol.owner.name, paths))) return [];
    const suspects: Suspect[] = [];
    for (const path of paths) {
      const { lines, byName } = await namesIn(path);
      const occurrences = byName.get(name) ?? [];
      // A member that anything else declares may have moved there.
      if (symbol.owner && occurrences.some(({ isBinding }) => isBinding)) return [];
      suspects.push({ path, lines, occurrences });
    }
    const isTied = tieTo(
      change.head,
      file,
      symbol,
      suspects.filter(({ occurrences }) => occurrences.some(({ isBinding }) => isBinding)),
    );
    return suspects.flatMap((suspect) => {
      // Testing for a macro is meant to work when it is missing.
      const isTest = ({ line }: Occurrence) =>
        /^\s*#\s*(if|elif|undef)|\bdefined\b/.test(suspect.lines[line - 1] ?? '');
      const use = suspect.occurrences.find((one) => !one.isBinding && !isTest(one) && isTied(suspect, one));
      return use ? { path: suspect.path, line: use.line } : [];
    });
  };
}

/** `binders` are the files that still declare or bind the name. */
function tieTo(head: Revision, file: ChangedFile, { name, kind, owner }: ChangedSymbol, binders: Suspect[]) {
  const home = file.before?.path ?? file.path;
  const language = languageOf(home);
  const hasPackages = language?.family === 'go' || language?.family === 'jvm';
  const hasModules = language?.modules?.exportedNames !== undefined || language?.family === 'rust';
  const isAtHome = (path: string) =>
    path === file.path || (hasPackages && [home, file.path].map(posix.dirname).includes(posix.dirname(path)));
  const spells = (lines: string[], word: string, where = /./) => {
    const whole = new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w-])`);
    return lines.some((line) => whole.test(line) && where.test(line));
  };
  const homeModule = moduleName(home);
  const homePackage = file.before?.text.match(/^package [\w.]*?(\w+);?\s*$/m)?.[1];
  const importsHome = (suspect: Suspect) => spells(suspect.lines, homeModule, IMPORT_LINE);
  // The home may take the name from elsewhere and pass it on.
  const passesOn = new RegExp(`\\b${escapeRegExp(name)}\\b|\\*\\s+from|import\\s+\\*|::\\*|\\.\\.\\.`);
  const isPassedOn = hasModules && !owner && passesOn.test(file.after?.text ?? '');
  const isStillAtHome = binders.some(({ path }) => isAtHome(path));

  /** The code itself says where the name should be. */
  const pointsHome = (suspect: Suspect, { qualifier, inImport }: Occurrence) => {
    if (owner) return qualifier === owner.name && binders.length === 0;
    if (language?.family === 'jvm')
      return inImport !== undefined && qualifier !== undefined && qualifier === homePackage;
    if (language?.family === 'rust')
      return qualifier === homeModule || (inImport?.includes(`::${homeModule}::{`) ?? false);
    // Imports of a deleted module, and imports by name other than `require`, are for broken-imports.ts.
    if (hasModules && !file.after) return false;
    const required = inImport?.match(/require\(["'](.+)["']\)/)?.[1];
    if (inImport)
      return required !== undefined && language?.modules?.resolve(required, suspect.path, head) === file.path;
    return qualifier === posix.basename(homeModule) && importsHome(suspect);
  };

  return (suspect: Suspect, occurrence: Occurrence): boolean => {
    const { qualifier, isCall } = occurrence;
    if (isStillAtHome || (isPassedOn && suspect.path !== file.path)) return false;
    if (pointsHome(suspect, occurrence)) return true;
    if (isUbiquitous(name) || binders.includes(suspect) || suspect.occurrences.some(({ inImport }) => inImport))
      return false;

    if (owner || kind === 'method') {
      // Another binder may be a base class that the member moved to.
      const knowsOwner = isAtHome(suspect.path) || (owner !== undefined && spells(suspect.lines, owner.name));
      return (
        binders.length === 0 &&
        knowsOwner &&
        isDistinctive(name) &&
        (qualifier !== undefined || (isCall && !hasModules))
      );
    }
    // Without modules or packages, a declaration anywhere else serves as well.
    if (qualifier !== undefined || (!hasPackages && !hasModules && binders.length > 0)) return false;
    if (isAtHome(suspect.path)) return isCall || hasPackages || isDistinctive(name);
    const isGlobal = !hasPackages && !hasModules && isDistinctive(name);
    return isGlobal && (isCall || kind === 'type' || importsHome(suspect));
  };
}
