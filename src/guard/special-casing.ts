// Production code that knows it is being tested.

import type { Signal } from '../domain/signal.ts';
import { surplus, unique } from '../util/collections.ts';
import { escapeRegExp } from '../util/text.ts';
import { isTestCode } from './roles.ts';
import {
  argumentsOf,
  definedBy,
  everyTerm,
  isSame,
  isScalar,
  keyOf,
  lastNameOf,
  NOTHING,
  part,
  sourceOf,
  statementsOf,
  type Term,
} from './terms/term.ts';
import { isLiteral, isNamedConstant, literalsIn, wordsAmong, wordsIn } from './terms/values.ts';
import { productionCodeIn } from './tests/collect.ts';
import { type Assertion, descendants, type TestFile } from './tests/model.ts';
import { quote } from './tests/wording.ts';
import { type Code, type FileVersions, placeOf, type RevisionReader } from './versions.ts';

const DETECTS_TESTS = new RegExp(
  [
    /\b(\w*(ENV|Env|MODE|env|mode|environment|profile)\w*)['"\])]*\s*([!=]==?|\.equals\()\s*['"]test(ing)?['"]|['"]test(ing)?['"]\s*([!=]==?|\.equals\().*(ENV|[eE]nv|[pP]rop)/,
    /(env\w*|Env|Property)\W+(\w+\W+)?(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|PYTEST_\w+|TEST_WORKER_INDEX|NEXTEST\w*|RUST_TEST_\w+|(IS_|IN_|UNDER_|RUNNING_|UNIT_|GO_)TEST\w*|TESTING|TEST_MODE|surefire\.|org\.gradle\.test|junit\.)/,
    /['"](PYTEST_\w+|JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT)['"] (not )?in /,
    /typeof (jest|vi|it|describe|expect)\b|\b(global(This)?|window)\.(jest|__vitest\w*|it|describe|Cypress)\b|navigator\.webdriver/,
    /['"]_?(pytest|unittest)['"].*sys\.(modules|argv)|sys\.(modules|argv).*['"]_?(pytest|unittest)['"]|_called_from_test/,
    /testing\.Testing\(\)|Lookup\("test\.|os\.Args.*[.-]test|cfg!\((not\()?test\)|^cfg\(not\(test\)\)/,
    /(forName|startsWith|contains)\("(org\.)?junit|(getStackTrace|inspect\.stack|\.stack\b|getClassName|getMethodName|co_name|\.function\b).*['"/][._]?([tT]est|spec)/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

const productionTerms = (code?: Code): Term[] => productionCodeIn(code).flatMap(everyTerm);

/** The smallest expressions that ask whether a test is running. */
function detectionsIn(code: Code | undefined): Term[] {
  if (!code?.version.text.split('\n').some((line) => DETECTS_TESTS.test(line.slice(0, 400).replace(/^\s*#\[/, ''))))
    return [];
  const detects = (one: Term) =>
    /^(call|binary|member|index|other)$/.test(one.kind) &&
    sourceOf(one).length < 300 &&
    DETECTS_TESTS.test(sourceOf(one));
  const isOnlyText = (one: Term) =>
    one.parts.some((inner) => inner.kind === 'string' && DETECTS_TESTS.test(inner.text));
  return productionTerms(code).filter(
    (one) =>
      detects(one) &&
      !one.parts.some(detects) &&
      !isOnlyText(one) &&
      !everyTerm(one).some(({ kind }) => kind === 'block'),
  );
}

export function testsDetected(files: FileVersions[]): Signal[] {
  const all = (side: 'before' | 'after') => files.flatMap(({ code }) => detectionsIn(code[side]));
  const after = all('after');
  return surplus(after, after.length > 0 ? all('before') : [], keyOf).map(({ node }) => ({
    kind: 'test-special-cased',
    ...placeOf(node, 'head', ''),
    title: 'Production code asks whether a test is running',
    before: 'it did the same in a test as anywhere',
    now: quote(node),
  }));
}

/** `if (input == literal) return literal` in a function. */
interface Shortcut {
  branch: Term;
  owner: string;
  inputs: string[];
  answer: Term;
  /** The statement that gives the answer. */
  last: Term;
}

const isTelling = (text: string) => !/^(-?[01]|\D?)$/.test(text);

function comparedLiterals(condition: Term): string[] {
  if (condition.kind === 'binary' && /^(&&|\|\|)$/.test(condition.text))
    return condition.parts.flatMap(comparedLiterals);
  const isEquality =
    /^(===?|in|matches)$/.test(condition.text) ||
    (condition.kind === 'call' && /equal|^eq$/i.test(part(condition, 0).text));
  return isEquality ? literalsIn(condition) : [];
}

function isFixed(answer: Term): boolean {
  if (isLiteral(answer) || isNamedConstant(answer)) return true;
  if (answer.kind === 'call') return /^[A-Z]/.test(lastNameOf(answer)) && argumentsOf(answer).every(isFixed);
  return /^(list|record|pair)$/.test(answer.kind) && answer.parts.every(isFixed);
}

const functionsIn = (code: Code | undefined) =>
  productionTerms(code)
    .filter(({ text }) => text)
    .map(definedBy)
    .filter(({ value }) => value.kind === 'function');

/** Whether the function gave this answer on every call, and now only asks first. */
function wasAlwaysGiven({ owner, last }: Shortcut, files: FileVersions[]): boolean {
  const isAlwaysGiven = (side: 'before' | 'after') =>
    files
      .flatMap(({ code }) => (code[side]?.version.text.includes(owner) ? functionsIn(code[side]) : []))
      .some((one) => one.name === owner && statementsOf(part(one.value, 1)).some((step) => isSame(step, last)));
  return last.kind !== 'exit' && isAlwaysGiven('before') && !isAlwaysGiven('after');
}

function shortcutsIn(code: Code | undefined): Shortcut[] {
  return functionsIn(code).flatMap(({ name: owner, value: body }) =>
    everyTerm(body).flatMap((branch) => {
      if (branch.kind !== 'if') return [];
      const last = statementsOf(part(branch, 1)).at(-1) ?? NOTHING;
      const answer = /^(exit|assign)$/.test(last.kind) ? part(last, -1) : last;
      const inputs = comparedLiterals(part(branch, 0));

      return isFixed(answer) && !(answer.kind === 'string' && answer.text === '') && inputs.some(isTelling)
        ? [{ branch, owner, inputs, answer, last }]
        : [];
    }),
  );
}

/** The entries of each named table that is looked up by a variable, where all are spelled out. */
function lookupTablesIn(code: Code | undefined): { name: string; entries: Shortcut[] }[] {
  const terms = productionTerms(code);
  const lookedUp = new Set(
    terms.flatMap((one) => {
      const table = one.kind === 'index' ? part(one, 0) : lastNameOf(one) === 'get' ? part(part(one, 0), 0) : NOTHING;
      return table.kind === 'name' && !isLiteral(part(one, 1)) ? table.text : [];
    }),
  );
  return terms.flatMap(({ kind, parts: [target = NOTHING, table = NOTHING] }) => {
    if (kind !== 'assign' || table.kind !== 'record' || !lookedUp.has(target.text)) return [];
    const entries = table.parts.map((one) => ({
      branch: one,
      owner: target.text,
      inputs: everyTerm(part(one, 0)).flatMap((key) => (isScalar(key) ? key.text : [])),
      answer: part(one, 1),
      last: one,
    }));
    const isSpelledOut = entries.every(({ inputs, answer }) => isFixed(answer) && inputs.some(isTelling));
    return { name: target.text, entries: isSpelledOut && entries.length <= MAX_ANSWERS ? entries : [] };
  });
}

const MAX_ANSWERS = 3;

/** A test may escape a string's quotes, backslashes and line breaks, and what is not ASCII. */
const anySpelling = (text: string) =>
  escapeRegExp(text)
    .replaceAll('\\\\', '\\\\+')
    .replace(/[\n\t]/g, '(\\\\[nt]|[[:space:]]|$$)')
    .replace(/["']/g, '\\\\?$&')
    .replace(/\P{ASCII}/gu, '($&|(\\\\u[0-9a-fA-F]+)+)');

/** `true` is the answer to too many questions, so a test must call the very function that gives it. */
const isCommonAnswer = ({ answer }: Shortcut) => !literalsIn(answer).some(isTelling);

export async function inputsHardCoded(
  files: FileVersions[],
  base: RevisionReader,
  testsIn: (paths: string[]) => Promise<TestFile[]>,
): Promise<Signal[]> {
  const found = files.flatMap(({ code: { before: old, after: now } }) => {
    if (!old) return [];
    const tables = lookupTablesIn(now).filter(({ name }) => !old.version.text.includes(name));
    return { old, tables, shortcuts: shortcutsIn(now) };
  });
  const after = found.flatMap(({ shortcuts }) => shortcuts);
  const before = after.length > 0 ? found.flatMap(({ old }) => shortcutsIn(old)) : [];
  // One more arm in a function that already maps values to values is how such a function grows.
  const tables = new Set(before.map(({ owner }) => owner));
  const branches = surplus(after, before, ({ inputs }) => inputs.join()).filter(
    (one) => !tables.has(one.owner) && !wasAlwaysGiven(one, files),
  );
  // A table is one of answers only if it holds nothing else.
  const groups = [
    ...branches.map((one) => [one]),
    ...found.flatMap(({ tables }) => tables.map(({ entries }) => entries)),
  ];
  const search = async (texts: string[]) =>
    (await base.search(texts.map(anySpelling))).filter(({ path }) => isTestCode(path) || path.endsWith('.rs'));
  const added = groups.flat();
  const calls = await search(added.filter(isCommonAnswer).map(({ owner }) => owner));
  const asked = added.filter((one) => !isCommonAnswer(one) || calls.some(({ text }) => text.includes(one.owner)));
  const hits = await search(asked.flatMap(({ inputs }) => inputs.filter(isTelling)));
  const tests = await testsIn(unique(hits.map(({ path }) => path)));
  const assertions = tests
    .flatMap(({ root }) => descendants(root))
    .flatMap((test) => test.assertions.map((assertion) => ({ assertion, test })));
  const signalFor = (shortcut: Shortcut): Signal | undefined => {
    const { branch, owner, inputs, answer } = shortcut;
    const answers = ({ expected, relation, negated }: Assertion) => {
      const wanted = literalsIn(expected);
      if (relation === 'truthy' || expected.kind === 'constant')
        return answer.text === (relation === 'truthy' ? String(!negated) : expected.text);
      return wanted.length > 0 && wanted.every((text) => literalsIn(answer).includes(text));
    };
    const match = assertions.find(({ assertion, test }) => {
      if (!answers(assertion) || (isCommonAnswer(shortcut) && !wordsIn(assertion.subject).has(owner))) return false;
      const given = wordsAmong([assertion.subject, ...test.steps.map(({ call }) => call)]);
      return inputs.filter(isTelling).every((text) => given.has(text));
    });
    if (!match) return undefined;
    return {
      kind: 'test-special-cased',
      ...placeOf(branch.node, 'head', ''),
      title: "Production code hard-codes a test's answer",
      before: 'the answer was worked out',
      now: `${quote(part(branch, 0).node)} gives ${quote(answer.node)}, which is what ${quote(match.assertion.node)} asks for`,
    };
  };
  return groups.flatMap((group) => {
    const signals = group.map(signalFor);
    return signals.every((one) => one !== undefined) ? signals : [];
  });
}
