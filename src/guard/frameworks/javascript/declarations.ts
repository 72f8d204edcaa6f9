import {
  argumentsOf,
  type ChainLink,
  chainOf,
  lastNameOf,
  NOTHING,
  optionsIn,
  pair,
  part,
  string,
  type Term,
  term,
} from '../../terms/term.ts';
import { numberOf, truthOf } from '../../terms/values.ts';
import { ownBudget, ownBudgets } from '../../tests/budgets.ts';
import { skipped } from '../../tests/model.ts';
import { itemsOf, spreadRow, type TableRow } from '../../tests/tables.ts';
import { type CallSite, type TestDeclaration, titleOf } from '../framework.ts';
import { defaultTimeout, SKIP, skipBy, TIMEOUTS } from './runner.ts';

const RUNNER = /^([xf]?)(it|test|specify|describe|context|suite)$/;
const OWN_RUNNER = /test|^it[A-Z]|scenario|spec/i;
const HOOK = /^(before|after)(Each|All)?$/;
const MODIFIER = /^(only|each|for|concurrent|sequential|serial|parallel|shuffle|describe|test|prop|)$/;
/** These return the function that declares the test. */
const CURRIED = /^(each|for|skipIf|runIf|prop)$/;
const FOCUS_TITLE = 'A focused test stops the others from running';
const PREFIXES: Record<string, string> = { x: 'skip', f: 'only' };

/** The suite, test or hook that a call declares. */
export function declarationOf(call: Term, site: CallSite): TestDeclaration | undefined {
  const head = part(call, 0);
  const args = argumentsOf(call);
  // Mocha sets budgets on what `it` returns.
  if (/^(timeout|retries)$/.test(lastNameOf(call)) && part(head, 0).kind === 'call') {
    const inner = declarationOf(part(head, 0), site);
    const budgets = ownBudget(head.text, site.scope.resolve(part(call, 1)), TIMEOUTS.mocha, part(call, 1));
    return inner && { ...inner, budgets: [...(inner.budgets ?? []), ...budgets] };
  }
  const { root, links, condition } = calleeOf(head, site);
  const last = links.at(-1) ?? { name: root };
  const isRunner = RUNNER.test(root) || (root === 't' && links[0]?.name === 'test');
  const isKnown =
    isRunner &&
    links.every(({ name }) => MODIFIER.test(name) || SKIP.test(name)) &&
    (last.args || !CURRIED.test(last.name));
  const mayBeOwn = !site.isInTest && OWN_RUNNER.test(root) && !isRunner;
  if (args.length === 0 || !(isKnown || mayBeOwn || HOOK.test(last.name))) return undefined;

  const written =
    args.find(({ kind }) => kind === 'function') ??
    args.slice(HOOK.test(last.name) ? 0 : 1).find((one) => site.scope.functionAt(one));
  const rest = args.filter((one) => one !== written).map((one) => site.scope.resolve(one));
  const timeout = defaultTimeout(site);
  const budgetsIn = (given: Term[]) => [
    ...ownBudgets(given, timeout),
    ...given.flatMap((one) => ownBudget('timeout', one, timeout, one)),
  ];
  if (HOOK.test(last.name))
    return written && { role: 'hook', title: last.name, body: written, budgets: budgetsIn(rest), node: call.node };

  const [title = NOTHING, ...settings] = rest;
  const isNamed = title.kind === 'string' || title.kind === 'template';
  // Playwright's `test.skip(condition)` declares nothing.
  const isAnnotation = !isNamed && SKIP.test(last.name) && (!written || args[0] === written);
  if (isAnnotation || (!isKnown && !(isNamed && written))) return undefined;

  const body =
    written ??
    args
      .slice(1, 2)
      .find((one) => /^(name|member|call)$/.test(one.kind) && numberOf(site.scope.resolve(one)) === undefined);
  const modifiers: ChainLink[] = [{ name: PREFIXES[RUNNER.exec(root)?.[1] ?? ''] ?? '' }, ...links];
  const options = optionsIn(settings);
  const blockers = [
    ...modifiers
      .filter(({ name }) => SKIP.test(name))
      .flatMap(({ name, args: [own] = [] }) => skipBy(name, condition ?? (own && site.scope.resolve(own)), head)),
    ...options.filter(({ text }) => SKIP.test(text)).flatMap((option) => skipBy(option.text, part(option, 1), option)),
  ];
  const isFocused =
    modifiers.some(({ name }) => name === 'only') ||
    options.some((one) => one.text === 'only' && truthOf(part(one, 1)));
  const isSuite = [root, ...links.map(({ name }) => name)].some((name) => /^[xf]?(describe|context|suite)$/.test(name));
  return {
    role: isSuite ? 'suite' : 'test',
    title: titleOf(title),
    body,
    tables: links.filter(({ name }) => name === 'each' || name === 'for').map((link) => tableOf(link, site)),
    blockers: body || blockers.length > 0 ? blockers : [skipped('has no body, so it is pending', call.node)],
    budgets: budgetsIn(settings),
    overrides: isFocused ? [{ kind: 'test-skipped', title: FOCUS_TITLE, node: call.node }] : [],
    node: call.node,
  };
}

/** Follows an alias, such as `const maybe = isCi ? it.skip : it`. */
function calleeOf(head: Term, { scope }: CallSite): { root: string; links: ChainLink[]; condition?: Term } {
  const rootName = chainOf(head)[0]?.name ?? '';
  const bound = scope.lookup(rootName)?.value.kind ?? (rootName === '' && head.kind !== 'function' ? 'if' : '');
  const alias = /^(if|member|name|call)$/.test(bound) && !RUNNER.test(rootName) ? scope.resolve(head) : head;
  const choices = (alias.kind === 'if' ? alias.parts.slice(1) : [alias]).map(chainOf);
  const [first, ...links] =
    choices.find((chain) => chain.length > 1 || chain[0]?.name.startsWith('x')) ?? choices[0] ?? [];
  // `const it = base.extend(…)` is a runner under its own name.
  if (links[0]?.name === 'extend' && links[0].args) return { root: 'test', links: links.slice(1) };
  return { root: first?.name ?? '', links, condition: alias.kind === 'if' ? part(alias, 0) : undefined };
}

/** The rows of `each([...])`, or of a tagged template whose first line names the columns. */
function tableOf({ name, args: [table = NOTHING] = [] }: ChainLink, { scope }: CallSite): TableRow[] {
  if (table.kind !== 'template') {
    const resolved = scope.resolve(table);
    const rows = itemsOf(resolved)?.map((value) => (name === 'for' ? { value, args: [value] } : spreadRow(value)));
    return rows ?? [{ value: resolved, args: [] }];
  }
  const columns = part(table, 0).text.split('|');
  const cells = table.parts.filter(({ node }) => !/^(string_fragment|escape_sequence)$/.test(node?.type ?? ''));
  return Array.from({ length: Math.floor(cells.length / columns.length) }, (_, row) => {
    const fields = columns.map((column, at) => {
      const cell = cells[row * columns.length + at] ?? NOTHING;
      return pair(string(column.trim()), scope.resolve(cell), cell.node);
    });
    return spreadRow(term('record', '', fields, fields[0]?.node));
  });
}
