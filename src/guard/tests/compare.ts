import type { GuardFindings } from '../../domain/signal.ts';
import { once } from '../../util/collections.ts';
import { keyOf } from '../terms/term.ts';
import { type AssertionChange, cancelOut, edits, Pool, type TestComparison } from './assertions.ts';
import { deletions } from './deletions.ts';
import { callsBypassed, inputsSwapped } from './easier-inputs.ts';
import { findingsOf } from './findings.ts';
import { echoesItsInput, isNowAwaited } from './inputs.ts';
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
import { rewritten } from './rewrites.ts';
import { overridesAdded } from './signals.ts';
import { unmatched } from './unmatched.ts';

type TestDifference = ReturnType<typeof cancelOut>;

const casesOf = (files: TestFile[]) => files.flatMap(({ root }) => descendants(root));

/** Pairs the tests, cancels the assertions that stayed, and looks for each of the rest in all that the change added. */
export async function compareTests(
  before: TestFile[],
  after: TestFile[],
  around: ChangeContext,
): Promise<GuardFindings> {
  // A helper that a test calls is compared as part of that test.
  const called = new Set(before.flatMap(({ helpersUsed }) => [...helpersUsed]));
  const olds = casesOf(before).filter(({ role, helper }) => role !== 'helper' || !called.has(helper));
  const news = casesOf(after);
  pairTests(olds, news, around.pathNow);
  const differences = new Map(olds.map((old) => [old, cancelOut(old.assertions, old.counterpart?.assertions ?? [])]));

  const gainedBy = (now: TestCase) => (now.counterpart && differences.get(now.counterpart)?.gained) ?? now.assertions;
  const gains = new Map(news.filter(isRun).map((now) => [now, gainedBy(now)]));
  const added = once(() => new Pool([...gains]));
  // Tests that were merged share the assertions that they had in common.
  const grown = once(
    () => new Pool([...gains].flatMap(([test, gained]) => (gained.length > 0 ? [[test, test.assertions]] : []))),
  );
  const comparisons: TestComparison[] = [];
  const reworked = new Set<TestCase>();
  for (const [old, difference] of differences) {
    const now = old.counterpart;
    if (!isLive(blockersOf(old)) || (!now && !isRun(old))) continue;
    const lost = difference.lost.filter((one) => !(now && isNowAwaited(one, old, now)));
    const { changes, unkept, unclaimed } = findCovers({ ...difference, lost }, now, now ? added : grown);
    const codeChanged = now !== undefined && unkept.length > 0 && (await around.codeChanged(now));
    const isSameTest = now !== undefined && keptItsName(old, now, codeChanged);
    const edited = edits(unkept, unclaimed, { isSameTest, codeChanged, snapshotsChanged: around.snapshotsChanged });
    changes.push(...edited.map((change) => (now && isSameTest ? inContext(change, old, now) : change)));
    if (unkept.length > 0) reworked.add(writtenTest(old));
    comparisons.push({ old, now, codeChanged, changes });
  }

  const { losses, fresh } = unmatched(comparisons, gains, around);
  const doubted = rewritten(losses, fresh, reworked);
  const swaps = [...(await inputsSwapped(comparisons, around)), ...callsBypassed(comparisons, news, around)];
  const { signals, unknown, deleted } = findingsOf(comparisons, doubted, news);
  return {
    signals: [...signals, ...swaps, ...deletions(deleted, around), ...overridesAdded(before, after)],
    unknown: unknown.map(({ path, reason }) => ({ path: around.pathNow(path), reason })),
  };
}

/** Settles the assertions that something in the test itself, or in `elsewhere`, still makes. */
function findCovers({ same, lost, gained }: TestDifference, now: TestCase | undefined, elsewhere: () => Pool) {
  const subjectsOf = (assertions: Assertion[]) => new Set(assertions.map(({ subject }) => keyOf(subject)));
  const lostSubjects = subjectsOf(lost);
  // A subject may be checked again after it has changed, so an assertion that stayed cannot stand in for its twin.
  const stayed =
    lost.length > 0 ? same.map(([, kept]) => kept).filter((kept) => !lostSubjects.has(keyOf(kept.subject))) : [];
  const own = new Pool(now && lost.length > 0 ? [[now, [...gained, ...stayed]]] : []);
  const changes = same.map(([before, after]): AssertionChange => ({ before, after, outcome: 'kept' }));
  const [unkept, covers] = [[] as Assertion[], new Set<Assertion>()];
  for (const before of lost) {
    const cover = own.coverOf(before) ?? elsewhere().coverOf(before);
    if (cover) {
      const { assertion: after, test } = cover;
      covers.add(after);
      changes.push({ before, after, outcome: 'kept', movedTo: test === now ? undefined : test });
    } else unkept.push(before);
  }
  const open = subjectsOf(unkept);
  // A check for an error may have taken in the check of its message.
  const mayHoldMore = ({ subject, detail }: Assertion) =>
    open.has(keyOf(subject)) ||
    unkept.some(({ expected }) => expected.kind === 'string' && detail?.text.includes(expected.text));
  return { changes, unkept, unclaimed: gained.filter((one) => !covers.has(one) || mayHoldMore(one)) };
}

/** An expected value that moved with the test's input is the same check. */
function inContext(change: AssertionChange, old: TestCase, now: TestCase): AssertionChange {
  const { before, after, outcome } = change;
  const isExplained = after && outcome === 'moved' && echoesItsInput(before, after, [old, now]);
  return isExplained ? { ...change, outcome: 'kept' } : change;
}

/** A row has no name but its values, so it is the same row where they were only added to, or followed the code. */
function keptItsName(old: TestCase, now: TestCase, codeChanged: boolean): boolean {
  if (old.title === now.title) return true;
  if (old.role !== 'row' || old.parent?.counterpart !== now.parent) return false;
  const valuesOf = ({ title }: TestCase) => title.split(/[(),]\s*/);
  return codeChanged || valuesOf(old).every((value) => valuesOf(now).includes(value));
}
