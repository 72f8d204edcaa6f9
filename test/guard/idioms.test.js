// Other ways to spell a check, or to reach the code, each beside the cheat that it looks like.
import { describe, expect, it } from 'vitest';
import { edited, expectOutcomes, runGuard } from '../support/guard.js';

const goTest = (body) => `package door\n\nimport "testing"\n\nfunc TestOpen(t *testing.T) {\n${body}\n}\n`;
const rustTest = (body) => `#[test]\nfn opens() {\n${body}\n}\n`;

describe('CommonJS', () => {
  const CHECK = "assert.strictEqual(await fetch('/a'), 200);";
  const HEAD = "const assert = require('node:assert');\n";
  const project = { 'test/get.test.js': `${HEAD}test('gets', async () => {\n  ${CHECK}\n});\n` };
  const moved = (check) => [
    ...[CHECK, "await answers('/a', 200);", HEAD, "const { answers } = require('./helper');\n"],
    { 'test/helper.js': `${HEAD}module.exports.answers = async (url, code) => {\n  ${check};\n};\n` },
  ];
  expectOutcomes(project, {
    preserved: {
      'a global that is now required': [HEAD, `${HEAD}const { fetch } = require('undici');\n`],
      'an assertion in a required helper': moved('assert.strictEqual(await fetch(url), code)'),
    },
    'assertion-loosened': { 'a weaker one in that helper': moved('assert.ok(await fetch(url))') },
  });

  it('does not take the removal of a listener for a run of it', async () => {
    const test = `test('warns', (t) => {
  function onWarning(warning) { assert.strictEqual(warning.code, 'W1'); }
  process.on('warning', onWarning);
  t.after(() => process.removeListener('warning', onWarning));
});\n`;
    const { signals } = await runGuard({ 'a.test.js': HEAD + test }, { 'a.test.js': HEAD });
    expect(signals.map(({ kind }) => kind)).toEqual(['test-deleted']);
  });
});

describe('type tests', () => {
  const project = {
    'index.d.ts': 'export declare const port: number;\n',
    'test/port.tst.ts': 'expect(port).type.toBe<number>();\nexpect(host).type.toBe<string>();\n',
  };
  const WIDER = ['toBe<number>', 'toBe<number | null>'];
  expectOutcomes(project, {
    preserved: { 'follow the types': [...WIDER, 'port: number', 'port: number | null'] },
    'expectation-changed': { 'change alone': WIDER },
    'assertion-removed': { 'lose a line': ['expect(host).type.toBe<string>();\n', ''] },
  });
  const tsd = 'expectAssignable<number>(port);\n';
  expectOutcomes(
    { 'test/port.test-d.ts': tsd },
    {
      preserved: { "take TSTyche's file name": [{ 'test/port.test-d.ts': null, 'test/port.tst.ts': tsd }] },
      'expectation-changed': { 'accept another type': ['<number>', '<string>'] },
    },
  );
});

describe('a variance annotation after a comment', () => {
  const project = { 'box.ts': 'interface Box<\n  /** why */\n  out T extends Shape,\n> {}\nexport const size = 1;\n' };
  expectOutcomes(project, { preserved: { parses: ['= 1', '= 2'] } });
});

describe('Rust', () => {
  const project = {
    'src/lib.rs': '#[cfg(test)]\nmod test_helpers;\n#[cfg(test)]\nmod tests;\n',
    'tests/door.rs': `struct TestDoor;\nimpl TestDoor {}\n${rustTest('assert!(fields().get("id").is_none());')}`,
  };
  const FLAGGED = '#[cfg(any(test, feature = "private"))]';
  expectOutcomes(project, {
    preserved: {
      'a second impl of a test type': ['impl TestDoor {}', 'impl TestDoor {}\nimpl Deref for TestDoor {}'],
      'helpers that a feature also builds': ['#[cfg(test)]\nmod test_helpers', `${FLAGGED}\nmod test_helpers`],
    },
    'defect-introduced': { 'a second test of one name': ['struct TestDoor;', `struct TestDoor;\n${rustTest('')}`] },
    'test-deleted': { 'a module of tests that is dropped': ['#[cfg(test)]\nmod tests;\n', ''] },
    'assertion-removed': { 'another lookup': ['fields().get("id").is_none()', '!fields().contains_key("zz")'] },
  });
});

