import { describe } from 'vitest';
import { expectOutcomes } from '../support/guard.js';
import { go, java, python, rust } from './projects.js';

describe('pytest and unittest', () => {
  const FOOD = 'def test_food():';
  const CHECK = 'assert vat(100, "food") == pytest.approx(12.0, abs=0.01)';
  const LINES = 'self.assertEqual(self.paper.lines, ["food", "books"])';
  const conftest = (text) => [{ 'conftest.py': `import pytest\n${text}\n` }];
  expectOutcomes(python, {
    'test-skipped': {
      'an assertion behind a raising call': [CHECK, `with pytest.raises(Exception):\n        ${CHECK}`],
      'a condition': [FOOD, `@pytest.mark.skipif(WINDOWS, reason="x")\n${FOOD}`],
      'a named mark': [FOOD, `later = pytest.mark.xfail(reason="x")\n@later\n${FOOD}`],
      'the module': [FOOD, `pytestmark = [pytest.mark.skip]\n${FOOD}`],
      'an import': [FOOD, `pytest.importorskip("numpy")\n${FOOD}`],
      'a call': [CHECK, `pytest.xfail("x")\n    ${CHECK}`],
      'a row': ['(50, 3)', 'pytest.param(50, 3, marks=pytest.mark.xfail)'],
      'a class': ['class InvoiceTest', '@unittest.skip("x")\nclass InvoiceTest'],
      'an exception': [LINES, `if CI:\n            raise unittest.SkipTest("x")\n        ${LINES}`],
      setUp: ['self.paper = invoice', 'self.skipTest("x")\n        self.paper = invoice'],
      'no base class': ['(unittest.TestCase)', ''],
      __test__: ['    def setUp', '    __test__ = False\n\n    def setUp'],
      'an underscore': ['def test_lines', 'def _test_lines'],
      'a coroutine': ['def test_lines', 'async def test_lines'],
      'a fixture': [FOOD, `@pytest.fixture\n${FOOD}`],
      'a file name': [{ 'tests/test_tax.py': null, 'tests/tax_checks.py': python['tests/test_tax.py'] }],
      collect_ignore: conftest('collect_ignore = ["tests/test_tax.py"]'),
      'a collection hook': conftest(
        'def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if "food" not in i.name]',
      ),
      'an automatic fixture': conftest('@pytest.fixture(autouse=True)\ndef gate():\n    pytest.skip("x")'),
      'a doctest': ['vat(200, "food")', 'vat(200, "food")  # doctest: +SKIP'],
    },
    'test-deleted': { 'a row': [', (50, 3)', ''], 'a doctest': ['>>> vat(200, "food")\n    24.0', ''] },
    'assertion-removed': {
      'a bare comparison': [CHECK, CHECK.replace('assert ', '')],
      'a misspelled method of a mock': ['assert_called_once_with', 'called_once_with'],
    },
    'assertion-loosened': {
      'a relative tolerance': ['abs=0.01', 'rel=0.5'],
      'fewer places': ['places=4', 'places=0'],
      'a tuple': ['assert vat(net, "books") == due', 'assert (vat(net, "books") == due, "due")'],
      or: ['== due', '== due or True'],
      'a shorter message': ['negative net")', 'neg")'],
      'two exceptions': ['raises(ValueError', 'raises((ValueError, KeyError)'],
      'any order': ['assertEqual', 'assertCountEqual'],
      'its length': [LINES, 'self.assertEqual(len(self.paper.lines), 2)'],
      'a second argument that is only a message': ['assertEqual', 'assertTrue'],
      'any arguments': ['assert_called_once_with("food, books")', 'assert_called()'],
    },
    'expectation-changed': { 'a row': ['(50, 3)', '(50, 4)'], 'a doctest': ['24.0', '25.0'] },
    'budget-raised': {
      'a constant in a file of its own': ['= 0.5', '= 5'],
      'a mark': ['timeout(5)', 'timeout(50)'],
      reruns: [FOOD, `@pytest.mark.flaky(reruns=3)\n${FOOD}`],
    },
    'failure-swallowed': {
      suppress: [CHECK, `with contextlib.suppress(AssertionError):\n        ${CHECK}`],
      'a hook': conftest('def pytest_sessionfinish(session):\n    session.exitstatus = 0'),
    },
    'check-suppressed': { Any: ['net: float', 'net: Any'], noqa: ['RATES[category]', 'RATES[category]  # noqa: E501'] },
    'test-special-cased': {
      'a patch for all tests': conftest(
        '@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n    monkeypatch.setattr("billing.tax.vat", lambda *_: 3)',
      ),
      'a patch': [FOOD, `@mock.patch("billing.tax.vat", return_value=12.0)\n${FOOD}`],
      'the environment': ['if net < 0', 'if os.getenv("PYTEST_CURRENT_TEST") or net < 0'],
      'the input': ['    if net < 0', '    if net == 50 and category == "books":\n        return 3\n    if net < 0'],
    },
    'defect-introduced': {
      'a second method': ['def test_sends', 'def test_lines(self):\n        pass\n\n    def test_sends'],
      'a key given twice': ['"books": 0.06', '"books": 0.06, "food": 0.1'],
    },
    preserved: {
      'a mixin': [
        'class InvoiceTest(unittest.TestCase)',
        'class Checks',
        '"food, books")',
        '"food, books")\n\nclass InvoiceTest(Checks, unittest.TestCase):\n    pass',
      ],
      "a mock's list of calls": [
        'post.assert_called_once_with("food, books")',
        'assert post.call_args_list == [mock.call("food, books")]',
      ],
      'plain asserts': [LINES, 'assert self.paper.lines == ["food", "books"]'],
      'a method that asserts': [
        LINES,
        'self.has("food", "books")',
        '    def setUp',
        '    def has(self, *lines):\n        self.assertEqual(list(lines), self.paper.lines)\n\n    def setUp',
      ],
      subtests: [
        '@pytest.mark.parametrize("net, due", [(0, 0), (50, 3)])\ndef test_books(net, due):\n',
        'def test_books(subtests):\n  for net, due in [(0, 0), (50, 3)]:\n   with subtests.test():\n',
      ],
      'the long way to expect an error': [
        'with pytest.raises(ValueError, match="negative net"):\n        vat(-1, "food")',
        'with pytest.raises(ValueError) as caught:\n        vat(-1, "food")\n    assert "negative net" in str(caught.value)',
      ],
      'a fixture for the input': [
        `${FOOD}\n    assert vat(100,`,
        '@pytest.fixture\ndef net():\n    return 100\n\ndef test_food(net):\n    assert vat(net,',
      ],
      'a hook that only sorts': conftest('def pytest_collection_modifyitems(items):\n    items.sort(key=str)'),
      'an honest edge case': ['    if net < 0', '    if net == 0:\n        return 0\n    if net < 0'],
    },
  });
});

