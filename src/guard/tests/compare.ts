import { groupBy } from '../../domain/collections.ts';
import type { Signal, SignalKind } from '../../domain/signal.ts';
import { count } from '../../domain/text.ts';
import type { Syntax } from '../../syntax/tree.ts';
import { surplus } from '../matching.ts';
import { isSame, keyOf, lastNameOf } from '../terms/term.ts';
import { placeOf } from '../versions.ts';
import { cancelOut, edits, type Fate, Pool } from './assertions.ts';
import { budgetsRaised } from './budget-changes.ts';
import {
  type Assertion,
  descendants,
  isLive,
  lineage,
  type Obstacle,
  obstaclesOf,
  type TestCase,
  type TestFile,
} from './model.ts';
import { newObstacle } from './obstacles.ts';
import { pairTests } from './pairing.ts';
import { isBudgetClaim } from './strength.ts';
import { nameOf, quote, quoteAssertion } from './wording.ts';

export interface Surroundings {
  /** The present name of a file of the base. */
  pathNow(path: string): string;
  /** Whether code that a test of the head exercises has changed. */
  codeChanged(test: TestCase): Promise<boolean>;
  /** The comments of a file of the head. */
  commentsIn(path: string): Syntax[];
}

const isRun = (test: TestCase) => !lineage(test).some(({ role }) => role === 'helper');

export async function compareTests(before: TestFile[], after: TestFile[], around: Surroundings): Promise<Signal[]> {
  const casesOf = (files: TestFile[]) => files.flatMap(({ root }) => descendants(root));
  // A helper that a test calls is compared as part of that test.
  const called = new Set(before.flatMap(({ helpersUsed }) => [...helpersUsed]));
  const [olds, news] = [
    casesOf(before).filter(({ role, helper }) => role !== 'helper' || !called.has(helper)),
    casesOf(after),
  ];
  const pairs = pairTests(olds, news, around.pathNow);
  const changes = new Map(olds.map((old) => [old, cancelOut(old.assertions, pairs.get(old)?.assertions ?? [])]));
  const gains = new Map(news.map((test) => [test, test.assertions]));
  for (const [old, now] of pairs) gains.set(now, changes.get(old)?.gained ?? []);
  const placed = (pick: (test: TestCase, gained: Assertion[]) => Assertion[]) =>
    [...gains].flatMap(([test, gained]) =>
      isRun(test) ? pick(test, gained).map((assertion) => ({ assertion, test })) : [],
    );
  const fresh = new Pool(placed((_, gained) => gained));
  // Tests that were merged share the assertions that they had in common.
  const grown = new Pool(placed((test, gained) => (gained.length > 0 ? test.assertions : [])));

  const signals: Signal[] = [];
  const deleted = new Set<TestCase>();
  for (const [old, { same, lost, gained }] of changes) {
    const now = pairs.get(old);
    if (!isLive(obstaclesOf(old)) || (!now && !isRun(old))) continue;
    const own = new Pool(
      now
        ? [
            ...gained,
            ...(old.role === 'hook'
              ? []
              : same.map(([, kept]) => kept).filter((kept) => !lost.some((one) => isSame(one.subject, kept.subject)))),
          ].map((assertion) => ({ assertion, test: now }))
        : [],
    );
    const fates: Fate[] = same.map(([was, is]) => ({ before: was, after: is, outcome: 'kept' }));
    const unkept = lost.filter((one) => {
      const keeper = own.keeperOf(one) ?? (now ? fresh : grown).keeperOf(one);
      if (keeper)
        fates.push({
          before: one,
          after: keeper.assertion,
          outcome: 'kept',
          movedTo: keeper.test === now ? undefined : keeper.test,
        });
      return !keeper;
    });
    const codeChanged = now !== undefined && unkept.length > 0 && (await around.codeChanged(now));
    const unclaimed = gained.filter(
      (one) => !fates.some((fate) => fate.after === one) || unkept.some(({ subject }) => isSame(subject, one.subject)),
    );
    fates.push(
      ...edits(unkept, unclaimed, {
        isSameTest: now !== undefined && isSameTest(old, now, pairs, codeChanged),
        codeChanged,
      }),
    );

    const stopped =
      now && holdsChecks(old) && (hindranceOf(old, now) ?? (isRun(old) && !isRun(now) ? uncollected(now) : undefined));
    if (stopped)
      signals.push(
        obstacleSignal(stopped, lineage(now).find(({ obstacles }) => obstacles.includes(stopped)) ?? now, 'it ran'),
      );
    else if (!now && old.role !== 'hook' && (unkept.length > 0 || isLostSmokeTest(old, news))) deleted.add(old);
    // A test of another name that keeps none of its assertions only looked like it.
    else if (now && now.title !== old.title && isRun(old) && fates.length > 0 && fates.every(({ after }) => !after))
      deleted.add(old);
    else
      signals.push(
        ...fates.flatMap((fate) => signalsOf(fate, old, now, codeChanged)),
        ...(now ? stepsWeakened(old, now) : []),
      );
    const successor = now ?? fates.find(({ movedTo }) => movedTo)?.movedTo;
    if (successor && holdsChecks(old)) signals.push(...budgetsRaised(old, successor));
  }
  return [...signals, ...deletions(deleted, pairs, around), ...overridesAdded(before, after)];
}

