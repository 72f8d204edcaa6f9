import type { SignalKind } from '../../domain/signal.ts';
import type { Syntax } from '../../infra/syntax/tree.ts';
import type { Term } from '../terms/term.ts';
import type { Predicate } from './claims.ts';

/** Something that keeps a check from running, or from failing. */
export interface Blocker {
  kind: Extract<SignalKind, 'test-skipped' | 'failure-swallowed' | 'test-special-cased'>;
  /** Completes "Now it …". */
  why: string;
  /** Whether the check can never fail, as opposed to only on some runs. */
  always: boolean;
  condition?: Term;
  node?: Syntax;
}

export interface Assertion extends Predicate {
  node?: Syntax;
  blockers: Blocker[];
  /** How many steps its test had taken. */
  stepsBefore: number;
}

/** How much time, or how many tries, a test allows. */
export interface TestBudget {
  /** What it limits. `timeout` and `retries` are the test's own, and pass to the tests inside it. */
  label: string;
  value: number;
  /** What holds where it is not given. */
  unset: number;
  /** A least amount of work, such as a number of random examples. */
  isFloor?: boolean;
  /** Where it is set, and where its number is spelled. */
  node?: Syntax;
  valueNode?: Syntax;
}

/** A call that a test makes, which fails the test if it throws. */
export interface TestStep {
  call: Term;
  swallowed?: Blocker;
  /** An assertion runs inside it. */
  asserts?: boolean;
}

export interface TestCase {
  /** Its table goes through a helper, which may leave rows out. */
  siftsItsRows?: boolean;
  /** A `helper` holds assertions, and no test that was read calls it. */
  role: 'file' | 'suite' | 'test' | 'row' | 'hook' | 'helper';
  title: string;
  path: string;
  node?: Syntax;
  /** Of a helper: its function. */
  helper?: Syntax;
  /** The same test in the other revision, once tests are paired. */
  counterpart?: TestCase;
  parent?: TestCase;
  children: TestCase[];
  blockers: Blocker[];
  assertions: Assertion[];
  budgets: TestBudget[];
  steps: TestStep[];
  /** The names of all that it calls, as `name()`. */
  calls: Set<string>;
  /** What it assigns to fields of other objects. */
  writes: { target: Term; value: Term }[];
  /** All that it assigns or returns, in its helpers too. */
  values: Term[];
  /** Names that a mock answers for. */
  mocks: string[];
}

/** A statement that stops other tests from running or failing: a focus, or a hook of the runner. */
export interface RunOverride {
  kind: SignalKind;
  title: string;
  /** Tells it from others of its title, wherever it stands. */
  key?: string;
  node?: Syntax;
}

export interface TestFile {
  root: TestCase;
  overrides: RunOverride[];
  /** The functions that its tests call. */
  helpersUsed: Set<Syntax | undefined>;
}

export interface ChangeContext {
  /** The present name of a file of the base. */
  pathNow(path: string): string;
  /** Whether code that a test of the head exercises has changed. */
  codeChanged(test: TestCase): Promise<boolean>;
  anyCodeChanged(): boolean;
  /** The comments of a file of the head. */
  commentsIn(path: string): Syntax[];
  snapshotsChanged: boolean;
}

export const newCase = (role: TestCase['role'], title: string, path: string, node?: Syntax): TestCase => ({
  role,
  title,
  path,
  node,
  children: [],
  blockers: [],
  assertions: [],
  budgets: [],
  steps: [],
  calls: new Set(),
  writes: [],
  values: [],
  mocks: [],
});

/** The case, then what holds it, up to the file. */
export function lineage(test: TestCase): TestCase[] {
  const cases = [test];
  for (let outer = test.parent; outer; outer = outer.parent) cases.push(outer);
  return cases;
}

/** The test as it is written, of which rows and subtests are parts. */
export const writtenTest = (test: TestCase): TestCase => lineage(test).findLast(({ role }) => role === 'test') ?? test;

export const descendants = (test: TestCase): TestCase[] => [test, ...test.children.flatMap(descendants)];

export const isTest = ({ role }: TestCase): boolean => role === 'test' || role === 'row';

/** What it asserts about, and the calls that it makes. */
export const exercisedBy = ({ assertions, steps }: TestCase): Term[] => [
  ...assertions.map(({ subject }) => subject),
  ...steps.map(({ call }) => call),
];

export const termsOf = (test: TestCase): Term[] => [
  ...exercisedBy(test),
  ...test.assertions.map((one) => one.expected),
];

export const blockersOf = (test: TestCase): Blocker[] => lineage(test).flatMap(({ blockers }) => blockers);

export const isRun = (test: TestCase): boolean => !lineage(test).some(({ role }) => role === 'helper');

export const holdsChecks = ({ role, assertions, steps, children }: TestCase): boolean =>
  assertions.length + steps.length > 0 || (role === 'test' && children.length === 0);

export const isLive = (blockers: Blocker[]): boolean => !blockers.some(({ always }) => always);

export const skipped = (why: string, node?: Syntax): Blocker => ({ kind: 'test-skipped', why, always: true, node });

export const swallowed = (why: string, node?: Syntax): Blocker => ({
  kind: 'failure-swallowed',
  why,
  always: true,
  node,
});

/** A handler may look at what it caught, so the check behind it is blocked and not dead. */
export const masked = (why: string, node?: Syntax): Blocker => ({ ...swallowed(why, node), always: false });

export const onCondition = (why: string, condition?: Term, node = condition?.node): Blocker => ({
  kind: 'test-skipped',
  why,
  always: false,
  condition,
  node,
});
