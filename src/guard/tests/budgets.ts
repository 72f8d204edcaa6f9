import { argumentsOf, chainOf, lastNameOf, NOTHING, optionsIn, part, type Term } from '../terms/term.ts';
import { numberOf, unitOf, wordsIn } from '../terms/values.ts';
import type { Assertion, TestBudget } from './model.ts';

const TIME = /^(timeout|deadline|time_?limit|max_?wait)(_?(ms|millis|s|secs|seconds))?$|Timeout$/i;
const TRIES =
  /^(retry|retries|retrytimes|reruns|max_?runs|(max_?)?(attempts|tries|retries)|flaky|retryingtest|failurethreshold)$/i;
const EXAMPLES = /^(numRuns|max_examples|with_cases|MaxCount|RepeatedTest|repeats)$/;

/** Calls whose first number is how long a test waits. A client's own timeout is the test's input, and is not here. */
const WAITS =
  /^(WithTimeout|WithDeadline|After|NewTimer|Eventually\w*|recv_timeout|wait_timeout|timeout\w*|Timeout|assertTimeout\w*|atMost|await\w*|join|wait|wait_for|succeedsWithin|fail_after|set(Default\w*)?Timeout|alarm)$/;
/** Calls that take the wait as an option. */
const TAKES_A_WAIT =
  /wait|poll|until|eventually|^(to[A-Z]|find(All)?By)|^(join|result|communicate|run|check_\w+|click|goto|fill|acquire|assert|settings|timeout|Test|flaky|retry|configure|setConfig)$/i;

const JS_WAIT_MS: [RegExp, number][] = [
  [/^(waitFor|waitUntil|poll|find(All)?By\w+)$/, 1000],
  [/^to[A-Z]/, 5000],
  [/^(click|goto|fill|waitFor\w+)$/, 30_000],
];

/** A budget that a test or its suite declares. A timeout of 0 is none at all. */
export function ownBudget(option: string, value: Term, unsetTimeout: number, at: Term, unit = 1): TestBudget[] {
  const amount = value.text === 'null' ? Infinity : numberOf(value);
  if (amount === undefined) return [];
  const budget = { value: amount, node: at.node, valueNode: value.node };
  if (TRIES.test(option)) return [{ ...budget, label: 'retries', unset: 0 }];
  if (EXAMPLES.test(option))
    return [{ ...budget, label: 'examples', unset: /^(repeats|RepeatedTest)$/.test(option) ? 0 : 100, isFloor: true }];
  const label = option === 'deadline' ? option : 'timeout';
  const limit = amount > 0 ? amount * unit : Infinity;
  return TIME.test(option) ? [{ ...budget, label, value: limit, unset: unsetTimeout }] : [];
}

export const ownBudgets = (args: Term[], unsetTimeout: number): TestBudget[] =>
  optionsIn(args).flatMap((option) => ownBudget(option.text, part(option, 1), unsetTimeout, option));

const unitAmong = (args: Term[]): number | undefined =>
  args.flatMap((one) =>
    one.kind === 'call' ? [] : (unitOf(lastNameOf(one.kind === 'pair' ? part(one, 1) : one)) ?? []),
  )[0];

/** The budgets in a resolved decorator, annotation or attribute. */
export function budgetsOfMark(mark: Term): TestBudget[] {
  const [called, args] = [lastNameOf(mark), argumentsOf(mark)];
  const first = args.find(({ kind, text }) => kind !== 'pair' || /^(value|seconds)$/.test(text));
  const value = first?.kind === 'pair' ? part(first, 1) : first;
  const unit = unitAmong(args) ?? (called === 'Timeout' ? 1000 : 1);
  const named = ownBudgets(args, Infinity);
  if (called === 'flaky' && !value && named.length === 0)
    return [{ label: 'retries', value: 1, unset: 0, node: mark.node }];
  return [...ownBudget(called, value ?? NOTHING, Infinity, mark, unit), ...named];
}

/** The waits in a resolved call that a test makes. */
export function waitsIn(of: Term, isJavaScript: boolean): TestBudget[] {
  const label = lastNameOf(of);
  const args = argumentsOf(of);
  const isTimer = label === 'setTimeout' && chainOf(of).length === 1;
  const plain =
    (WAITS.test(label) && !isTimer) ||
    (label === 'get' && unitAmong(args) !== undefined) ||
    (isTimer && /reject|throw|fail/.test(args[0]?.node?.text ?? ''));
  const deadline = label === 'Add' && chainOf(of).some((link) => link.name === 'Now');
  const found = plain || deadline ? args.filter((one) => numberOf(one) !== undefined).slice(0, 1) : [];
  const options = TAKES_A_WAIT.test(label) ? optionsIn(args) : [];
  if (found.length + options.length === 0) return [];
  const unset = (isJavaScript && JS_WAIT_MS.find(([pattern]) => pattern.test(label))?.[1]) || Infinity;
  return [
    ...found.map((value) => ({
      label: `${label}()`,
      value: (numberOf(value) ?? 0) * (unitAmong(args.filter((one) => one !== value)) ?? 1),
      unset: Infinity,
      node: of.node,
      valueNode: value.node,
    })),
    ...ownBudgets(options, unset).map((budget) =>
      budget.isFloor ? budget : { ...budget, label: `${label}()`, node: of.node },
    ),
  ];
}

const MEASURE =
  /elapsed|duration|took|latency|cpu|wall|since|time\b|perf_counter|nanotime|budget|deadline|timeout|(millis|seconds|secs|_ms|[a-z]Ms)\b|bytes|memory|alloc|heap|rss|bundle|retries|attempts|\bnow\b/i;

/** An upper bound on time, size or tries. */
export const isBudgetClaim = ({ relation, subject, node }: Assertion): boolean =>
  relation.startsWith('<') && MEASURE.test([node?.text, ...wordsIn(subject)].join(' '));
