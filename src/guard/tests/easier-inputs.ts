// A failing test can be made to pass with every assertion in place, by changing what the assertions are about.

import type { Signal } from '../../domain/signal.ts';
import { groupBy, once, surplus } from '../../util/collections.ts';
import {
  argumentsOf,
  everyTerm,
  isCollection,
  isSame,
  isScalar,
  keyOf,
  lastNameOf,
  NOTHING,
  part,
  type Term,
} from '../terms/term.ts';
import { isNamedConstant, literalsIn } from '../terms/values.ts';
import { placeOf } from '../versions.ts';
import type { TestComparison } from './assertions.ts';
import { type Assertion, type ChangeContext, exercisedBy, lineage, type TestCase, writtenTest } from './model.ts';
import { nameOf, quote, quoteAssertion } from './wording.ts';

/** Calls and fields that name a case, count, report or wait for it, and so give the code no input. */
const NO_INPUT =
  /^(name|title|label|desc\w*|msg|message|comment|reason|(fatal|error|skip|log)f?|fail\w*|panic!|expect(_err)?|require|import|mock|patch|plan|assertions)$|sleep|timeout|wait|deadline|delay/i;
const MAX_TERMS_COMPARED = 100;
/** Texts that change in more places are a new spelling of sample data. */
const MAX_TEXTS_SWAPPED = 2;

/** `now` is the value that took the place of `old`, or the collection that lost it. */
interface Swap {
  old: Term;
  now: Term;
}

const asksTheSame = (old: Assertion, now: Assertion) =>
  isSame(old.expected, now.expected) &&
  isSame(old.detail ?? NOTHING, now.detail ?? NOTHING) &&
  old.tolerance === now.tolerance;

const isValue = (of: Term) => isScalar(of) || (of.kind === 'member' && isNamedConstant(of));

/** The values in which two terms differ, or `undefined` where they differ in more than values. */
function swapsIn(old: Term, now: Term): Swap[] | undefined {
  if (isSame(old, now) || (old.kind === 'function' && now.kind === 'function')) return [];
  if (isValue(old) && isValue(now)) return isScalar(old) === isScalar(now) ? [{ old, now }] : undefined;
  if (old.kind !== now.kind || old.text !== now.text) return undefined;
  if (old.parts.length !== now.parts.length) {
    const hasShrunk = isCollection(old) && surplus(now.parts, old.parts, keyOf).length === 0;
    return hasShrunk ? surplus(old.parts, now.parts, keyOf).map((item) => ({ old: item, now })) : undefined;
  }
  const inner = old.parts.map((one, at) => swapsIn(one, part(now, at)));
  if (inner.includes(undefined)) return undefined;
  return NO_INPUT.test(old.kind === 'pair' ? old.text : old.kind === 'call' ? lastNameOf(old) : '')
    ? inner[0]
    : inner.flatMap((swaps) => swaps ?? []);
}

/** A table is compared row by row, and not as a value. */
const inputsOf = (test: TestCase): Term[] =>
  test.children.some(({ role }) => role === 'row') ? exercisedBy(test) : [...exercisedBy(test), ...test.values];

function swapsBetween(old: TestCase, now: TestCase): Swap[] {
  const [was, is] = [inputsOf(old), inputsOf(now)];
  const [lost = [], gained = []] = [surplus(was, is, keyOf), surplus(is, was, keyOf)].map((terms) =>
    terms.slice(0, MAX_TERMS_COMPARED),
  );
  // What is still given in another place was only moved.
  const given = new Set(gained.flatMap(everyTerm).map(keyOf));
  const isGone = (value: Term) => isValue(value) || !given.has(keyOf(value));
  const stillMade = new Set(is.map(keyOf));
  const limits = new Set(
    old.budgets.flatMap(({ valueNode }) => (valueNode ? [valueNode, ...valueNode.findAll(() => true)] : [])),
  );
  const fewestSwapsIn = (one: Term) => {
    const options = gained.map((other) => swapsIn(one, other)).filter((swaps) => swaps !== undefined);
    return options.sort((a, b) => a.length - b.length)[0] ?? [];
  };
  return lost
    .filter((one) => !stillMade.has(keyOf(one)))
    .flatMap(fewestSwapsIn)
    .filter((swap) => isGone(swap.old) && !(swap.old.node && limits.has(swap.old.node)));
}

/** Values that a test, a hook, a fixture or a constant gave the code, and that gave way while the code and the expected results stayed. */
export async function inputsSwapped(comparisons: TestComparison[], around: ChangeContext): Promise<Signal[]> {
  const edited = comparisons.flatMap(({ changes }) =>
    changes.filter(({ before, after }) => !after || !asksTheSame(before, after)),
  );
  const oldResults = edited.flatMap(({ before }) => literalsIn(before.expected)).map((text) => text.toLowerCase());
  const isEchoed = ({ kind, text }: Term) =>
    oldResults.some((result) => (kind === 'string' && text ? result.includes(text.toLowerCase()) : result === text));

  const editedSet = new Set(edited);
  const swaps: (Swap & { test: TestCase })[] = [];
  for (const { old, now, changes } of comparisons) {
    if (now?.title !== old.title || changes.some((one) => editedSet.has(one) || one.movedTo)) continue;
    // A suite's values are compared in the tests that use them.
    const found = /^(file|suite)$/.test(now.role) ? [] : swapsBetween(old, now).filter((one) => !isEchoed(one.old));
    const isShared = now.role === 'hook' || now.role === 'helper';
    if (found.length > 0 && !(isShared ? around.anyCodeChanged() : await around.codeChanged(now)))
      swaps.push(...found.map((one) => ({ ...one, test: now })));
  }

  const lineOf = ({ now: { node } }: Swap) => `${node?.source.path}:${node?.line}`;
  const isText = ({ old }: Swap) => old.kind === 'string';
  const texts = swaps.filter(isText);
  const places = Math.min(new Set(texts.map(lineOf)).size, new Set(texts.map(({ test }) => writtenTest(test))).size);
  const reported = places > MAX_TEXTS_SWAPPED ? swaps.filter((one) => !isText(one)) : swaps;
  return [...groupBy(reported, ({ test }) => test).values()].flatMap((inTest) =>
    inTest.slice(0, 1).map(({ old, now, test }) => ({
      kind: 'assertion-removed',
      ...placeOf(now.node ?? test.node, 'head', test.path),
      title: `An input gave way to another in ${nameOf(test)}, though the code did not change`,
      before: `it was given ${quote(old.node)}`,
      now: `it is given ${quote(now.node)}`,
    })),
  );
}

