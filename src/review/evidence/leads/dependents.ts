import { posix } from 'node:path';
import { isTest } from '../../../domain/paths.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { unique } from '../../../util/collections.ts';
import { showPath } from '../../../util/text.ts';
import { targetOf, User } from '../contact.ts';
import { COMMENT_OR_IMPORT, isDistinctive, moduleName, spells } from '../names.ts';
import { isScaffolding, type Lead, type LeadOrigin, RANK } from './lead.ts';
import { NEAR } from './nearness.ts';

const MAX_FILES = 200;
const MAX_FILES_FOR_A_WORD = 20;
const MAX_LINES_A_FILE = 4;

/** Where files that were read in an earlier review, and are not read again, use one that is read now. */
export async function dependentsOf({ investigation, file, nearness }: LeadOrigin): Promise<Lead[]> {
  const { change, files, index, since } = investigation;
  if (!since) return [];
  const moved = since.movement?.readable.get(file.path)?.target ?? { paths: [], names: [] };
  const whole = targetOf(file, files.get(file));
  const target = { paths: unique([...moved.paths, ...whole.paths]), names: unique([...moved.names, ...whole.names]) };
  const spelling = (name: string) =>
    unique(index.hits(name).map(({ path }) => path)).filter((path) => since.carried.has(path));
  // A word that is all over the place says little, so those files count only if they name the module.
  const names = isTest(file.path) ? [] : target.names;
  const byName = names
    .map(spelling)
    .filter((paths, at) => paths.length <= MAX_FILES_FOR_A_WORD || isDistinctive(names[at] ?? ''));
  const byModule = target.paths.flatMap((path) => [moduleName(path), posix.basename(path)]).map(spelling);
  const inPackage = languageOf(file.path)?.modules
    ? []
    : names.flatMap(spelling).filter((path) => nearness(path) >= NEAR.sameFolder);
  const candidates = unique([...byName, ...byModule, inPackage].flat())
    .sort((a, b) => nearness(b) - nearness(a))
    .slice(0, MAX_FILES);

  const leads = candidates.map(async (path) => {
    const lines = (await change.head.read(path))?.lines ?? [];
    const ties = new User(change, path, lines).tiesTo(target);
    const latest = ties.filter((name) => moved.names.includes(name));
    // Uses of what this push changed come first, and a bare import last.
    const weightOf = (text: string) =>
      COMMENT_OR_IMPORT.test(text) ? 2 : latest.some((name) => spells(text, name)) ? 0 : 1;
    return lines
      .flatMap((text, at) => (ties.some((name) => spells(text, name)) ? { line: at + 1, weight: weightOf(text) } : []))
      .sort((a, b) => a.weight - b.weight)
      .slice(0, MAX_LINES_A_FILE)
      .map(({ line, weight }, turn): Lead => {
        const rank =
          (turn === 0 ? RANK.dependent : RANK.altered + turn) + weight + (isScaffolding(path) ? RANK.afterCallers : 0);
        return { kind: 'dependent', subject: showPath(file.path), path, line, rank };
      });
  });
  return (await Promise.all(leads)).flat();
}
