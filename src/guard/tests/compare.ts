import { groupBy, once, surplus } from '../../domain/collections.ts';
import type { Findings } from '../../domain/signal.ts';
import { isSame, keyOf, lastNameOf, name, part } from '../terms/term.ts';
import { literalsIn } from '../terms/values.ts';
import type { TestComparison } from './assertions.ts';
import { type AssertionChange, type AssertionInTest, cancelOut, edits, Pool } from './assertions.ts';
import { deletions, LostCalls } from './deletions.ts';
import { callsBypassed, inputsSwapped } from './easier-inputs.ts';
import { findingsOf } from './findings.ts';
import { echoesItsInput, isNowAwaited } from './inputs.ts';
import { mergedArms } from './merged-arms.ts';
import {
  type Assertion,
  blockersOf,
  type ChangeContext,
  descendants,
  isLive,
  isRun,
  type TestCase,
  type TestFile,
  writtenTest,
} from './model.ts';
import { pairTests } from './pairing.ts';
import { admitRegistered, dependingOn } from './registered.ts';
import { followsNewInput, sharesItsInput } from './rewording.ts';
import { rewritten } from './rewrites.ts';
import { overridesAdded } from './signals.ts';
import { unmatched } from './unmatched.ts';

type Difference = ReturnType<typeof cancelOut>;

const casesOf = (files: TestFile[]) => files.flatMap(({ root }) => descendants(root));

/** Pairs the tests, cancels the assertions that stayed, and looks for each of the rest in all that the change added. */
export async function compareTests(before: TestFile[], after: TestFile[], around: ChangeContext): Promise<Findings> {
  // A helper that a test calls is compared as part of that test.
  const called = new Set(before.flatMap(({ helpersUsed }) => [...helpersUsed]));
  const olds = casesOf(before).filter(({ role, helper }) => role !== 'helper' || !called.has(helper));
  const registered = admitRegistered(casesOf(before), after);
  const news = casesOf(after);
  const pairs = pairTests(olds, news, around.pathNow);
  const differences = new Map(olds.map((old) => [old, cancelOut(old.assertions, pairs.get(old)?.assertions ?? [])]));

  const gains = new Map(news.filter(isRun).map((test) => [test, test.assertions]));
  for (const [old, now] of pairs) if (gains.has(now)) gains.set(now, differences.get(old)?.gained ?? []);
  const added = new Pool([...gains]);
  // Tests that were merged share the assertions that they had in common.
  const grown = new Pool([...gains].flatMap(([test, gained]) => (gained.length > 0 ? [[test, test.assertions]] : [])));
  const paired = new Set(pairs.values());
  const inNewTests = groupBy(
    [...gains].flatMap(([test, gained]) => (paired.has(test) ? [] : gained.map((assertion) => ({ test, assertion })))),
    ({ test, assertion }) => `${test.path}\0${assertion.node?.text}`,
  );
  const comparisons: TestComparison[] = [];
  const reworked = new Set<TestCase>();
  for (const [old, difference] of differences) {
    const now = pairs.get(old);
    if (!isLive(blockersOf(old)) || (!now && !isRun(old))) continue;
    const missing = difference.lost.filter((one) => !(now && isNowAwaited(one, old, now)));
    const { merged, lost } = mergedArms(old, missing, pairs);
    const { changes, unkept, unclaimed } = findCovers({ ...difference, lost }, now, now ? added : grown);
    changes.push(...merged);
    const codeChanged = now !== undefined && unkept.length > 0 && (await around.codeChanged(now));
    const isSameTest = now !== undefined && keptItsName(old, now, pairs, codeChanged);
    const edited = edits(unkept, unclaimed, { isSameTest, codeChanged, snapshotsChanged: around.snapshotsChanged });
    changes.push(...edited.map((change) => (now && isSameTest ? inContext(change, old, now, inNewTests) : change)));
    if (unkept.length > 0) reworked.add(writtenTest(old));
    comparisons.push({ old, now, codeChanged, changes });
  }

  const { losses, fresh } = unmatched(comparisons, gains, paired, around.anyCodeChanged);
  const placeOf = ({ node }: Assertion) => `${node?.source.path}\0${node?.text}`;
  const remaining = once(() => new Set(news.flatMap(({ assertions }) => assertions.map(placeOf))));
  const doubted = rewritten(losses, {
    pairs,
    fresh,
    reworked,
    remains: (one) => !around.hasChanged(one.node?.source.path ?? '') || remaining().has(placeOf(one)),
  });
  const swaps = [...(await inputsSwapped(comparisons, around)), ...callsBypassed(comparisons, news, around)];
  const { signals, unknown, deleted } = findingsOf(comparisons, doubted, new LostCalls(news));
  return {
    signals: [...signals, ...swaps, ...deletions(deleted, pairs, around), ...overridesAdded(before, after)],
    unknown: [...unknown, ...dependingOn(registered, comparisons)].map((one) => ({
      ...one,
      path: around.pathNow(one.path),
    })),
  };
}

