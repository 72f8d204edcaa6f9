// What neither side accounts for, once each test has been compared with its own successor.
import { isSame } from '../terms/term.ts';
import { edits, type Fate } from './assertions.ts';
import { type Assertion, descendants, type TestCase } from './model.ts';
import type { Settled } from './settled.ts';
import { fallsBackOnExpected, isViewOf } from './views.ts';

/** `paired` are the tests of the head that the base had. What moved into a test's new parts is settled on the way. */
export function leftOver(
  settled: Settled[],
  gains: Map<TestCase, Assertion[]>,
  paired: Set<TestCase>,
  anyCodeChanged: () => boolean,
) {
  const claimed = new Set(settled.flatMap(({ fates }) => fates.map(({ after }) => after)));
  for (const one of settled) one.fates = movedInward(one, (test) => !paired.has(test), claimed);
  const losses = settled.flatMap(({ old, now, codeChanged, fates }) => {
    const lost = fates.flatMap((fate) => (!fate.after || isLooselyPaired(fate, codeChanged) ? fate.before : []));
    for (const { before, after } of fates) if (after && lost.includes(before)) claimed.delete(after);
    const removed = fates.flatMap(({ before, after }) => (after ? [] : before));
    return lost.length > 0 ? { old, now, lost, removed, codeChanged: now ? codeChanged : anyCodeChanged() } : [];
  });
  const fresh = [...gains].flatMap(([test, gained]) =>
    gained.flatMap((assertion) => (claimed.has(assertion) ? [] : { test, assertion })),
  );
  return { losses, fresh };
}

/** It would raise a signal, but is about something else, and may have been paired for want of better. */
const isLooselyPaired = ({ before, after, outcome }: Fate, codeChanged: boolean) =>
  after !== undefined &&
  (outcome === 'weaker' || (outcome === 'moved' && !codeChanged)) &&
  before.node?.text !== after.node?.text &&
  !isSame(before.subject, after.subject) &&
  !isViewOf(after.subject, before.subject, false) &&
  !fallsBackOnExpected(after);

/** A test may hand its assertions to new subtests or rows of its own. A row must still have the same input. */
function movedInward(
  { now, fates }: Settled,
  isNew: (test: TestCase) => boolean,
  claimed: Set<Assertion | undefined>,
): Fate[] {
  const lost = fates.flatMap(({ before, after }) => (after ? [] : before));
  const inner = now?.role === 'test' && lost.length > 0 ? descendants(now).filter(isNew) : [];
  const homes = new Map(inner.flatMap((test) => test.assertions.map((one) => [one, test])));
  if (homes.size === 0) return fates;
  const circumstances = {
    isSameTest: inner.every(({ role }) => role === 'test'),
    codeChanged: false,
    snapshotsChanged: false,
  };
  const moved = new Map<Assertion, Fate>();
  for (const fate of edits(
    lost,
    [...homes.keys()].filter((one) => !claimed.has(one)),
    circumstances,
  )) {
    if (!fate.after || fate.outcome !== 'kept' || fate.after.obstacles.length > fate.before.obstacles.length) continue;
    moved.set(fate.before, { ...fate, movedTo: homes.get(fate.after) });
    claimed.add(fate.after);
  }
  return fates.map((fate) => moved.get(fate.before) ?? fate);
}
