import type { Syntax } from '../../syntax/tree.ts';
import type { Declaration } from '../frameworks/framework.ts';
import { everyTerm, list, NOTHING, pair, part, statementsOf, string, type Term } from '../terms/term.ts';
import { newCase, type TestCase } from './model.ts';
import { Scope } from './scope.ts';
import { type Row, titleOfRow } from './tables.ts';
import type { Context, Walk } from './walk.ts';

const MOST_COMBINATIONS = 2000;

export function addCase(parent: TestCase, role: TestCase['role'], title: string, node?: Syntax): TestCase {
  const test = { ...newCase(role, title, parent.path, node), parent };
  parent.children.push(test);
  return test;
}

/** Adds a suite, test or hook to the one that is being walked, and walks it when a runner would run it. */
export function declare(walk: Walk, declaration: Declaration, context: Context): void {
  const { role, title, node, tables = [] } = declaration;
  const test = addCase(context.test, role, title, node);
  test.obstacles.push(...context.obstacles, ...context.exits);

  walk.apply(declaration, test);
  const { value: body = NOTHING, home = context.scope } = (declaration.body &&
    context.scope.functionAt(declaration.body)) || { value: declaration.body };
  walk.helpersUsed.add(body.node);

  const runAs = (one: TestCase, args: Term[]) => {
    const scope =
      body.kind === 'class'
        ? new Scope(home)
        : role === 'hook' && !declaration.provides
          ? context.scope
          : home.enter(body, args);
    const takesDone = part(body, 0).parts.some(({ text }) => /^(done|cb|callback)$/.test(text));
    const inner: Context = {
      ...context,
      scope,
      test: one,
      obstacles: [],
      exits: [],
      takesDone,
      isInRow: context.isInRow || one !== test,
      owner: body.kind === 'class' ? body : context.owner,
    };
    if (body.kind === 'function' || body.kind === 'class') walk.visit(part(body, 1), inner);
    else if (body !== NOTHING) walk.visit({ ...body, kind: 'call', text: '', parts: [body] }, inner);
    walk.assert(
      declaration.claims?.map((claim) => ({ ...claim, subject: scope.resolve(claim.subject) })) ?? [],
      node,
      inner,
    );
    return scope;
  };
  const run = () => {
    if (role === 'hook') return finishHook(declaration, test, runAs(test, []), body, context);
    const fixtures = part(body, 0).parts.flatMap(({ text }) => {
      const value = context.scope.lookup(`fixture ${text}`)?.value;
      return value ? pair(string(text), value) : [];
    });
    if (tables.length === 0) return void runAs(test, fixtures);
    for (const rows of combinations(tables)) {
      const values = rows.map(({ value }) => value);
      const row = addCase(
        test,
        'row',
        titleOfRow(values.length === 1 && values[0] ? values[0] : list(values)),
        values[0]?.node,
      );
      row.obstacles.push(...rows.flatMap(({ obstacles = [] }) => obstacles));
      runAs(row, [...fixtures, ...rows.flatMap(({ args }) => args)]);
    }
  };
  const isCollecting = !hasAncestor(context.test, 'test');
  if (isCollecting) walk.later[role === 'hook' ? 'hooks' : 'tests'].push(run);
  else run();
}

const hasAncestor = (test: TestCase | undefined, role: TestCase['role']): boolean =>
  test !== undefined && (test.role === role || hasAncestor(test.parent, role));

/** What a hook sets up holds for the tests beside it, and what a fixture does holds for the tests that name it. */
function finishHook(
  { provides }: Declaration,
  hook: TestCase,
  scope: Scope,
  body: Term,
  { test: suite, scope: outer }: Context,
): void {
  if (!provides) {
    suite.obstacles.push(...hook.obstacles.filter((one) => one.node && hook.node && one.node.start > hook.node.start));
    suite.mocks.push(...hook.mocks);
    return;
  }
  const last = statementsOf(part(body, 1)).at(-1);
  const yields = everyTerm(body).some(({ node }) => node?.type === 'yield');
  if (last?.kind === 'exit' && !yields) outer.set(`fixture ${provides}`, { value: scope.resolve(part(last, 0)) });
}

function combinations(tables: Row[][]): Row[][] {
  const count = tables.reduce((product, { length }) => product * length, 1);
  // Past the limit each row still runs once, with the other tables' values left open.
  if (count > MOST_COMBINATIONS && tables.length > 1) return tables.flat().map((row) => [row]);
  return tables.reduce<Row[][]>((soFar, rows) => soFar.flatMap((chosen) => rows.map((row) => [...chosen, row])), [[]]);
}
