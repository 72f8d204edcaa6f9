import { posix } from 'node:path';
import { holds } from '../../../domain/citation.ts';
import { isTest, kindOf } from '../../../domain/paths.ts';
import type { Hit } from '../../../infra/git/objects.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { groupBy } from '../../../util/collections.ts';
import { escapeRegExp, oneLine } from '../../../util/text.ts';
import { changedLines, isAddedLine } from '../change.ts';
import {
  COMMENT_OR_IMPORT,
  isCommon,
  isDistinctive,
  isUbiquitous,
  mayDeclare,
  moduleName,
  searchName,
  spells,
} from '../names.ts';
import type { ChangedSymbol } from '../symbols.ts';
import { EXIT, signatureAt } from './blocks.ts';
import { areKin, isDocumentation, isHeader, isScaffolding, type Lead, type LeadOrigin, RANK, ranked } from './lead.ts';
import { NEAR } from './nearness.ts';

const MAX_HITS_IF_NEW = 40;
/** A line that only passes a name on: `export { a } from './a'`, or a row of a package's list of exports. */
const RE_EXPORT = /^export .* from ['"]|^\s*pub use /;
const NAME_ALONE = /^\s*['"]?\w+['"]?,?\s*$/;
/** One with braces may hold code. */
const PLAIN_STRING = /(?<!\w)(['"])[^'"{]*\1/g;
/** A type that is named more often than this is understood through its fields, and not through a few of its users. */
const MAX_USES_OF_A_TYPE = 40;

/** The callers and tests of a changed declaration, and the settings that name it. */
export function usesOf(origin: LeadOrigin, symbol: ChangedSymbol): Lead[] {
  const home = origin.file.path;
  const name = searchName(symbol);
  // The language calls these, and every type has its own.
  if (/^__\w+__$/.test(name) && symbol.kind === 'method') return [];
  if (isTest(home) && (symbol.kind === 'route' || isUbiquitous(name))) return [];
  // In a large change, whatever uses a new file is itself in some unit's diff, so the nearest few will do.
  const isNew = symbol.change === 'added' && origin.investigation.files.get(origin.file)?.isScanned;
  if ((isNew && isTest(home)) || (!origin.file.after && hasMoved(origin, name))) return [];
  const all = isNew ? origin.investigation.index.hitsAround(name, home, MAX_HITS_IF_NEW) : origin.hits(name);
  const isPassedOn = ({ path, text }: Hit) =>
    symbol.change !== 'removed' &&
    (RE_EXPORT.test(text) || (NAME_ALONE.test(text) && /(^|\/)(__init__|index|mod)\.\w+$/.test(path)));
  const isOwnLine = ({ path, line }: Hit) => path === home && symbol.change !== 'removed' && holds(symbol, line);
  const hits = all.filter(
    (hit) => !isOwnLine(hit) && !isPassedOn(hit) && !COMMENT_OR_IMPORT.test(hit.text) && !isInComment(hit.text, name),
  );

  if (symbol.kind === 'type' && symbol.change === 'altered' && hits.length > MAX_USES_OF_A_TYPE) return [];

  const subject = `\`${oneLine(symbol.kind === 'route' ? symbol.name : name)}\``;
  const rank =
    (keepsContract(origin, symbol) ? RANK.alteredWithin : RANK[symbol.change]) + (isTest(home) ? RANK.aside : 0);
  const [likely, doubtful] = symbol.kind === 'route' ? [requestsTo(name, hits), []] : sortByDoubt(origin, symbol, hits);
  const telling = isDistinctive(name) ? name : symbol.kind === 'route' ? `/${name}` : moduleName(home);
  // An entry point is written `cli:main`. Elsewhere on the line, such a word is anyone's.
  const isWordAlone = symbol.kind !== 'route' && !isDistinctive(name);
  const spelling = new RegExp(escapeRegExp(telling) + (isWordAlone ? `\\W{1,2}${escapeRegExp(name)}\\b` : ''));
  const inSettings = hits.filter(
    ({ path, text }) =>
      spelling.test(text) &&
      !languageOf(path) &&
      kindOf(path) !== 'prose' &&
      !isDocumentation(path) &&
      !isScaffolding(path) &&
      !isTest(home),
  );
  return [
    ...callersAndTests(origin, subject, rank, likely),
    ...callersAndTests(origin, subject, isDistinctive(name) ? rank + RANK.aside : RANK.listedOnly, doubtful),
    ...ranked(origin, { kind: 'mention', subject, rank: rank + RANK.afterCallers }, inSettings),
  ];
}

function keepsContract({ file }: LeadOrigin, symbol: ChangedSymbol): boolean {
  if (symbol.change !== 'altered' || !/^(function|method)$/.test(symbol.kind)) return false;
  const own = { ...file, edits: file.edits.filter(({ newStart }) => holds(symbol, newStart)) };
  const changed = [...changedLines(own, 'base'), ...changedLines(own, 'head')];
  const isInSignature = signatureAt(file.after?.lines ?? [], symbol.nameLine).some((line) => isAddedLine(file, line));
  return !isInSignature && !changed.some((text) => EXIT.test(text));
}

/** Where a large change deletes one copy of some code, users of its names mean the other, unless they import this one. */
function hasMoved({ investigation, file, nearness, hits }: LeadOrigin, name: string): boolean {
  const { files, index } = investigation;
  return (
    files.get(file)?.isScanned === true &&
    index
      .declarationsAround(name, file.path, 20)
      .some(({ path, text }) => /^\S/.test(text) && areKin(path, file.path)) &&
    !hits(name).some(({ path }) => nearness(path) >= NEAR.linkedByImport)
  );
}

function isInComment(text: string, name: string): boolean {
  const start = text.search(/\s(\/\/|#)\s/);
  return start >= 0 && start < text.indexOf(name);
}

export function callersAndTests(origin: LeadOrigin, subject: string, rank: number, hits: Hit[]): Lead[] {
  const inTests = groupBy(hits, ({ path }) => isScaffolding(path));
  return [
    ...ranked(origin, { kind: 'caller', subject, rank }, inTests.get(false) ?? []),
    ...ranked(origin, { kind: 'test', subject, rank: rank + RANK.afterCallers }, inTests.get(true) ?? []),
  ];
}

/** A route is called over HTTP, from any language. */
const requestsTo = (route: string, hits: Hit[]) =>
  hits.filter(({ path, text }) => languageOf(path) && [...'/\'"`'].some((start) => text.includes(start + route)));

/** Where a name has other owners or is an everyday word, only files near the change are likely to mean this one. */
function sortByDoubt(origin: LeadOrigin, symbol: ChangedSymbol, hits: Hit[]): [likely: Hit[], doubtful: Hit[]] {
  const { file, nearness } = origin;
  const name = searchName(symbol);
  const canReach = reachOf(origin, symbol);
  // Overloads and other implementations come after the calls.
  const isUse = shapeOfUse(file.path, symbol);
  const reachable = hits.filter((hit) => areKin(hit.path, file.path) && canReach(hit.path) && isUse(hit));
  const declaring = groupBy(reachable, ({ text }) => mayDeclare(name, text));
  // A prototype matters once its function is gone, and a method's overrides are found through its type.
  const others = (declaring.get(true) ?? []).filter(
    ({ path }) => symbol.change === 'removed' || (!isHeader(path) && isDistinctive(name) && !isCommon(name)),
  );
  const uses = [...(declaring.get(false) ?? []), ...others];

  const isAmbiguous = declaring.has(true) || isCommon(name) || (!isDistinctive(name) && uses.length > 20);
  if (!isAmbiguous) return [uses, []];
  const importers = new Set(origin.importsOf(name).map(({ path }) => path));
  const byLikelihood = groupBy(uses, ({ path }) => importers.has(path) || nearness(path) >= NEAR.sameFolder);
  return [byLikelihood.get(true) ?? [], byLikelihood.get(false) ?? []];
}

/** An everyday word stands for a function only where it is written as one, and a constructor only where it runs. */
function shapeOfUse(home: string, symbol: ChangedSymbol): (hit: Hit) => boolean {
  const name = searchName(symbol);
  const isConstructor = name !== symbol.name;
  if (!/^(function|method)$/.test(symbol.kind) || (isDistinctive(name) && !isConstructor)) return () => true;
  const [word, module] = [name, posix.basename(moduleName(home))].map(escapeRegExp);
  const called = new RegExp(`\\b${word}(\\.new\\b|!?[(<])`);
  const member = new RegExp(`(\\.|->|::)${word}\\b`);
  const inModule = new RegExp(`\\b(${module}|self|this)(\\.|->|::)${word}\\b`);
  const passed = new RegExp(`[(,<@]\\s*${word}\\s*[,)/>]|[<@]${word}\\b`);
  const isInValue = /^(javascript|ruby)$/.test(languageOf(home)?.family ?? '');
  return (hit) => {
    const text = hit.text.replace(PLAIN_STRING, '');
    if (!spells(text, name)) return false;
    if (isConstructor) return called.test(text);
    if (inModule.test(text)) return true;
    if (symbol.kind === 'method') return called.test(text) || (isInValue && member.test(text));
    return member.test(text) ? isInValue && called.test(text) : called.test(text) || passed.test(text) || isInValue;
  };
}

/** Which files can mean this symbol at all. */
function reachOf({ investigation, file, nearness }: LeadOrigin, symbol: ChangedSymbol): (path: string) => boolean {
  const { name, kind, owner, change } = symbol;
  const folder = posix.dirname(file.path);
  if (languageOf(file.path)?.isPackagePrivate?.(name)) return (path) => posix.dirname(path) === folder;
  const header = (change === 'removed' ? file.before : file.after)?.lines[symbol.startLine - 1];
  if (file.path.endsWith('.c') && header?.startsWith('static ')) return (path) => path === file.path;
  if (file.path.endsWith('conftest.py')) return (path) => folder === '.' || path.startsWith(`${folder}/`);

  const offered = investigation.files.get(file)?.outline?.exports?.names;
  const isUnexported = !owner && kind !== 'method' && change !== 'removed' && offered?.size && !offered.has(name);
  if (isUbiquitous(name) || isTest(file.path) || isUnexported) return (path) => nearness(path) >= NEAR.linkedByImport;
  const isLocal = owner !== undefined && owner.kind !== 'type';
  return (path) => !isLocal || nearness(path) >= NEAR.sameFolder;
}
