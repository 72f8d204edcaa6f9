import { isTest } from '../../../domain/paths.ts';
import type { Hit } from '../../../infra/git/objects.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import type { NameIndex } from '../name-search.ts';
import { COMMENT_OR_IMPORT, isCommon, isDistinctive, isUbiquitous, moduleName } from '../names.ts';
import type { ChangedCall } from '../symbols.ts';
import { areKin, isHeader, isScaffolding, type Lead, type LeadOrigin, RANK, ranked } from './lead.ts';
import { NEAR } from './nearness.ts';

const MAX_DECLARATIONS = 100;
/** What is called more often than this, such as a logger, holds no surprise. */
const MAX_USES = 200;
const LOCAL_VARIABLE = /^\s+(var|let|const)\s/;
/** In these, every declaration has a keyword. */
const KEYWORD_FAMILIES = /^(python|rust|ruby|php)$/;
const KEYWORD = /\b(def|class|module|fn|function|struct|enum|trait|interface|type|const|static|let|macro_rules)\b/;

/** The lines that may declare a name for the code at `from`. */
export function declarationsOf(index: NameIndex, name: string, from: string): Hit[] {
  const all = index
    .declarationsAround(name, from, MAX_DECLARATIONS)
    .filter(({ path, text }) => !COMMENT_OR_IMPORT.test(text) && (path === from || !LOCAL_VARIABLE.test(text)))
    .filter(({ path, text }) => KEYWORD.test(text) || !KEYWORD_FAMILIES.test(languageOf(path)?.family ?? ''))
    .filter(({ path, text }) => path === from || !(path.endsWith('.c') && text.startsWith('static ')));
  // A prototype says less than the body that it stands for.
  const isPrototype = ({ path, text }: Hit) =>
    languageOf(path)?.family === 'c' && (isHeader(path) ? !/^\s*#|\binline\b|\{/.test(text) : /\);\s*$/.test(text));
  return all.every(isPrototype) ? all : all.filter((hit) => !isPrototype(hit));
}

/** The definitions of a name that the changed code calls, or no longer calls. */
export function definitionsOf(origin: LeadOrigin, name: string, calls: ChangedCall[]): Lead[] {
  if (isUbiquitous(name)) return [];
  const { file, investigation } = origin;
  const isOnReceiver = calls.every((call) => call.isQualified);
  const isRemoved = calls.every((call) => call.change === 'removed');
  const isChanged = calls.some((call) => call.change !== 'kept');
  // C links a function by its name alone, so its body is as near as the header that is included.
  const nearness = (path: string) =>
    Math.max(origin.nearness(path), path.endsWith('.c') && !isCommon(name) ? NEAR.linkedByImport : 0);
  const isReachable = ({ path, text }: Hit) => {
    if (!areKin(path, file.path) || (isScaffolding(path) && !isScaffolding(file.path))) return false;
    if (nearness(path) >= NEAR.linkedByImport) return true;
    // With no import, `a.load()` is some library's, and no test calls what a far one declares.
    const isFree = /^\S/.test(text) && !/^func \(|\w(::|\.)\w+\(/.test(text);
    if (isCommon(name) && (isOnReceiver ? isFree : /^\s*#\s*define\b/.test(text))) return false;
    return nearness(path) >= NEAR.sameFolder || !(isCommon(name) || isTest(path));
  };
  const inReach = declarationsOf(investigation.index, name, file.path).filter(isReachable);
  const declared = calls.some((call) => call.isQualified) ? inReach : throughImport(origin, name, inReach);
  const all = declared.filter((hit) => calls.some((call) => canMean(origin, call, hit, declared.length)));
  const nearest = all.reduce((best, { path }) => Math.max(best, Math.floor(nearness(path))), 0);

  // A far match for `a.name()` is more often a namesake of some library's method than the method itself.
  const isDoubtful = nearest < NEAR.sameFolder && (all.length > 2 || !isChanged || isOnReceiver);
  const isWorthADoubt = all.length === 1 && isDistinctive(name) && isChanged && !isTest(file.path);
  const isEverywhere = investigation.index.hits(name).length > MAX_USES;
  if ((isDoubtful && !isWorthADoubt) || (isEverywhere && !isChanged)) return [];

  const distance = calls.reduce((least, call) => Math.min(least, call.distance), Infinity);
  const rank =
    (isChanged ? RANK.definition : RANK.oldDefinition + distance / 5) +
    (isDoubtful || isEverywhere || isTest(file.path) ? RANK.aside : 0);
  const nearestOnes = all.filter(({ path }) => nearness(path) >= nearest);
  return ranked(origin, { kind: isRemoved ? 'dropped' : 'definition', subject: name, rank }, nearestOnes);
}

/** Where the file imports a name, the declarations that the import can lead to. */
function throughImport({ file, investigation }: LeadOrigin, name: string, all: Hit[]): Hit[] {
  const imports = investigation.files.get(file)?.outline?.imports ?? [];
  const specifier = imports.find(({ names }) => names.some((one) => one.name === name))?.specifier;
  if (specifier === undefined) return all;
  const source = investigation.change.head.resolve(specifier, file.path);
  const there = all.filter(({ path }) => path === source);
  // A module may pass the name on from another, and a package's name may stand for a folder of this repository.
  return there.length > 0 ? there : source || isDistinctive(name) || /^[@~#]/.test(specifier) ? all : [];
}

/** Whether the way that a call is written lets it mean a declaration, of which there are `namesakes`. */
function canMean({ file, investigation }: LeadOrigin, call: ChangedCall, { path, text }: Hit, namesakes: number) {
  const { name, receiver = '' } = call;
  if (!call.isQualified) {
    // In these a bare name is never a method, and is declared in the file or imported into it.
    const needsImport = /^(python|rust|javascript)$/.test(languageOf(path)?.family ?? '');
    return path === file.path || !needsImport || /^\S/.test(text);
  }
  if (
    /^(self|this|cls|super)$/i.test(receiver) ||
    receiver.toLowerCase() === moduleName(path).split('/').at(-1)?.toLowerCase()
  )
    return true;
  const types = /^[A-Z][a-z]/.test(receiver) ? investigation.index.declarationsAround(receiver, path, 20) : [];
  if (types.length > 0) return types.some((type) => type.path === path) || (isDistinctive(name) && namesakes === 1);
  // The receiver's type is unknown, so the name alone has to tell.
  return !isCommon(name) && namesakes <= (isDistinctive(name) ? 4 : 1);
}

/** What a removed call did, where the change also deletes the callee and another unit's diff shows that. */
export function deletedDefinitionsOf({ investigation, file }: LeadOrigin, name: string): Lead[] {
  if (!isDistinctive(name)) return [];
  return (investigation.deleted.get(name) ?? [])
    .filter(({ path }) => areKin(path, file.path))
    .slice(0, 1)
    .map(({ path, line }) => ({ kind: 'dropped', subject: name, path, line, side: 'base', rank: RANK.definition }));
}
