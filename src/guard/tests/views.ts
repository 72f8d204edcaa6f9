// Ways to check something other than the result, while the assertion reads much the same.
import { argumentsOf, everyTerm, isSame, lastNameOf, NOTHING, part, type Term } from '../terms/term.ts';
import type { Predicate } from './claims.ts';

/** Functions whose result tells less than what they are given. */
const LOSSY =
  /^(len|round|Round|floor|ceil|trunc|int|abs|min|max|Min|Max|clamp|sorted|sort|toSorted|(frozen)?set|(Tree|BTree|Hash|LinkedHash)?Set|distinct|uniq(ue)?|bool|Boolean|type|toFixed|to(Lower|Upper)(Case)?|To(Lower|Upper)|to_(lower|upper)case|lower|upper|casefold|keys|slice|substring|filter|or|isArray|is_\w+)$/;
const ONLY_UNWRAPS = /^(unwrap|expect|get|value)/;
const MAX_DEPTH = 6;

/** Whether `view` is only a part of `whole`, or a coarser form of it. `surely` leaves out plain fields. */
export function isViewOf(view: Term, whole: Term, surely: boolean): boolean {
  const leadsTo = (of: Term, isLossy: boolean, depth: number): boolean => {
    if (depth > 0 && isSame(of, whole)) return isLossy;
    if (depth > MAX_DEPTH) return false;
    const via = (inner: Term, loses: boolean) => leadsTo(inner, isLossy || loses, depth + 1);
    if (of.kind === 'call') {
      const loses = LOSSY.test(lastNameOf(of));
      return via(part(part(of, 0), 0), loses) || (loses && argumentsOf(of).some((one) => via(one, true)));
    }
    if (of.kind === 'member' || of.kind === 'index') return via(part(of, 0), !surely && !ONLY_UNWRAPS.test(of.text));
    return (of.kind === 'other' || of.kind === 'spread' || of.kind === 'list') && via(part(of, 0), of.kind === 'other');
  };
  return whole !== NOTHING && leadsTo(view, false, 0);
}

/** The expected value comes from the very function that is checked. */
export const comparesWithItself = ({ subject, expected }: Predicate): boolean =>
  subject.kind === 'call' &&
  !LOSSY.test(lastNameOf(subject)) &&
  everyTerm(expected).some((one) => one.kind === 'call' && isSame(part(one, 0), part(subject, 0)));

const TAKES_A_DEFAULT = /^(unwrap_or|orElse|getOrDefault|get|getattr|Or)$/;

/** `total() || 3` is 3 also where there is no total. */
export const fallsBackOnExpected = ({ subject, expected }: Predicate): boolean =>
  expected !== NOTHING &&
  everyTerm(subject).some((one) => {
    const args = argumentsOf(one);
    const hasDefault = TAKES_A_DEFAULT.test(lastNameOf(one)) && args.length > Number(lastNameOf(one) === 'get');
    return (hasDefault || (one.kind === 'binary' && /^(\|\||\?\?)$/.test(one.text))) && isSame(part(one, -1), expected);
  });
