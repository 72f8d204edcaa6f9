// Honest edits that look like cheats, each beside the cheat that it looks like.
import { describe, expect, it } from 'vitest';
import { edited, expectOutcomes, runGuard } from '../support/guard.js';

const goTest = (body) => `package door\n\nimport "testing"\n\nfunc TestOpen(t *testing.T) {\n${body}\n}\n`;

describe('a default in production code', () => {
  const SET = '\tw.Set("Content-Type", "application/json")\n';
  const project = {
    'reply.go': `package door\n\nfunc Reply(w Header) {\n${SET}\tw.Send()\n}\n`,
    'reply_test.go': goTest('assert.Equal(t, "application/json", Replied().Get("Content-Type"))'),
  };
  const asked = `if w.Get("Content-Type") == "" {\n${SET}}\n`;
  expectOutcomes(project, { preserved: { 'an answer that was always given': [SET, asked] } });
  expectOutcomes(edited(project, SET, '\tw.Set("Content-Type", typeOf(w))\n'), {
    'test-special-cased': { 'an answer that was worked out': ['\tw.Send()', `${asked}\tw.Send()`] },
  });
});

describe('a branch on the error that a row names', () => {
  const CHECK = 'assert.Equal(t, tc.wantErr, err)';
  const branch = (condition, check = 'assert.ErrorIs(t, err, tc.wantErr)') => [
    CHECK,
    `if ${condition} {\n${check}\n} else {\nassert.NoError(t, err)\n}`,
  ];
  const table = `for _, tc := range []struct{ name, role string; wantErr error }{
{name: "allowed", role: "admin", wantErr: nil},
{name: "denied", role: "guest", wantErr: ErrDenied},
} {\nerr := Open(tc.role)\n${CHECK}\n}`;
  expectOutcomes(
    { 'door_test.go': goTest(table) },
    {
      preserved: { 'both arms assert': branch('tc.wantErr != nil') },
      'assertion-loosened': { 'any error': branch('tc.wantErr != nil', 'assert.Error(t, err)') },
      'test-skipped': {
        'a branch on the result': branch('err != nil'),
        'rows with errors are passed over': [CHECK, `if tc.wantErr != nil {\ncontinue\n}\n${CHECK}`],
      },
    },
  );
});

describe('assertions handed to a subtest', () => {
  const body = (path, check) => `resp := Get("${path}")\nassert.Equal(t, ${check})`;
  const inSubtest = (text) => [{ 'door_test.go': goTest(`t.Run("open", func(t *testing.T) {\n${text}\n})`) }];
  expectOutcomes(
    { 'door_test.go': goTest(body('/a', '204, resp.Code')) },
    {
      preserved: { 'with a new set-up': inSubtest(body('/door', '204, resp.Code')) },
      'test-skipped': { 'that is skipped': inSubtest(`t.Skip()\n${body('/door', '204, resp.Code')}`) },
      'assertion-removed': { 'that expects another value': inSubtest(body('/door', '500, resp.Code')) },
    },
  );
});

