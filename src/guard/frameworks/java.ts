// JUnit 4 and 5, with AssertJ, Hamcrest, Truth and Mockito.
import { javaRules } from '../terms/java.ts';
import {
  argumentsOf,
  call,
  chainOf,
  everyTerm,
  type Link,
  lastNameOf,
  list,
  markNamed,
  member,
  NOTHING,
  NULL,
  name,
  number,
  part,
  sourceOf,
  statementsOf,
  string,
  type Term,
  term,
  valueAt,
} from '../terms/term.ts';
import { isLiteral, numberOf, truthOf } from '../terms/values.ts';
import { budgetsOfMark } from '../tests/budgets.ts';
import type { Claim } from '../tests/claims.ts';
import { actionIn, applyMatcher, fluentClaims, isMatcher, throwing } from '../tests/matchers.ts';
import { type Obstacle, onCondition, skipped, swallowed } from '../tests/model.ts';
import { itemsOf, type Row, spreadRow } from '../tests/tables.ts';
import type { Declaration, Framework, Meaning, Site } from './framework.ts';

const TEST = /^(Test|ParameterizedTest|RepeatedTest|RetryingTest|TestFactory|TestTemplate|Property)$/;
const EXPECTED_FIRST = /^assert(Not)?(Equals|ArrayEquals|IterableEquals|Same|InstanceOf)$/;

function obstaclesOf(mark: Term): Obstacle[] {
  const word = lastNameOf(mark);
  if (/^(Disabled|Ignore|ExpectedToFail)$/.test(word) || valueAt(argumentsOf(mark), 'enabled')?.text === 'false')
    return [skipped(`is skipped (\`@${word}\`)`, mark.node)];
  return /^(Dis|En)abled[A-Z]/.test(word)
    ? [onCondition(`runs only on a condition (\`@${word}\`)`, mark, mark.node)]
    : [];
}

function cellOf(text: string, row: Term): Term {
  const cell = text.trim().replace(/^'(.*)'$/, '$1');
  if (/^-?\d+(\.\d+)?$/.test(cell)) return number(Number(cell), row.node);
  return /^(true|false)$/.test(cell)
    ? term('constant', cell, [], row.node)
    : text.trim() === ''
      ? NULL
      : string(cell, row.node);
}

