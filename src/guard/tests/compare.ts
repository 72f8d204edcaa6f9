import type { Signal } from '../../domain/signal.ts';
import type { Syntax } from '../../syntax/tree.ts';
import { isSame } from '../terms/term.ts';
import { cancelOut, edits, type Fate, Pool } from './assertions.ts';
import { budgetsRaised } from './budget-changes.ts';
import { deletions, LostCalls } from './deletions.ts';
import { type Assertion, descendants, isLive, isRun, obstaclesOf, type TestCase, type TestFile } from './model.ts';
import { pairTests } from './pairing.ts';
import { assertionWeakened, overridesAdded, stepsWeakened, testStopped } from './signals.ts';

export interface Surroundings {
  /** The present name of a file of the base. */
  pathNow(path: string): string;
  /** Whether code that a test of the head exercises has changed. */
  codeChanged(test: TestCase): Promise<boolean>;
  /** The comments of a file of the head. */
  commentsIn(path: string): Syntax[];
  snapshotsChanged: boolean;
}

type Difference = ReturnType<typeof cancelOut>;

const casesOf = (files: TestFile[]) => files.flatMap(({ root }) => descendants(root));

/** Pairs the tests, cancels the assertions that stayed, and looks for each of the rest in all that the change added. */
export async function compareTests(before: TestFile[], after: TestFile[], around: Surroundings): Promise<Signal[]> {
  // A helper that a test calls is compared as part of that test.
  const called = new Set(before.flatMap(({ helpersUsed }) => [...helpersUsed]));
  const olds = casesOf(before).filter(({ role, helper }) => role !== 'helper' || !called.has(helper));
  const news = casesOf(after);
  const pairs = pairTests(olds, news, around.pathNow);
  const differences = new Map(olds.map((old) => [old, cancelOut(old.assertions, pairs.get(old)?.assertions ?? [])]));

  const gains = new Map(news.filter(isRun).map((test) => [test, test.assertions]));
  for (const [old, now] of pairs) if (gains.has(now)) gains.set(now, differences.get(old)?.gained ?? []);
  const added = new Pool([...gains]);
  // Tests that were merged share the assertions that they had in common.
  const grown = new Pool([...gains].flatMap(([test, gained]) => (gained.length > 0 ? [[test, test.assertions]] : [])));
  const lostCalls = new LostCalls(news);

  const [signals, deleted] = [[] as Signal[], new Set<TestCase>()];
  for (const [old, difference] of differences) {
    const now = pairs.get(old);
    if (!isLive(obstaclesOf(old)) || (!now && !isRun(old))) continue;
    const { fates, unkept, unclaimed } = findKeepers(difference, now, now ? added : grown);
    const codeChanged = now !== undefined && unkept.length > 0 && (await around.codeChanged(now));
    const isSameTest = now !== undefined && keptItsName(old, now, pairs, codeChanged);
    fates.push(...edits(unkept, unclaimed, { isSameTest, codeChanged, snapshotsChanged: around.snapshotsChanged }));

    const stopped = now && testStopped(old, now);
    // A test of another name that keeps few of its assertions only looked like it.
    const isGone = now
      ? now.title !== old.title && isRun(old) && fates.filter((fate) => !fate.after).length > fates.length / 2
      : old.role !== 'hook' && (unkept.length > 0 || lostCalls.of(old));
    if (stopped) signals.push(stopped);
    else if (isGone) deleted.add(old);
    else
      signals.push(
        ...fates.flatMap((fate) => assertionWeakened(fate, old, now, codeChanged)),
        ...stepsWeakened(old, now),
      );
    signals.push(...budgetsRaised(old, now ?? fates.find(({ movedTo }) => movedTo)?.movedTo));
  }
  return [...signals, ...deletions(deleted, pairs, around), ...overridesAdded(before, after)];
}

/** Settles the assertions that something in the test itself, or in `elsewhere`, still makes. */
function findKeepers({ same, lost, gained }: Difference, now: TestCase | undefined, elsewhere: Pool) {
  const isAbout = (assertions: Assertion[], { subject }: Assertion) =>
    assertions.some((one) => isSame(one.subject, subject));
  // A subject may be checked again after it has changed, so an assertion that stayed cannot stand in for its twin.
  const stayed = lost.length > 0 ? same.map(([, kept]) => kept).filter((kept) => !isAbout(lost, kept)) : [];
  const own = new Pool(now && lost.length > 0 ? [[now, [...gained, ...stayed]]] : []);
  const fates = same.map(([before, after]): Fate => ({ before, after, outcome: 'kept' }));
  const [unkept, keepers] = [[] as Assertion[], new Set<Assertion>()];
  for (const before of lost) {
    const keeper = own.keeperOf(before) ?? elsewhere.keeperOf(before);
    if (!keeper) unkept.push(before);
    else {
      keepers.add(keeper.assertion);
      fates.push({
        before,
        after: keeper.assertion,
        outcome: 'kept',
        movedTo: keeper.test === now ? undefined : keeper.test,
      });
    }
  }
  return { fates, unkept, unclaimed: gained.filter((one) => !keepers.has(one) || isAbout(unkept, one)) };
}

/** A row has no name but its values, so it is the same row where they were only added to, or followed the code. */
function keptItsName(old: TestCase, now: TestCase, pairs: Map<TestCase, TestCase>, codeChanged: boolean): boolean {
  if (old.title === now.title) return true;
  if (old.role !== 'row' || !old.parent || pairs.get(old.parent) !== now.parent) return false;
  const valuesOf = ({ title }: TestCase) => title.split(/[(),]\s*/);
  return codeChanged || valuesOf(old).every((value) => valuesOf(now).includes(value));
}
