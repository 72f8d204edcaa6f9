import { globMatcher, kindOf } from '../../domain/paths.ts';
import type { Lens } from '../../infra/config/lenses.ts';
import { memoize } from '../../util/collections.ts';
import type { Row } from '../evidence/diff-rows.ts';
import { namesOf } from '../evidence/names.ts';
import type { Unit } from '../evidence/units.ts';

/** Longer lines are generated, and would make a careless pattern slow. */
const MAX_LINE_LENGTH = 2000;

const matcherOf = memoize((globs: string) => globMatcher(JSON.parse(globs), { ignoreCase: true }));

/** The lenses that a unit's paths, old or new, or its changed lines call for. */
export function lensesFor(unit: Unit, lenses: readonly Lens[]): Lens[] {
  const paths = unit.flatMap(({ file }) => namesOf(file));
  const rows = unit.filter(({ file }) => kindOf(file.path) !== 'prose').map((part) => part.rows);
  return lenses.filter((lens) => {
    if (paths.some(matcherOf(JSON.stringify(lens.paths)))) return true;
    const telling = lens.content && new RegExp(lens.content, 'i');
    const isTelling = ({ mark, text }: Row) =>
      (mark === '+' || mark === '-') && telling && telling.test(text.slice(0, MAX_LINE_LENGTH));
    return Boolean(telling) && rows.some((some) => some.some(isTelling));
  });
}
