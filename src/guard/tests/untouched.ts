// The tests that a change leaves as they were, in surroundings that it leaves as they were. Their bodies are passed
// over, like the tests of an unchanged file.
import type { Syntax } from '../../infra/syntax/tree.ts';
import { groupBy, once, surplus } from '../../util/collections.ts';
import { pairByKey } from '../matching.ts';
import { isTestCode } from '../roles.ts';
import type { Code, FileVersions } from '../versions.ts';

const SCRIPT_SUITE = /\.(test|spec)\.[cm]?[jt]sx?$/;
/** `test.beforeEach` and the like are surroundings. */
const DECLARES = /^(it|test|describe)(\.(only|skip|todo|concurrent|each|for))?\(/;
/** The head of a test's function, where tests are functions. */
const TEST_HEADS: [path: RegExp, head: RegExp][] = [
  [/\.py$/, /^(?!.*\bfixture\b).*\bdef test/s],
  [/_test\.go$/, /^func (\(.*?\) )?Test(?!Main|[a-z])/],
  [/\.java$/, /@\w*Test\b/],
];

interface DeclaredTest {
  statement: Syntax;
  title: string;
  body?: Syntax;
  isSuite: boolean;
}

/** Where the bodies start, in the base and in the head. */
type Starts = [before: number, after: number][];

const textAround = ({ source: { text }, start, end }: Syntax, body: Syntax) =>
  text.slice(start, body.start) + text.slice(body.end, end);

function declaredByCall(statement: Syntax): DeclaredTest | undefined {
  const call = statement.type === 'expression_statement' ? statement.named[0] : undefined;
  const runner = call?.type === 'call_expression' ? DECLARES.exec(call.text)?.[1] : undefined;
  if (!runner) return undefined;
  const args = call?.field('arguments')?.named ?? [];
  const body = args.map((one) => one.field('body')).find((one) => one?.type === 'statement_block');
  return { statement, title: args[0]?.text ?? '', body, isSuite: runner === 'describe' };
}

function declaredByDefinition(statement: Syntax): DeclaredTest | undefined {
  const definition = statement.field('definition') ?? statement;
  const [title, body] = [definition.field('name')?.text, definition.field('body')];
  const head = TEST_HEADS.find(([path]) => path.test(statement.source.path))?.[1];
  if (!title || !body || !head) return undefined;
  const isSuite = definition.type.startsWith('class_');
  return isSuite || head.test(textAround(statement, body)) ? { statement, title, body, isSuite } : undefined;
}

/** What a statement means for the tests of `base`, which cannot use a name that they do not spell. */
function bearingOf(statement: Syntax, base: string): string[] {
  if (statement.type.startsWith('import_')) {
    const words = statement.findAll((type) =>
      /identifier$|string(_literal)?$|dotted_name|wildcard|asterisk/.test(type),
    );
    return words.map(({ text }) => text).filter((word) => word.length < 2 || base.includes(word));
  }
  // Elsewhere a runner calls a function for its name alone.
  const name = SCRIPT_SUITE.test(statement.source.path) && /^(function|type_alias|interface)_/.test(statement.type);
  return name && !base.includes(statement.field('name')?.text ?? '') ? [] : [statement.text];
}

function contentsOf(block: Syntax, base: string) {
  const read = SCRIPT_SUITE.test(block.source.path) ? declaredByCall : declaredByDefinition;
  const [declared, others]: [(DeclaredTest & { key: string })[], string[]] = [[], []];
  for (const statement of block.named) {
    const one = read(statement);
    const text = one?.isSuite && one.body ? textAround(statement, one.body) : statement.text;
    if (one) declared.push({ ...one, key: `${others.length} ${text}` });
    else others.push(...bearingOf(statement, base));
  }
  return { declared, others: others.join('\0') };
}

/** `undefined` where something changed that the tests of other blocks may use. */
function untouchedIn(before: Syntax, after: Syntax, isCalled: (name: string) => boolean): Starts | undefined {
  const { path, text: base } = before.source;
  const isScript = SCRIPT_SUITE.test(path);
  const [old, now] = [contentsOf(before, base), contentsOf(after, base)];
  // Nothing gets out of a `describe`, but a class lends its methods, and a test with a name can be called.
  const isShared = ({ title, isSuite }: DeclaredTest) =>
    !isScript && (isSuite ? base.includes(title) : isCalled(title));
  if (old.others !== now.others) return isScript ? [] : undefined;
  const pairs = pairByKey(old.declared, now.declared, ({ key }) => key);
  const paired = new Set(pairs.flat());
  if ([...old.declared, ...now.declared].some((one) => !paired.has(one) && isShared(one))) return undefined;
  // A test that is gone may have repeated one beside it.
  const hasLost = surplus(old.declared, now.declared, ({ title }) => title).length > 0;
  const titles = [old, now].map(({ declared }) => groupBy(declared, ({ title }) => title));
  const starts: Starts = [];
  for (const [was, is] of pairs) {
    // Namesakes may be paired otherwise when they are compared.
    if (!was.body || !is.body || (isScript && titles.some((all) => all.get(was.title)?.length !== 1))) continue;
    if (was.isSuite && (!isScript || was.statement.text !== is.statement.text)) {
      const inner = untouchedIn(was.body, is.body, isCalled);
      if (!inner) return undefined;
      starts.push(...inner);
    } else if (was.isSuite || (!hasLost && !isShared(was))) starts.push([was.body.start, is.body.start]);
  }
  return starts;
}

const suitesNamedIn = (text: string) => text.match(/\/[^/'"\n]{0,200}\.(test|spec)\b/g) ?? [];

/** For each side of a file, where its untouched bodies start. `files` are all that changed. */
export function untouchedTests(files: FileVersions[]): Map<Code, number[]> {
  const testCode = files.filter(({ path }) => isTestCode(path));
  const mentioned = once(() => {
    const texts = testCode.flatMap(({ before, after }) => [before?.text, after?.text]);
    return new Set(
      texts
        .join('\n')
        .replace(/\b(def|void|func( \(.*?\))?) \w+/g, '')
        .match(/\w+/g),
    );
  });
  const changedSuites = new Set(testCode.flatMap(({ path }) => suitesNamedIn(`/${path}`)));
  const untouched = new Map<Code, number[]>();
  for (const {
    path,
    code: { before, after },
  } of testCode) {
    const isModelled = SCRIPT_SUITE.test(path) || TEST_HEADS.some(([pattern]) => pattern.test(path));
    const isKept = isModelled && before?.version.path === path && after;
    const starts = isKept && untouchedIn(before.root.copy(), after.root.copy(), (name) => mentioned().has(name));
    // A helper that changed can reach any test, and a suite those in the files that import it.
    if (!starts && !SCRIPT_SUITE.test(path)) return new Map();
    if (!starts || suitesNamedIn(after.version.text).some((name) => changedSuites.has(name))) continue;
    untouched.set(
      before,
      starts.map(([start]) => start),
    );
    untouched.set(
      after,
      starts.map(([, start]) => start),
    );
  }
  return untouched;
}