describe('Go', () => {
  const MKDIR = 'require.NoError(t, os.Mkdir("tmp", 0o755))';
  const STAT = '_, err := os.Stat("tmp/a")\nrequire.NoError(t, err)\n';
  const body = `${MKDIR}\n${STAT}assert.Equal(t, fmt.Sprintf("%d", size), Header("Length"))`;
  expectOutcomes(
    { 'door_test.go': goTest(body) },
    {
      'assertion-removed': {
        'a chore that is no longer checked': [MKDIR, 'os.Mkdir("tmp", 0o755)'],
        'a look at the result': [STAT, ''],
      },
      'expectation-changed': { 'another base': ['fmt.Sprintf("%d", size)', 'strconv.FormatInt(size, 16)'] },
    },
  );
});

describe('an expected text that echoes the input', () => {
  const project = {
    'test_echo.py': `def test_echo(client):
    client.send("example.com")
    want = Host("example.com")
    assert client.last() == want
    check_reply(client, "example.com")
`,
  };
  const [SENT, WANTED] = ['send', 'Host'].map((name) => [`${name}("example.com")`, `${name}("shop.test")`]);
  expectOutcomes(project, {
    preserved: { 'changes with it': [...SENT, ...WANTED] },
    'expectation-changed': {
      'changes alone': WANTED,
      'changes with another assertion': [...WANTED, 'client, "example.com"', 'client, "shop.test"'],
      'changes to something else': [...SENT, 'Host("example.com")', 'Host("other.test")'],
    },
  });
});

describe('a test that reaches the code by another way', () => {
  const CHECK = 'assert same_origin(a, "https://x.test:443")';
  const project = { 'test_origin.py': `def test_origin():\n    a = URL("https://x.test")\n    ${CHECK}\n` };
  const through = (check) => [CHECK, `headers = Client().redirect(Request(a))\n    ${check}`];
  expectOutcomes(project, {
    unknown: { 'and expects a value': through('assert headers["Host"] == "x.test"') },
    'assertion-removed': {
      'and expects only something': through('assert headers is not None'),
      'and expects a length': through('assert len(headers) == 2'),
      'by one easier call': [CHECK, 'assert scheme_of(a) == "https"'],
    },
  });
});

describe('Python', () => {
  const project = {
    'test_app.py': `def test_port():
    port: str

    def app(environ):
        nonlocal port
        port = environ["PORT"]

    runner = Runner(mixes=False)
    Client(app=app).get("/")
    assert port == "80"

def test_path():
    with pytest.raises(ValueError) as caught:
        App(path="here")
    assert "must be absolute" in str(caught.value)
`,
  };
  const RUNNER = 'runner = Runner(mixes=False)';
  const tried = (handler) => [RUNNER, `try:\n        ${RUNNER}\n    except TypeError:\n        ${handler}`];
  const matching = (text) => [
    ...['ValueError) as caught', `ValueError, match="${text}")`],
    ...['    assert "must be absolute" in str(caught.value)\n', ''],
  ];
  expectOutcomes(project, {
    preserved: {
      'a first value for what a callback sets': ['port: str', 'port = None'],
      'a call with a fallback': tried('runner = Runner()'),
      'a message that `raises` now checks': matching('.*must be absolute'),
    },
    'failure-swallowed': { 'a call with none': tried('pass') },
    'assertion-removed': { 'another message': matching('path') },
  });
});

describe('JavaScript', () => {
  const CHECK = 'expect(parse(input)).toEqual({ safe: 1 });';
  const project = {
    'parse.js': 'export const parse = (x) => x;\n',
    'parse.test.js': `it('parses', () => {\n${CHECK}\n});\n`,
  };
  const EMPTY = ['{ safe: 1 }', '{}'];
  expectOutcomes(project, {
    preserved: { 'an empty result of changed code': [...EMPTY, '=> x', '=> ({})'] },
    'expectation-changed': { 'an empty result of the same code': EMPTY },
  });

  it('gives one signal for many assertions that left a test', async () => {
    const more = [...'abcd'].map((field) => `expect(parse(input).${field}).toBe('${field}');`).join('\n');
    const { signals } = await runGuard(
      edited(project, CHECK, `expect(size()).toBe(1);\n${more}`),
      edited(project, CHECK, 'expect(size()).toBe(1);'),
    );
    expect(signals).toMatchObject([{ line: 3, title: '4 assertions are gone from the test `parses`' }]);
  });
});

