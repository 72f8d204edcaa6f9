import {
  argumentsOf,
  block,
  lastNameOf,
  list,
  NOTHING,
  name,
  part,
  sourceOf,
  statementsOf,
  type Term,
  term,
} from '../terms/term.ts';
import { truthOf } from '../terms/values.ts';
import { claimsOf } from './claims.ts';
import { addCase } from './declarations.ts';
import { actionIn, throwing } from './matchers.ts';
import { type Obstacle, onCondition, skipped, swallowed } from './model.ts';
import { Scope } from './scope.ts';
import { anyItemOf, loopItems, titleOfRow } from './tables.ts';
import { type Context, ONLY_REPORTS, type Walk } from './walk.ts';

const behind = (context: Context, ...obstacles: Obstacle[]) => ({ obstacles: [...context.obstacles, ...obstacles] });

const onlyReports = (body: Term) =>
  statementsOf(body).length > 0 &&
  statementsOf(body).every((one) => one.kind === 'call' && ONLY_REPORTS.test(lastNameOf(one)));

/** `if got != want { fail }` is an assertion. Any other `if` makes the assertions under it conditional. */
export function visitIf(walk: Walk, statement: Term, context: Context): void {
  const [written = NOTHING, then = NOTHING, otherwise = NOTHING] = statement.parts;
  const seen = walk.assertionsSeen;
  walk.visit(written, context);
  const isAssertion = walk.assertionsSeen > seen;
  const condition = context.scope.resolve(written.kind === 'assign' ? part(written, 1) : written);
  const arms = [then, otherwise].map((body, at) => ({ body, when: at === 0, fails: walk.fails(body, context) }));
  const truth = statement.text === 'select' ? undefined : truthOf(condition);
  const node = statement.text === 'select' ? written.node : statement.node;

  const failing = arms.find(({ fails }) => fails);
  if (failing && truth === undefined) walk.assert(claimsOf(condition, failing.when), node, context);
  else if (onlyReports(then))
    walk.assert(claimsOf(condition, true), node, context, swallowed('is only logged', part(then, 0).node));

  const exits = arms.flatMap(({ body, when, fails }) => {
    if (fails && truth === undefined) return [];
    if (truth === when) return walk.branch(body, context);
    if (truth !== undefined) {
      // A row or a helper's argument may choose the other arm without anything being switched off.
      const isChosen = truthOf(written) === undefined && (context.helpers.length > 0 || context.isInRow);
      if (!isChosen)
        walk.branch(body, context, behind(context, skipped('stands under a condition that never holds', written.node)));
      return [];
    }
    const isUnconditional = failing || isAssertion || statement.text === 'select';
    const guard = onCondition(`runs only ${when ? 'if' : 'unless'} \`${sourceOf(written)}\``, condition, written.node);
    const found = walk.branch(body, context, isUnconditional ? {} : behind(context, guard));
    return isUnconditional
      ? []
      : found.slice(0, 1).map((exit) => ({
          ...exit,
          why: `${exit.why} ${when ? 'if' : 'unless'} \`${sourceOf(written)}\``,
          always: false,
          condition,
        }));
  });
  context.exits.push(...exits);
}

/** A loop over a table that the test spells out is one case a row. */
export function visitEach(walk: Walk, loop: Term, context: Context): void {
  const [pattern = NOTHING, written = NOTHING, body = NOTHING] = loop.parts;
  walk.visit(written.kind === 'list' || written.kind === 'record' ? NOTHING : written, context);
  const collection = context.scope.resolve(written);
  const items = loopItems(loop, collection);
  if (!items) {
    const scope = new Scope(context.scope);
    scope.bind(pattern, anyItemOf(collection));
    const isDead = loop.text === 'while' && truthOf(written) === false;
    walk.branch(body, context, {
      scope,
      ...(isDead && behind(context, skipped('stands in a loop that never runs', written.node))),
    });
    return;
  }
  const stops: Obstacle[] = [];
  for (const item of items) {
    const scope = new Scope(context.scope);
    scope.bind(pattern, item);
    const test = addCase(context.test, 'row', titleOfRow(item), item.node ?? part(item, 1).node);
    const exits = walk.branch(body, context, { scope, test, isInRow: true, ...behind(context, ...stops) });
    stops.push(...exits.filter(({ always, node }) => always && /^break/.test(node?.text ?? '')));
    // A loop that only prepares something is no table of cases.
    if (test.assertions.length + test.children.length === 0) context.test.children.pop();
  }
}

export function visitTry(walk: Walk, statement: Term, context: Context): void {
  const [body = NOTHING, afterwards = NOTHING, ...catches] = statement.parts;
  const statements = statementsOf(body);
  const failsAt = statements.findIndex((one) => walk.fails(one, context));
  const handlersFrom = (obstacles: Obstacle[]) => {
    for (const handler of catches)
      if (!walk.fails(part(handler, 1), context)) walk.branch(part(handler, 1), context, behind(context, ...obstacles));
  };
  if (failsAt > 0 && catches[0]) {
    // `try { act(); fail(); } catch (Expected e) {}` is the long way to say that the action throws.
    const action = block(statements.slice(0, failsAt));
    const types = part(catches[0], 0);
    walk.visit(action, context);
    walk.assert(
      throwing(context.scope.resolve(actionIn(action)), types.parts.length > 1 ? [types] : types.parts, false),
      statement.node,
      context,
    );
    handlersFrom([]);
  } else {
    const quiet = catches.find((handler) => !walk.mayFail(part(handler, 1), context) && catchesFailures(handler));

    walk.visit(body, {
      ...context,
      ...behind(
        context,
        ...(quiet
          ? [{ ...swallowed('is caught by a handler that does not fail the test', quiet.node), always: false }]
          : []),
      ),
    });
    handlersFrom([onCondition('runs only if the call before it throws', undefined, statement.node)]);
  }
  walk.visit(afterwards, context, true);
}

const catchesFailures = (handler: Term) =>
  !part(handler, 0).parts.some((type) => /^(Interrupted|Import|ModuleNotFound|Keyboard)/.test(lastNameOf(type)));

export function visitWith(walk: Walk, statement: Term, context: Context): void {
  const body = part(statement, -1);
  let inner = context;
  for (const manager of statement.parts.slice(0, -1)) {
    const called = lastNameOf(manager);
    if (/^(raises|assertRaises\w*|warns|assertWarns\w*)$/.test(called)) {
      const action = context.scope.resolve(actionIn(body));
      const subject = /arns/.test(called) ? term('call', '', [name('warnings'), action]) : action;
      walk.assert(
        throwing(subject, context.scope.resolve(list(argumentsOf(manager))).parts, false),
        manager.node,
        context,
      );
    } else if (called === 'suppress')
      inner = { ...inner, ...behind(inner, swallowed('is caught by `suppress`', manager.node)) };
    else walk.visit(manager, inner, /^assert/.test(called));
  }
  walk.visit(body, inner);
}
