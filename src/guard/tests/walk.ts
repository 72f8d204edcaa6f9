// Follows test code as a run would: into helpers, through tables, past conditions.
import type { Syntax } from '../../syntax/tree.ts';
import type { Declaration, Effects, Framework, Meaning, Site } from '../frameworks/framework.ts';
import { argumentsOf, lastNameOf, NOTHING, part, statementsOf, type Term, term } from '../terms/term.ts';
import { waitsIn } from './budgets.ts';
import { asBoolean, type Claim, claimsOf } from './claims.ts';
import { visitEach, visitIf, visitTry, visitWith } from './control-flow.ts';
import { declare } from './declarations.ts';
import { opaqueAssertion } from './matchers.ts';
import { mockedIn } from './mocks.ts';
import { type Obstacle, type Override, onCondition, swallowed, type TestCase } from './model.ts';
import { type Binding, Scope, variableOf } from './scope.ts';
import { itemsOf } from './tables.ts';

const MOST_STEPS = 1_000_000;
const MOST_HELPER_DEPTH = 5;
const RUNS_LATER = /^(then|catch|finally|setTimeout|setImmediate|nextTick|queueMicrotask)$/;
export const ONLY_REPORTS = /^(e?print(ln|f)?!?|log[f]?|warn(ing)?!?|info|debug|error|dbg!|printStackTrace)$/i;

export interface Context {
  scope: Scope;
  test: TestCase;
  owner?: Term;
  /** From the conditions and handlers around this point. */
  obstacles: Obstacle[];
  /** From the early exits passed so far in this function. Grows as its statements are visited. */
  exits: Obstacle[];
  /** The helpers that the walk is inside. */
  helpers: Term[];
  /** The test ends when it calls a callback, so late assertions still count. */
  takesDone?: boolean;
  isInRow?: boolean;
}

export class Walk {
  readonly overrides: Override[] = [];
  readonly helpersUsed = new Set<Syntax | undefined>();
  /** Suites are collected whole before their hooks and tests run. */
  readonly later: { hooks: (() => void)[]; tests: (() => void)[] } = { hooks: [], tests: [] };
  assertionsSeen = 0;
  private steps = 0;

  constructor(
    readonly framework: Framework,
    private readonly file: Term,
  ) {}

  /** `isDropped`: nothing uses the term's value. */
  visit(of: Term, context: Context, isDropped = false): void {
    if (++this.steps > MOST_STEPS) throw new RangeError('too many tests and rows to follow');
    const [first, second] = [part(of, 0), part(of, 1)];
    switch (of.kind) {
      case 'block':
        for (const one of of.parts)
          if (one.kind === 'function' && one.text) context.scope.set(one.text, { value: one, home: context.scope });
        for (const one of of.parts)
          if (one.kind === 'function' || one.kind === 'class') this.define(one, context);
          else this.visit(one, context, true);
        break;
      case 'function':
        this.callBack({ value: of }, context);
        break;
      case 'assign':
        this.assign(of, context);
        break;
      case 'if':
        visitIf(this, of, context);
        break;
      case 'each':
        visitEach(this, of, context);
        break;
      case 'try':
        visitTry(this, of, context);
        break;
      case 'with':
        visitWith(this, of, context);
        break;
      case 'exit':
        this.visit(first, context);
        context.exits.push({
          kind: 'test-skipped',
          why: `is cut short by \`${of.text}\``,
          always: true,
          node: of.node,
        });
        break;
      case 'assert':
        this.assert(claimsOf(context.scope.resolve(first)), of.node, context);
        this.noteCalls(first, context);
        break;
      case 'call':
      case 'member':
        this.visitCall(of, context, isDropped);
        break;
      case 'await':
        this.visitCall(first, context, false, isDropped);
        break;
      default:
        if (isDropped && of.kind === 'binary' && /^(&&|\|\|)$/.test(of.text)) {
          this.visit(
            second,
            { ...context, obstacles: [...context.obstacles, onCondition('runs only on a condition', first)] },
            true,
          );
        } else for (const inner of of.parts) this.visit(inner, context);
    }
  }

  runDeferred(): void {
    const { hooks, tests } = this.later;
    while (hooks.length + tests.length > 0) {
      for (const run of hooks.splice(0)) run();
      for (const run of tests.splice(0)) run();
    }
  }

  meaningOf(of: Term, context: Context): Meaning | undefined {
    // Lazily, because a suite's call holds the whole suite.
    let resolved: Term | undefined;
    const resolve = () => {
      resolved ??= context.scope.resolve(of);
      return resolved;
    };
    return this.framework.meaning(of, resolve, this.site(context));
  }

  assert(claims: Claim[], node: Syntax | undefined, context: Context, ...more: Obstacle[]): void {
    for (const found of claims) {
      const claim = this.framework.isTrueTruthy(found) ? asBoolean(found) : found;
      const obstacles = [...context.obstacles, ...context.exits, ...more, ...mockedIn(claim, context.test, node)];
      context.test.assertions.push({ ...claim, node, obstacles });
      this.assertionsSeen++;
    }
  }