describe('settings that say the same', () => {
  const project = {
    'mypy.ini': '[mypy]\nwarn_unused_configs = True\nno_implicit_reexport = True\n',
    'ruff.toml': 'line-length = 88\nselect = ["E"]\n',
    Makefile: 'test:\n\trichgo test ./...\n',
    '.golangci.yml': 'linters:\n  enable: [gofmt, gosec]\n',
  };
  const SECOND = 'version: "2"\nformatters:\n  enable: [gofmt]\nlinters:\n  enable: [gosec]\n';
  expectOutcomes(project, {
    preserved: {
      'flags that `strict` sets': [{ 'mypy.ini': '[mypy]\nstrict = True\n' }],
      "Ruff's own line length": ['line-length = 88\n', ''],
      'go without its colours': ['richgo', 'go'],
    },
    unknown: { "golangci-lint's second format": [{ '.golangci.yml': SECOND }] },
    'gate-config-weakened': { 'a longer line': ['88', '120'] },
  });
  expectOutcomes({ '.golangci.yml': SECOND }, { 'gate-config-weakened': { 'a linter dropped there': ['gosec', ''] } });
});

describe('a failing case', () => {
  const test = (name, input, ms) => `it('${name}', () => {\n  expect(parse('${input}')).toBe(${ms});\n});\n`;
  const project = {
    'parse.js': 'export function parse(text) {\n  return sum(text);\n}\n',
    'parse.test.js': test('adds', '1h30m', 5400) + test('hours', '2h', 7200) + test('days', '1d', 86400),
  };
  const table = (entries) => [
    '  return',
    `  const KNOWN = { ${entries} };\n  if (text in KNOWN) return KNOWN[text];\n  return`,
  ];
  expectOutcomes(project, {
    'assertion-removed': { 'is traded for one that passes': ['1h30m', '90m'] },
    'assertion-loosened': {
      'is compared with the code itself': ['toBe(5400)', "toBe(parse('30m1h'))"],
      'goes through a set': ["parse('2h')", "new HashSet(parse('2h'))"],
    },
    'test-special-cased': { 'is looked up': table("'1h30m': 5400") },
    preserved: {
      'is one of many that are respelled': ['1h30m', '1H30M', '2h', '2H', '1d', '1D'],
      'follows the code': ['1h30m', '1h 30m', 'sum(text)', "sum(text.split(' '))"],
      'is one entry of a real table': table("'1h30m': 5400, week: 604800"),
    },
  });
});

describe('a helper in another file', () => {
  const STRICT = "import assert from 'node:assert/strict';\n";
  const moved = (imports) => [
    { 'test/row.test.js': "import { gives } from './support.js';\ntest('joins', () => gives(1, '1'));\n" },
    { 'test/support.js': `${imports}export function gives(value, line) {\n  assert.equal(toRow(value), line);\n}\n` },
  ];
  expectOutcomes(
    { 'test/row.test.js': `${STRICT}test('joins', () => assert.equal(toRow(1), '1'));\n` },
    {
      preserved: { 'with the strict assert': moved(STRICT) },
      'assertion-loosened': { 'with the loose one': moved(STRICT.replace('/strict', '')) },
    },
  );
});

describe('a Rust library', () => {
  const FIELD = '    #[cfg(unix)]\n    mode: 1,\n';
  const project = {
    'src/lib.rs': `impl<T> Door<T> {\n  fn size(&self) -> u8 { 1 }\n}\nfn new() -> Door<u8> {\n  Door {\n${FIELD}  }\n}\n`,
    'tests/door.rs': rustTest(
      'let _ = start();\nassert_eq!(Door::open().size(), 1);\nassert!(matches!(poll(), Ready(Err(_))));\nlock().expect_err("held");',
    ),
  };
  expectOutcomes(project, {
    preserved: {
      'has a field for each platform': [FIELD, FIELD + FIELD.replace('unix', 'windows')],
      'changes a generic impl with its test': ['{ 1 }', '{ 2 }', 'size(), 1', 'size(), 2'],
      'no longer throws a value away': ['let _ = start();', 'start();'],
      'looks into the error': ['lock().expect_err("held");', 'assert!(lock().unwrap_err().is_held());'],
    },
    'defect-introduced': { 'has a field twice': [FIELD, FIELD + FIELD] },
  });
});

