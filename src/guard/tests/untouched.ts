// The tests that a change leaves as they were, in surroundings that it leaves as they were. Their bodies are passed
// over, like the tests of an unchanged file.
import type { Syntax } from '../../infra/syntax/tree.ts';
import { groupBy, once, surplus } from '../../util/collections.ts';
import { isTestCode } from '../roles.ts';
import type { Code, FileVersion, FileVersions } from '../versions.ts';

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
  const isScript = SCRIPT_SUITE.test(before.source.path);
  const [old, now] = [contentsOf(before, before.source.text), contentsOf(after, before.source.text)];
  // A class lends its methods, and nothing gets out of a `describe`.
  if (old.others !== now.others) return isScript ? [] : undefined;
  // A test that is gone may have repeated one beside it.
  const hasLost = surplus(old.declared, now.declared, ({ title }) => title).length > 0;
  const successors = groupBy(now.declared, ({ key }) => key);
  const starts: Starts = [];
  for (const [key, [was, twin]] of groupBy(old.declared, ({ key }) => key)) {
    const [is, other] = successors.get(key) ?? [];
    if (!was?.body || !is?.body || twin || other) {
      if (!isScript && was && (was.isSuite || isCalled(was.title))) return undefined;
    } else if (was.isSuite && (!isScript || was.statement.text !== is.statement.text)) {
      const inner = untouchedIn(was.body, is.body, isCalled);
      if (!inner) return undefined;
      starts.push(...inner);
    } else if (was.isSuite || (!hasLost && (isScript || !isCalled(was.title))))
      starts.push([was.body.start, is.body.start]);
  }
  return starts;
}

const moduleNameOf = (path: string) => path.replace(/(\/index)?\.\w+$/, '').replace(/.*\//, '');

/** For each side of a file, where its untouched bodies start. `files` are all that changed. */
export function untouchedTests(files: FileVersions[]): Map<Code, number[]> {
  const testCode = files.filter(({ path }) => isTestCode(path));
  const mentioned = once(() => {
    const texts = testCode.flatMap(({ before, after }) => [before?.text, after?.text]);
    const undefining = texts.join('\n').replace(/\b(def|void|func( \(.*?\))?) \w+/g, '');
    return new Set(undefining.match(/\w+/g));
  });
  const isCalled = (name: string) => mentioned().has(name);
  const found = testCode.map(({ path, code: { before, after } }) => {
    const isModelled = SCRIPT_SUITE.test(path) || TEST_HEADS.some(([pattern]) => pattern.test(path));
    const isKept = isModelled && before?.version.path === path && after;
    return { path, before, after, starts: isKept && untouchedIn(before.root.copy(), after.root.copy(), isCalled) };
  });
  // A helper that changed can reach any test, and a suite those in the files that import it.
  if (found.some(({ path, starts }) => !starts && !SCRIPT_SUITE.test(path))) return new Map();
  const imports = ({ path, text }: FileVersion) =>
    SCRIPT_SUITE.test(path) &&
    testCode.some((other) => other.path !== path && text.includes(`/${moduleNameOf(other.path)}`));
  return new Map(
    found.flatMap(({ before, after, starts }): [Code, number[]][] =>
      before && after && starts && starts.length > 0 && !imports(after.version)
        ? [
            [before, starts.map(([start]) => start)],
            [after, starts.map(([, start]) => start)],
          ]
        : [],
    ),
  );
}
