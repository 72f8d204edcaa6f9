// References found by name alone. A dependency or a build step could still supply the name, so none is certain.
import { posix } from 'node:path';
import { unique } from '../../domain/collections.ts';
import type { Claim } from '../../domain/finding.ts';
import { isTest, kindOf } from '../../domain/paths.ts';
import { escapeRegExp, listSome, showPath } from '../../domain/text.ts';
import { linesUsing } from '../../syntax/outline.ts';
import { languageOf } from '../../syntax/parser.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';
import { isDistinctive, isUbiquitous } from '../names.ts';
import type { ChangedSymbol } from '../symbols.ts';
import { staticClaim } from './claim.ts';

/** A name in more files than this is too common to reason about. */
const MOST_FILES = 30;

interface Place {
  path: string;
  line: number;
}

/** `reported` holds the broken imports, whose files need no second finding for the same name. */
export async function findStaleReferences(investigation: Investigation, reported: readonly Claim[]): Promise<Claim[]> {
  const { change, files } = investigation;
  const claimAt = async ([first, ...rest]: Place[], title: string, cause: string) => {
    const source = first && (await change.head.read(first.path));
    if (!first || source?.form !== 'text') return [];
    const others =
      rest.length > 0
        ? ` So does ${listSome(
            rest.map(({ path, line }) => `${showPath(path)}:${line}`),
            5,
          )}.`
        : '';
    return [
      staticClaim(source, first.line, {
        certain: false,
        title,
        explanation: `${cause} This line still refers to it.${others}`,
      }),
    ];
  };

  const claims: Claim[] = [];
  for (const file of change.files) {
    const oldPath = showPath(file.before?.path ?? file.path);
    for (const symbol of files.get(file)?.symbols.filter(({ change }) => change === 'removed') ?? []) {
      const uses = (await usesLeft(investigation, file, symbol)).filter(
        ({ path }) => !reported.some((claim) => claim.path === path),
      );
      const cause = `The change removes the ${symbol.kind} \`${symbol.name}\` from ${oldPath}, and no other declaration of it was found.`;
      claims.push(...(await claimAt(uses, `\`${symbol.name}\` is still used after its removal`, cause)));
    }
    if (file.kind === 'deleted' || file.kind === 'renamed') {
      const cause = `The change ${file.after ? `renames ${oldPath} to ${showPath(file.path)}` : `deletes ${oldPath}`}.`;
      claims.push(
        ...(await claimAt(mentionsLeft(investigation, file), `${oldPath} is still named after its removal`, cause)),
      );
    }
  }
  // Two types can lose a method of one name.
  return [...new Map(claims.map((claim) => [`${claim.title} ${claim.path}:${claim.startLine}`, claim])).values()];
}

async function usesLeft({ change, index }: Investigation, file: ChangedFile, symbol: ChangedSymbol): Promise<Place[]> {
  const { name, kind, owner } = symbol;
  const language = languageOf(file.path);
  const isLocal = owner !== undefined && owner.kind !== 'type';
  if (!language || kind === 'route' || isLocal || isUbiquitous(name) || !index.isComplete(name)) return [];
  if (kind === 'method' && (!isDistinctive(name) || isTest(file.path))) return [];

  // Where modules list their names, a top-level one reaches another file only through an import, or as a member.
  const hasModuleScope = language.modules?.exportedNames !== undefined && kind !== 'method';
  const candidates = unique(index.hits(name).map(({ path }) => path)).filter(
    (path) => languageOf(path)?.family === language.family,
  );
  // A name that a build file or a template also holds may be generated from there.
  const mayBeGenerated = index.hits(name).some(({ path }) => !languageOf(path) && kindOf(path) === 'code');
  if (candidates.length > MOST_FILES || (kind === 'constant' && mayBeGenerated)) return [];

  const uses: Place[] = [];
  for (const path of candidates) {
    const [source, outline] = [await change.head.read(path), await change.head.outline(path)];
    if (!source || !outline) continue;
    const declares = outline.declarations.some((declaration) => declaration.name === name);
    // Whether such an import still holds is for broken-imports.ts to say.
    if (hasModuleScope && outline.imports.some(({ names }) => names.some((one) => one.name === name))) continue;
    if (declares && !hasModuleScope) return [];
    if (declares || (hasModuleScope && !(await reaches(change, path, file, source.text, name)))) continue;

    // Elsewhere, a bare call to a name that a method had is some other function.
    const called = outline.calls
      .filter((call) => call.name === name && (kind !== 'method' || path === file.path || call.isQualified))
      .map(({ line }) => line);
    const isCallable = kind === 'function' || kind === 'method';
    const lines = isCallable ? called : await linesUsing(languageOf(path) ?? language, source.text, name);
    // Testing for a macro is meant to work when it is missing.
    const line = lines.find((at) => !/^\s*#\s*(if|elif|undef)|\bdefined\b/.test(source.lines[at - 1] ?? ''));
    if (line !== undefined) uses.push({ path, line });
  }
  return uses;
}

/** Whether `name` in `path` can only mean the one that `file` had. */
async function reaches(
  { head, base }: Investigation['change'],
  path: string,
  file: ChangedFile,
  text: string,
  name: string,
) {
  const word = escapeRegExp(name);
  if (path === file.path)
    return !new RegExp(`\\b(import|const|let|var|as)\\b[^;=()]*\\b${word}\\b|\\b${word}\\s*=[^=]`).test(text);
  const rules = languageOf(path)?.modules;
  const imports = (await head.outline(path))?.imports ?? [];
  const specifiers = imports.flatMap(({ specifier, names }) => [
    specifier,
    ...names.flatMap((one) => rules?.submodule?.(specifier, one.name) ?? []),
  ]);
  const importsFile = specifiers.some((specifier) => rules?.resolve(specifier, path, base) === file.before?.path);

  const isStillThere = new RegExp(`\\b${word}\\b|\\*\\s+from|import\\s+\\*`).test(file.after?.text ?? '');
  return importsFile && !isStillThere;
}

/** Manifests, workflows and scripts that spell the old path, from the root or from their own folder. */
function mentionsLeft({ index }: Investigation, { before }: ChangedFile): Place[] {
  const oldPath = before?.path ?? '';
  return index.hits(posix.basename(oldPath)).filter(({ path, text }) => {
    if (languageOf(path) || kindOf(path) === 'prose' || /ignore$/.test(path) || /^\s*(#|\/\/)/.test(text)) return false;
    const spellings = unique([oldPath, posix.relative(posix.dirname(path), oldPath)]).map(escapeRegExp);
    return (
      /[./]/.test(oldPath) && new RegExp(`(?<![\\w./-])(\\./)?(${spellings.join('|')})(?![\\w/-]|\\.\\w)`).test(text)
    );
  });
}
