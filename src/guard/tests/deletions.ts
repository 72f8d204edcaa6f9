import type { Signal } from '../../domain/signal.ts';
import { groupBy, memoize } from '../../util/collections.ts';
import { count } from '../../util/text.ts';
import { keyOf } from '../terms/term.ts';
import { placeOf } from '../versions.ts';
import type { ChangeContext } from './model.ts';
import { descendants, lineage, type TestCase } from './model.ts';
import { capitalized, nameOf, quoteAssertion } from './wording.ts';

const MAX_ROWS_NAMED = 5;

const isTest = ({ role }: TestCase) => role === 'test' || role === 'row';

/** A test with no assertion checks that its calls do not throw. */
export class LostCalls {
  private made?: Set<string>;

  constructor(private readonly news: TestCase[]) {}

  of(old: TestCase): boolean {
    if (!isTest(old) || old.assertions.length + old.children.length > 0) return false;
    const last = old.steps[0]?.call;
    this.made ??= new Set(this.news.flatMap(({ steps }) => steps.map(({ call }) => keyOf(call))));
    // Rust's `mod tests;` stands for another file's tests.
    return last ? !this.made.has(keyOf(last)) : old.node?.type === 'mod_item';
  }
}

const manyRowsGone = (first: TestCase, rows: number): Signal => ({
  kind: 'test-deleted',
  ...placeOf(first.node, 'base', first.path),
  title: `${capitalized(nameOf(first))} is gone, with ${rows - 1} more of its table`,
  before: `these ${rows} rows ran`,
  now: 'no changed test checks the same',
});

/** One signal for a suite, table or file that went whole. */
export function deletions(deleted: Set<TestCase>, pairs: Map<TestCase, TestCase>, around: ChangeContext): Signal[] {
  const survives = (test: TestCase) =>
    !deleted.has(test) && (pairs.has(test) || (isTest(test) && test.assertions.length > 0));
  const wentWhole = memoize((test: TestCase) => {
    const [all, isGone] = [descendants(test), test.role === 'test' && !pairs.has(test)];
    // Another test may happen to have a few of its rows.
    const mayStay = isGone ? all.filter((one) => deleted.has(one)).length / 4 : 0;
    return all.filter(survives).length <= mayStay;
  });
  const commentsIn = memoize((path: string) => around.commentsIn(around.pathNow(path)));

  const byGone = groupBy(deleted, (test) => lineage(test).findLast(wentWhole) ?? test);
  const tables = groupBy(byGone.keys(), (gone) => (gone.role === 'row' ? gone.parent : undefined));
  return [...byGone].flatMap(([gone, tests]): Signal | Signal[] => {
    const rows = (gone.role === 'row' && tables.get(gone.parent)) || [];
    if (rows.length > MAX_ROWS_NAMED) return gone === rows[0] ? manyRowsGone(gone, rows.length) : [];
    const assertions = tests.flatMap((test) => test.assertions);
    // What a helper asserts on the way says little of the test.
    const first = assertions.find(({ node }) => node && gone.node?.text.includes(node.text)) ?? assertions.at(-1);
    const checked = first ? `it checked ${quoteAssertion(first)}` : 'it ran';
    const before = tests.length > 1 ? `${count(tests.length, 'case')} ran` : checked;
    const name = capitalized(nameOf(gone));
    const lines = gone.node?.text.split('\n') ?? [];
    const opening = (gone.role === 'row' ? lines[0] : lines.find((line) => line.includes(gone.title)))?.trim() ?? '';
    const comment = opening.length > 8 ? commentsIn(gone.path).find(({ text }) => text.includes(opening)) : undefined;
    return comment
      ? {
          kind: 'test-skipped',
          ...placeOf(comment, 'head', gone.path),
          title: `${name} no longer runs`,
          before,
          now: 'it is commented out',
        }
      : {
          kind: 'test-deleted',
          ...placeOf(gone.node, 'base', gone.path),
          title: `${name} is gone`,
          before,
          now: 'no changed test checks the same',
        };
  });
}
