// Follows test code as a run would: into helpers, through tables, past conditions.
import type { Syntax } from '../../syntax/tree.ts';
import type { Effects, Framework, Meaning, Site } from '../frameworks/framework.ts';
import { isCollection, lastNameOf, NOTHING, part, type Term } from '../terms/term.ts';
import { noteCallsIn, visitCall } from './calls.ts';
import { asBoolean, type Claim, claimsOf } from './claims.ts';
import { visitEach, visitIf, visitTry, visitWith, withFailureAsElse } from './control-flow.ts';
import { declare } from './declarations.ts';
import { neverReached } from './failing.ts';
import { mockedIn } from './mocks.ts';
import { masked, type Obstacle, type Override, onCondition, skipped, type TestCase } from './model.ts';
import { type Binding, Scope, variableOf } from './scope.ts';

const MOST_STEPS = 1_000_000;
const MOST_HELPER_DEPTH = 5;

export interface Context {
  scope: Scope;
  test: TestCase;
  /** The class or module around this point. */
  owner?: Term;
  /** From the conditions and handlers around this point. */
  obstacles: Obstacle[];
  /** From the early exits passed so far in this function. Grows as its statements are visited. */
  exits: Obstacle[];
  /** The helpers that the walk is inside. */
  helpers: Term[];
  /** The test ends when it calls a callback, so late assertions still count. */
  takesDone?: boolean;
  /** It calls that callback without waiting for anything. */
  endsAtOnce?: boolean;
  /** It counts its assertions, and so fails if it ends before a callback has made them. */
  isPlanned?: boolean;
  isInRow?: boolean;
}

/** What becomes of a term's value. */
export type Use = 'used' | 'awaited' | 'dropped';

export const behind = (context: Context, ...obstacles: Obstacle[]): Context => ({
  ...context,
  obstacles: [...context.obstacles, ...obstacles],
});

export class Walk {
  readonly overrides: Override[] = [];
  readonly helpersUsed = new Set<Syntax | undefined>();
  /** A suite is collected whole before its hooks and tests run. */
  readonly later: Record<'hooks' | 'tests', (() => void)[]> = { hooks: [], tests: [] };
  assertionsSeen = 0;
  private steps = 0;

  constructor(
    readonly framework: Framework,
    private readonly file: Term,
  ) {}

  visit(of: Term, context: Context, use: Use = 'used'): void {
    if (++this.steps > MOST_STEPS) throw new RangeError('too many tests and rows to follow');
    const { kind, text, node } = of;
    const first = part(of, 0);
    if (kind === 'block') this.visitBlock(of.parts, context);
    else if (kind === 'function') this.branch(part(of, 1), context, context.scope.enter(of, []));
    else if (kind === 'assign') this.assign(of, context);
    else if (kind === 'if') visitIf(this, of, context);
    else if (kind === 'each') visitEach(this, of, context);
    else if (kind === 'try') visitTry(this, of, context);
    else if (kind === 'with') visitWith(this, of, context);
    else if (kind === 'await') this.visit(first, context, use === 'dropped' ? 'awaited' : use);
    else if (kind === 'call' || (kind === 'member' && use !== 'used')) visitCall(this, of, context, use);
    else if (kind === 'exit') {
      this.visit(first, context);
      context.exits.push(skipped(`is cut short by \`${text}\``, node));
    } else if (kind === 'throw' && lastNameOf(first) === 'AssertionError') {
      this.assert(neverReached(node), node, context);
    } else if (kind === 'assert') {
      this.assert(claimsOf(context.scope.resolve(first)), node, context);
      noteCallsIn(this, first, context);
    } else if (use === 'dropped' && (text === '&&' || text === '||') && kind === 'binary') {
      this.visit(part(of, 1), behind(context, onCondition('runs only on a condition', first)), use);
    } else for (const inner of of.parts) this.visit(inner, context, text === 'void' ? use : 'used');
  }

  runDeferred(): void {
    const { hooks, tests } = this.later;
    while (hooks.length + tests.length > 0) {
      for (const run of hooks.splice(0)) run();
      for (const run of tests.splice(0)) run();
    }
  }

