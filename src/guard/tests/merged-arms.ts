// A test that made one check in each arm of a condition may now make it once, with no condition.
import type { Fate, Placed } from './assertions.ts';
import { type Assertion, descendants, obstaclesOf, type TestCase, writtenTest } from './model.ts';
import { claimKey } from './strength.ts';

const MOST_LOOKED_FOR = 200;

const conditionsOn = ({ test, assertion }: Placed) => obstaclesOf(test).length + assertion.obstacles.length;

/** Settles those of the `gone` assertions of `old`, and returns the rest as `lost`. */
export function mergedArms(old: TestCase, gone: Assertion[], pairs: Map<TestCase, TestCase>) {
  const whole = writtenTest(old);
  const [merged, lost] = [[] as Fate[], [] as Assertion[]];
  for (const before of gone) {
    const now = pairs.get(whole);
    const conditions = conditionsOn({ test: old, assertion: before });
    const surerIn = (root: TestCase) =>
      descendants(root)
        .flatMap((test) => test.assertions.map((assertion) => ({ test, assertion })))
        .find((one) => conditionsOn(one) < conditions && claimKey(one.assertion) === claimKey(before));
    // One that was unconditional already may check the subject at another moment.
    const keeper = now && conditions > 0 && gone.length <= MOST_LOOKED_FOR && !surerIn(whole) && surerIn(now);
    if (keeper) merged.push({ before, after: keeper.assertion, outcome: 'kept', movedTo: keeper.test });
    else lost.push(before);
  }
  return { merged, lost };
}
