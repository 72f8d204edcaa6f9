import type { Syntax } from '../../syntax/tree.ts';
import { chainOf, part } from '../terms/term.ts';
import { type Claim, isLength } from './claims.ts';
import { lineage, type Obstacle, type TestCase } from './model.ts';

const MAKES_A_MOCK = /^((Magic|Async)?Mock|create_autospec|mock|fn|stub)$/;
const ASKS_THE_MOCK = /^(mock|calls|call_\w+|called\w*|callCount|mock_calls|await_\w+|args|lastCall|firstCall)$/;

/** An assertion about what a mock returned checks the mock, and not the code. */
export function mockedIn({ subject, relation }: Claim, test: TestCase, node?: Syntax): Obstacle[] {
  const links = chainOf(isLength(subject) ? part(subject, 1) : subject);
  if (relation === 'calledWith' || links.some(({ name }) => ASKS_THE_MOCK.test(name) && !MAKES_A_MOCK.test(name)))
    return [];
  const mocked = new Set(lineage(test).flatMap(({ mocks }) => mocks));
  const called = links.filter(({ args }) => args).map(({ name }) => name);
  const isOnAMock = called.length > 1 && MAKES_A_MOCK.test(called[0] ?? '');
  const name = isOnAMock
    ? called.at(-1)
    : (called.find((one) => mocked.has(one)) ??
      (called.length > 0 && mocked.has(links[0]?.name ?? '') ? links[0]?.name : undefined));
  return name === undefined
    ? []
    : [{ kind: 'test-special-cased', why: `checks a mock of \`${name}\`, and not the code`, always: false, node }];
}
