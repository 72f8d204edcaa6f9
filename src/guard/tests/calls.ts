// What a call in test code does: declare a test, assert, run a helper, or take a step.
import type { Meaning } from '../frameworks/framework.ts';
import {
  argumentsOf,
  isCollection,
  lastNameOf,
  markNamed,
  part,
  statementsOf,
  type Term,
  term,
} from '../terms/term.ts';
import { waitsIn } from './budgets.ts';
import { visitEach } from './control-flow.ts';
import { declare } from './declarations.ts';
import { mayFail, neverReached, onlyReports } from './failing.ts';
import { opaqueAssertion } from './matchers.ts';
import { masked, onCondition, swallowed, type TestStep } from './model.ts';
import { type Binding, type Scope, variableOf } from './scope.ts';
import { itemsOf } from './tables.ts';
import { behind, type ValueUse, type Walk, type WalkContext } from './walk-context.ts';

const RUNS_LATER = /^(then|catch|finally|setTimeout|setImmediate|nextTick|queueMicrotask)$/;
const DROPS_FAILURES = /^(catch_unwind|allSettled|unwrap_or(_default)?)$/;

const UNSUBSCRIBES = /^(off|remove(Event)?Listener)$/;

const isAsync = (of?: Term) => of !== undefined && markNamed(of, /^async$/) !== undefined;

/** Also takes a property access that stands as a statement, since Chai asserts by one. */
export function visitCall(walk: Walk, of: Term, context: WalkContext, use: ValueUse): void {
  const callee = part(of, 0);
  const helper = of.kind === 'call' ? context.scope.functionCalledBy(of) : undefined;
  // The test's own function comes before a framework's of the same name.
  const meaning = helper && variableOf(callee) ? undefined : walk.meaningOf(of, context);
  const isFloating = use === 'dropped' && walk.framework.hasPromises && !context.takesDone;
  const late = isFloating ? behind(context, swallowed('is not awaited, so the test ends first', of.node)) : context;

  if (meaning?.declares) declare(walk, meaning.declares, context);
  else if (meaning && asserts(walk, of, meaning, meaning.isAsync ? late : context)) noteCallsIn(walk, of, context);
  else if (of.kind === 'member') walk.visit(callee, context);
  else {
    const called = lastNameOf(of);
    const runsLate =
      (RUNS_LATER.test(called) && !context.isPlanned) ||
      isAsync(helper?.value) ||
      (called === 'forEach' && isAsync(part(of, 1)));
    const resolved = context.scope.resolve(of).at(of.node);
    const [step, seen] = [noteStep(walk, resolved, context), walk.assertionsSeen];
    if (helper) visitHelper(walk, of, helper, runsLate ? late : context);
    else visitPlainCall(walk, of, behind(runsLate ? late : context, ...(meaning?.around?.(use === 'dropped') ?? [])));
    const isPlainStatement = use !== 'used' && !helper && !meaning;
    const claims = isPlainStatement && opaqueAssertion(resolved);
    if (claims) walk.assert(claims, of.node, context);
    else if (isPlainStatement && !onlyReports(of)) forgetMutated(of, context.scope);
    if (step) step.asserts = walk.assertionsSeen > seen;
  }
}

function asserts(walk: Walk, { node }: Term, meaning: Meaning, context: WalkContext): boolean {
  walk.apply(meaning, context.test, [...context.blockers, ...context.exits]);
  const claims = meaning.fails ? neverReached(node) : (meaning.claims ?? []);
  walk.assert(claims, node, context);
  return claims.length > 0;
}

function visitHelper(walk: Walk, of: Term, helper: Binding, context: WalkContext): void {
  const { scope } = context;
  const args = argumentsOf(of);
  const resolved = args.map((one) => scope.resolve((one.kind === 'name' && scope.functionAt(one)?.value) || one));
  const seen = walk.assertionsSeen;
  walk.inline(helper, resolved, context);
  // A helper that asserts nothing may still run its callbacks in a way that was not followed.
  const hasAsserted = walk.assertionsSeen > seen;
  for (const one of args) if (one.kind !== 'function' || !hasAsserted) walk.visit(one, context);
}