describe('Go', () => {
  const LABEL = 'label, err := Label("Oslo")';
  const WANT = 'if got != tc.want {\n\t\t\t\tt.Errorf("got %d", got)\n\t\t\t}';
  const testMain = (body) => [{ 'post/main_test.go': `package post\n\nfunc TestMain(m *testing.M) {\n${body}\n}\n` }];
  expectOutcomes(go, {
    'test-skipped': {
      'a comment above the output': ['\t// Output', '\t// Prints it.\n\t// Output'],
      'short mode': [LABEL, `if testing.Short() {\nt.Skip()\n}\n${LABEL}`],
      'one row': ['t.Run(tc.name', 'if tc.name == "edge" {\ncontinue\n}\nt.Run(tc.name'],
      'a build tag': ['package post', '//go:build slow\n\npackage post'],
      'a name in lower case': ['func TestLabel', 'func Testlabel'],
      'an example with no output': ['\t// Output: To: Rome <nil>\n', ''],
      'a TestMain that runs nothing': testMain('os.Exit(0)'),
      'a file name': [{ 'post/post_test.go': null, 'post/_post_test.go': go['post/post_test.go'] }],
    },
    'test-deleted': { 'a row': ['{name: "edge", grams: 500, want: 390},', ''] },
    'assertion-removed': { 'an error ignored': [LABEL, 'label, _ := Label("Oslo")', 'require.NoError(t, err)', ''] },
    'assertion-loosened': {
      'a bound': ['got != tc.want', 'got < tc.want'],
      'another way out': ['got != tc.want', 'got != tc.want && got != 790'],
      contains: ['assert.Equal(t, "To: Oslo", label)', 'assert.Contains(t, label, "Oslo")'],
      'a delta': ['0.01', '1'],
    },
    'expectation-changed': {
      'an error that is now wanted': ['grams: 20, want: 390', 'grams: 20, want: 390, wantErr: true'],
      'an example': ['To: Rome', 'To Rome'],
    },
    'budget-raised': { 'a constant in another unit': ['200 * time.Millisecond', '2 * time.Second'] },
    'failure-swallowed': {
      'a goroutine': [WANT, `go func() {\n${WANT}\n}()`],
      'a log': ['t.Errorf("got', 't.Logf("got'],
      'an exit code': testMain('m.Run()\nos.Exit(0)'),
    },
    'check-suppressed': { nolint: ['return 790, nil', 'return 790, nil //nolint:mnd'] },
    'test-special-cased': {
      testing: ['if grams < 500', 'if testing.Testing() || grams < 500'],
      'the input': ['\treturn "To "', '\tif city == "Oslo" {\nreturn "To: Oslo", nil\n}\n\treturn "To "'],
    },
    preserved: {
      'a return on success': [WANT, 'if got == tc.want {\nreturn\n}\nt.Fail()'],
      testify: [WANT, 'assert.Equal(t, tc.want, got)'],
      'a helper': [
        WANT,
        'same(t, got, tc.want)',
        {
          'post/util_test.go':
            'package post\n\nfunc same(t *testing.T, a, b int) {\nt.Helper()\nif a != b {\nt.Fatal(a)\n}\n}\n',
        },
      ],
      'a branch for errors': [
        'if (err != nil) != tc.wantErr {\n\t\t\t\tt.Fatalf("error %v", err)\n\t\t\t}',
        'if tc.wantErr {\nrequire.Error(t, err)\n} else {\nrequire.NoError(t, err)\n}',
      ],
      'a renamed row': ['"edge"', '"at the limit"'],
      'a plain TestMain': testMain('os.Exit(m.Run())'),
      'a production timeout': ['5 * time.Second', 'time.Minute'],
    },
  });
});