/** Settles the assertions that something in the test itself, or in `elsewhere`, still makes. */
function findCovers({ same, lost, gained }: Difference, now: TestCase | undefined, elsewhere: Pool) {
  const subjectsOf = (assertions: Assertion[]) => new Set(assertions.map(({ subject }) => keyOf(subject)));
  const lostSubjects = subjectsOf(lost);
  // A subject may be checked again after it has changed, so an assertion that stayed cannot stand in for its twin.
  const stayed =
    lost.length > 0 ? same.map(([, kept]) => kept).filter((kept) => !lostSubjects.has(keyOf(kept.subject))) : [];
  const own = new Pool(now && lost.length > 0 ? [[now, [...gained, ...stayed]]] : []);
  const changes = same.map(([before, after]): AssertionChange => ({ before, after, outcome: 'kept' }));
  const [unkept, covers] = [[] as Assertion[], new Set<Assertion>()];
  for (const before of lost) {
    const cover = own.coverOf(before) ?? elsewhere.coverOf(before);
    if (!cover) unkept.push(before);
    else {
      covers.add(cover.assertion);
      changes.push({
        before,
        after: cover.assertion,
        outcome: 'kept',
        movedTo: cover.test === now ? undefined : cover.test,
      });
    }
  }
  const open = subjectsOf(unkept);
  // A check for an error may have taken in the check of its message.
  const mayHoldMore = ({ subject, detail }: Assertion) =>
    open.has(keyOf(subject)) ||
    unkept.some(({ expected }) => expected.kind === 'string' && detail?.text.includes(expected.text));
  return { changes, unkept, unclaimed: gained.filter((one) => !covers.has(one) || mayHoldMore(one)) };
}

/** What the test around an assertion explains. */
function inContext(
  change: AssertionChange,
  old: TestCase,
  now: TestCase,
  inNewTests: Map<string, AssertionInTest[]>,
): AssertionChange {
  const { before, after, outcome } = change;
  if (after)
    return outcome === 'moved' &&
      [sharesItsInput, followsNewInput, echoesItsInput].some((explains) => explains(before, after, [old, now]))
      ? { ...change, outcome: 'kept' }
      : change;
  const unwrapped = surplus(now.steps, old.steps, ({ call }) => keyOf(call)).find(
    ({ call }) => lastNameOf(call) === 'unwrap' && isSame(part(part(call, 0), 0), before.subject),
  );
  // Rust's `unwrap` asks for success as `unwrap_err` asked for failure.
  if (unwrapped && !unwrapped.swallowed && before.expected.text === 'Err')
    return { before, after: { ...before, expected: name('Ok'), node: unwrapped.call.node }, outcome: 'moved' };
  // A test that was split takes its assertions, word for word, to new tests with set-ups of their own.
  const [split] = inNewTests.get(`${now.path}\0${before.node?.text}`) ?? [];
  const hasNoInput = literalsIn(before.subject).length === 0;
  return split && hasNoInput ? { before, after: split.assertion, outcome: 'kept', movedTo: split.test } : change;
}

/** A row has no name but its values, so it is the same row where they were only added to, or followed the code. */
function keptItsName(old: TestCase, now: TestCase, pairs: Map<TestCase, TestCase>, codeChanged: boolean): boolean {
  if (old.title === now.title) return true;
  if (old.role !== 'row' || !old.parent || pairs.get(old.parent) !== now.parent) return false;
  const valuesOf = ({ title }: TestCase) => title.split(/[(),]\s*/);
  return codeChanged || valuesOf(old).every((value) => valuesOf(now).includes(value));
}