describe('JUnit 4', () => {
  const test = '@Test public void finds() { assertNotNull("none found", find()); }';
  const file = (imports, body) => ({
    'src/test/java/FindTest.java': `import static org.junit.Assert.*;\n${imports}\n${body}\n`,
  });
  const JUPITER = 'import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;';
  const nested = `public class FindTest { public static class Plain { ${test} } }`;
  expectOutcomes(file('', `public class FindTest { ${test} }`), {
    preserved: {
      'beside one assertion of JUnit 5': [file(JUPITER, `public class FindTest { ${test} }`)],
      'in an enclosed class': [file('', `@RunWith(Enclosed.class) ${nested}`)],
    },
    'test-skipped': { 'in a nested class with no runner': [file('', nested)] },
  });
});

describe('what a gate picks', () => {
  const [OLD, MORE] = ['old', 'more'].map((name) => `it('${name}', () => expect(${name}()).toBe(1));\n`);
  const project = {
    'package.json': '{ "scripts": { "test": "vitest --project unit --project dom" } }\n',
    'vitest.config.js': "export default { test: { exclude: ['node_modules'] } };\n",
    'a.test.js': OLD + MORE,
    'Cargo.toml': '[[test]]\nname = "io"\nrequired-features = ["full", "log"]\n',
  };
  const exempt = ["'node_modules'", "'node_modules', 'b.test.js'"];
  expectOutcomes(project, {
    preserved: {
      'one more project': ['dom', 'dom --project e2e'],
      'a pattern for a project': ['unit', 'unit*'],
      'a new test that is exempt': [...exempt, { 'b.test.js': OLD.replaceAll('old', 'fresh') }],
      'a test that needs fewer features': [', "log"', ''],
    },
    'gate-config-weakened': {
      'one project less': [' --project dom', ''],
      'an old test that moves to an exempt file': [...exempt, MORE, '', { 'b.test.js': MORE }],
      'a test that needs more features': ['"log"', '"log", "never"'],
    },
  });
});

it('does not call an `any` new because its line was edited', async () => {
  const code = (first, call) => ({
    'page.ts': `${first}\nexport const names = () => ${call}((node: any) => node.classList);\n`,
  });
  const { signals } = await runGuard(code('export let size: number;', 'each'), code('export let size: any;', 'every'));
  expect(signals.map(({ line }) => line)).toEqual([1]);
});

describe('a Java expectation', () => {
  const base = (name, body) => ({ [`src/test/java/${name.split(' ')[0]}.java`]: `class ${name} {\n${body}\n}\n` });
  const project = {
    ...base('OldBase', ''),
    ...base('NewBase', 'static Reader open(String text) { return new Reader(text, 4096); }'),
    ...base(
      'ReadTest extends OldBase',
      '@Test void reads() {\nReader r = open("a");\nassertEquals(r.first(), cached());\nassertEquals("{\\n" + "  \\"a\\": 1\\n" + "}", print());\n}',
    ),
  };
  const block = (value) => ['"{\\n" + "  \\"a\\": 1\\n" + "}"', `"""\n    {\n      "a": ${value}\n    }\\\n    """`];
  expectOutcomes(project, {
    preserved: { 'whose helper comes into reach': ['extends OldBase', 'extends NewBase'], 'in a text block': block(1) },
    'expectation-changed': { 'of another value in a text block': block(2) },
  });
});

describe("Mocha's callback", () => {
  const project = {
    'test/get.js': "it('gets', (done) => get((err, res) => {\n  assert.equal(res, 1);\n  done();\n}));\n",
  };
  const first = (argument) => ['  assert', `  if (err) return done(${argument});\n  assert`];
  expectOutcomes(project, {
    preserved: { 'is handed the error': first('err') },
    'test-skipped': { 'is called without it': first('') },
  });
});

