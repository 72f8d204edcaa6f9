// Assertions about something that the test itself supplied.
import type { Syntax } from '../../infra/syntax/tree.ts';
import { chainOf, isSame, part, valueAt } from '../terms/term.ts';
import { isLength, type Predicate } from './claims.ts';
import { type Blocker, lineage, type TestCase } from './model.ts';

const MAKES_A_MOCK = /^((Magic|Async)?Mock|create_autospec|mock|fn|stub)$/;
const ASKS_THE_MOCK = /^(mock|calls|call_\w+|called\w*|callCount|mock_calls|await_\w+|args|lastCall|firstCall)$/;

export function mockedIn(claim: Predicate, test: TestCase, node?: Syntax): Blocker[] {
  const why = whyStaged(claim, test);
  return why ? [{ kind: 'test-special-cased', why, always: false, node }] : [];
}

function whyStaged({ subject, relation, expected }: Predicate, test: TestCase): string | undefined {
  const isSet = test.writes.some(({ target, value }) => {
    const wanted = isSame(target, subject)
      ? expected
      : isSame(part(target, 0), subject)
        ? valueAt(expected.parts, target.text)
        : undefined;
    return wanted !== undefined && isSame(wanted, value);
  });
  if (isSet) return 'checks a value that the test itself has set';

  const links = chainOf(isLength(subject) ? part(subject, 1) : subject);
  if (relation === 'calledWith' || links.some(({ name }) => ASKS_THE_MOCK.test(name) && !MAKES_A_MOCK.test(name))) {
    const spy = relation === 'calledWith' ? subject : part(subject, 0);
    return test.steps.some(({ call }) => isSame(part(call, 0), spy))
      ? 'checks a call that the test itself makes'
      : undefined;
  }
  const isMocked = (name: string) => lineage(test).some(({ mocks }) => mocks.includes(name));
  const called = links.filter(({ args }) => args).map(({ name }) => name);
  const isOnAMock = called.length > 1 && MAKES_A_MOCK.test(called[0] ?? '');
  const candidates = called.length > 0 ? [...called, links[0]?.name ?? ''] : [];
  const name = isOnAMock ? called.at(-1) : candidates.find(isMocked);
  return name && `checks a mock of \`${name}\`, and not the code`;
}
