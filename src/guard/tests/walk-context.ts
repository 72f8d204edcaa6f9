// What the parts of a walk share.
import type { Syntax } from '../../infra/syntax/tree.ts';
import type { Effects, Framework, Meaning } from '../frameworks/framework.ts';
import type { Term } from '../terms/term.ts';
import type { Predicate } from './claims.ts';
import type { Blocker, TestCase } from './model.ts';
import type { Binding, Scope } from './scope.ts';

export interface WalkContext {
  scope: Scope;
  test: TestCase;
  /** The class or module around this point. */
  owner?: Term;
  /** From the conditions and handlers around this point. */
  blockers: Blocker[];
  /** From the early exits passed so far in this function. Grows as its statements are visited. */
  exits: Blocker[];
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
export type ValueUse = 'used' | 'awaited' | 'dropped';

export const behind = (context: WalkContext, ...blockers: Blocker[]): WalkContext => ({
  ...context,
  blockers: [...context.blockers, ...blockers],
});

export interface Walk {
  readonly framework: Framework;
  readonly helpersUsed: Set<Syntax | undefined>;
  readonly later: Record<'hooks' | 'tests', (() => void)[]>;
  readonly assertionsSeen: number;
  visit(of: Term, context: WalkContext, use?: ValueUse): void;
  meaningOf(of: Term, context: WalkContext): Meaning | undefined;
  assert(claims: Predicate[], node: Syntax | undefined, context: WalkContext): void;
  apply(effects: Effects, test: TestCase, around?: Blocker[]): void;
  branch(body: Term, context: WalkContext, scope?: Scope): Blocker[];
  inline(helper: Binding, args: Term[], context: WalkContext): void;
}