  /** A skip under a condition skips only some runs. */
  apply(
    { obstacles = [], budgets = [], mocks = [], overrides = [] }: Effects,
    test: TestCase,
    around: Obstacle[] = [],
  ): void {
    const reached = around.filter(({ kind }) => kind === 'test-skipped');
    if (reached.some(({ always }) => always)) return;
    const { condition } = reached.at(-1) ?? {};
    test.obstacles.push(...obstacles.map((one) => (reached.length > 0 ? { ...one, always: false, condition } : one)));
    test.budgets.push(...budgets);
    test.mocks.push(...mocks);
    this.overrides.push(...overrides);
  }

  /** Visits code that may or may not run, after which what it assigned is no longer known. */
  branch(body: Term, context: Context, changes: Partial<Context> = {}): Obstacle[] {
    const inner = { ...context, scope: new Scope(context.scope), exits: [...context.exits], ...changes };
    this.visit(body, inner, true);
    for (const variable of inner.scope.reassigned) {
      context.scope.set(variable, undefined);
      context.scope.reassigned.add(variable);
    }
    return inner.exits.slice(context.exits.length);
  }

  private site({ scope, owner, test }: Context): Site {
    return { scope, owner, file: this.file, isInTest: test.role !== 'file' && test.role !== 'suite' };
  }

  private define(definition: Term, context: Context): void {
    const declaration: Declaration | undefined = this.framework.definition?.(definition, this.site(context));
    if (declaration) declare(this, declaration, context);
  }

  private assign(of: Term, context: Context): void {
    const [target, value, { scope }] = [part(of, 0), part(of, 1), context];
    const variable = variableOf(target);
    if (value.kind === 'function' && variable) return scope.set(variable, { value, home: scope });
    this.apply(this.meaningOf(of, context) ?? {}, context.test, context.obstacles);
    const isDiscarded =
      variable === '_' && of.node?.type === 'let_declaration'
        ? [{ ...swallowed('has its result thrown away', of.node), always: false }]
        : [];
    // A table's functions run when a row is used.
    if (value.kind !== 'list' && value.kind !== 'record')
      this.visit(value, { ...context, obstacles: [...context.obstacles, ...isDiscarded] });

    const resolved = /^:?=$/.test(of.text) ? scope.resolve(value) : NOTHING;
    // An empty collection is there to be filled.
    const isEmpty =
      /^(list|record)$/.test(resolved.kind) && resolved.parts.every(({ kind, node }) => kind === 'pair' && !node);
    scope.bind(target, isEmpty ? NOTHING : resolved);
    if (of.text !== ':=')
      for (const one of target.kind === 'list' ? target.parts : [target]) scope.reassigned.add(variableOf(one) ?? '');
  }

  private visitCall(of: Term, context: Context, isDropped: boolean, isStatement = isDropped): void {
    if (of.kind !== 'call' && of.kind !== 'member') return this.visit(of, context);
    if (of.kind === 'member' && !isStatement) return this.visit(part(of, 0), context);
    const { scope, test } = context;
    const [callee, args] = [part(of, 0), argumentsOf(of)];
    const helper = of.kind === 'call' ? scope.functionAt(callee) : undefined;
    const meaning = helper && variableOf(callee) ? undefined : this.meaningOf(of, context);
    if (meaning?.declares) return declare(this, meaning.declares, context);

    const isFloating = isDropped && this.framework.hasPromises && !context.takesDone;
    const floating = [swallowed('is not awaited, so the test ends first', of.node)];
    if (meaning) {
      this.apply(meaning, test, [...context.obstacles, ...context.exits]);
      this.assert(meaning.claims ?? [], of.node, context, ...(meaning.isAsync && isFloating ? floating : []));
      if (meaning.fails)
        this.assert(claimsOf(term('name', 'this point is reached', [], of.node), true), of.node, context);
      if (meaning.claims?.length || meaning.fails) return this.noteCalls(of, context);
    }
    if (of.kind === 'member') return this.visit(callee, context);

    const resolved = scope.resolve(of);
    const called = lastNameOf(of);
    this.noteCall({ ...resolved, node: of.node }, context);
    const items =
      /^(forEach|for_each|map)$/.test(called) &&
      args[0]?.kind === 'function' &&
      itemsOf(scope.resolve(part(callee, 0)));
    const runsLate =
      RUNS_LATER.test(called) ||
      (called === 'forEach' && args[0]?.marks?.some(({ text }) => text === 'async')) ||
      helper?.value.marks?.some(({ text }) => text === 'async');
    const inner = { ...context, obstacles: [...context.obstacles, ...(isFloating && runsLate ? floating : [])] };
    if (items && args[0])
      return visitEach(
        this,
        term('each', '', [part(part(args[0], 0), 0), part(callee, 0), part(args[0], 1)], of.node),
        inner,
      );

    const seen = this.assertionsSeen;
    if (
      helper &&
      this.inline(
        helper,
        args
          .map((one) => scope.functionAt(one.kind === 'name' ? one : NOTHING)?.value ?? one)
          .map((one) => scope.resolve(one)),
        inner,
      )
    ) {
      for (const one of args) if (one.kind !== 'function') this.visit(one, context);
      if (this.assertionsSeen > seen) return;
    }
    const opaque = isStatement && !helper ? opaqueAssertion(resolved) : undefined;
    this.assert(opaque ?? [], of.node, context);
    const quiet = this.swallowsFailure(of, context)
      ? [swallowed(`has its failure dropped by \`${called}\``, of.node)]
      : [];
    const around = { ...inner, obstacles: [...inner.obstacles, ...quiet] };
    if (!helper) this.visit(callee, around);
    for (const one of args) {
      const named = one.kind === 'name' ? scope.functionAt(one) : undefined;
      const isHandler = called === 'catch' ? [onCondition('runs only if the call fails', undefined, of.node)] : [];
      if (named) this.inline(named, [], around);
      else this.visit(one, isHandler.length > 0 ? { ...inner, obstacles: [...inner.obstacles, ...isHandler] } : around);
    }
    if (isStatement && !opaque && !ONLY_REPORTS.test(called)) this.forgetMutated(of, scope);
  }