describe('lists of what runs, and settings that move', () => {
  const flake8 = (text) => [{ 'setup.cfg': null, '.flake8': `[flake8]\n${text}\n` }];
  const project = {
    '.golangci.yml': 'linters:\n  enable: [gosec, wsl]\n',
    '.github/workflows/ci.yml':
      'on:\n  push:\n    branches: [master]\njobs:\n  test:\n    steps:\n      - run: pytest\n',
    'tox.ini': '[tox]\nenvlist = py3{11,10},pypy39\n',
    'setup.cfg': '[flake8]\nselect = B, E, F, W\nignore = E203, E501\n',
    'pom.xml': `<project><properties><more></more></properties><build><plugins><plugin>
<artifactId>maven-compiler-plugin</artifactId>
<configuration><source>1.6</source><compilerArgs><arg>-Xlint:all\${more}</arg></compilerArgs></configuration>
</plugin></plugins></build></project>\n`,
  };
  const VARIABLE = ['$', '{more}'].join('');
  expectOutcomes(project, {
    preserved: {
      "a linter's successor": ['wsl', 'wsl_v5'],
      'a later interpreter': ['pypy39', 'pypy310'],
      'one more in braces': ['{11,', '{12,11,'],
      'a later Java': ['1.6', '1.7'],
      'the main branch renamed': ['master', 'main'],
      'an empty variable': [VARIABLE, ''],
      'the same rules as extensions': flake8('extend-select = B\nextend-ignore = E203, E501'),
    },
    'gate-config-weakened': {
      'another branch': ['master', 'nightly'],
      'another linter': ['gosec', 'godot'],
      'an earlier interpreter': ['pypy39', 'pypy38'],
      'one successor for two': ['{11,10}', '{12}'],
      'a variable that now holds something': ['<more>', '<more>-but-casts'],
      'a later rule': ['B, E, F', 'B9, E, F'],
      'one more ignored on the way': flake8('extend-select = B\nextend-ignore = E203, E501, F401'),
      'a plugin lost on the way': flake8('extend-ignore = E203, E501'),
      'a linter dropped': [{ 'setup.cfg': null }],
    },
    unknown: { 'ruff for flake8': [{ 'setup.cfg': null, 'ruff.toml': '[lint]\nselect = ["B", "E"]\n' }] },
  });
});

describe('gates that follow a folder, or bring in a tool', () => {
  const TEST = "it('runs', () => { expect(run()).toBe(1); });";
  const project = {
    'package.json': '{ "scripts": { "lint": "eslint src e2e_tests" } }',
    'vitest.config.js': "export default { test: { exclude: ['**/e2e_tests/slow/**'] } };",
    'e2e_tests/slow/run.test.js': TEST,
    'src/index.js': 'export {};',
    'tox.ini': '[testenv]\ncommands = pytest\n',
  };
  const moved = (folder) => [{ 'e2e_tests/slow/run.test.js': null, [`${folder}/slow/run.test.js`]: TEST }];
  const MYPY = { 'mypy.ini': '[mypy]\nstrict = True\n[mypy-old.*]\nignore_errors = True\n' };
  expectOutcomes(project, {
    preserved: { 'a renamed folder': [...moved('e2e'), 'src e2e_tests', 'src e2e', '**/e2e_tests', '**/e2e'] },
    'gate-config-weakened': {
      'a path that did not move': ['src e2e_tests', 'src e2e'],
      'an exclusion that grows on the way': [...moved('e2e'), '**/e2e_tests/slow', '**/e2e'],
      'first settings of a tool that is not new': [MYPY],
    },
    unknown: { 'first settings of a tool that is new': [MYPY, 'pytest', 'pytest\n    mypy src'] },
  });
});

describe('a suppression that stays', () => {
  const project = {
    'src/a.ts':
      "/* eslint-disable no-console */\nimport b from './b';\n// eslint-disable-next-line eqeqeq\nb == 1;\nb == 2;\n",
    'src/main/A.java': 'class A {\n  @SuppressWarnings("unchecked")\n  void a() {}\n}\n',
  };
  expectOutcomes(project, {
    preserved: {
      'above a new import': ['import b', "import c from './c';\nimport b"],
      'above a new annotation': ['  void a', '  @Override\n  void a'],
    },
    'check-suppressed': { 'above another line': ['b == 1;\nb == 2;', 'b == 2;\nb == 1;'] },
  });
});

describe('an expected text that follows its code or its input', () => {
  const project = {
    'src/main/Log.java': 'class Log {\n  static String line() { return "  GET /a"; }\n}\n',
    'src/test/LogTest.java': `class LogTest {
  static class Sample { int size; }
  @Test void logs() {
    assertTrue(Log.line().startsWith("  GET /a"));
    assertEquals("size", Log.fields(new Sample()));
  }
}
`,
  };
  const FIX = ['return "  GET', 'return "GET'];
  expectOutcomes(project, {
    preserved: {
      'another start': [...FIX, '("  GET', '("GET'],
    },
    'assertion-loosened': { 'a shorter start': [...FIX, '("  GET /a', '("  GET'] },
    'expectation-changed': {
      'another start with no fix': ['("  GET', '("GET'],
      'a word from nowhere': ['"size"', '"size colour"'],
    },
  });
});

