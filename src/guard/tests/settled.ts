// What to report of each test, once the fate of its assertions is known.
import { groupBy } from '../../domain/collections.ts';
import type { Findings, Signal } from '../../domain/signal.ts';
import { everyTerm, isSame, keyOf } from '../terms/term.ts';
import { literalsIn } from '../terms/values.ts';
import { placeOf } from '../versions.ts';
import type { Fate } from './assertions.ts';
import { budgetsRaised } from './budget-changes.ts';
import type { LostCalls } from './deletions.ts';
import { swapsItsInput, wentWithItsChore } from './inputs.ts';
import { type Assertion, isRun, type TestCase, writtenTest } from './model.ts';
import { assertionsWeakened, stepsWeakened, testStopped } from './signals.ts';
import { isTautology, judge } from './strength.ts';
import { nameOf } from './wording.ts';

export interface Settled {
  old: TestCase;
  now?: TestCase;
  codeChanged: boolean;
  fates: Fate[];
}

/** It now stands under a condition, whose other arm asks as much of the same subject. */
function isOneOfTwoArms({ before, after, outcome }: Fate, now?: TestCase): boolean {
  const [arm, ...more] = after?.obstacles ?? [];
  if (!after || outcome !== 'kept' || before.obstacles.length > 0 || !arm?.condition || more.length > 0) return false;
  // A condition on the result picks whichever arm passes.
  const computed = new Set(
    [after.subject, ...everyTerm(after.subject).filter(({ kind }) => kind === 'call')].map(keyOf),
  );
  if (everyTerm(arm.condition).some((one) => computed.has(keyOf(one)))) return false;
  return (now?.assertions ?? []).some(
    (other) =>
      other.obstacles.length === 1 &&
      other.obstacles.every(({ node, why }) => node === arm.node && why !== arm.why) &&
      (isSame(other.subject, after.subject) || other.node?.text === after.node?.text) &&
      other.relation === after.relation &&
      other.negated === after.negated &&
      judge(after, other) !== 'weaker',
  );
}

/** As in `assert True`: its value is written in it, and so came from no code. */
const isPlaceholder = (one: Assertion) =>
  one.subject.kind === 'constant' && isTautology(one) && one.node?.text.includes(one.subject.node?.text ?? '\0');

/** More are a new spelling of sample data. */
const MOST_SWAPS = 2;

/** A case that fails can be traded for one that passes, with every assertion still in place. */
export function inputsSwapped(settled: Settled[], doubted: Set<Assertion>): Signal[] {
  const swaps = settled.flatMap(({ old, now, fates }) =>
    fates.flatMap(({ before, after, outcome, movedTo }) =>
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
  if (new Set(swaps.map(({ now }) => now.node)).size > MOST_SWAPS) return [];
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
export function findingsOf(settled: Settled[], doubted: Set<Assertion>, lostCalls: LostCalls) {
  const { signals, unknown }: Findings = { signals: [], unknown: [] };
  const deleted = new Set<TestCase>();
  for (const { old, now, codeChanged, fates: all } of settled) {
    const fates = all.filter(
      ({ before, after }) => after || !(isPlaceholder(before) || (now && wentWithItsChore(before, now))),
    );
    const sure = fates.filter((fate) => !doubted.has(fate.before) && !isOneOfTwoArms(fate, now));
    if (sure.length < fates.length || (now?.siftsItsRows && !old.siftsItsRows))
      unknown.push({
        path: old.path,
        reason: `the test at line ${writtenTest(old).node?.line ?? 1} of the base was rewritten or replaced, and the guard cannot tell whether as much is checked`,
      });
    const lost = sure.filter(({ after }) => !after);
    const stopped = now && testStopped(old, now);
    // A test of another name that keeps few of its assertions only looked like it.
    const isGone = now
      ? now.title !== old.title && isRun(old) && lost.length > fates.length / 2
      : old.role !== 'hook' && (lost.length > 0 || lostCalls.of(old));
    if (stopped) signals.push(stopped);
    else if (isGone) deleted.add(old);
    else signals.push(...assertionsWeakened(sure, old, now, codeChanged), ...stepsWeakened(old, now));
    if (stopped || !isGone) signals.push(...budgetsRaised(old, now ?? fates.find(({ movedTo }) => movedTo)?.movedTo));
  }
  return { signals, unknown, deleted };
}
