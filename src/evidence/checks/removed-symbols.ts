// A line that merely spells a removed name usually means a namesake. It counts only where something ties it to the
// declaration's old home: a qualifier, the same file or package, an import, or the owning type's name.
import { posix } from 'node:path';
import { unique } from '../../domain/collections.ts';
import { escapeRegExp } from '../../domain/text.ts';
import { type Occurrence, occurrencesOf } from '../../syntax/occurrences.ts';
import { languageOf } from '../../syntax/parser.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { IMPORT_LINE, isDistinctive, isUbiquitous, moduleName } from '../names.ts';
import type { ChangedSymbol } from '../symbols.ts';

/** A name in more files than this is too common to reason about. */
const MOST_FILES = 30;

export interface Place {
  path: string;
  line: number;
}

interface Suspect {
  path: string;
  lines: string[];
  occurrences: Occurrence[];
}

export async function usesLeft(
  investigation: Investigation,
  file: ChangedFile,
  symbol: ChangedSymbol,
): Promise<Place[]> {
  const { name, kind, owner } = symbol;
  const isLocal = owner !== undefined && owner.kind !== 'type';
  // Where the head did not parse, the declaration may only seem to be gone.
  const mayRemain = investigation.files.get(file)?.outline?.errors.length && file.after?.text.includes(name);
  if (kind === 'route' || isLocal || mayRemain || isUbiquitous(name)) return [];

  const suspects = await suspectsFor(investigation, file, name);
  const binders = suspects.filter(({ occurrences }) => occurrences.some(({ isBinding }) => isBinding));
  const isTied = tieTo(file, symbol, binders);
  return suspects.flatMap((suspect) => {
    // Testing for a macro is meant to work when it is missing.
    const isTest = ({ line }: Occurrence) => /^\s*#\s*(if|elif|undef)|\bdefined\b/.test(suspect.lines[line - 1] ?? '');
    const use = suspect.occurrences.find((one) => !one.isBinding && !isTest(one) && isTied(suspect, one));
    return use ? { path: suspect.path, line: use.line } : [];
  });
}

async function suspectsFor({ change, index }: Investigation, file: ChangedFile, name: string): Promise<Suspect[]> {
  const family = languageOf(file.before?.path ?? file.path)?.family;
  const paths = unique(index.hits(name).map(({ path }) => path)).filter((path) => languageOf(path)?.family === family);
  if (paths.length > MOST_FILES || !index.isComplete(name)) return [];
  const suspects = paths.map(async (path) => {
    const [language, source] = [languageOf(path), await change.head.read(path)];
    return language && source
      ? { path, lines: source.lines, occurrences: await occurrencesOf(language, source.text, name) }
      : [];
  });
  return (await Promise.all(suspects)).flat();
}

/** `binders` are the files that still declare or bind the name. */
function tieTo(file: ChangedFile, { name, kind, owner }: ChangedSymbol, binders: Suspect[]) {
  const home = file.before?.path ?? file.path;
  const language = languageOf(home);
  const hasPackages = language?.family === 'go' || language?.family === 'jvm';
  const hasModules = language?.modules?.exportedNames !== undefined || language?.family === 'rust';
  const isAtHome = (path: string) => path === file.path || (hasPackages && posix.dirname(path) === posix.dirname(home));
  const spells = ({ lines }: Suspect, word: string, where = /./) => {
    const whole = new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w-])`);
    return lines.some((line) => where.test(line) && whole.test(line));
  };
  const importsHome = (suspect: Suspect) => spells(suspect, moduleName(home), IMPORT_LINE);
  // The home may take the name from elsewhere and pass it on.
  const isPassedOn =
    hasModules &&
    new RegExp(`\\b${escapeRegExp(name)}\\b|\\*\\s+from|import\\s+\\*|::\\*`).test(file.after?.text ?? '');
  const isStillAtHome = binders.some(({ path }) => isAtHome(path));

  return (suspect: Suspect, { qualifier, isCall }: Occurrence): boolean => {
    if (isStillAtHome) return false;
    if (owner || kind === 'method') {
      // Another binder may be a base class that the member moved to.
      if (binders.length > 0) return false;
      if (qualifier !== undefined && qualifier === owner?.name) return true;
      const knowsOwner = isAtHome(suspect.path) || (owner !== undefined && spells(suspect, owner.name));
      return knowsOwner && isDistinctive(name) && (qualifier !== undefined || (isCall && !hasModules));
    }
    if (qualifier !== undefined) {
      const isHomeModule =
        qualifier === posix.basename(moduleName(home)) && (importsHome(suspect) || language?.family === 'rust');
      return isHomeModule && !isPassedOn;
    }
    if (binders.includes(suspect)) return false;
    // Whether an import by name still holds is for broken-imports.ts to say.
    if (hasModules) return suspect.path === file.path && !isImported(suspect, name) && (isCall || isDistinctive(name));
    if (isAtHome(suspect.path)) return (isCall || hasPackages || isDistinctive(name)) && !isImported(suspect, name);
    const isGlobal = !hasPackages && isDistinctive(name) && (isCall || kind === 'type' || importsHome(suspect));
    return binders.length === 0 && isGlobal && !isImported(suspect, name);
  };
}

/** Also finds a name on a line of its own, inside an import that spans several. */
const isImported = ({ lines, occurrences }: Suspect, name: string) =>
  occurrences.some(({ line }) => {
    const text = lines[line - 1] ?? '';
    return IMPORT_LINE.test(text) || text.replace(/\b(type|as \w+)\b|[\s,]/g, '') === name;
  });
