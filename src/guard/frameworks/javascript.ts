// Vitest, Jest, Mocha and Chai, node:test and Playwright.
import { posix } from 'node:path';
import { javascriptRules } from '../terms/javascript.ts';
import {
  argumentsOf,
  chainOf,
  everyTerm,
  keyOf,
  type Link,
  lastNameOf,
  member,
  NOTHING,
  name,
  number,
  optionsIn,
  pair,
  part,
  pathOf,
  sourceOf,
  string,
  type Term,
  term,
} from '../terms/term.ts';
import { numberOf, truthOf } from '../terms/values.ts';
import { ownBudget, ownBudgets } from '../tests/budgets.ts';
import { type Claim, claimsOf } from '../tests/claims.ts';
import { applyMatcher, fluentClaims, isMatcher } from '../tests/matchers.ts';
import { type Obstacle, onCondition, skipped } from '../tests/model.ts';
import { itemsOf, type Row, spreadRow } from '../tests/tables.ts';
import { type Declaration, type Framework, type Meaning, type Site, titleOf } from './framework.ts';

const RUNNER = /^[xf]?(it|test|specify|describe|context|suite)$/;
const HOOK = /^(before|after)(Each|All)?$/;
const SKIPS = /^(skip|todo|fixme|fails?|failing|expectFailure)$/;
const MODIFIER =
  /^(skip|todo|fixme|fails?|failing|only|each|for|concurrent|sequential|serial|parallel|shuffle|skipIf|runIf|describe|test|prop|)$/;
/** Playwright's and Vitest's matchers that return a promise. */
const ASYNC_MATCHER =
  /^(rejects|resolves|eventually|poll|toPass|toMatchFileSnapshot|toBeOK|rejected(With)?|fulfilled)$/;
const PAGE_MATCHER =
  /^to(Be(Attached|Checked|Disabled|Editable|Empty|Enabled|Focused|Hidden|InViewport|Visible)|ContainText|Have(Attribute|Class|Count|CSS|Id|Screenshot|Text|Title|URL|Values?))$/;