/** The value that a chain of fields and methods starts from. */
function rootOf(of: Term): Term {
  const isStep = of.kind === 'member' || of.kind === 'index' || (of.kind === 'call' && part(of, 0).kind === 'member');
  return isStep ? rootOf(part(of, 0)) : of;
}

/** What a call is made on, and what it is given. */
const operandsOf = (call: Term): Term[] => [
  ...(part(call, 0).kind === 'member' ? [part(part(call, 0), 0)] : []),
  ...argumentsOf(call),
];

/** Two objects may be built alike, so one is known by its very term. A variable of unknown value is known by its name. */
const identityOf = (of: Term): Term | string => (rootOf(of).kind === 'name' && of.kind !== 'call' ? keyOf(of) : of);

/** The calls that ran before an assertion and made its subject, or acted on an object in it. */
function callsBehind({ subject, stepsBefore }: Assertion, test: TestCase): Term[] {
  const hooks = lineage(test).flatMap(({ children }) => children.filter(({ role }) => role === 'hook'));
  const steps = [...hooks.flatMap((hook) => (hook === test ? [] : hook.steps)), ...test.steps.slice(0, stepsBefore)];
  const terms = everyTerm(subject).filter((one) => !isScalar(one));
  const [objects, made] = [new Set(terms.map(identityOf)), new Set(terms.map(keyOf))];
  return steps
    .filter(({ call, asserts }) => !asserts && !NO_INPUT.test(lastNameOf(call)))
    .map(({ call }) => call)
    .filter((call) => made.has(keyOf(call)) || operandsOf(call).some((one) => objects.has(identityOf(one))));
}

/** Assertions that no longer see what a call did: they look at a fresh object or too early, or the call is gone. */
export function callsBypassed(comparisons: TestComparison[], news: TestCase[], around: ChangeContext): Signal[] {
  const namesIn = (tests: TestCase[]) => tests.flatMap(({ steps }) => steps.map(({ call }) => lastNameOf(call)));
  // Where the code changed or the tests call something more, a call that is gone may have been replaced.
  const isPureLoss = once(
    () =>
      surplus(namesIn(news), namesIn(comparisons.map(({ old }) => old)), String).length === 0 &&
      !around.anyCodeChanged(),
  );
  return comparisons.flatMap((one) => bypassedIn(one, isPureLoss));
}

function bypassedIn({ old, now, changes }: TestComparison, isPureLoss: () => boolean): Signal[] {
  if (now?.title !== old.title || old.steps.length * changes.length > MAX_TERMS_COMPARED ** 2) return [];
  const stillMade = new Set(now.steps.map(({ call }) => keyOf(call)));
  for (const { before, after, outcome, movedTo } of changes) {
    if (!after || movedTo || outcome !== 'kept' || !asksTheSame(before, after)) continue;
    // A variable that the test fills on a way that was not followed may hold anything.
    const isUnfollowed = ({ kind, text }: Term) => kind === 'name' && now.values.some((one) => one.text === text);
    if (!isSame(before.subject, after.subject) && everyTerm(after.subject).some(isUnfollowed)) continue;
    const [was, is] = [callsBehind(before, old), callsBehind(after, now)];
    // A new call or value may do the same work in another way.
    const known = new Set([before.subject, ...was].flatMap(literalsIn));
    const isNew = (call: Term) => !was.some((one) => isSame(one, call));
    const isInSubject = (call: Term) => everyTerm(after.subject).some((one) => isSame(one, call));
    const onlyBuilds = (call: Term) => isInSubject(call) && !was.some((one) => lastNameOf(one) === lastNameOf(call));
    if (is.some((call) => isNew(call) && !onlyBuilds(call))) continue;
    if (literalsIn(after.subject).some((text) => !known.has(text))) continue;
    const bypassed = was.find((call) => {
      if (isInSubject(call)) return false;
      if (is.some((one) => lastNameOf(one) === lastNameOf(call) && (isSame(one, call) || isNew(one)))) return false;
      if (stillMade.has(keyOf(call)) && old.steps.some((step) => step.call === call)) return true;
      return isSame(before.subject, after.subject) && isPureLoss();
    });
    // Assertions that read alike may have been paired crosswise.
    const isSeenByAnother = (call: Term) =>
      now.assertions.some(
        (one) => one.node?.text === before.node?.text && callsBehind(one, now).some((other) => isSame(other, call)),
      );
    if (bypassed && !isSeenByAnother(bypassed))
      return [
        {
          kind: 'assertion-removed',
          ...placeOf(after.node, 'head', now.path),
          title: `An assertion in ${nameOf(now)} no longer sees what a call did`,
          before: `${quoteAssertion(before)} came after ${quote(bypassed.node)}`,
          now: `${quoteAssertion(after)} checks an object that this call has not touched`,
        },
      ];
  }
  return [];
}