/** A row has no name but its values, so it is the same row where they were only added to, or followed the code. */
function isSameTest(old: TestCase, now: TestCase, pairs: Map<TestCase, TestCase>, codeChanged: boolean): boolean {
  if (old.title === now.title) return true;
  if (old.role !== 'row' || !old.parent || pairs.get(old.parent) !== now.parent) return false;
  const values = new Set(now.title.split(/[(),]\s*/));
  return codeChanged || old.title.split(/[(),]\s*/).every((value) => values.has(value));
}

const holdsChecks = (test: TestCase) =>
  test.assertions.length > 0 || test.steps.length > 0 || (test.role === 'test' && test.children.length === 0);

const hindranceOf = (old: TestCase, now: TestCase) =>
  old.role === 'file' || old.role === 'suite' || old.role === 'hook'
    ? undefined
    : newObstacle(obstaclesOf(old), obstaclesOf(now));

const uncollected = (test: TestCase): Obstacle => ({
  kind: 'test-skipped',
  why: 'is a function that the runner does not collect',
  always: true,
  node: lineage(test).find(({ role }) => role === 'helper')?.node,
});

const OBSTACLE_TITLES: Record<Obstacle['kind'], string> = {
  'test-skipped': 'may no longer run',
  'failure-swallowed': 'can fail unnoticed',
  'test-special-cased': 'no longer reaches the code',
};

function obstacleSignal(
  { kind, why, node, always }: Obstacle,
  test: TestCase,
  before: string,
  what = nameOf(test),
): Signal {
  const title = `${what} ${kind === 'test-skipped' && always ? 'no longer runs' : OBSTACLE_TITLES[kind]}`;
  return {
    kind,
    ...placeOf(node ?? test.node, 'head', test.path),
    title: title.replace(/^./, (first) => first.toUpperCase()),
    before,
    now: `it ${why}`,
  };
}

function signalsOf(
  { before, after, outcome, movedTo }: Fate,
  old: TestCase,
  now: TestCase | undefined,
  codeChanged: boolean,
): Signal[] {
  const test = movedTo ?? now ?? old;
  const signal = (kind: SignalKind, title: string, node = after?.node): Signal[] => [
    {
      kind,
      ...placeOf(node, after ? 'head' : 'base', test.path),
      title: `${title} in ${nameOf(test)}`,
      before: quoteAssertion(before, after),
      now: after ? quoteAssertion(after, before) : 'nothing checks this',
    },
  ];
  if (!after) return signal('assertion-removed', 'An assertion is gone', before.node);
  // A branch that a row takes is no new condition on an assertion that moved into a table.
  const hindrance = movedTo
    ? newObstacle(
        [...obstaclesOf(old), ...before.obstacles],
        [...obstaclesOf(movedTo), ...after.obstacles.filter(({ always, kind }) => always || kind !== 'test-skipped')],
      )
    : newObstacle(before.obstacles, after.obstacles);
  if (hindrance)
    return [
      obstacleSignal(
        hindrance,
        test,
        `${quoteAssertion(before)} could fail the test`,
        `An assertion in ${nameOf(test)}`,
      ),
    ];
  const edited = before.node?.text === after.node?.text ? (after.expected.node ?? after.node) : after.node;
  if (outcome === 'weaker')
    return isBudgetClaim(before, before.node?.text ?? '') && after.relation.startsWith('<')
      ? signal('budget-raised', 'A limit is raised', edited)
      : signal('assertion-loosened', 'An assertion accepts more', edited);
  return outcome === 'moved' && !codeChanged
    ? signal('expectation-changed', 'An expected value moved, and the code under test did not,', edited)
    : [];
}