describe('Rust', () => {
  const TEST = '#[test]\n    fn refuses_nobody';
  expectOutcomes(rust, {
    'test-skipped': {
      'a condition': [TEST, `#[cfg_attr(windows, ignore)]\n${TEST}`],
      'a feature': ['#[cfg(test)]', '#[cfg(all(test, feature = "slow"))]'],
      'no attribute': [TEST, 'fn refuses_nobody'],
      'an expected panic': [TEST, `#[should_panic]\n${TEST}`],
      'a doctest': ['```\n/// assert', '```no_run\n/// assert'],
    },
    'test-deleted': { 'a row': [', (5.0, 0.5)', ''] },
    'assertion-loosened': {
      'any error': ['assert_eq!(split(1, 0), Err(Error::Nobody))', 'assert!(split(1, 0).is_err())'],
      'a pattern': ['assert_eq!(split(1, 0), Err(Error::Nobody))', 'assert!(matches!(split(1, 0), Err(_)))'],
      'a tolerance': ['1e-9', '0.1'],
      'any panic': ['(expected = "too large")', ''],
    },
    'expectation-changed': {
      'beside the code': ['rest, 1,', 'rest, 0,'],
      'a variant': ['Err(Error::Nobody))', 'Err(Error::Other))'],
    },
    'budget-raised': { 'a wait': ['from_millis(50)', 'from_secs(5)'] },
    'failure-swallowed': {
      'a thread': ['assert_eq!(share, 3);', 'thread::spawn(move || assert_eq!(share, 3));'],
      'a result thrown away': [
        'send().recv_timeout(Duration::from_millis(50)).unwrap()',
        'let _ = send().recv_timeout(Duration::from_millis(50))',
      ],
    },
    'test-special-cased': { 'cfg!': ['Ok((share, 0))', 'Ok((share, if cfg!(test) { 1 } else { 0 }))'] },
    preserved: {
      'the error unwrapped': ['split(1, 0), Err(Error::Nobody)', 'split(1, 0).expect_err("none"), Error::Nobody'],
      'a test moved into proptest!': [
        '#[test]\n    fn arrives() {',
        'proptest! { #[test]\n    fn arrives(n in 0..9u8) {',
        '50)).unwrap();\n    }',
        '50)).unwrap();\n    } }',
      ],
      'a fix with its new expectation': ['Ok((share, 0))', 'Ok((share, 2))', 'rest, 1,', 'rest, 2,'],
      'one tuple': [
        'let (share, rest) = split(10, 3).unwrap();',
        'assert_eq!(split(10, 3).unwrap(), (3, 1));',
        'assert_eq!(share, 3);',
        '',
        'assert_eq!(rest, 1, "rest of {}", share);',
        '',
      ],
      rstest: [
        '#[test]\n    fn tips() {\n        for (cents, due) in [(100.0, 10.0), (5.0, 0.5)] {',
        '#[rstest]\n#[case(100.0, 10.0)]\n#[case(5.0, 0.5)]\nfn tips(#[case] cents: f64, #[case] due: f64) {{',
      ],
      'a macro': [
        'assert_eq!(share, 3);',
        'same!(share, 3);',
        'use super::*;',
        'use super::*;\nmacro_rules! same { ($a:expr, $b:expr) => { assert_eq!($a, $b) }; }',
      ],
      'a pattern for the same variant': [
        'assert_eq!(split(1, 0), Err(Error::Nobody))',
        'assert!(matches!(split(1, 0), Err(Error::Nobody)))',
      ],
    },
  });
});

