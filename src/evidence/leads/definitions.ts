import { isTest } from '../../domain/paths.ts';
import { COMMENT_OR_IMPORT, isDistinctive, isUbiquitous } from '../names.ts';
import type { FileSymbols } from '../symbols.ts';
import { areKin, isScaffolding, type Lead, type Origin, RANK, ranked } from './lead.ts';
import { NEAR } from './nearness.ts';

const MOST_DECLARATIONS = 100;
const LOCAL_VARIABLE = /^\s+(var|let|const)\s/;

/** The nearest definitions of a name that the changed code calls. */
export function definitionsOf(origin: Origin, name: string, calls: FileSymbols['calls']): Lead[] {
  if (isUbiquitous(name)) return [];
  const { file, nearness } = origin;
  const isReachable = (path: string) => areKin(path, file.path) && (!isScaffolding(path) || isScaffolding(file.path));
  const all = origin.investigation.index
    .declarationsAround(name, file.path, MOST_DECLARATIONS)
    .filter(
      ({ path, text }) =>
        isReachable(path) && !COMMENT_OR_IMPORT.test(text) && (path === file.path || !LOCAL_VARIABLE.test(text)),
    );
  const nearest = all.reduce((best, { path }) => Math.max(best, Math.floor(nearness(path))), 0);

  // A far match for `a.name()` is more often a namesake of some library's method than the method itself.
  const isAdded = calls.some((call) => call.isAdded);
  const isDoubtful =
    nearest < NEAR.sameFolder && (all.length > 2 || !isAdded || calls.every((call) => call.isQualified));
  const isWorthADoubt = all.length === 1 && isDistinctive(name) && isAdded && !isTest(file.path);
  if (isDoubtful && !isWorthADoubt) return [];

  const rank = (isAdded ? RANK.definition : RANK.oldDefinition) + (isDoubtful || isTest(file.path) ? RANK.aside : 0);
  const nearestOnes = all.filter(({ path }) => nearness(path) >= nearest);
  return ranked(origin, { kind: 'definition', subject: name, rank }, nearestOnes);
}
