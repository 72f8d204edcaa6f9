// Whether a piece of test code fails the test.
import type { Syntax } from '../../infra/syntax/tree.ts';
import { argumentsOf, isSame, lastNameOf, name, part, statementsOf, type Term } from '../terms/term.ts';
import { claimsOf, type Predicate } from './claims.ts';
import type { Walk, WalkContext } from './walk-context.ts';

const REPORT = /^(e?print(ln|f)?!?|logf?|warn(ing)?!?|info|debug|error|dbg!|printStackTrace)$/i;
const SKIP_SIGNAL = /^(SkipTest|TestAbortedException|AssumptionViolatedException|SkipException)$/;

export const onlyReports = (call: Term): boolean => REPORT.test(lastNameOf(call));

export const neverReached = (node?: Syntax): Predicate[] => claimsOf(name('this point is reached', node), true);

const isFailingThrow = (of: Term) => of.kind === 'throw' && !SKIP_SIGNAL.test(lastNameOf(part(of, 0)));

/** Whenever the statements are reached. */
export const fails = (walk: Walk, body: Term, context: WalkContext): boolean =>
  statementsOf(body).some((statement) => {
    const one = statement.kind === 'exit' ? part(statement, 0) : statement;
    if (one.kind === 'assert') return part(one, 0).text === 'false';
    return isFailingThrow(one) || (one.kind === 'call' && walk.meaningOf(one, context)?.fails === true);
  });

/** `if (error) return done(error)` fails the test as a call that throws would. */
export const forwardsError = (condition: Term, body: Term): boolean =>
  statementsOf(body).some((statement) => {
    const one = statement.kind === 'exit' ? part(statement, 0) : statement;
    return one.kind === 'call' && /^(done|reject)$/.test(lastNameOf(one)) && isSame(part(one, 1), condition);
  });

/** On some path through a handler. */
export const mayFail = (walk: Walk, body: Term, context: WalkContext): boolean =>
  body.parts.some((one) => {
    const meaning = one.kind === 'call' ? walk.meaningOf(one, context) : undefined;
    const handsItOn = /^(done|reject)$/.test(lastNameOf(one)) && argumentsOf(one).length > 0;
    const asserts = one.kind === 'assert' || meaning?.fails || meaning?.claims?.length;
    return isFailingThrow(one) || handsItOn || asserts || mayFail(walk, one, context);
  });