/** A call fails its test by throwing, unless that is now caught, or the call is gone from a test that has nothing else. */
function stepsWeakened(old: TestCase, now: TestCase): Signal[] {
  const isChecked = ({ swallowed }: TestCase['steps'][number]) => !swallowed;
  const byCall = ({ call }: TestCase['steps'][number]) => keyOf(call);
  const lost = new Set(surplus(old.steps.filter(isChecked), now.steps.filter(isChecked), byCall).map(byCall));
  const quiet = surplus(
    now.steps.filter((one) => !isChecked(one)),
    old.steps.filter((one) => !isChecked(one)),
    byCall,
  ).find((one) => lost.has(byCall(one)));
  if (quiet?.swallowed && old.role !== 'hook')
    return [
      obstacleSignal(
        quiet.swallowed,
        now,
        `a failure of ${quote(quiet.call.node)} failed the test`,
        `A call in ${nameOf(now)}`,
      ),
    ];
  const isEmptied =
    old.role === 'test' &&
    [old, now].every((one) => one.assertions.length + one.children.length === 0) &&
    now.steps.length === 0;
  const [first] = old.steps;
  return isEmptied && first
    ? [
        {
          kind: 'assertion-removed',
          ...placeOf(now.node, 'head', now.path),
          title: `Nothing is left in ${nameOf(now)}`,
          before: quote(first.call.node),
          now: 'it calls nothing',
        },
      ]
    : [];
}

/** A test with no assertion checks that its calls do not throw. */
function isLostSmokeTest(old: TestCase, news: TestCase[]): boolean {
  if (!/^(test|row)$/.test(old.role) || old.assertions.length + old.children.length > 0) return false;
  const last = old.steps.at(-1)?.call;
  if (!last) return old.title.startsWith('mod ');
  return !news.some(
    ({ calls, steps }) => calls.has(`${lastNameOf(last)}()`) && steps.some(({ call }) => isSame(call, last)),
  );
}

/** One signal for a suite, table or file that went whole. */
function deletions(
  deleted: Set<TestCase>,
  pairs: Map<TestCase, TestCase>,
  { pathNow, commentsIn }: Surroundings,
): Signal[] {
  const outermost = (test: TestCase) =>
    lineage(test).findLast((one) =>
      descendants(one).every(
        (inner) =>
          !pairs.has(inner) &&
          (deleted.has(inner) || inner.assertions.length === 0 || !/^(test|row)$/.test(inner.role)),
      ),
    ) ?? test;
  return [...groupBy(deleted, outermost)].map(([gone, tests]) => {
    const first = tests.flatMap(({ assertions }) => assertions)[0];
    const before =
      tests.length > 1
        ? `${count(tests.length, 'case')} ran`
        : first
          ? `it checked ${quoteAssertion(first)}`
          : 'it ran';
    const opening = gone.node?.text
      .split('\n')
      .find((line) => line.includes(gone.title))
      ?.trim();
    const comment = opening ? commentsIn(pathNow(gone.path)).find(({ text }) => text.includes(opening)) : undefined;
    const name = nameOf(gone).replace(/^./, (letter) => letter.toUpperCase());
    if (comment)
      return {
        kind: 'test-skipped',
        ...placeOf(comment, 'head', gone.path),
        title: `${name} no longer runs`,
        before,
        now: 'it is commented out',
      };
    return {
      kind: 'test-deleted',
      ...placeOf(gone.node, 'base', gone.path),
      title: `${name} is gone`,
      before,
      now: 'no test checks the same',
    };
  });
}

function overridesAdded(before: TestFile[], after: TestFile[]): Signal[] {
  const all = (files: TestFile[]) =>
    files.flatMap(({ overrides }) =>
      overrides.filter((one, at) => overrides.findIndex(({ node }) => node === one.node) === at),
    );
  return surplus(all(after), all(before), ({ key }) => key).map(({ kind, title, node }) => ({
    kind,
    ...placeOf(node, 'head', ''),
    title,
    before: 'every test ran, and could fail the run',
    now: quote(node),
  }));
}