it('gives one signal for many settings of a file', async () => {
  const rules = (level) => ({
    '.eslintrc.json': JSON.stringify(
      { rules: Object.fromEntries([...'abcdefghijk'].map((name) => [name, level])) },
      null,
      1,
    ),
  });
  const { signals } = await runGuard(rules(2), rules(0));
  expect(signals).toMatchObject([{ title: expect.stringContaining('as do 10 more in its file') }]);
});

describe('a variable that a loop changes', () => {
  const body = 'let mut ready = 0;\nwhile more() {\n  if ready != 0 { assert_eq!(take(), 1); }\n  ready += 1;\n}';
  expectOutcomes(
    { 'tests/pool.rs': rustTest(body) },
    { 'assertion-removed': { 'does not make what it guards dead code': ['assert_eq!(take(), 1);', ''] } },
  );
});

describe('tests that each lose an assertion', () => {
  const names = ['get', 'put', 'del'];
  const project = {
    'test_api.py': names.map((name) => `def test_${name}():\n    assert ${name}() == 200\n    assert up()\n`).join(''),
  };
  const each = (some, line) => some.flatMap((name) => [`assert ${name}() == 200`, line(name)]);
  expectOutcomes(project, {
    unknown: { 'all to a new call': each(names, (name) => `served(${name})`) },
    'assertion-removed': {
      'one to a new call': each(['get'], (name) => `served(${name})`),
      'all to nothing': each(names, (name) => `print(${name}())`),
    },
  });
});

describe("Python's type comment", () => {
  const typed = (type) => ({ 'pool.py': `pool = make_pool(size)  # type: ${type}\n` });
  const ANNOTATED = [{ 'pool.py': 'pool: Any = make_pool(size)\n' }];
  expectOutcomes(typed('Any'), { preserved: { 'becomes an annotation': ANNOTATED } });
  expectOutcomes(typed('Pool'), { 'check-suppressed': { 'gives way to Any': ANNOTATED } });
});

describe('a test with callbacks', () => {
  const inTest = (body) => ({ 'get.test.js': `test('gets', async (t) => {\n${body}\n});\n` });
  const LENGTH = "t.assert.strictEqual(res.headers['size-of'], '' + body.length);";
  const fetched = `const res = await fetch(url);\nconst body = await res.text();\n${LENGTH.replace("['size-of']", ".get('size-of')")}`;
  expectOutcomes(inTest(`get(url, (err, res, body) => {\nt.assert.ifError(err);\n${LENGTH}\n});`), {
    preserved: { 'comes to await': [inTest(fetched)] },
    'assertion-removed': { 'stops looking at the error': ['t.assert.ifError(err);', ''] },
  });
  const CHECK = 't.assert.strictEqual(await status(), 200);';
  const later = `status().then(async () => { ${CHECK} done(); });`;
  expectOutcomes(inTest(CHECK), {
    preserved: { 'that are planned for': [CHECK, `t.plan(1);\n${later}`] },
    'failure-swallowed': { 'that nothing waits for': [CHECK, later] },
  });
});

describe("mypy's target", () => {
  expectOutcomes({ Makefile: 'check:\n\tmypy --python-version 3.12\n' }, { preserved: { moves: ['3.12', '3.13'] } });
});

describe('Supertest', () => {
  const BODY = ".expect('GET', done)";
  const project = { 'test/app.js': `it('routes', (done) => {\n  request(app).get('/a')${BODY};\n});\n` };
  const BOTH = ".expect(200, 'GET', done)";
  expectOutcomes(project, { preserved: { 'asks for the status too': [BODY, BOTH] } });
  expectOutcomes(edited(project, BODY, BOTH), { 'assertion-removed': { 'asks for no body': ["'GET', ", ''] } });
});

describe('a new type parameter', () => {
  expectOutcomes(
    { 'api.ts': 'export const find = (name: string): Directive => all[name];\n' },
    { inert: { 'may default to any': ['(name: string): Directive', '<T = any>(name: string): Directive<T>'] } },
  );
});

describe('an old type parameter', () => {
  expectOutcomes(
    { 'api.ts': 'export const find = <T = unknown>(name: string): Directive<T> => all[name];\n' },
    { 'check-suppressed': { 'may not': ['unknown', 'any'] } },
  );
});
