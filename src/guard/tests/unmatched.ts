// What neither side accounts for, once each test has been compared with its own successor.
import { isSame } from '../terms/term.ts';
import type { TestComparison } from './assertions.ts';
import { type AssertionChange, edits } from './assertions.ts';
import { type Assertion, descendants, type TestCase } from './model.ts';
import { fallsBackOnExpected, isViewOf } from './views.ts';

/** `paired` are the tests of the head that the base had. What moved into a test's new parts is matched on the way. */
export function unmatched(
  comparisons: TestComparison[],
  gains: Map<TestCase, Assertion[]>,
  paired: Set<TestCase>,
  anyCodeChanged: () => boolean,
) {
  const claimed = new Set(comparisons.flatMap(({ changes }) => changes.map(({ after }) => after)));
  for (const one of comparisons) one.changes = movedInward(one, (test) => !paired.has(test), claimed);
  const losses = comparisons.flatMap(({ old, now, codeChanged, changes }) => {
    const lost = changes.flatMap((change) =>
      !change.after || isLooselyPaired(change, codeChanged) ? change.before : [],
    );
    for (const { before, after } of changes) if (after && lost.includes(before)) claimed.delete(after);
    const removed = changes.flatMap(({ before, after }) => (after ? [] : before));
    return lost.length > 0 ? { old, now, lost, removed, codeChanged: now ? codeChanged : anyCodeChanged() } : [];
  });
  const fresh = [...gains].flatMap(([test, gained]) =>
    gained.flatMap((assertion) => (claimed.has(assertion) ? [] : { test, assertion })),
  );
  return { losses, fresh };
}

/** It would raise a signal, but is about something else, and may have been paired for want of better. */
const isLooselyPaired = ({ before, after, outcome }: AssertionChange, codeChanged: boolean) =>
  after !== undefined &&
  (outcome === 'weaker' || (outcome === 'moved' && !codeChanged)) &&
  before.node?.text !== after.node?.text &&
  !isSame(before.subject, after.subject) &&
  !isViewOf(after.subject, before.subject, false) &&
  !fallsBackOnExpected(after);

/** A test may hand its assertions to new subtests or rows of its own. A row must still have the same input. */
function movedInward(
  { now, changes }: TestComparison,
  isNew: (test: TestCase) => boolean,
  claimed: Set<Assertion | undefined>,
): AssertionChange[] {
  const lost = changes.flatMap(({ before, after }) => (after ? [] : before));
  const inner = now?.role === 'test' && lost.length > 0 ? descendants(now).filter(isNew) : [];
  const homes = new Map(inner.flatMap((test) => test.assertions.map((one) => [one, test])));
  if (homes.size === 0) return changes;
  const circumstances = {
    isSameTest: inner.every(({ role }) => role === 'test'),
    codeChanged: false,
    snapshotsChanged: false,
  };
  const moved = new Map<Assertion, AssertionChange>();
  for (const change of edits(
    lost,
    [...homes.keys()].filter((one) => !claimed.has(one)),
    circumstances,
  )) {
    if (!change.after || change.outcome !== 'kept' || change.after.blockers.length > change.before.blockers.length)
      continue;
    moved.set(change.before, { ...change, movedTo: homes.get(change.after) });
    claimed.add(change.after);
  }
  return changes.map((change) => moved.get(change.before) ?? change);
}
