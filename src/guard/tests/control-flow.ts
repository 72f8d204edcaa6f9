import {
  argumentsOf,
  block,
  call,
  everyTerm,
  isCollection,
  lastNameOf,
  NOTHING,
  name,
  part,
  sourceOf,
  statementsOf,
  type Term,
} from '../terms/term.ts';
import { truthOf } from '../terms/values.ts';
import { claimsOf } from './claims.ts';
import { addCase } from './declarations.ts';
import { fails, forwardsError, mayFail, onlyReports } from './failing.ts';
import { actionIn, throwing } from './matchers.ts';
import { type Blocker, masked, onCondition, skipped, swallowed } from './model.ts';
import { Scope } from './scope.ts';
import { anyItemOf, loopItems, titleOfRow, truthInRow } from './tables.ts';
import { behind, type Walk, type WalkContext } from './walk-context.ts';

/** `if got != want { fail }` is an assertion. Any other `if` makes the assertions under it conditional. */
export function visitIf(walk: Walk, statement: Term, context: WalkContext): void {
  const [written = NOTHING, then = NOTHING, otherwise = NOTHING] = statement.parts;
  const isSelect = statement.text === 'select';
  const seen = walk.assertionsSeen;
  walk.visit(written, context);
  const isAnAssertion = walk.assertionsSeen > seen;
  const condition = context.scope.resolve(written.kind === 'assign' ? part(written, 1) : written);
  const truth = isSelect ? undefined : (truthOf(condition) ?? truthInRow(condition, context.test));
  if (truth !== undefined) {
    context.exits.push(...walk.branch(truth ? then : otherwise, context));
    // A row or a helper's argument may choose an arm without anything being switched off.
    const isChosen = truthOf(written) === undefined && (context.helpers.length > 0 || context.isInRow);
    const dead = behind(context, skipped('stands under a condition that never holds', written.node));
    if (!isChosen) walk.branch(truth ? otherwise : then, dead);
    return;
  }

  const arms = [
    { body: then, when: true },
    { body: otherwise, when: false },
  ];
  const failing = arms.find(({ body }) => fails(walk, body, context));
  const isDefaultArm = statement.text === 'case' && failing?.body === otherwise;
  const node = isSelect ? written.node : isDefaultArm ? otherwise.node : statement.node;
  const reports = statementsOf(then);
  if (failing) walk.assert(claimsOf(condition, failing.when), node, context);
  else if (reports.length > 0 && reports.every((one) => one.kind === 'call' && onlyReports(one)))
    walk.assert(claimsOf(condition, true), node, behind(context, swallowed('is only logged', reports[0]?.node)));

  const exits = arms
    .filter((arm) => arm !== failing)
    .flatMap(({ body, when }) => {
      if (failing || isAnAssertion || isSelect || forwardsError(written, then)) {
        walk.branch(body, context);
        return [];
      }
      const clause = `${when ? 'if' : 'unless'} \`${sourceOf(written)}\``;
      const [exit] = walk.branch(body, behind(context, onCondition(`runs only ${clause}`, condition, written.node)));
      return exit ? onCondition(`${exit.why} ${clause}`, condition, exit.node) : [];
    });
  context.exits.push(...exits);
}

/** `if ok { return }` and then a failure is `if ok {} else { fail }`. */
export function withFailureAsElse(walk: Walk, statements: Term[], context: WalkContext): Term[] {
  const [check = NOTHING, last = NOTHING] = statements.slice(-2);
  const leaves =
    check.kind === 'if' && part(check, 2) === NOTHING && statementsOf(part(check, 1)).at(-1)?.kind === 'exit';
  if (!leaves || fails(walk, part(check, 1), context) || !fails(walk, last, context)) return statements;
  return [...statements.slice(0, -2), check.with([part(check, 0), part(check, 1), last])];
}