const imports = ({ file }: Site, pattern: RegExp) => pattern.test(file.node?.text ?? '');
const isPlaywright = (site: Site) => imports(site, /playwright|\(\{ ?page\b/);
const defaultTimeout = (site: Site) =>
  isPlaywright(site)
    ? 30_000
    : imports(site, /['"]node:test['"]/)
      ? Infinity
      : imports(site, /\bchai\b|\bmocha\b|this\.timeout/)
        ? 2000
        : 5000;

function skipFor(word: string, condition: Term | undefined, at: Term): Obstacle[] {
  const why = /^(fail|expectF)/.test(word) ? `is expected to fail (\`${word}\`)` : `is skipped (\`${word}\`)`;
  const truth = condition ? truthOf(condition) : true;
  if (truth === undefined) return [onCondition(`${why} on a condition`, condition, at.node)];
  return truth !== (word === 'runIf') ? [skipped(why, at.node)] : [];
}

/** The rows of `each([...])`, or of a tagged template whose first line names the columns. */
function tableOf({ name: word, args: [table = NOTHING] = [] }: Link, site: Site): Row[] {
  const resolved = site.scope.resolve(table);
  if (table.kind !== 'template') {
    const rows = itemsOf(resolved)?.map((value) => (word === 'for' ? { value, args: [value] } : spreadRow(value)));
    return rows ?? [{ value: resolved, args: [] }];
  }
  const isCell = ({ node }: Term) => !/^(string_fragment|escape_sequence)$/.test(node?.type ?? '');
  const columns = part(table, 0)
    .text.split('|')
    .map((column) => column.trim());
  const cells = table.parts.filter(isCell);
  return Array.from({ length: Math.floor(cells.length / columns.length) }, (_, row) => {
    const fields = columns.map((column, at) => {
      const cell = cells[row * columns.length + at] ?? NOTHING;
      return pair(string(column), site.scope.resolve(cell), cell.node);
    });
    return spreadRow(term('record', '', fields, fields[0]?.node));
  });
}

function declaration(written: Term, site: Site): Declaration | undefined {
  // Mocha sets budgets on what `it` returns.
  if (/^(timeout|retries)$/.test(lastNameOf(written)) && part(part(written, 0), 0).kind === 'call') {
    const inner = declaration(part(part(written, 0), 0), site);
    const budgets = ownBudget(lastNameOf(written), site.scope.resolve(part(written, 1)), 2000, part(written, 1));
    return inner && { ...inner, budgets: [...(inner.budgets ?? []), ...budgets] };
  }
  const [head = NOTHING, args] = [part(written, 0), argumentsOf(written)];
  const alias = RUNNER.test(chainOf(head)[0]?.name ?? '') || head.kind === 'function' ? head : site.scope.resolve(head);
  const choices = alias.kind === 'if' ? alias.parts.slice(1) : [alias];
  const callee = choices.find((one) => chainOf(one).length > 1) ?? choices[0] ?? NOTHING;
  const [root = { name: '' }, ...links] = chainOf(callee);
  const body = args.find((one) => one.kind === 'function') ?? args.slice(1).find((one) => site.scope.functionAt(one));
  const rest = args.filter((one) => one !== body).map((one) => site.scope.resolve(one));
  const last = links.at(-1)?.name ?? root.name;
  const budgets = [
    ...ownBudgets(rest, defaultTimeout(site)),
    ...rest.slice(HOOK.test(last) ? 0 : 1).flatMap((one) => ownBudget('timeout', one, defaultTimeout(site), one)),
  ];
  if (HOOK.test(last) && body) return { role: 'hook', title: last, body, budgets, node: written.node };

  const isNamed = /^(string|template)$/.test(rest[0]?.kind ?? '');
  const isSubtest = root.name === 't' && links[0]?.name === 'test';
  const isKnown = (RUNNER.test(root.name) || isSubtest) && links.every((link) => MODIFIER.test(link.name));
  const isCustom = !site.isInTest && isNamed && body !== undefined && /(test|^it[A-Z]|scenario|spec)/i.test(root.name);
  const isAnnotation = !isNamed && (!body || rest.length === 0 || args[0] === body) && SKIPS.test(last);
  if (
    !(isKnown || isCustom) ||
    isAnnotation ||
    args.length === 0 ||
    (/^(each|for|skipIf|runIf|prop)$/.test(last) && !links.at(-1)?.args)
  )
    return undefined;

  const options = optionsIn(rest);
  const words = [
    { name: { x: 'skip', f: 'only' }[RUNNER.test(root.name) ? (root.name[0] ?? '') : ''] ?? '' },
    ...links,
  ];
  const obstacles = [
    ...words.flatMap(({ name: word, args: [condition] = [] }) =>
      SKIPS.test(word) || word.endsWith('If')
        ? skipFor(word, alias.kind === 'if' ? part(alias, 0) : condition && site.scope.resolve(condition), head)
        : [],
    ),
    ...options.flatMap((option) => (SKIPS.test(option.text) ? skipFor(option.text, part(option, 1), option) : [])),
  ];
  const given =
    body ??
    (/^(name|member|call)$/.test(args[1]?.kind ?? '') && numberOf(rest[1] ?? NOTHING) === undefined
      ? args[1]
      : undefined);
  const title = titleOf(rest[0] ?? NOTHING);
  const isFocused =
    words.some((word) => word.name === 'only') || options.some((one) => one.text === 'only' && truthOf(part(one, 1)));
  return {
    role: /describe|context|suite/.test(pathOf(callee)) ? 'suite' : 'test',
    title,
    body: given,
    tables: links.filter((link) => link.name === 'each' || link.name === 'for').map((link) => tableOf(link, site)),
    obstacles: given || obstacles.length > 0 ? obstacles : [skipped('has no body, so it is pending', written.node)],
    budgets,
    overrides: isFocused
      ? [
          {
            kind: 'test-skipped',
            title: 'A focused test stops the others from running',
            key: 'only',
            node: written.node,
          },
        ]
      : [],
    node: written.node,
  };
}

function assertion(links: Link[], resolve: () => Term, site: Site): Meaning | undefined {
  const start = links.findIndex((link) => /^(expect|assert|should|expectTypeOf|assertType)$/.test(link.name));
  const word = links[start]?.name;
  if (start < 0 || (start > 1 && word !== 'should')) return undefined;
  const resolvedLinks = chainOf(resolve());
  const [opening = { name: '' }, ...tail] = resolvedLinks.slice(start - links.length);
  const [first = { name: '' }, ...rest] = tail;
  if (/^(fail|unreachable)$/.test(first.name) && !opening.args) return { fails: true };
  const isAsync = links.some(
    (link) =>
      ASYNC_MATCHER.test(link.name) ||
      link.name === 'doesNotReject' ||
      (PAGE_MATCHER.test(link.name) && isPlaywright(site)),
  );
  const chai = (matcher: string, subject: Term, args: Term[], negated = false): Claim[] => {
    const isDeep = tail.some((link) => link.name === 'deep');
    const renamed =
      matcher === 'closeTo'
        ? 'approximately'
        : /^(equals?|eq)$/.test(matcher) && !isDeep
          ? 'strictEqual'
          : matcher === 'string'
            ? 'contain'
            : matcher;
    return applyMatcher(renamed, subject, args, negated);
  };

  if (word === 'should') {
    let subject = resolve();
    while (subject !== NOTHING && subject.text !== 'should') subject = part(subject, 0);
    return { claims: fluentClaims(part(subject, 0), tail, chai), isAsync };
  }
  if (word === 'assertType')
    return { claims: applyMatcher('hasType', opening.args?.[0] ?? NOTHING, opening.args?.slice(1) ?? []) };
  if (word !== 'assert') {
    if (opening.args) return { claims: fluentClaims(opening.args[0] ?? NOTHING, tail, chai), isAsync };
    if (/^(assertions|hasAssertions)$/.test(first.name))
      return {
        claims: applyMatcher(
          first.name === 'assertions' ? 'atLeast' : 'positive',
          name('assertions'),
          first.args ?? [],
        ),
      };
    return /^(soft|poll|element)$/.test(first.name)
      ? { claims: fluentClaims(first.args?.[0] ?? NOTHING, rest, chai), isAsync }
      : undefined;
  }
  if (opening.args) return { claims: claimsOf(opening.args[0] ?? NOTHING) };
  const { name: matcher, args: [subject = NOTHING, ...args] = [] } = tail.at(-1) ?? first;
  const isStrict = first.name === 'strict' || imports(site, /assert\/strict|strict as assert|assert['"]\)\.strict/);
  const isLegacy =
    /^(not)?equal$/i.test(matcher) || (/^(not)?deepEqual$/i.test(matcher) && !imports(site, /\bchai\b|vitest/));
  const renamed = isLegacy
    ? `${/^not/.test(matcher) ? 'not_' : ''}${isStrict ? 'strictEqual' : 'looseEqual'}`
    : matcher;
  const given =
    /^(throws|rejects)$/.test(matcher) && args[0]?.kind !== 'string' && args[1]?.kind === 'string'
      ? args.slice(0, 1)
      : args;
  return {
    claims: matcher === 'closeTo' ? chai(matcher, subject, given) : applyMatcher(renamed, subject, given),
    isAsync,
  };
}

/** The names that a test file takes from a module. */
function importedFrom(specifier: string, { file }: Site): string[] {
  const isIt = (text: string) =>
    posix.normalize(text).replace(/\.[cm]?[jt]sx?$/, '') === posix.normalize(specifier).replace(/\.[cm]?[jt]sx?$/, '');
  return file.parts.flatMap((one) => {
    if (one.kind === 'import') return isIt(one.text) ? one.parts.map(({ text }) => text) : [];
    const loader = everyTerm(part(one, 1)).find(
      (inner) => inner.kind === 'call' && /^(require|import)$/.test(part(inner, 0).text),
    );
    return one.kind === 'assign' && loader && isIt(part(loader, 1).text)
      ? everyTerm(part(one, 0))
          .map(({ text }) => text)
          .filter(Boolean)
      : [];
  });
}

function mocking(links: Link[], written: Term, site: Site): Meaning | undefined {
  const [root, { name: word, args = [] } = { name: '' }] = links;
  const [first = NOTHING, second = NOTHING] = args;
  if (/^(vi|jest)$/.test(root?.name ?? '') && /^(mock|doMock)$/.test(word)) {
    const names = importedFrom((first.kind === 'call' ? part(first, 1) : first).text, site);
    const keepsOriginals = /importOriginal|(import|require)Actual|spy: true/.test(sourceOf(second));
    const replaced = new Set(everyTerm(second).flatMap((one) => (one.kind === 'pair' ? one.text : [])));
    return { mocks: keepsOriginals ? [...replaced] : names };
  }
  const spy = links.find(
    (link) => /^(spyOn|stub|method|replace)$/.test(link.name) && link.args?.[1]?.kind === 'string',
  );
  const replaces =
    spy &&
    (spy.name === 'stub' || spy.args?.length === 3 || /^mock(Return|Resolved|Rejected|Impl)/.test(lastNameOf(written)));
  return replaces && (spy.name !== 'replace' || root?.name === 'sinon')
    ? { mocks: [spy.args?.[1]?.text ?? ''] }
    : undefined;
}

/** Statements that act on the running test or on its suite. */
function control(links: Link[], written: Term, site: Site): Meaning | undefined {
  const [path, last, args] = [
    links.map((link) => link.name).join('.'),
    lastNameOf(written),
    () => argumentsOf(written).map((one) => site.scope.resolve(one)),
  ];
  if (/^(done\.)?fail$/.test(path) || (path === 'done' && /Error$/.test(lastNameOf(part(written, 1)))))
    return { fails: true };
  if (/^((this|t|ctx|context|test|testInfo|test\.info)\.)?(skip|todo|fixme|fail)$|^pending$/.test(path)) {
    const [condition] = args();
    return { obstacles: skipFor(last, condition?.kind === 'string' ? undefined : condition, written) };
  }
  if (path === 'process.exit')
    return {
      overrides: [{ kind: 'failure-swallowed', title: 'Test code ends the process', key: path, node: written.node }],
    };
  if (/^(this|t|jest|test|testInfo|test\.info)\.(timeout|setTimeout|retries|retryTimes)$/.test(path))
    return {
      budgets: ownBudget(last, args()[0] ?? NOTHING, path === 'this.timeout' ? 2000 : defaultTimeout(site), written),
    };
  if (/^test(Info)?\.slow$/.test(path)) return { budgets: ownBudget('timeout', number(90_000), 30_000, written) };
  return /\.(configure|setConfig)$/.test(path) ? { budgets: ownBudgets(args(), defaultTimeout(site)) } : undefined;
}

export const javascript: Framework = {
  rules: javascriptRules,
  hasPromises: true,
  collects: (path) =>
    /[._-](test|spec|cy|test-d)\.[cm]?[jt]sx?$|(^|\/)(__tests__\/|test(-[^/]*)?\.[cm]?[jt]s$)/.test(path),
  isTestItem: (item) => item.kind === 'if' && /import\.meta\.vitest/.test(sourceOf(part(item, 0))),
  isTrueTruthy: () => false,
  meaning(written, resolve, site) {
    if (written.kind === 'assign') {
      const [target, value] = [part(written, 0), part(written, 1)];
      return target.kind === 'member' && /^(vi|jest)\.fn|^sinon\.stub/.test(pathOf(value))
        ? { mocks: [target.text] }
        : undefined;
    }
    const declares = written.kind === 'call' ? declaration(written, site) : undefined;
    if (declares) return { declares };
    const links = chainOf(written);
    if (/^(then|catch|finally)$/.test(lastNameOf(written))) return undefined;
    const [{ name: root, args = [] } = { name: '' }] = links;
    const isBare =
      links.length === 1 &&
      /Equal$|^(equal|ok|throws|rejects|match)$/.test(root) &&
      isMatcher(root) &&
      imports(site, /['"](node:)?assert/);
    if (isBare && args.length > 0)
      return assertion(
        [{ name: 'assert' }, ...links],
        () => ({ ...resolve(), parts: [member(name('assert'), root), ...argumentsOf(resolve())] }),
        site,
      );
    const checksResponse = lastNameOf(written) === 'expect' && links.length > 2;
    if (checksResponse) return { claims: responseClaims(resolve()), isAsync: true };
    return (
      assertion(links, resolve, site) ??
      (written.kind === 'call' ? (mocking(links, written, site) ?? control(links, written, site)) : undefined)
    );
  },
};

/** Supertest's `request(app).get('/').expect(200)`. */
function responseClaims(of: Term): Claim[] {
  let request = of;
  const expectations: Term[][] = [];
  for (; lastNameOf(request) === 'expect'; request = part(part(request, 0), 0)) expectations.push(argumentsOf(request));
  return expectations.flatMap(([first = NOTHING, second]) => {
    const field = first.kind === 'number' ? 'status' : second ? keyOf(first) : 'body';
    return applyMatcher('equal', member(request, field, of.node), [field === 'status' ? first : (second ?? first)]);
  });
}