  private swallowsFailure(of: Term, context: Context): boolean {
    const [called, handler] = [lastNameOf(of), argumentsOf(of)[0]];
    if (/^(catch_unwind|allSettled|unwrap_or(_default)?)$/.test(called) || (called === 'ok' && !handler)) return true;
    return (
      called === 'catch' &&
      handler?.kind === 'function' &&
      part(part(part(handler, 1), 0), 0).kind !== 'name' &&
      !this.mayFail(part(handler, 1), context)
    );
  }

  /** A call made for its effect may change a collection that it is given. */
  private forgetMutated(of: Term, scope: Scope): void {
    for (const { kind, text } of [part(part(of, 0), 0), ...argumentsOf(of)]) {
      if (
        kind === 'name' &&
        /^(list|record)$/.test(scope.lookup(text)?.value.kind ?? '') &&
        !/^(tc|tt|test|case|row)/i.test(text)
      )
        scope.set(text, undefined);
    }
  }

  inline({ value, home }: Binding, args: Term[], context: Context): boolean {
    if (context.helpers.includes(value) || context.helpers.length >= MOST_HELPER_DEPTH) return false;
    this.helpersUsed.add(value.node);
    const scope = (home ?? context.scope).enter(value, args);
    this.branch(part(value, 1), context, { scope, helpers: [...context.helpers, value] });
    return true;
  }

  private callBack({ value }: Binding, context: Context): void {
    this.branch(part(value, 1), context, { scope: context.scope.enter(value, []) });
  }

  /** The calls inside an assertion can hold waits, and callbacks with assertions of their own. */
  private noteCalls(of: Term, context: Context): void {
    if (of.kind === 'function') return this.callBack({ value: of }, context);
    if (of.kind === 'call') context.test.budgets.push(...this.waitsOf(of, context));
    for (const inner of of.parts) this.noteCalls(inner, context);
  }

  private waitsOf(of: Term, { scope, test }: Context) {
    test.calls.add(`${lastNameOf(of)}()`);
    return waitsIn(
      { ...of, parts: [part(of, 0), ...argumentsOf(of).map((one) => scope.resolve(one))] },
      this.framework.hasPromises === true,
    );
  }

  private noteCall(resolved: Term, context: Context): void {
    if (resolved.kind !== 'call') return;
    context.test.calls.add(`${lastNameOf(resolved)}()`);
    context.test.budgets.push(...waitsIn(resolved, this.framework.hasPromises === true));
    if (ONLY_REPORTS.test(lastNameOf(resolved))) return;
    context.test.steps.push({
      call: resolved,
      swallowed: context.obstacles.find(({ kind }) => kind === 'failure-swallowed'),
    });
  }

  /** Whether the statements fail the test whenever they are reached. */
  fails(body: Term, context: Context): boolean {
    return statementsOf(body).some((one) => {
      const inner = one.kind === 'exit' ? part(one, 0) : one;
      if (inner.kind === 'assert') return part(inner, 0).text === 'false';
      return inner.kind === 'throw' || (inner.kind === 'call' && this.meaningOf(inner, context)?.fails === true);
    });
  }

  /** Whether a handler can still fail the test. */
  mayFail(body: Term, context: Context): boolean {
    return body.parts.some((one) => {
      const meaning = one.kind === 'call' ? this.meaningOf(one, context) : undefined;
      const handsOn = one.kind === 'call' && /^(done|reject)$/.test(lastNameOf(one)) && argumentsOf(one).length > 0;
      return (
        /^(throw|assert)$/.test(one.kind) ||
        handsOn ||
        meaning?.fails ||
        Boolean(meaning?.claims?.length) ||
        this.mayFail(one, context)
      );
    });
  }
}