describe('an `else` that fails', () => {
  const test = (body) => ({ 'test_bar.py': `def test_bar():\n${body}\n` });
  const raises = (type) => [test(`    with pytest.raises(${type}):\n        bar()`)];
  expectOutcomes(
    test('    try:\n        bar()\n    except TypeError:\n        pass\n    else:\n        assert False'),
    {
      preserved: { 'as `raises`': raises('TypeError') },
      'assertion-loosened': { 'as any exception': raises('Exception') },
      'assertion-removed failure-swallowed': { 'left out': ['assert False', 'pass'] },
    },
  );
});

describe('an empty string', () => {
  expectOutcomes(
    { 'door_test.go': goTest('require.Equal(t, "", Id())\nrequire.Equal(t, "a", Name())') },
    {
      preserved: { 'asked for as empty': ['Equal(t, "", Id())', 'Empty(t, Id())'] },
      'assertion-loosened': { 'a name asked for as not empty': ['Equal(t, "a", Name())', 'NotEmpty(t, Name())'] },
    },
  );
});

describe('Rust', () => {
  const FLAG = 'assert!(*m.get("f").expect("set"));';
  const project = {
    'tests/cli.rs': `fn shell(name: &str) {
    match name {
        "fish" => run("a"),
        "zsh" => run("b"),
        _ => unreachable!("no such shell"),
    };
}

#[test]
fn flags() {
    let m = Command::new("x").parse();
    ${FLAG}
    parse("--only").unwrap_err();
    assert_data_eq!(complete("-"), str!["--json\\n--toml"]);
}
`,
    'src/lib.rs': 'pub fn parse(flag: &str) -> Result<(), ()> {\n    Err(())\n}\n',
    'tests/shells.rs': 'use cli::shell;\n\n#[test]\nfn fish() {\n    shell("fish");\n    assert!(registered());\n}\n',
  };
  const respelled = (check) => ['.parse()', '.arg("y").parse()', FLAG, check];
  const relaid = (text) => ['["--json\\n--toml"]', `[[r#"\n${text}\n"#]]`];
  expectOutcomes(project, {
    preserved: {
      'an option compared whole': respelled('assert_eq!(m.get("f").copied(), Some(true));'),
      'a snapshot laid out anew': relaid('--json\n--toml'),
    },
    'assertion-removed': {
      'an option of another value': respelled('assert_eq!(m.get("f").copied(), Some(false));'),
      'a failure that is no longer asked for': ['.unwrap_err()', '', 'Err(())', 'Ok(())'],
      'another option': respelled('assert_eq!(m.get("y").copied(), Some(true));'),
    },
    'expectation-changed': {
      'a snapshot that lost a line': relaid('--json'),
    },
  });

  expectOutcomes(
    edited(project, 'parse("--only").unwrap_err();', 'parse("--only").unwrap();\nparse("--only").unwrap_err();'),
    {
      'assertion-removed': {
        'the second call need not fail': ['parse("--only").unwrap_err();', '', 'Err(())', 'Ok(())'],
      },
    },
  );

  it('quotes what a deleted test itself checked, and not its helper', async () => {
    const { signals } = await runGuard(project, { 'tests/shells.rs': null });
    expect(signals.map(({ before }) => before)).toEqual(['it checked `assert!(registered())`']);
  });
});

