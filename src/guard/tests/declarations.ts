import type { Syntax } from '../../infra/syntax/tree.ts';
import type { TestDeclaration } from '../frameworks/framework.ts';
import { call, everyTerm, list, NOTHING, pair, part, statementsOf, string, type Term } from '../terms/term.ts';
import { lineage, newCase, type TestCase } from './model.ts';
import { Scope } from './scope.ts';
import { type TableRow, titleOfRow } from './tables.ts';
import type { Walk, WalkContext } from './walk-context.ts';

const PLANS = /\bt\.plan\(/;

const MAX_COMBINATIONS = 2000;

export function addCase(parent: TestCase, role: TestCase['role'], title: string, node?: Syntax): TestCase {
  const test = { ...newCase(role, title, parent.path, node), parent };
  parent.children.push(test);
  return test;
}

/** Adds a suite, test or hook to the one that is being walked, and walks it when a runner would run it. */
export function declare(walk: Walk, declaration: TestDeclaration, context: WalkContext): void {
  const { role, title, node, body = NOTHING } = declaration;
  const test = addCase(context.test, role, title, node);
  test.blockers.push(...context.blockers, ...context.exits);
  walk.apply(declaration, test);
  const { value, home = context.scope } = context.scope.functionAt(body) ?? { value: body };
  walk.helpersUsed.add(value.node);

  const declared = { ...declaration, body: value };
  const run = () => (role === 'hook' ? runHook : runRows)(walk, declared, { ...context, scope: home, test });
  const isInsideATest = lineage(context.test).some((one) => one.role === 'test');
  if (isInsideATest) run();
  else walk.later[role === 'hook' ? 'hooks' : 'tests'].push(run);
}

type Declared = TestDeclaration & { body: Term };

function runBody(walk: Walk, { body, claims = [], claimedAt, node }: Declared, outer: WalkContext): void {
  const done = part(body, 0).parts.find(({ text }) => /^(done|cb|callback)$/.test(text));
  const context: WalkContext = {
    ...outer,
    blockers: [],
    exits: [],
    takesDone: done !== undefined,
    isPlanned: PLANS.test(node?.text ?? ''),
    endsAtOnce:
      done && statementsOf(part(body, 1)).some((one) => one.kind === 'call' && part(one, 0).text === done.text),
    owner: body.kind === 'class' ? body : outer.owner,
  };
  if (body.kind === 'function' || body.kind === 'class') walk.visit(part(body, 1), context);
  else if (body !== NOTHING) walk.visit(body.kind === 'call' ? body : call(body, [], body.node), context);
  const resolved = claims.map((claim) => ({ ...claim, subject: context.scope.resolve(claim.subject) }));
  walk.assert(resolved, claimedAt ?? node, context);
}

const fixtureKey = (fixture: string) => `fixture ${fixture}`;

function runRows(walk: Walk, declared: Declared, context: WalkContext): void {
  const { body, tables = [] } = declared;
  const fixtures = part(body, 0).parts.flatMap(({ text }) => {
    const value = context.scope.lookup(fixtureKey(text))?.value;
    return value ? pair(string(text), value) : [];
  });
  const scopeFor = (args: Term[]) =>
    body.kind === 'function' ? context.scope.enter(body, [...fixtures, ...args]) : new Scope(context.scope);
  if (tables.length === 0) runBody(walk, declared, { ...context, scope: scopeFor([]) });
  for (const rows of tables.length === 0 ? [] : combinations(tables)) {
    const [first = NOTHING, ...others] = rows.map(({ value }) => value);
    const title = titleOfRow(others.length > 0 ? list([first, ...others]) : first);
    const test = addCase(context.test, 'row', title, first.node);
    test.blockers.push(...rows.flatMap(({ blockers = [] }) => blockers));
    runBody(walk, declared, { ...context, test, isInRow: true, scope: scopeFor(rows.flatMap(({ args }) => args)) });
  }
}

/** What a hook sets up holds for the tests beside it, and a fixture's value reaches the tests that name it. */
function runHook(walk: Walk, declared: Declared, context: WalkContext): void {
  const { provides, body } = declared;
  const { test: hook } = context;
  const scope = provides ? context.scope.enter(body, []) : context.scope;
  const declaredWith = hook.blockers.length;
  runBody(walk, declared, { ...context, scope });
  const last = statementsOf(part(body, 1)).at(-1);
  if (!provides) {
    hook.parent?.blockers.push(...hook.blockers.splice(declaredWith));
    hook.parent?.mocks.push(...hook.mocks);
    hook.parent?.budgets.push(...hook.budgets.filter(({ node }) => /^test(Info)?\./.test(node?.text ?? '')));
  } else if (last?.kind === 'exit' && !everyTerm(body).some(({ node }) => node?.type === 'yield'))
    context.scope.set(fixtureKey(provides), { value: scope.resolve(part(last, 0)) });
}

function combinations(tables: TableRow[][]): TableRow[][] {
  const count = tables.reduce((product, { length }) => product * length, 1);
  // Past the limit each row still runs once, with the other tables' values left open.
  if (count > MAX_COMBINATIONS) return tables.flat().map((row) => [row]);
  return tables.reduce<TableRow[][]>(
    (soFar, rows) => soFar.flatMap((chosen) => rows.map((row) => [...chosen, row])),
    [[]],
  );
}
