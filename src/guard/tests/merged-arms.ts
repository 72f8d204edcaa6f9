// A test that made one check in each arm of a condition may now make it once, with no condition.
import type { AssertionChange, AssertionInTest } from './assertions.ts';
import { type Assertion, blockersOf, descendants, type TestCase, writtenTest } from './model.ts';
import { claimKey } from './strength.ts';

const MAX_LOOKED_FOR = 200;

const conditionsOn = ({ test, assertion }: AssertionInTest) => blockersOf(test).length + assertion.blockers.length;

/** Settles those of the `gone` assertions of `old`, and returns the rest as `lost`. */
export function mergedArms(old: TestCase, gone: Assertion[], pairs: Map<TestCase, TestCase>) {
  const whole = writtenTest(old);
  const [merged, lost] = [[] as AssertionChange[], [] as Assertion[]];
  for (const before of gone) {
    const now = pairs.get(whole);
    const conditions = conditionsOn({ test: old, assertion: before });
    const surerIn = (root: TestCase) =>
      descendants(root)
        .flatMap((test) => test.assertions.map((assertion) => ({ test, assertion })))
        .find((one) => conditionsOn(one) < conditions && claimKey(one.assertion) === claimKey(before));
    // One that was unconditional already may check the subject at another moment.
    const cover = now && conditions > 0 && gone.length <= MAX_LOOKED_FOR && !surerIn(whole) && surerIn(now);
    if (cover) merged.push({ before, after: cover.assertion, outcome: 'kept', movedTo: cover.test });
    else lost.push(before);
  }
  return { merged, lost };
}