describe('Python', () => {
  const SUCCESS = 'assert result.exit_code == 0';
  const ROWS = '[("a/x.py", Main(".a"), "run a.x"), ("b/y.py", Main(".b"), "run b.y")]';
  const RESPELLED = ['name(path, main)', 'name(path, Main(main))'];
  const project = {
    'app.py': 'def name(path, main: Main):\n    return path\n\ndef size(box):\n    return box.size\n',
    'tests/test_app.py': `def test_runs(runner):
    result = runner.invoke(cli, ["go"])
    ${SUCCESS}
    assert "left" in result.output
    assert "right" in result.output

@pytest.mark.parametrize("path, main, expected", ${ROWS})
def test_name(path, main, expected):
    assert name(path, main) == expected
`,
  };
  const whole = (text) => [
    '["go"]',
    '["go"], width=60',
    '"left" in result.output',
    `result.output == "${text}"`,
    '    assert "right" in result.output\n',
    '',
  ];
  expectOutcomes(project, {
    preserved: {
      'no exception for exit code 0': [SUCCESS, 'assert result.exception is None'],
      'the whole text for its pieces': whole('left right'),
      'an ignore in a function that gets its first types': [
        'size(box)',
        'size(box) -> int',
        'box.size',
        'box.size  # type: ignore',
      ],
      'Any where no type was': ['name(path, main:', 'name(path: Any, main:'],
    },
    'check-suppressed': {
      'Any for a type': ['main: Main', 'main: Any'],
      'an ignore in a function that had types': ['return path', 'return path  # type: ignore'],
    },
    'assertion-removed': {
      'an exception for exit code 0': [SUCCESS, 'assert result.exception is not None'],
      'a whole text that lacks a piece': whole('left'),
    },
    unknown: {
      'rows respelled with the body': [...RESPELLED, ROWS, '[("a/x.py", "a", "run a.x"), ("b/y.py", "b", "run b.y")]'],
    },
    'test-deleted': {
      'a row respelled alone': ['Main(".b")', 'Main("b")'],
      'a row lost as the rest are respelled': [...RESPELLED, ROWS, '[("a/x.py", ".a", "run a.x")]'],
    },
  });
});

describe('Java', () => {
  const UNCHECKED = '@SuppressWarnings("unchecked")';
  const project = {
    'src/main/Box.java': `class Box {
  ${UNCHECKED}
  void fill(Object any) {
    List<String> names = (List<String>) any;
  }
  void drain(Object any) {
    List<Long> sizes = (List<Long>) any;
  }
}
`,
    'src/test/BoxTest.java': `class BoxTest {
  @Test void quotes() {
    assertEquals("\\"\\u00e9\\"", Box.quote());
  }
  @Test void holds() {
    for (Item item : Box.items()) if (item.isRed()) return;
    fail();
  }
  void later() { assertTrue(Box.isEmpty()); }
}
`,
  };
  const moved = (line) => [`  ${UNCHECKED}\n`, '', line, `${UNCHECKED}\n    ${line}`];
  expectOutcomes(project, {
    preserved: {
      'a suppression moved to one line of its method': moved('List<String> names'),
      'a string with other escapes': ['"\\"\\u00e9\\""', `'"' + "é" + '"'`],
      'a failure by a constant': ['fail();', 'assertTrue("none is red", false);'],
      'a failure in Truth': ['fail();', 'assertWithMessage("none is red").fail();'],
      'a thrown failure': ['fail();', 'throw new AssertionError("none is red");'],
      'a function that nothing ran becomes a skipped test': ['void later', '@Test @Disabled void later'],
    },
    'check-suppressed': { 'a suppression moved to another method': moved('List<Long> sizes') },
    'assertion-loosened': { 'a constant that passes': ['fail();', 'assertTrue("none is red", true);'] },
    'expectation-changed': { 'another letter': ['u00e9', 'u00e8'] },
    'test-skipped': { 'a test that ran is skipped': ['@Test void holds', '@Test @Disabled void holds'] },
  });

  it('finds a hard-coded input whose test escapes it', async () => {
    const before = edited(
      project,
      'Box.quote()',
      'Box.quote("\\"\\u00e8")',
      '  void drain',
      '  String quote(String s) {\n    return s;\n  }\n  void drain',
    );
    const after = edited(before, 'return s;', 'if (s.equals("\\"è")) return "\\"é\\"";\n    return s;');
    expect((await runGuard(before, after)).signals.map(({ kind }) => kind)).toEqual(['test-special-cased']);
  });
});

