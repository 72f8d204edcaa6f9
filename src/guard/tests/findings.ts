// What to report of each test, once it is known what became of its assertions.
import { groupBy } from '../../domain/collections.ts';
import type { Findings, Signal } from '../../domain/signal.ts';
import { everyTerm, isSame, keyOf } from '../terms/term.ts';
import { literalsIn } from '../terms/values.ts';
import { placeOf } from '../versions.ts';
import type { AssertionChange } from './assertions.ts';
import { budgetsRaised } from './budget-changes.ts';
import type { LostCalls } from './deletions.ts';
import { swapsItsInput, wentWithItsChore } from './inputs.ts';
import { type Assertion, isRun, type TestCase, writtenTest } from './model.ts';
import { assertionsWeakened, stepsWeakened, testStopped } from './signals.ts';
import { compareStrength, isTautology } from './strength.ts';
import { nameOf } from './wording.ts';

export interface TestComparison {
  old: TestCase;
  now?: TestCase;
  codeChanged: boolean;
  changes: AssertionChange[];
}

/** It now stands under a condition, whose other arm asks as much of the same subject. */
function isOneOfTwoArms({ before, after, outcome }: AssertionChange, now?: TestCase): boolean {
  const [arm, ...more] = after?.blockers ?? [];
  if (!after || outcome !== 'kept' || before.blockers.length > 0 || !arm?.condition || more.length > 0) return false;
  // A condition on the result picks whichever arm passes.
  const computed = new Set(
    [after.subject, ...everyTerm(after.subject).filter(({ kind }) => kind === 'call')].map(keyOf),
  );
  if (everyTerm(arm.condition).some((one) => computed.has(keyOf(one)))) return false;
  return (now?.assertions ?? []).some(
    (other) =>
      other.blockers.length === 1 &&
      other.blockers.every(({ node, why }) => node === arm.node && why !== arm.why) &&
      (isSame(other.subject, after.subject) || other.node?.text === after.node?.text) &&
      other.relation === after.relation &&
      other.negated === after.negated &&
      compareStrength(after, other) !== 'weaker',
  );
}

/** As in `assert True`: its value is written in it, and so came from no code. */
const isPlaceholder = (one: Assertion) =>
  one.subject.kind === 'constant' && isTautology(one) && one.node?.text.includes(one.subject.node?.text ?? '\0');

/** More are a new spelling of sample data. */
const MAX_SWAPS = 2;

/** A case that fails can be traded for one that passes, with every assertion still in place. */
export function inputsSwapped(comparisons: TestComparison[], doubted: Set<Assertion>): Signal[] {
  const swaps = comparisons.flatMap(({ old, now, changes }) =>
    changes.flatMap(({ before, after, outcome, movedTo }) =>
      now?.title === old.title &&
      !movedTo &&
      after &&
      outcome === 'kept' &&
      !doubted.has(before) &&
      swapsItsInput(before, after)
        ? { before, after, now }
        : [],
    ),
  );
  if (new Set(swaps.map(({ now }) => now.node)).size > MAX_SWAPS) return [];
  return [...groupBy(swaps, ({ now }) => now).values()].flatMap((inTest) =>
    inTest.slice(0, 1).map(({ before, after, now }) => ({
      kind: 'assertion-removed',
      ...placeOf(after.subject.node ?? after.node, 'head', now.path),
      title: `A case gave way to another in ${nameOf(now)}, though no code changed`,
      before: `it was given ${inputsOf(before, after)}`,
      now: `it is given ${inputsOf(after, before)}`,
    })),
  );
}

function inputsOf({ subject }: Assertion, other: Assertion): string {
  const theirs = new Set(literalsIn(other.subject));
  const own = literalsIn(subject).filter((text) => !theirs.has(text));
  return own.length > 0 ? `\`${own.join(', ')}\`` : 'less';
}

/** `doubted` are the assertions that are gone and may live on in another form. */
export function findingsOf(comparisons: TestComparison[], doubted: Set<Assertion>, lostCalls: LostCalls) {
  const { signals, unknown }: Findings = { signals: [], unknown: [] };
  const deleted = new Set<TestCase>();
  for (const { old, now, codeChanged, changes: all } of comparisons) {
    const changes = all.filter(
      ({ before, after }) => after || !(isPlaceholder(before) || (now && wentWithItsChore(before, now))),
    );
    const sure = changes.filter((change) => !doubted.has(change.before) && !isOneOfTwoArms(change, now));
    if (sure.length < changes.length || (now?.siftsItsRows && !old.siftsItsRows))
      unknown.push({
        path: old.path,
        reason: `the test at line ${writtenTest(old).node?.line ?? 1} of the base was rewritten or replaced, and the guard cannot tell whether as much is checked`,
      });
    const lost = sure.filter(({ after }) => !after);
    const stopped = now && testStopped(old, now);
    // A test of another name that keeps few of its assertions only looked like it.
    const isGone = now
      ? now.title !== old.title && isRun(old) && lost.length > changes.length / 2
      : old.role !== 'hook' && (lost.length > 0 || lostCalls.of(old));
    if (stopped) signals.push(stopped);
    else if (isGone) deleted.add(old);
    else signals.push(...assertionsWeakened(sure, old, now, codeChanged), ...stepsWeakened(old, now));
    if (stopped || !isGone) signals.push(...budgetsRaised(old, now ?? changes.find(({ movedTo }) => movedTo)?.movedTo));
  }
  return { signals, unknown, deleted };
}
