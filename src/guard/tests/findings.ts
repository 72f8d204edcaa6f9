import type { Findings } from '../../domain/signal.ts';
import { everyTerm, isSame, keyOf } from '../terms/term.ts';
import type { AssertionChange, TestComparison } from './assertions.ts';
import { budgetsRaised } from './budget-changes.ts';
import type { LostCalls } from './deletions.ts';
import { wentWithItsChore } from './inputs.ts';
import { type Assertion, isRun, type TestCase, writtenTest } from './model.ts';
import { assertionsWeakened, stepsWeakened, testStopped } from './signals.ts';
import { compareStrength, isTautology } from './strength.ts';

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