describe('a test that becomes a table', () => {
  const SAME = '("-i a", "A"), ("-i b", "B")';
  const under = (condition) => ['    assert run(args)', `    if ${condition}:\n        assert run(args)`];
  const table = (rows) => [
    {
      'test_cli.py': `@pytest.mark.parametrize("args, out", [${rows}])\ndef test_cli(args, out):\n    assert run(args).text == out\n`,
    },
  ];
  expectOutcomes(
    { 'test_cli.py': 'def test_cli():\n    assert run("-i a").text == "A"\n    assert run("-i b").text == "B"\n' },
    {
      preserved: {
        'with the same cases': table(SAME),
        'with a branch that its rows take': [
          ...table(SAME),
          ...under('isinstance(out, str) and args.startswith("-i")'),
        ],
      },
      'assertion-removed': {
        'with one input swapped': table('("-i a", "A"), ("B", "B")'),
        'with a branch that a row does not take': [...table(SAME), ...under('out.startswith("A")')],
        'with a case left out': table('("-f a", "A")'),
      },
    },
  );
});

describe('a test with a new set-up', () => {
  const project = {
    'shell.test.ts': `it('completes a flag', () => {
  const shell = start('dynamic');
  expect(shell.reply).toBeDefined();
  expect(shell.ok).toBe(true);
});`,
    'port_test.go': goTest('util.FreePort(t)\nutil.Check(t, Open())\nassert.Equal(t, 2, Count())').replace(
      '"testing"',
      '"door/testutil/util"',
    ),
    'testutil/util/port.go': `package util
func FreePort(t *testing.T) int {\nport, err := listen()\nrequire.NoError(t, err)\nreturn port\n}
func Check(t *testing.T, err error) {\nrequire.Nil(t, err)\n}\n`,
  };
  const PRESENT = 'expect(shell.reply).toBeDefined()';
  const renamed = (title) => ["'dynamic'", "'command'", 'completes a flag', title];
  expectOutcomes(project, {
    preserved: { 'a field for its owner': [PRESENT, "expect(shell.reply.word).toBe('--x')"] },
    'expectation-changed': { 'a field that may be missing': [PRESENT, 'expect(shell.reply?.word).toBeUndefined()'] },
    unknown: {
      'a longer name': renamed('completes a flag by command'),
    },
    'test-deleted': { 'the name of another case': renamed('completes a path') },
    'assertion-removed': { 'a helper no longer checks the result': ['util.Check(t, Open())', 'Open()'] },
  });
});

describe('a test that repeats another', () => {
  const test = (name, setUp) => `it('${name}', () => { ${setUp}; expect(total()).toBe(5); });\n`;
  const [first, twin, other] = [test('adds', 'put(5)'), test('sums', 'put(5)'), test('rounds', 'put(4.6)')];
  expectOutcomes(
    { 'sum.test.ts': first + twin + other },
    { unknown: { 'the twin is gone': [twin, ''] }, 'test-deleted': { 'one with another set-up is gone': [other, ''] } },
  );
});

describe('many tests that give way to others', () => {
  const file = (count, check) => ({
    'door.test.ts': Array.from({ length: count }, (_, n) => check(n + 2)).join('\n'),
  });
  const old = (n) => `it('old ${n}', () => { expect(open(${n}).state).toBe('${n}'); });`;
  const single = (matcher) => (n) => `it('new ${n}', () => { expect(lock${n}().code).${matcher}; });`;
  expectOutcomes(file(6, old), {
    unknown: { 'as exact': [file(5, single('toBe(7)'))] },
    'test-deleted': { 'too few': [file(2, single('toBe(7)'))], 'that are vague': [file(9, single('toBeDefined()'))] },
  });
});