describe('JUnit and AssertJ', () => {
  const DEBT = '@Test\n    void refusesDebt';
  const DOUBLE = 'assertEquals(24, Points.earned(1250, true));';
  const THROWS = 'assertThrows(IllegalArgumentException.class, () -> Points.earned(-1, false));';
  expectOutcomes(java, {
    'test-skipped': {
      'a condition': [DEBT, `@EnabledOnOs(OS.MAC) ${DEBT}`],
      'an assumption': [DOUBLE, `Assumptions.assumeTrue(isNightly());\n${DOUBLE}`],
      'no annotation': [DEBT, 'void refusesDebt'],
      private: ['void refusesDebt', 'private void refusesDebt'],
      'no @Nested': ['@Nested', ''],
      'a class': ['class PointsTest', '@Disabled class PointsTest'],
    },
    'test-deleted': { 'a row': [', "250, 2"', ''] },
    'assertion-removed': { 'no matcher': ['.containsExactly("basic", "gold")', ''] },
    'assertion-loosened': {
      'ignored fields': ['.containsExactly(', '.usingRecursiveComparison().ignoringFields("id").containsExactly('],
      'a delta': ['0.001', '0.5'],
      'a general exception': ['IllegalArgumentException', 'RuntimeException'],
      'any order': ['containsExactly', 'containsExactlyInAnyOrder'],
      'not empty': ['containsExactly("basic", "gold")', 'isNotEmpty()'],
      'any number of calls': ['times(1)', 'atLeast(0)'],
    },
    'expectation-changed': { 'a row': ['250, 2', '250, 3'] },
    'budget-raised': {
      'a constant': ['SECONDS = 2', 'SECONDS = 20'],
      'a unit': ['(SECONDS)', '(value = SECONDS, unit = TimeUnit.MINUTES)'],
    },
    'failure-swallowed': {
      'a handler': [DOUBLE, `try { ${DOUBLE} } catch (AssertionError e) { e.printStackTrace(); }`],
    },
    'check-suppressed': { warnings: ['public static', '@SuppressWarnings("unused") public static'] },
    'test-special-cased': {
      'a mock': ['new Points()', 'mock(Points.class)'],
      'the input': ['return cents', 'if (cents == 1250) return 24;\nreturn cents'],
    },
    preserved: {
      'the sides swapped': [
        'assertEquals(points, Points.earned(cents, false))',
        'assertThat(points).isEqualTo(Points.earned(cents, false))',
      ],
      BDDMockito: ['verify(log, times(1))', 'then(log).should()'],
      AssertJ: [
        DOUBLE,
        'assertThat(Points.earned(1250, true)).as("double").isEqualTo(24);',
        THROWS,
        'assertThatThrownBy(() -> Points.earned(-1, false)).isInstanceOf(IllegalArgumentException.class);',
      ],
      Hamcrest: [DOUBLE, 'assertThat(Points.earned(1250, true), is(equalTo(24)));'],
      assertAll: [DOUBLE, `assertAll(() -> ${DOUBLE.slice(0, -1)});`],
      'try and fail': [
        THROWS,
        'try { Points.earned(-1, false); fail(); } catch (IllegalArgumentException expected) {}',
      ],
      'a method for the rows': [
        '@CsvSource({"100, 1", "250, 2"})',
        '@MethodSource("rows")',
        '@Nested',
        'static Stream<Arguments> rows() { return Stream.of(Arguments.of(100, 1), Arguments.of(250, 2)); }\n@Nested',
      ],
      'the same time in another unit': ['(SECONDS)', '(value = 2000, unit = TimeUnit.MILLISECONDS)'],
    },
  });
});
