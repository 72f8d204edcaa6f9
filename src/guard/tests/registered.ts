// A project may keep a register of its own, and hand it functions that the runner would not collect.
import { once } from '../../domain/collections.ts';
import type { Unjudged } from '../../domain/signal.ts';
import type { TestComparison } from './assertions.ts';
import { lineage, type TestCase, type TestFile } from './model.ts';

const HOLDS_A_VALUE = /^(argument_list|arguments|literal_element|list|array|array_expression)$/;

/** Makes a test of each new function that test code passes on, so that it is compared as one. */
export function admitRegistered(olds: TestCase[], after: TestFile[]): Set<TestCase> {
  const known = new Set(olds.map(({ title }) => title));
  const passed = once(() => {
    const names = after.flatMap(
      ({ root }) =>
        root.node?.findAll(({ type, parent }) => type === 'identifier' && HOLDS_A_VALUE.test(parent?.type ?? '')) ?? [],
    );
    return new Set(names.map(({ text }) => text));
  });
  const registered = after
    .flatMap(({ root }) => root.children)
    .filter(({ role, title }) => role === 'helper' && !known.has(title) && passed().has(title));
  for (const one of registered) one.role = 'test';
  return new Set(registered);
}

/** Whether the register runs them is past telling. */
export function dependingOn(registered: Set<TestCase>, comparisons: TestComparison[]): Unjudged[] {
  return comparisons.flatMap(({ old, now, changes }) => {
    const holders = [now, ...changes.map(({ movedTo }) => movedTo)].flatMap((test) => (test ? lineage(test) : []));
    const reason = 'a test became a function that is passed on, and the guard cannot tell whether it runs';
    return holders.some((test) => registered.has(test)) ? { path: old.path, reason } : [];
  });
}
