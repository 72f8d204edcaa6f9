// Tells checks that were given up from checks that were rewritten past what the guard can compare.
import { groupBy, memoize } from '../../domain/collections.ts';
import { isSame, keyOf } from '../terms/term.ts';
import { likeness, literalsIn, wordsIn } from '../terms/values.ts';
import { tailOf } from './assertions.ts';
import { type Assertion, descendants, isLive, lineage, obstaclesOf, type TestCase } from './model.ts';
import { newObstacle } from './obstacles.ts';
import { LEAST_LIKENESS, MOST_COMPARISONS, vocabulary } from './pairing.ts';
import { claimKey, isTautology, judge } from './strength.ts';

/** The assertions of a test that nothing in the head was found to make. */
export interface Loss {
  old: TestCase;
  now?: TestCase;
  lost: Assertion[];
  codeChanged: boolean;
}

interface Heir {
  test: TestCase;
  assertion: Assertion;
}

/** One test swapped for an easier one is the usual cheat, so a rewrite takes more than that. */
const [LEAST_TESTS_REWORKED, LEAST_NEW_ASSERTIONS] = [3, 3];

/** The test as it is written, of which rows and subtests are parts. */
export const writtenTest = (test: TestCase): TestCase => lineage(test).findLast(({ role }) => role === 'test') ?? test;

const isSameValue = (old: Assertion, now: Assertion) =>
  old.relation === now.relation && old.negated === now.negated && isSame(old.expected, now.expected);

/** It is as strict, runs as surely, and is about something like it. */
function mayStandFor({ test, assertion: now }: Heir, old: Assertion, { old: oldTest, codeChanged }: Loss): boolean {
  const outcome = judge(old, now);
  if (outcome === 'weaker' || (outcome === 'moved' && !codeChanged && isSame(old.subject, now.subject))) return false;
  const isAlike =
    tailOf(old.subject) === tailOf(now.subject) ||
    (isSameValue(old, now) && literalsIn(old.expected).length > 0) ||
    likeness(wordsIn(old.subject), wordsIn(now.subject)) >= LEAST_LIKENESS;
  return (
    isAlike &&
    !isTautology(now) &&
    !newObstacle([...obstaclesOf(oldTest), ...old.obstacles], [...obstaclesOf(test), ...now.obstacles])
  );
}

/**
 * The lost assertions that may live on. Each needs a new assertion of its own, in a test like the one that it stood in.
 * `fresh` holds what the change added and nothing else accounts for, and `reworked` the tests of the base that it edited.
 */
export function rewritten(
  losses: Loss[],
  fresh: Map<TestCase, Assertion[]>,
  reworked: Set<TestCase>,
  pairs: Map<TestCase, TestCase>,
): Set<Assertion> {
  const found = new Set<Assertion>();
  const all = [...fresh].flatMap(([test, assertions]) => assertions.map((assertion) => ({ test, assertion })));
  if (losses.flatMap(({ lost }) => lost).length * all.length > 4 * MOST_COMPARISONS) return found;
  const { words, titleWords } = vocabulary();
  const byTest = groupBy(all, ({ test }) => writtenTest(test));
  const reworkedIn = groupBy(reworked, ({ path }) => path);
  const taken = new Set<Heir>();
  const doingsOf = memoize(doings);

  for (const loss of losses) {
    const { old, now, lost, codeChanged } = loss;
    if (!now && hasTwin(old, pairs, doingsOf)) {
      for (const before of lost) found.add(before);
      continue;
    }
    const whole = writtenTest(old);
    const successor = pairs.get(whole);
    const isAkin = (other: TestCase) =>
      other === successor ||
      (now && other === writtenTest(now)) ||
      [words, titleWords].some((of) => likeness(of(whole), of(other)) >= LEAST_LIKENESS);
    const heirs = [...byTest].flatMap(([test, placed]) => (isAkin(test) ? placed : []));
    const isDeep =
      becameTable(loss) ||
      (reworkedIn.get(old.path)?.length ?? 0) >= LEAST_TESTS_REWORKED ||
      (codeChanged && new Set(heirs.map(({ assertion }) => assertion.node)).size >= LEAST_NEW_ASSERTIONS);

    const matched = new Map<Heir, Assertion>();
    for (const before of lost) {
      const inputs = literalsIn(before.subject);
      const isSameCase = ({ test, assertion }: Heir) =>
        isSameValue(before, assertion) &&
        tailOf(before.subject) === tailOf(assertion.subject) &&
        ((inputs.length > 0 && inputs.every((one) => words(test).has(one))) || isRespelledRow(old, test, pairs));
      // A row that gives way to another under the same body is a case that was dropped.
      const isOtherRow = ({ test, assertion }: Heir) =>
        isInRow(old) && writtenTest(test) === successor && assertion.node?.text === before.node?.text;
      const open = heirs.filter((one) => !taken.has(one) && !matched.has(one) && mayStandFor(one, before, loss));
      const others = isDeep ? open.filter((one) => !isOtherRow(one)) : [];
      const heir = open.find(isSameCase) ?? others.find((one) => isSameValue(before, one.assertion)) ?? others[0];
      if (heir) matched.set(heir, before);
    }
    if (!now && matched.size < lost.length) continue;
    for (const [heir, before] of matched) {
      taken.add(heir);
      found.add(before);
    }
  }
  return found;
}

const doings = ({ assertions, steps, writes, mocks }: TestCase) =>
  [
    ...assertions.map(claimKey),
    ...[...steps.map(({ call }) => call), ...writes.flatMap(({ target, value }) => [target, value])].map(keyOf),
    ...mocks,
  ].join('\n');

/** A test beside it, which stayed, does the same as far as the guard follows it. */
function hasTwin(old: TestCase, pairs: Map<TestCase, TestCase>, doingsOf: (test: TestCase) => string): boolean {
  if (old.role !== 'test' || old.children.length > 0) return false;
  return (old.parent?.children ?? []).some((other) => {
    const now = pairs.get(other);
    return now && isLive(obstaclesOf(now)) && doingsOf(now) === doingsOf(old);
  });
}

/** Its cases are rows now, and more than one was respelled on the way. */
const becameTable = ({ old, now, lost }: Loss) =>
  old.children.length === 0 &&
  now?.children.some(({ role }) => role === 'row') === true &&
  new Set(lost.map(({ subject }) => literalsIn(subject).join())).size > 1;

const isInRow = (test: TestCase) => lineage(test).some(({ role }) => role === 'row');

/** The table kept its size, and its body now uses the rows in another way. */
function isRespelledRow(old: TestCase, now: TestCase, pairs: Map<TestCase, TestCase>): boolean {
  const [was, is] = [writtenTest(old), writtenTest(now)];
  if (!isInRow(old) || pairs.get(was) !== is || descendants(was).length > descendants(is).length) return false;
  const body = new Set(old.assertions.map(({ node }) => node?.text));
  return now.assertions.some(({ node }) => !body.has(node?.text));
}
