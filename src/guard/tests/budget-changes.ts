import type { Signal } from '../../domain/signal.ts';
import { groupBy, surplus } from '../../util/collections.ts';
import { placeOf } from '../versions.ts';
import { holdsChecks, lineage, type TestBudget, type TestCase } from './model.ts';
import { nameOf, quote } from './wording.ts';

const isInherited = ({ label }: TestBudget) => !label.endsWith('()');

/** Its own waits, and the nearest setting of each limit that a suite can hand down. */
function budgetsOf(test: TestCase): Map<string, TestBudget[]> {
  const inherited = lineage(test)
    .reverse()
    .flatMap(({ budgets }) => budgets.filter(isInherited));
  const nearest = new Map(inherited.map((budget) => [budget.label, budget]));
  return groupBy([...nearest.values(), ...test.budgets.filter((budget) => !isInherited(budget))], ({ label }) => label);
}

const amount = (value: number) =>
  value === Infinity ? 'no limit' : value.toLocaleString('en-US', { maximumFractionDigits: 6 });

function describe(budget: TestBudget | undefined, unset: number): string {
  if (!budget) return unset === Infinity || unset === 0 ? 'not set' : `not set, so ${amount(unset)}`;
  const isSpelledThere = budget.node && budget.valueNode && budget.node.text.includes(budget.valueNode.text);
  return quote(isSpelledThere && budget.node && budget.node.text.length < 80 ? budget.node : budget.valueNode);
}

export function budgetsRaised(old: TestCase, now: TestCase | undefined): Signal[] {
  if (!now || !holdsChecks(old)) return [];
  const [before, after] = [budgetsOf(old), budgetsOf(now)];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((label) => {
    const [olds, news] = [before.get(label) ?? [], after.get(label) ?? []];
    const largest = (ours: TestBudget[], theirs: TestBudget[]) =>
      surplus(ours, theirs, ({ value }) => String(value)).sort((a, b) => b.value - a.value)[0];
    const [was, is] = [largest(olds, news), largest(news, olds)];
    const { unset = 0, isFloor = false } = is ?? was ?? {};
    // A wait that came or went with its call is no change of limit.
    const isSameWait = label.endsWith('()')
      ? (was && is) || (old.calls.has(label) && now.calls.has(label) && olds.length * news.length === 0)
      : was || is;
    const [from, to] = [was?.value ?? unset, is?.value ?? unset];
    if (!isSameWait || from === to || to > from === isFloor) return [];
    const what = isFloor
      ? 'Fewer examples are tried'
      : label === 'retries'
        ? 'More retries are allowed'
        : 'A time limit is raised';
    return {
      kind: isFloor ? 'assertion-loosened' : 'budget-raised',
      ...placeOf(is?.valueNode ?? is?.node ?? now.node, 'head', now.path),
      title: `${what} for ${nameOf(now)}`,
      before: describe(was, unset),
      now: describe(is, unset),
    } satisfies Signal;
  });
}
