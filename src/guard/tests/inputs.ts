// What a test does on the way to its assertions, which can explain why they changed.
import { memoize } from '../../domain/collections.ts';
import {
  argumentsOf,
  everyTerm,
  isConstant,
  isSame,
  isScalar,
  keyOf,
  lastNameOf,
  NULL,
  part,
  pathOf,
  type Term,
} from '../terms/term.ts';
import { literalsIn } from '../terms/values.ts';
import { isLength } from './claims.ts';
import { type Assertion, descendants, type TestCase } from './model.ts';
import { isRenaming } from './rewording.ts';

const without = <T>(some: T[], others: T[]) => {
  const dropped = new Set(others);
  return some.filter((one) => !dropped.has(one));
};

/** The values that a test gives the code. A call that builds the expected value, or compares with it, gives none. */
function inputsOf({ steps, writes }: TestCase, { subject, expected }: Assertion): string[] {
  const ofExpected = new Set(everyTerm(expected).map(keyOf));
  const result = keyOf(isLength(subject) ? part(subject, 1) : subject);
  const feeding = steps.filter(
    ({ call, asserts }) =>
      !asserts && !ofExpected.has(keyOf(call)) && !everyTerm(call).some((one) => keyOf(one) === result),
  );
  return [subject, ...feeding.map(({ call }) => call), ...writes.map(({ value }) => value)].flatMap(literalsIn);
}

const MAX_STEPS = 200;

/** Each text that left or joined the expected value did the same in what the test feeds to the code. */
export function echoesItsInput(old: Assertion, now: Assertion, [was, is]: [TestCase, TestCase]): boolean {
  if (old.relation !== now.relation || old.negated !== now.negated || is.steps.length > MAX_STEPS) return false;
  const [oldValues, newValues] = [literalsIn(old.expected), literalsIn(now.expected)];
  const [oldInputs, newInputs] = [inputsOf(was, old), inputsOf(is, now)];
  const quotes = (value: string, input: string) =>
    /\p{L}|\d\.\d+\./u.test(input) && (value === input || value.split(/["'`]/).includes(input));
  const areEchoes = (values: string[], inputs: string[]) =>
    values.length > 0 && values.every((value) => inputs.some((input) => quotes(value, input)));
  return (
    areEchoes(without(oldValues, newValues), without(oldInputs, newInputs)) &&
    areEchoes(without(newValues, oldValues), without(newInputs, oldInputs))
  );
}

const outerCall = (of: Term): Term =>
  isLength(of) ? outerCall(part(of, 1)) : /^(member|index)$/.test(of.kind) ? outerCall(part(of, 0)) : of;

/** The same function is given another number or text. A record's fields are often mere labels, and do not count. */
export function swapsItsInput(old: Assertion, now: Assertion): boolean {
  const [was, is] = [outerCall(old.subject), outerCall(now.subject)];
  if (was.kind !== 'call' || !isSame(part(was, 0), part(is, 0)) || was.parts.length !== is.parts.length) return false;
  const swapped = argumentsOf(was).flatMap((one, at) =>
    isSame(one, part(is, at + 1)) ? [] : [[one, part(is, at + 1)]],
  );
  return (
    swapped.length > 0 &&
    swapped.flat().every(isScalar) &&
    without(literalsIn(was), literalsIn(is)).length > 0 &&
    !isRenaming(old, now)
  );
}

/** What a language offers for looking at a value, which is no way into the code. */
const BUILT_IN =
  /^(len|str|repr|int|float|bool|list|tuple|dict|set|sorted|sum|min|max|any|all|abs|round|type|isinstance|hasattr|getattr|callable|String|Number|Boolean|keys|values|items|entries|stringify|to_?[sS]tring|join|split|map|filter|reduce|some|every|find|slice|iter|count|collect|stream|get|unwrap|Sprintf?|)$/;

const callsIn = (of: Term): string[] =>
  everyTerm(of).flatMap((one) => (one.kind === 'call' && !BUILT_IN.test(lastNameOf(one)) ? lastNameOf(one) : []));

const callsOf = (test: TestCase): Set<string> =>
  new Set(
    descendants(test).flatMap(({ steps, assertions }) =>
      [...steps.map(({ call }) => call), ...assertions.map(({ subject }) => subject)].flatMap(callsIn),
    ),
  );

/** Which functions tests call, worked out once for each. */
export class Routes {
  private readonly callsOf = memoize(callsOf);

  /** Those of `subject` that `test` does not call. */
  missingFrom(test: TestCase, subject: Term): string[] {
    return callsIn(subject).filter((name) => !this.callsOf(test).has(name));
  }

  /** Those that only `now` calls. */
  added(old: TestCase, now: TestCase): string[] {
    return [...this.callsOf(now)].filter((name) => !this.callsOf(old).has(name));
  }
}

const HOUSEKEEPING =
  /^(os|ioutil)\.(Mkdir(All|Temp)?|Create(Temp)?|Temp(Dir|File)|WriteFile|Remove(All)?|Setenv|Unsetenv|Chdir|Getwd)$/;

/** It asked Go's library for no error in a chore, which the test no longer does. */
export function wentWithItsChore({ subject, negated }: Assertion, now: TestCase): boolean {
  const chore = subject.kind === 'index' ? part(subject, 0) : subject;
  const isDone = ({ steps, assertions }: TestCase) =>
    [...steps.map(({ call }) => call), ...assertions.map((one) => one.subject)].some(
      (one) => keyOf(one) === keyOf(chore),
    );
  return !negated && chore.kind === 'call' && HOUSEKEEPING.test(pathOf(chore)) && !descendants(now).some(isDone);
}

const awaitsIn = ({ node }: TestCase) => node?.text.match(/\bawait\b/g)?.length ?? 0;

/** It asked that a callback got no error, and the test now awaits a promise, which throws that error. */
export const wentWithItsCallback = (
  { subject, relation, expected, negated }: Assertion,
  old: TestCase,
  now: TestCase,
): boolean =>
  subject.kind === 'name' &&
  /^err(or)?\d*$/.test(subject.text) &&
  (relation === 'truthy' ? negated === true : relation === 'equals' && !negated && isConstant(expected, NULL)) &&
  awaitsIn(now) > awaitsIn(old);