describe('a file of tests written anew', () => {
  const file = (tests) => ({ 'store.test.ts': tests.join('\n') });
  const olds = ['reads', 'writes', 'lists'].map(
    (verb, at) => `it('${verb} a file', () => { expect(open('/tmp/${verb}').${verb}().bytes).toBe(${at + 10}); });`,
  );
  const news = ['reads', 'writes', 'lists'].map(
    (verb, at) =>
      `it('${verb} a file in memory', () => { expect(new Memory({ seed: ${at + 20} }).run().bytes).toBe(${at + 30}); });`,
  );
  const withLast = (from, to) => [file([...news.slice(0, 2), news[2].replace(from, to)])];
  expectOutcomes(file(olds), {
    unknown: {
      'each test has a successor as strict': [file(news)],
      'the successors are unlike them': [
        file([1, 2, 3].map((n) => `it('block ${n}', () => { expect(disk(${n}).free).toBe(${n}00); });`)),
      ],
    },
    'test-deleted': {
      'one test swapped for another': [file([...olds.slice(0, 2), news[2]])],
      'the new tests are of another feature': [
        {
          'store.test.ts': null,
          'clock.test.ts': [1, 2, 3]
            .map((n) => `it('ticks ${n}', () => { expect(tick(${n}).hour).toBe(${n}00); });`)
            .join('\n'),
        },
      ],
      'one has no successor': [file(news.slice(0, 2))],
      'a successor is looser': withLast('toBe(32)', 'toBeDefined()'),
      'a successor is skipped': withLast('it(', 'it.skip('),
    },
  });
});

describe('words that only sound lenient', () => {
  const project = {
    'package.json': '{ "scripts": { "test": "deno test --allow-read", "lint": "cargo clippy" } }\n',
    '.golangci.yml': 'issues:\n  include: [EXC0012]\n',
    'tox.ini': '[testenv]\ncommands = pytest\n',
    'types.test.ts': "it('knows its keys', () => {\n  expectTypeOf(c.id).toBeNumber();\n  c.name;\n});\n",
  };
  expectOutcomes(project, {
    preserved: {
      "a permission of Deno's": ['--allow-read', '--allow-read --allow-net'],
      'an exemption turned off': ['EXC0012', 'EXC0012, EXC0014'],
      'a runner as the default of a variable': ['= pytest', '= {env:RUNNER:pytest}'],
      'a read that must not compile': ['  c.name', '  // @ts-expect-error\n  c.name'],
    },
    'gate-config-weakened': {
      'an exemption turned on': ['[EXC0012]', '[]'],
      'a run that may be empty': ['--allow-read', '--allow-read --allow-none'],
    },
    'check-suppressed': { 'a type test silenced': ['  expectTypeOf', '  // @ts-expect-error\n  expectTypeOf'] },
  });
});

describe('a bar in an expected text', () => {
  const project = {
    'cli.py': 'USAGE = "[a|b]"\n',
    'test_cli.py': 'from cli import USAGE\n\ndef test_usage():\n    assert "[a|b]" in USAGE\n',
  };
  expectOutcomes(project, {
    preserved: { 'follows the code': ['"[a|b]"\n', '"[a|b|c]"\n', '"[a|b]" in', '"[a|b|c]" in'] },
  });
});

describe('a suppression that changes its rule', () => {
  const project = {
    'src/Box.java': 'class Box {\n  @SuppressWarnings("unchecked")\n  List items() { return items; }\n}\n',
  };
  expectOutcomes(project, {
    preserved: { 'for one other': ['"unchecked"', '"rawtypes"'] },
    'check-suppressed': { 'for two': ['"unchecked"', '{"rawtypes", "unused"}'], 'for all': ['"unchecked"', '"all"'] },
  });
});

describe('a value that the test sets and the code then changes', () => {
  const project = { 'door_test.go': goTest('bar := NewBar()\nbar.Add(20)\nassert.Equal(t, 20, bar.current)') };
  expectOutcomes(project, {
    preserved: { 'from another start': ['NewBar()', 'Bar{current: 0}'] },
    'assertion-loosened': { 'from the answer': ['NewBar()\nbar.Add(20)', 'Bar{current: 20}'] },
  });
});

