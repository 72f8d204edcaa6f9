// Follows test code as a run would: into helpers, through tables, past conditions.

import type { Syntax } from '../../infra/syntax/tree.ts';
import type { CallSite, Effects, Framework, Meaning } from '../frameworks/framework.ts';
import { isCollection, isScalar, lastNameOf, NOTHING, pair, part, string, type Term } from '../terms/term.ts';
import { noteCallsIn, visitCall } from './calls.ts';
import { asBoolean, claimsOf, type Predicate } from './claims.ts';
import { visitEach, visitIf, visitTry, visitWith, withFailureAsElse } from './control-flow.ts';
import { declare } from './declarations.ts';
import { neverReached } from './failing.ts';
import { mockedIn } from './mocks.ts';
import { type Blocker, masked, onCondition, type RunOverride, skipped, type TestCase } from './model.ts';
import { type Binding, Scope, variableOf } from './scope.ts';
import { behind, type ValueUse, type Walk, type WalkContext } from './walk-context.ts';

const MAX_STEPS = 1_000_000;
const MAX_HELPER_DEPTH = 5;

export class Walker implements Walk {
  readonly overrides: RunOverride[] = [];
  readonly helpersUsed = new Set<Syntax | undefined>();
  /** A suite is collected whole before its hooks and tests run. */
  readonly later: Record<'hooks' | 'tests', (() => void)[]> = { hooks: [], tests: [] };
  assertionsSeen = 0;
  private steps = 0;

  constructor(
    readonly framework: Framework,
    private readonly file: Term,
  ) {}

  visit(of: Term, context: WalkContext, use: ValueUse = 'used'): void {
    if (++this.steps > MAX_STEPS) throw new RangeError('too many tests and rows to follow');
    const { kind, text, node } = of;
    const first = part(of, 0);
    // In Rust a block's last expression is its value.
    if (node?.parent?.type === 'block' && (isCollection(of) || isScalar(of)))
      context.test.values.push(context.scope.resolve(of));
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
      context.test.values.push(context.scope.resolve(first));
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

  meaningOf(of: Term, context: WalkContext): Meaning | undefined {
    return this.framework.meaning(of, this.site(context));
  }

  assert(claims: Predicate[], node: Syntax | undefined, { test, blockers, exits }: WalkContext): void {
    for (const found of claims) {
      const claim = this.framework.isTrueTruthy(found) ? asBoolean(found) : found;
      test.assertions.push({
        ...claim,
        node,
        blockers: [...blockers, ...exits, ...mockedIn(claim, test, node)],
        stepsBefore: test.steps.length,
      });
      this.assertionsSeen++;
    }
  }

  /** `around` is what stands before the statement: a skip under a condition skips only some runs. */
  apply(effects: Effects, test: TestCase, around: Blocker[] = []): void {
    const { blockers = [], budgets = [], mocks = [], overrides = [] } = effects;
    const guards = around.filter(({ kind }) => kind === 'test-skipped');
    if (guards.some(({ always }) => always)) return;
    const guard = guards.at(-1);
    test.blockers.push(...blockers.map((one) => (guard ? { ...one, always: false, condition: guard.condition } : one)));
    test.budgets.push(...budgets);
    test.mocks.push(...mocks);
    this.overrides.push(...overrides);
  }

  /** Visits code that may or may not run, after which what it assigned is no longer known. Returns its early exits. */
  branch(body: Term, context: WalkContext, scope = new Scope(context.scope)): Blocker[] {
    const exits = [...context.exits];
    this.visit(body, { ...context, scope, exits }, 'dropped');
    for (const variable of scope.reassigned) {
      context.scope.set(variable, undefined);
      context.scope.reassigned.add(variable);
    }
    return exits.slice(context.exits.length);
  }

  /** `args` are resolved. */
  inline({ value, home }: Binding, args: Term[], context: WalkContext): void {
    if (context.helpers.includes(value) || context.helpers.length >= MAX_HELPER_DEPTH) return;
    this.helpersUsed.add(value.node);
    const scope = (home ?? context.scope).enter(value, args);
    this.branch(part(value, 1), { ...context, helpers: [...context.helpers, value] }, scope);
  }

  private site({ scope, owner, test }: WalkContext): CallSite {
    return { scope, owner, file: this.file, isInTest: test.role !== 'file' && test.role !== 'suite' };
  }

  private visitBlock(statements: Term[], context: WalkContext): void {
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

  private assign(assignment: Term, context: WalkContext): void {
    const { scope, test, blockers } = context;
    const [target = NOTHING, value = NOTHING] = assignment.parts;
    const variable = variableOf(target);
    if (value.kind === 'function' && variable) {
      scope.set(variable, { value, home: scope });
      return;
    }
    this.apply(this.meaningOf(assignment, context) ?? {}, test, blockers);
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
    test.values.push(pair(string(lastNameOf(target)), resolved));
    scope.bind(target, isEmpty ? NOTHING : resolved);
    if (assignment.text === ':=') return;
    for (const one of target.kind === 'list' ? target.parts : [target]) scope.reassigned.add(variableOf(one) ?? '');
  }
}