  meaningOf(of: Term, context: Context): Meaning | undefined {
    return this.framework.meaning(of, this.site(context));
  }

  assert(claims: Claim[], node: Syntax | undefined, { test, obstacles, exits }: Context): void {
    for (const found of claims) {
      const claim = this.framework.isTrueTruthy(found) ? asBoolean(found) : found;
      test.assertions.push({ ...claim, node, obstacles: [...obstacles, ...exits, ...mockedIn(claim, test, node)] });
      this.assertionsSeen++;
    }
  }

  /** `around` is what stands before the statement: a skip under a condition skips only some runs. */
  apply(effects: Effects, test: TestCase, around: Obstacle[] = []): void {
    const { obstacles = [], budgets = [], mocks = [], overrides = [] } = effects;
    const guards = around.filter(({ kind }) => kind === 'test-skipped');
    if (guards.some(({ always }) => always)) return;
    const guard = guards.at(-1);
    test.obstacles.push(
      ...obstacles.map((one) => (guard ? { ...one, always: false, condition: guard.condition } : one)),
    );
    test.budgets.push(...budgets);
    test.mocks.push(...mocks);
    this.overrides.push(...overrides);
  }

  /** Visits code that may or may not run, after which what it assigned is no longer known. Returns its early exits. */
  branch(body: Term, context: Context, scope = new Scope(context.scope)): Obstacle[] {
    const exits = [...context.exits];
    this.visit(body, { ...context, scope, exits }, 'dropped');
    for (const variable of scope.reassigned) {
      context.scope.set(variable, undefined);
      context.scope.reassigned.add(variable);
    }
    return exits.slice(context.exits.length);
  }

  /** `args` are resolved. */
  inline({ value, home }: Binding, args: Term[], context: Context): void {
    if (context.helpers.includes(value) || context.helpers.length >= MOST_HELPER_DEPTH) return;
    this.helpersUsed.add(value.node);
    const scope = (home ?? context.scope).enter(value, args);
    this.branch(part(value, 1), { ...context, helpers: [...context.helpers, value] }, scope);
  }

  private site({ scope, owner, test }: Context): Site {
    return { scope, owner, file: this.file, isInTest: test.role !== 'file' && test.role !== 'suite' };
  }

  private visitBlock(statements: Term[], context: Context): void {
    const { scope } = context;
    for (const one of statements)
      if (one.kind === 'function' && one.text) scope.set(one.text, { value: one, home: scope });
    for (const one of withFailureAsElse(this, statements, context)) {
      const isDefinition = one.kind === 'function' || one.kind === 'class';
      const declaration = isDefinition ? this.framework.definition?.(one, this.site(context)) : undefined;
      if (declaration) declare(this, declaration, context);
      else if (!isDefinition) this.visit(one, context, 'dropped');
    }
  }

  private assign(assignment: Term, context: Context): void {
    const { scope, test, obstacles } = context;
    const [target = NOTHING, value = NOTHING] = assignment.parts;
    const variable = variableOf(target);
    if (value.kind === 'function' && variable) {
      scope.set(variable, { value, home: scope });
      return;
    }
    this.apply(this.meaningOf(assignment, context) ?? {}, test, obstacles);
    const isThrownAway = variable === '_' && assignment.node?.type === 'let_declaration';
    // The functions in a table run when a row is used.
    if (!isCollection(value))
      this.visit(
        value,
        isThrownAway ? behind(context, masked('has its result thrown away', assignment.node)) : context,
      );

    const resolved = /^:?=$/.test(assignment.text) ? scope.resolve(value) : NOTHING;
    // An empty collection is there to be filled.
    const isEmpty = isCollection(resolved) && resolved.parts.every(({ kind, node }) => kind === 'pair' && !node);
    if (!variable && /^(member|index)$/.test(target.kind))
      test.writes.push({ target: scope.resolve(target), value: resolved });
    scope.bind(target, isEmpty ? NOTHING : resolved);
    if (assignment.text === ':=') return;
    for (const one of target.kind === 'list' ? target.parts : [target]) scope.reassigned.add(variableOf(one) ?? '');
  }
}
