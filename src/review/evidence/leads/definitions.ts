import { isTest } from '../../../domain/paths.ts';
import type { Hit } from '../../../infra/git/objects.ts';
import type { NameIndex } from '../name-search.ts';
import { COMMENT_OR_IMPORT, isCommon, isDistinctive, isUbiquitous } from '../names.ts';
import type { FileSymbols } from '../symbols.ts';
import { areKin, isScaffolding, type Lead, type LeadOrigin, RANK, ranked } from './lead.ts';
import { NEAR } from './nearness.ts';

const MAX_DECLARATIONS = 100;
const LOCAL_VARIABLE = /^\s+(var|let|const)\s/;

/** The lines that may declare a name for the code at `from`. */
export const declarationsOf = (index: NameIndex, name: string, from: string): Hit[] =>
  index
    .declarationsAround(name, from, MAX_DECLARATIONS)
    .filter(({ path, text }) => !COMMENT_OR_IMPORT.test(text) && (path === from || !LOCAL_VARIABLE.test(text)));

/** The nearest definitions of a name that the changed code calls. */
export function definitionsOf(origin: LeadOrigin, name: string, calls: FileSymbols['calls']): Lead[] {
  if (isUbiquitous(name)) return [];
  const { file, nearness } = origin;
  const isOnReceiver = calls.every((call) => call.isQualified);
  const isReachable = ({ path, text }: Hit) => {
    if (!areKin(path, file.path) || (isScaffolding(path) && !isScaffolding(file.path))) return false;
    if (nearness(path) >= NEAR.linkedByImport) return true;
    // With no import, `a.load()` is some library's, and no test calls what a far one declares.
    const isFree = /^\S/.test(text) && !/^func \(|\w(::|\.)\w+\(/.test(text);
    if (isCommon(name) && (isOnReceiver ? isFree : /^\s*#\s*define\b/.test(text))) return false;
    return nearness(path) >= NEAR.sameFolder || !(isCommon(name) || isTest(path));
  };
  const all = declarationsOf(origin.investigation.index, name, file.path).filter(isReachable);
  const nearest = all.reduce((best, { path }) => Math.max(best, Math.floor(nearness(path))), 0);

  // A far match for `a.name()` is more often a namesake of some library's method than the method itself.
  const isAdded = calls.some((call) => call.isAdded);
  const isDoubtful = nearest < NEAR.sameFolder && (all.length > 2 || !isAdded || isOnReceiver);
  const isWorthADoubt = all.length === 1 && isDistinctive(name) && isAdded && !isTest(file.path);
  if (isDoubtful && !isWorthADoubt) return [];

  const rank = (isAdded ? RANK.definition : RANK.oldDefinition) + (isDoubtful || isTest(file.path) ? RANK.aside : 0);
  const nearestOnes = all.filter(({ path }) => nearness(path) >= nearest);
  return ranked(origin, { kind: 'definition', subject: name, rank }, nearestOnes);
}