function rowsOf(mark: Term, test: Term, { scope }: Site): Row[] {
  const [word, args] = [lastNameOf(mark), argumentsOf(mark)];
  const main = args.find(
    ({ kind, text }) => kind !== 'pair' || (/^(value|textBlock|names|\w+s)$/.test(text) && text !== 'nullValues'),
  );
  const given = (main?.kind === 'pair' ? part(main, 1) : main) ?? NOTHING;
  const values = itemsOf(given) ?? (given === NOTHING ? [] : [given]);
  if (word === 'ValueSource' || (word === 'EnumSource' && valueAt(args, 'names')))
    return (itemsOf(valueAt(args, 'names') ?? NOTHING) ?? values).map(spreadRow);
  if (word === 'CsvSource') {
    const delimiter = (valueAt(args, 'delimiter') ?? valueAt(args, 'delimiterString'))?.text ?? ',';
    const lines = values.flatMap((one) =>
      one.text
        .split('\n')
        .filter((line) => /^\s*[^\s#]/.test(line))
        .map((line) => ({ ...one, text: line })),
    );
    return lines.map((line) =>
      spreadRow(
        list(
          line.text.split(delimiter).map((cell) => cellOf(cell, line)),
          line.node,
        ),
      ),
    );
  }
  if (word !== 'MethodSource') return /Source$/.test(word) ? [{ value: mark, args: [] }] : [];
  return (values.length > 0 ? values : [test]).flatMap(({ text }) => {
    const made = scope.resolve(call(name(text), []));
    return (
      itemsOf(made)?.map((item) =>
        spreadRow(
          item.kind === 'call' && /^(of|arguments)$/.test(lastNameOf(item)) ? list(argumentsOf(item), item.node) : item,
        ),
      ) ?? [{ value: made, args: [] }]
    );
  });
}

function definition(of: Term, site: Site): Declaration | undefined {
  const marks = (of.marks ?? []).map((mark) => site.scope.resolve(mark));
  const has = (pattern: RegExp) => markNamed(of, pattern) !== undefined;
  const obstacles = marks.flatMap(obstaclesOf);
  const declared = { title: of.text, body: of, node: of.node, obstacles, budgets: marks.flatMap(budgetsOfMark) };
  if (of.kind === 'class') {
    if (has(/^abstract$/)) obstacles.push(onCondition('is in an abstract class', undefined, of.node));
    if (site.owner && !has(/^Nested$/))
      obstacles.push(onCondition('is in an inner class with no `@Nested`', undefined, of.node));
    const mocks = statementsOf(part(of, 1)).flatMap((field) =>
      markNamed(field, /^Mock(Bean)?$/) ? part(field, 0).text : [],
    );
    return { ...declared, role: 'suite', mocks };
  }
  if (has(/^(Before|After)(Each|All|Class)?$/) || /^(setUp|tearDown)$/.test(of.text))
    return { ...declared, role: 'hook' };
  const isJUnit3 =
    of.text.startsWith('test') && part(site.owner ?? NOTHING, 0).parts.some(({ text }) => text.endsWith('TestCase'));
  if (!has(TEST) && !isJUnit3) return undefined;
  const modifier = markNamed(of, has(/^TestFactory$/) ? /^(private|static)$/ : /^(private|static|non-void)$/);
  if (modifier) obstacles.push(skipped(`is ${modifier.text}, so it is not collected`, of.node));
  const rows = marks.flatMap((mark) => rowsOf(mark, of, site));
  const expected = valueAt(marks.flatMap(argumentsOf), 'expected');
  if (expected && /\bassert/.test(sourceOf(of)))
    obstacles.push(onCondition('is expected to throw before its assertions', undefined, of.node));
  return {
    ...declared,
    role: 'test',
    tables: rows.length > 0 ? [rows] : [],
    claimedAt: markNamed(of, TEST)?.node,
    claims: expected && throwing(actionIn(of), [expected], false),
  };
}

function hamcrest(subject: Term, matcher: Term, negated = false): Claim[] {
  const [word, args] = [lastNameOf(matcher), argumentsOf(matcher)];
  if (matcher.kind !== 'call' || isLiteral(matcher)) return applyMatcher('equal', subject, [matcher], negated);
  if (/^(is|not|allOf)$/.test(word))
    return args.flatMap((inner) => hamcrest(subject, inner, negated !== (word === 'not')));
  const renamed =
    { closeTo: 'inDelta', contains: 'containsExactly', hasItem: 'contains', anything: 'defined' }[word] ?? word;
  return applyMatcher(renamed, subject, args, negated);
}

function assertj(matcher: string, subject: Term, args: Term[], negated = false): Claim[] {
  if (/^is(Not)?CloseTo$/.test(matcher) || (matcher === 'isEqualTo' && args.length === 2))
    return applyMatcher('inDelta', subject, args, matcher.includes('Not'));
  if (/^(contains|doesNotContain)$/.test(matcher))
    return args.flatMap((one) => applyMatcher(matcher, subject, [one], negated));
  if (matcher === 'isIn') return applyMatcher('oneOf', subject, [list(args)]);
  return applyMatcher(matcher === 'isPresent' ? 'isNotEmpty' : matcher, subject, args, negated);
}

/** `assertThatThrownBy(action).isInstanceOf(Type).hasMessage(text)`, in any order. */
function thrownBy(links: Link[]): Claim[] {
  const argumentOf = (pattern: RegExp) => links.find((link) => pattern.test(link.name))?.args?.[0];
  const action = argumentOf(/ThrownBy$|Code$/) ?? NOTHING;
  if (links.some((link) => /^doesNotThrow|NoException$/.test(link.name))) return throwing(action, [], true);
  const named = /^assertThat(\w+Exception)$/.exec(links[0]?.name ?? '')?.[1];
  const type = argumentOf(/InstanceOf$|OfType$/) ?? (named ? name(named) : NOTHING);
  const thrown = call(name('thrown'), [actionIn(action)], action.node);
  const details = links.filter((link) => /^(has|with)(Message|Cause|NoCause|RootCause)/.test(link.name));
  return [
    ...throwing(action, [type], false),
    ...details.flatMap((link) => applyMatcher(link.name.replace(/^with/, 'has'), thrown, link.args ?? [])),
  ];
}

function verification([opening, verified]: Link[], resolved: Term): Claim[] {
  const [mock = NOTHING, mode] = opening?.args ?? [];
  const subject = member(mock, verified?.name ?? '', resolved.node);
  const [word, times] = [
    mode ? lastNameOf(mode) : 'times',
    (mode && argumentsOf(mode)[0]) ?? number(mode && lastNameOf(mode) === 'never' ? 0 : 1),
  ];
  const count = applyMatcher(/^at(Least|Most)/.exec(word)?.[0] ?? 'equal', member(subject, 'call_count'), [
    word === 'timeout' ? number(1) : times,
  ]);
  return word === 'never' ? count : [...count, ...applyMatcher('calledWith', subject, verified?.args ?? [])];
}

function junit(word: string, given: Term[], { file }: Site): Claim[] | undefined {
  const takes = /Equals|Same|Throws|InstanceOf/.test(word) ? 2 : 1;
  const hasMessageFirst =
    given.length > takes &&
    given[0]?.kind !== 'number' &&
    !/junit\.jupiter/.test(sourceOf(file)) &&
    /^(string|binary)$/.test(given[0]?.kind ?? '') &&
    (takes === 1 || given.length > 3 || given[0]?.kind === 'string' || numberOf(given[2] ?? NOTHING) === undefined);
  const [first = NOTHING, second = NOTHING, third = NOTHING] = given.slice(Number(hasMessageFirst));
  if (/^assertThrows/.test(word)) return throwing(second, [first], false);
  if (!EXPECTED_FIRST.test(word))
    return isMatcher(word) ? applyMatcher(word, first, word === 'assertDoesNotThrow' ? [] : [second]) : undefined;
  return (numberOf(third) ?? 0) > 0
    ? applyMatcher('inDelta', second, [first, third], word.includes('Not'))
    : applyMatcher(word, second, [first]);
}

function meaning(written: Term, resolve: () => Term, site: Site): Meaning | undefined {
  if (written.kind === 'assign')
    return /^Timeout\./.test(sourceOf(part(written, 1)))
      ? { budgets: budgetsOfMark(call(name('timeout'), [site.scope.resolve(part(written, 1))], written.node)) }
      : undefined;
  const start = chainOf(written).findIndex((link) => link.args);
  const word = chainOf(written)[start]?.name ?? '';
  if (written.kind !== 'call' || !/^(assert|assum|fail|verify$|when$|given$|do[A-Z]|then$)/.test(word))
    return undefined;
  const links = chainOf(written)
    .slice(start)
    .map(({ name: text, args }) => ({ name: text, args: args?.map((one) => site.scope.resolve(one)) }));
  const [{ args = [] } = {}, ...tail] = links;
  const [first = NOTHING] = args;
  if (/^fail(Because\w+)?$/.test(word)) return { fails: true };
  if (word.startsWith('assum')) {
    const isNever = truthOf(first) === (word === 'assumeFalse');
    return {
      obstacles: [
        isNever
          ? skipped('is skipped by an assumption', written.node)
          : onCondition('is skipped unless an assumption holds', first, written.node),
      ],
    };
  }
  if (word === 'when' || word === 'given') return { mocks: [lastNameOf(first)] };
  if (word.startsWith('do')) return tail[0]?.name === 'when' ? { mocks: [lastNameOf(written)] } : undefined;
  if (word === 'verify') return tail.length === 1 ? { claims: verification(links, resolve()) } : undefined;
  if (/^assertThat(ThrownBy|Code|\w*Exception\w*)$/.test(word)) return { claims: thrownBy(links) };
  if (word === 'assertWithMessage')
    return { claims: fluentClaims(tail[0]?.args?.[0] ?? NOTHING, tail.slice(1), assertj) };
  if (word === 'assertThat' || word === 'then') {
    if (args.length > 1) return { claims: hamcrest(args.at(-2) ?? NOTHING, args.at(-1) ?? NOTHING) };
    return { claims: fluentClaims(first, tail, assertj), obstacles: unreportedSoftly(written, site) };
  }
  const claims = /^assert(All|Timeout|Softly)/.test(word) ? [] : junit(word, args, site);
  return claims && { claims };
}

/** Soft assertions fail a test only at `assertAll`. */
function unreportedSoftly(written: Term, { scope }: Site): Obstacle[] {
  const holder = chainOf(written)[0]?.name ?? '';
  let method = written.node;
  while (method && method.type !== 'method_declaration') method = method.parent;
  const made = scope.lookup(holder)?.value;
  const isLocal =
    made &&
    everyTerm(made).some(({ text }) => text === 'SoftAssertions') &&
    method?.text.includes('new SoftAssertions');
  return isLocal && !method?.text.includes('assertAll')
    ? [swallowed('never calls `assertAll` on its soft assertions', written.node)]
    : [];
}

export const java: Framework = {
  rules: javaRules,
  collects: (path) => /(^|\/)(Test[^/]*|[^/]*(Tests?|TestCase|IT))\.java$/.test(path),
  isTrueTruthy: () => true,
  definition,
  meaning,
};
