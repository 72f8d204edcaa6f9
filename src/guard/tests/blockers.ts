import { surplus } from '../../util/collections.ts';
import { everyTerm, NOTHING } from '../terms/term.ts';
import { wordsIn } from '../terms/values.ts';
import { type Blocker, isLive } from './model.ts';

const alternativesIn = ({ condition = NOTHING }: Blocker) =>
  everyTerm(condition).reduce(
    (count, { kind, text, parts }) =>
      count + (kind === 'binary' && text === '||' ? 1 : kind === 'list' ? parts.length : 0),
    0,
  );

/** What stands in a check's way now and did not before. A condition that was only reworded is not new. */
export function newBlocker(before: Blocker[], after: Blocker[]): Blocker | undefined {
  if (!isLive(before)) return undefined;
  const certain = after.find(({ always }) => always);
  if (certain) return certain;
  const wording = ({ why, condition = NOTHING }: Blocker) => `${why} ${[...wordsIn(condition)]}`;
  const [gone, came] = [surplus(before, after, wording), surplus(after, before, wording)];
  const widened = came.find(
    (now) =>
      /^is /.test(now.why) && gone.some((old) => old.why === now.why && alternativesIn(now) > alternativesIn(old)),
  );
  return widened ?? surplus(came, gone, ({ kind }) => kind)[0];
}