function visitPlainCall(walk: Walk, of: Term, context: WalkContext): void {
  const [callee, called, args] = [part(of, 0), lastNameOf(of), argumentsOf(of)];
  const [first] = args;
  if (
    /^(forEach|for_each|map)$/.test(called) &&
    first?.kind === 'function' &&
    itemsOf(context.scope.resolve(part(callee, 0)))
  ) {
    visitEach(walk, term('each', '', [part(part(first, 0), 0), part(callee, 0), part(first, 1)], of.node), context);
    return;
  }
  const isQuiet =
    DROPS_FAILURES.test(called) ||
    (called === 'ok' && !first) ||
    (called === 'catch' && isQuietHandler(walk, first, context));
  const inner = isQuiet ? behind(context, masked(`has its failure dropped by \`${called}\``, of.node)) : context;
  const forArguments =
    called === 'catch' ? behind(context, onCondition('runs only if the call fails', undefined, of.node)) : inner;
  const unwaited = context.endsAtOnce ? [masked('may run after the test has called `done`', of.node)] : [];
  walk.visit(callee, inner);
  for (const one of args) {
    const given = one.kind === 'pair' ? part(one, 1) : one;
    const callback = given.kind === 'name' ? context.scope.functionAt(given) : undefined;
    if (callback && UNSUBSCRIBES.test(called)) continue;
    if (callback) walk.inline(callback, [], forArguments);
    else walk.visit(one, one.kind === 'function' ? behind(forArguments, ...unwaited) : forArguments);
  }
}

function isQuietHandler(walk: Walk, handler: Term | undefined, context: WalkContext): boolean {
  if (handler?.kind !== 'function') return handler !== undefined && (onlyReports(handler) || handler.text === 'noop');
  // `.catch((error) => error)` hands the error on, to be checked.
  const handsItOn = statementsOf(part(handler, 1)).some((one) => one.kind === 'exit' && part(one, 0).kind === 'name');
  return !handsItOn && !mayFail(walk, part(handler, 1), context);
}

/** A call made for its effect may change a collection that it is given. A table's row is taken to stay as it is. */
function forgetMutated(of: Term, scope: Scope): void {
  for (const { kind, text } of [part(part(of, 0), 0), ...argumentsOf(of)]) {
    const value = kind === 'name' ? scope.lookup(text)?.value : undefined;
    if (value && isCollection(value) && !/^(tc|tt|test|case|row)/i.test(text)) scope.set(text, undefined);
  }
}

function noteWaits(walk: Walk, resolved: Term, { test }: WalkContext): void {
  test.calls.add(`${lastNameOf(resolved)}()`);
  test.budgets.push(...waitsIn(resolved, walk.framework.hasPromises === true));
}

function noteStep(walk: Walk, resolved: Term, context: WalkContext): TestStep | undefined {
  if (resolved.kind !== 'call' || onlyReports(resolved)) return undefined;
  noteWaits(walk, resolved, context);
  const step = { call: resolved, swallowed: context.blockers.find(({ kind }) => kind === 'failure-swallowed') };
  context.test.steps.push(step);
  return step;
}

/** The calls inside an assertion can hold waits, and callbacks with assertions of their own. */
export function noteCallsIn(walk: Walk, of: Term, context: WalkContext): void {
  const resolve = (one: Term) => context.scope.resolve(one);
  if (of.kind === 'call') noteWaits(walk, of.with([part(of, 0), ...argumentsOf(of).map(resolve)]), context);
  if (of.kind === 'function') walk.visit(of, context);
  else for (const inner of of.parts) noteCallsIn(walk, inner, context);
}