/** A loop over a table that the test spells out is one case a row. */
export function visitEach(walk: Walk, loop: Term, context: WalkContext): void {
  const [pattern = NOTHING, written = NOTHING, body = NOTHING] = loop.parts;
  const withItem = (item: Term) => {
    const scope = new Scope(context.scope);
    scope.bind(pattern, item);
    return scope;
  };
  if (!isCollection(written)) walk.visit(written, context);
  const collection = context.scope.resolve(written);
  const spelled = loopItems(loop, collection);
  const [table, more] = argumentsOf(written);
  const isSifted = !spelled && table && !more && context.scope.functionCalledBy(written);
  const items = isSifted ? loopItems(loop, context.scope.resolve(table)) : spelled;
  if (isSifted && items) context.test.siftsItsRows = true;
  if (!items) {
    const isDead = loop.text === 'while' && truthOf(written) === false;
    const inner = isDead ? behind(context, skipped('stands in a loop that never runs', written.node)) : context;
    // From the second round on, a variable holds what the body last gave it.
    for (const one of everyTerm(body))
      if (one.kind === 'assign' && one.text !== ':=' && part(one, 0).kind === 'name')
        context.scope.set(part(one, 0).text, undefined);
    walk.branch(body, inner, withItem(anyItemOf(collection)));
    return;
  }
  const stops: Blocker[] = [];
  for (const item of items) {
    const test = addCase(context.test, 'row', titleOfRow(item), item.node);
    const exits = walk.branch(body, { ...behind(context, ...stops.slice(0, 1)), test, isInRow: true }, withItem(item));
    stops.push(...exits.filter(({ always, node }) => always && node?.type.startsWith('break')));
    // A loop that only prepares something is no table of cases.
    if (test.assertions.length + test.children.length === 0) context.test.children.pop();
  }
}

const NOT_A_FAILURE = /^(Interrupted|Import|ModuleNotFound|Keyboard)/;

export function visitTry(walk: Walk, statement: Term, context: WalkContext): void {
  const [body = NOTHING, afterwards = NOTHING, ...catches] = statement.parts;
  const statements = statementsOf(body);
  const failsAt = statements.findIndex((one) => fails(walk, one, context));
  const [types] = catches.map((handler) => part(handler, 0));
  let forHandlers = context;
  if (failsAt > 0 && types) {
    // `try { act(); fail(); } catch (Expected e) {}` is the long way to say that the action throws.
    const action = block(statements.slice(0, failsAt));
    walk.visit(action, context);
    const expected = types.parts.length > 1 ? [types] : types.parts;
    walk.assert(throwing(context.scope.resolve(actionIn(action)), expected, false), statement.node, context);
  } else {
    const isQuiet = (handler: Term) =>
      !mayFail(walk, part(handler, 1), context) &&
      !part(handler, 0).parts.some((type) => NOT_A_FAILURE.test(lastNameOf(type)));
    const quiet = catches.find(isQuiet);
    walk.visit(
      body,
      quiet ? behind(context, masked('is caught by a handler that does not fail the test', quiet.node)) : context,
    );
    forHandlers = behind(context, onCondition('runs only if the call before it throws', undefined, statement.node));
  }
  for (const handler of catches)
    if (!fails(walk, part(handler, 1), context)) walk.branch(part(handler, 1), forHandlers);
  walk.visit(afterwards, context, 'dropped');
}

export function visitWith(walk: Walk, statement: Term, context: WalkContext): void {
  const body = part(statement, -1);
  let inner = context;
  for (const written of statement.parts.slice(0, -1)) {
    // A table may hand each row a manager of its own.
    const manager = written.kind === 'name' ? context.scope.resolve(written) : written;
    const called = lastNameOf(manager);
    if (/^(raises|assertRaises\w*|warns|assertWarns\w*)$/.test(called)) {
      const acts = statementsOf(body).filter(({ kind }) => kind !== 'assert');
      const action = context.scope.resolve(acts.length > 0 ? actionIn(block(acts)) : part(part(part(body, 0), 0), 0));
      const subject = /warns/i.test(called) ? call(name('warnings'), [action]) : action;
      const args = argumentsOf(manager).map((one) => context.scope.resolve(one));
      walk.assert(throwing(subject, args, false), manager.node, context);
      if (/raises/i.test(called))
        inner = behind(inner, onCondition('stands where an exception is expected', undefined, manager.node));
    } else if (called === 'suppress') inner = behind(inner, masked('is caught by `suppress`', manager.node));
    else walk.visit(manager, inner, called.startsWith('assert') ? 'dropped' : 'used');
  }
  walk.visit(body, inner);
}