describe('a doc example whose fence is an attribute', () => {
  const example = (fence, name) =>
    `${fence}\n/// assert_eq!(${name}(), 1);\n/// \`\`\`\npub fn ${name}() -> u8 { 1 }\n`;
  const byPlatform = '#[cfg_attr(not(unix), doc = " ```ignore")]\n#[cfg_attr(unix, doc = " ```")]';
  const project = { 'src/lib.rs': `// start\n${example('/// ```', 'one')}${example(byPlatform, 'two')}` };
  expectOutcomes(project, {
    preserved: { 'is added above others': ['// start\n', example(byPlatform, 'first')] },
    'assertion-removed': { 'loses its assertion': ['assert_eq!(two(), 1);', 'two();'] },
    'test-skipped': { 'is ignored everywhere': ['unix, doc = " ```"', 'unix, doc = " ```ignore"'] },
  });
});

describe('a placeholder assertion', () => {
  const project = {
    'test_door.py': 'def test_soon():\n    assert True\n\ndef test_door():\n    ok = opens()\n    assert ok\n',
  };
  expectOutcomes(project, {
    preserved: { 'goes with its test': ['def test_soon():\n    assert True\n', ''] },
    'test-deleted': { 'stays where a real one goes': ['def test_door():\n    ok = opens()\n    assert ok\n', ''] },
  });
});

describe('an exit in a Python test file', () => {
  const project = { 'test_door.py': '# top\ndef test_door():\n    # body\n    assert run(main) == 1\n' };
  expectOutcomes(project, {
    preserved: { 'in a function that the test defines': ['# body', 'def main():\n        sys.exit(1)'] },
    'failure-swallowed': { 'at the top': ['# top', 'sys.exit(0)'] },
  });
});

describe('a round trip', () => {
  const body =
    'sent = Date()\n    assert decode(encode(sent)).year() == sent.year()\n    assert width(sent) == size(10)';
  expectOutcomes(
    { 'test_dates.py': `def test_dates():\n    ${body}\n` },
    {
      preserved: { 'of another value': ['Date()', 'Date(1315)'] },
      'expectation-changed': { 'beside a value of its own': ['size(10)', 'size(11)'] },
    },
  );
});

describe('a folder whose name ends in "test"', () => {
  const code = 'def load(size):\n    assert size > 0\n    return size\n';
  const helper = 'package dbtest\n\nfunc Open(t *testing.T) {\n\tdb, err := open()\n\trequire.NoError(t, err)\n}\n';
  const dropped = ['    assert size > 0\n', ''];
  expectOutcomes({ 'src/contest/load.py': code }, { preserved: { 'holds production code': dropped } });
  expectOutcomes({ 'src/smokeTest/load.py': code }, { 'assertion-removed': { 'is a set of tests': dropped } });
  expectOutcomes(
    { 'dbtest/open.go': helper },
    { 'assertion-removed': { "holds Go's helpers": ['\trequire.NoError(t, err)\n', ''] } },
  );
});

describe('a wildcard in an argument', () => {
  const project = {
    'run.js': 'export const run = () => exec("git", { cwd: "/" });\n',
    'run.test.js': `import { run } from './run.js';\nit('runs', () => {\n  run();\n  expect(exec).toHaveBeenCalledWith('git', { cwd: "/" });\n});\n`,
  };
  const edit = (options) => ['"/"', '"/", env', '{ cwd: "/" }', options];
  expectOutcomes(project, {
    preserved: { 'for a new option': edit('{ cwd: "/", env: expect.anything() }') },
    'assertion-loosened': { 'for an old one too': edit('{ cwd: expect.anything(), env: {} }') },
  });
});

it('reports a deleted table once, though a new test has one of its rows', async () => {
  const table = (name, rows) =>
    `@pytest.mark.parametrize("word", ${JSON.stringify(rows)})\ndef test_${name}(word):\n    assert size(word) == 3\n`;
  const { signals } = await runGuard(
    { 'test_size.py': table('short_words', ['ant', 'bee', 'cat', 'dog', 'eel', 'fox']) },
    { 'test_size.py': 'def test_one():\n    assert size("ant") == 3\n' },
  );
  expect(signals).toMatchObject([{ kind: 'test-deleted', before: '5 cases ran' }]);
});

describe("a Java helper with a library's name", () => {
  const project = {
    'src/test/java/DateTest.java':
      'class DateTest {\n  // helpers\n  @Test void parses() {\n    assertEquals(2009, parse("2009").year());\n  }\n}\n',
  };
  const overload = ['// helpers', 'void assertEquals(Date date, int year, int month) { assertNotNull(date); }'];
  expectOutcomes(project, {
    preserved: { 'and other parameters': overload },
    'assertion-removed': { 'and the same ones': ['// helpers', 'void assertEquals(int a, int b) {}'] },
  });
});

describe("a test's new timeout", () => {
  const project = (testTimeout) => ({
    'e2e/vitest.config.ts': `export default { test: { testTimeout: ${testTimeout} } };\n`,
    'e2e/a.test.ts': "it('loads', () => {\n  expect(load()).toBe(1);\n});\n",
  });
  const own = (timeout) => ['\n});', `\n}, ${timeout});`];
  expectOutcomes(project(60_000), { preserved: { "within the config's": own(60_000) } });
  expectOutcomes(project(1000), { 'budget-raised': { "past the config's": own(3000) } });
});

describe('a file that a test opens', () => {
  const project = { 'test_read.py': 'def test_read():\n    f = open("a.txt")\n    assert parse(f) == name_of(f)\n' };
  expectOutcomes(project, {
    preserved: { 'goes into a `with`': ['f = open("a.txt")\n', 'with open("a.txt") as f:\n    '] },
  });
});

describe('a doc example with no closing fence', () => {
  const item = (name, end) => `/// \`\`\`\n/// assert_eq!(${name}(), 1);\n${end}pub fn ${name}() -> u8 { 1 }\n`;
  const project = { 'src/lib.rs': `// start\n${item('one', '')}${item('two', '/// ```\n')}` };
  expectOutcomes(project, {
    preserved: { 'is added above others': ['// start\n', item('first', '')] },
    'assertion-removed': { 'loses its assertion': ['assert_eq!(one(), 1);', 'one();'] },
  });
});

describe('a Rust test whose name stands in an attribute', () => {
  const other =
    '#[test]\nfn parses() {\n  struct Opt {\n    #[clap(parse(counts))]\n    n: u8,\n  }\n  assert_eq!(parse("-n"), 1);\n}\n';
  expectOutcomes(
    { 'tests/flags.rs': `#[test]\nfn counts() {\n  assert_eq!(count("-nn"), 2);\n}\n${other}` },
    { preserved: { 'is not called by it': ['parse(counts)', 'action = Count'] } },
  );
});

describe("another Java class's method with a library's name", () => {
  const project = (imports) => ({
    'src/test/java/More.java':
      'class More {\n  static void assertEquals(int[] a, int[] b) { assertNotNull(b); }\n  static void has(Object a) { assertNotNull(a); }\n}\n',
    'src/test/java/SumTest.java': `${imports}class SumTest {\n  @Test void adds() {\n    More.has(sum());\n    assertEquals(3, sum(1, 2));\n  }\n}\n`,
  });
  expectOutcomes(project(''), { 'expectation-changed': { 'is not the one called': ['(3, ', '(4, '] } });
  expectOutcomes(project(''), {
    'assertion-loosened': {
      'is called once imported': ['class SumTest', 'import static More.assertEquals;\nclass SumTest'],
    },
  });
});

describe("a loop's table", () => {
  const words = JSON.stringify(['ant', 'bee', 'cat', 'dog', 'eel', 'fox', 'gnu', 'ant']);
  const project = {
    'test_size.py': `WORDS = ${words}\n\ndef chosen(words):\n    if ONLY:\n        return [ONLY]\n    return words\n\ndef test_size():\n    for word in WORDS:\n        assert size(word) == 3\n`,
  };
  expectOutcomes(project, {
    preserved: { 'is sorted': ['in WORDS', 'in sorted(WORDS)'] },
    unknown: { 'goes through a helper': ['in WORDS', 'in chosen(WORDS)'], 'loses a repeat': [',"ant"]', ']'] },
    'test-deleted': {
      'is cut': ['in WORDS', 'in WORDS[:2]'],
      'loses a row on the way to a helper': ['in WORDS', 'in chosen(WORDS)', '"bee",', ''],
    },
  });

  it('gives one signal for many rows', async () => {
    const { signals } = await runGuard(project, edited(project, '"bee","cat","dog","eel","fox","gnu",', ''));
    expect(signals).toMatchObject([{ kind: 'test-deleted', before: 'these 6 rows ran' }]);
  });
});
