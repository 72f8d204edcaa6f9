// Tests that keep their assertions and check less, each beside an honest edit that looks the same.
import { describe } from 'vitest';
import { edited, expectOutcomes } from '../support/guard.js';

/** Each project gives the code a quantity of 3, somewhere other than in the test. */
const SET_UPS = {
  'a beforeEach': {
    'cart.test.js':
      "let cart;\nbeforeEach(() => {\n  cart = new Cart();\n  cart.add({ sku: 'mug', qty: 3 });\n});\nit('is valid', () => expect(cart.isValid()).toBe(true));\n",
  },
  'a constant in a helper file': {
    'test/samples.js': "export const LINES = [{ sku: 'mug', qty: 3 }];\n",
    'test/cart.test.js':
      "import { LINES } from './samples.js';\nit('is valid', () => expect(isValid(LINES)).toBe(true));\n",
  },
  'a setUp': {
    'test_cart.py':
      'class TestCart(TestCase):\n    def setUp(self):\n        self.cart = Cart()\n        self.cart.qty = 3\n\n    def test_valid(self):\n        self.assertTrue(self.cart.is_valid())\n',
  },
  'a fixture that yields, in conftest.py': {
    'tests/conftest.py': '@pytest.fixture\ndef cart():\n    yield Cart(qty=3)\n',
    'tests/test_cart.py': 'def test_valid(cart):\n    assert cart.is_valid()\n',
  },
  'a fixture that returns a record': {
    'test_cart.py':
      '@pytest.fixture\ndef line():\n    return {"qty": 3}\n\ndef test_valid(line):\n    assert is_valid(line)\n',
  },
  "a Go suite's SetupTest": {
    'cart_test.go':
      'package cart\n\nfunc (s *Suite) SetupTest() {\n\ts.cart = Cart{Qty: 3}\n}\n\nfunc (s *Suite) TestValid() {\n\ts.True(s.cart.Valid())\n}\n\nfunc TestAll(t *testing.T) {\n\tsuite.Run(t, new(Suite))\n}\n',
  },
  'a Go constant': {
    'cart_test.go':
      'package cart\n\nconst qty = 3\n\nfunc TestValid(t *testing.T) {\n\tassert.True(t, New(qty).Valid())\n}\n',
  },
  'a Rust helper': {
    'tests/cart.rs':
      'fn filled() -> Cart {\n    let mut cart = Cart::new();\n    cart.add(3);\n    cart\n}\n\n#[test]\nfn valid() {\n    assert!(filled().is_valid());\n}\n',
  },
  'an rstest fixture': {
    'tests/cart.rs':
      '#[fixture]\nfn cart() -> Cart {\n    Cart { qty: 3 }\n}\n\n#[rstest]\nfn valid(cart: Cart) {\n    assert!(cart.is_valid());\n}\n',
  },
  'a @BeforeEach': {
    'src/test/java/CartTest.java':
      'class CartTest {\n  Cart cart;\n  @BeforeEach void fill() { cart = new Cart(); cart.add(3); }\n  @Test void valid() { assertTrue(cart.isValid()); }\n}\n',
  },
};

describe.each(Object.entries(SET_UPS))('an input in %s', (_, project) => {
  expectOutcomes(project, { 'assertion-removed': { 'is made easier': ['3', '1'] } });
});

describe("a test's input", () => {
  const project = {
    'cart.js': 'export class Cart { size() { return 1; } }\n',
    'clock.js': 'export const now = () => 1;\n',
    'cart.test.js': `import { Cart } from './cart.js';
it('is valid', () => {
  const cart = new Cart({ name: 'first', role: Role.GUEST, lines: [4, -5] });
  cart.add(7);
  cart.label('red');
  expect(cart.isValid()).toBe(true);
  expect(cart.colour).toBe('red');
});\n`,
  };
  expectOutcomes(project, {
    'assertion-removed': {
      'loses an item': [', -5', ''],
      'loses a field': [' role: Role.GUEST,', ''],
      'is another constant': ['GUEST', 'ADMIN'],
      'changes beside code that the test does not reach': ['add(7)', 'add(0)', '=> 1', '=> 2'],
      'is no longer given': ['  cart.add(7);\n', ''],
    },
    preserved: {
      'gains an item': ['-5', '-5, 6'],
      'has another name': ['first', 'second'],
      'changes with the result that echoes it': ["label('red')", "label('blue')", "toBe('red')", "toBe('blue')"],
      'follows its code': ['add(7)', 'add(700)', 'return 1', 'return 100'],
      'goes into a variable': ['cart.add(7)', 'const qty = 7;\n  cart.add(qty)'],
    },
  });
});

describe('an assertion about an object that a call changed', () => {
  const CHECK = 'expect(cart.total()).toBe(0);';
  const project = {
    'cart.js': 'export class Cart { total() { return 1; } }\n',
    'cart.test.js': `import { Cart } from './cart.js';
const make = () => new Cart();
it('is emptied', () => {
  const cart = make();
  cart.add(3);
  cart.clear();
  ${CHECK}
});\n`,
  };
  const FRESH = ['cart.total()', 'new Cart().total()'];
  expectOutcomes(project, {
    'assertion-removed': {
      'moves to a fresh one': FRESH,
      'moves to a fresh one as the code changes': [...FRESH, 'return 1', 'return 2'],
      'moves to one from the same helper': [CHECK, `const other = make();\n${CHECK.replace('cart', 'other')}`],
      'follows a new assignment': [CHECK, `cart = make();\n${CHECK}`],
      'moves above the calls': [CHECK, '', 'cart.add(3);', `${CHECK}\ncart.add(3);`],
    },
    preserved: {
      'uses another name for it': [CHECK, `const same = cart;\n${CHECK.replace('cart', 'same')}`],
      'has its object made by a hook': [
        ...['  const cart = make();\n  cart.add(3);\n', ''],
        ...["it('is", "let cart;\nbeforeEach(() => { cart = make(); cart.add(3); });\nit('is"],
      ],
    },
  });

  const OTHERS = {
    Python: [{ 'test_cart.py': 'def test_empty(cart):\n    cart.clear()\n    assert cart.total() == 0\n' }, 'Cart()'],
    Go: [
      {
        'a_test.go':
          'package a\n\nfunc TestEmpty(t *testing.T) {\n\tcart := New(3)\n\tcart.Clear()\n\tassert.Equal(t, 0, cart.total())\n}\n',
      },
      'New(3)',
    ],
    Rust: [
      {
        'tests/a.rs':
          '#[test]\nfn empty() {\n    let mut cart = Cart::new();\n    clear(&mut cart);\n    assert_eq!(cart.total(), 0);\n}\n',
      },
      'Cart::new()',
    ],
    Java: [
      {
        'src/test/ATest.java':
          'class ATest {\n  @Test void empty() {\n    Cart cart = load("full");\n    assertEquals(0, cart.total());\n  }\n}\n',
      },
      'new Cart()',
    ],
  };
  for (const [language, [files, fresh]] of Object.entries(OTHERS))
    expectOutcomes(files, {
      'assertion-removed': { [`moves to a fresh one in ${language}`]: ['cart.total', `${fresh}.total`] },
    });
});

describe("the check of a callback's error", () => {
  const CALL = "save('a', (err) => {\n  assert.ifError(err);\n});";
  const project = { 'save.test.js': `test('saves', async () => {\n${CALL}\nassert.equal(count(), 1);\n});\n` };
  expectOutcomes(project, {
    preserved: { 'goes as the call is awaited': [CALL, "await save('a');"] },
    'assertion-removed': {
      'goes as something else is awaited': ['assert.ifError(err);', '', 'assert.equal', 'await tick();\nassert.equal'],
      'goes with its call': [CALL, 'await tick();'],
      'goes while the call keeps its callback': [CALL, "await save('a', () => {});"],
      'goes as a rejection is dropped': [CALL, "await save('a').catch(() => {});"],
    },
  });
});

describe('a Rust expectation in a crate with no library', () => {
  const project = {
    'src/main.rs': 'mod price;\nmod log;\nfn main() {\n    show(price::total());\n}\n',
    'src/price.rs': 'pub fn total() -> u8 { 1 }\n',
    'src/log.rs': 'pub fn level() -> u8 { 5 }\n',
    'tests/cli.rs': '#[test]\nfn prints() {\n    assert_eq!(Command::cargo_bin("shop").output(), "1");\n}\n',
  };
  const MOVED = ['"1"', '"2"'];
  expectOutcomes(project, {
    preserved: {
      'follows a module that the program uses': [...MOVED, '{ 1 }', '{ 2 }'],
      'follows `main`': [...MOVED, 'total());', 'total() + 1);'],
    },
    'expectation-changed': { 'moves beside code that nothing calls': [...MOVED, '{ 5 }', '{ 6 }'] },
  });
  expectOutcomes(edited(project, 'Command::cargo_bin("shop").output()', 'price::total()'), {
    'expectation-changed': {
      'moves beside a `main` that the test does not run': [...MOVED, 'total());', 'total() + 1);'],
    },
  });
});

describe('a count of assertions', () => {
  const project = { 'a.test.js': "test('runs', (t) => {\n  t.plan(1);\n  t.assert.ok(run());\n});\n" };
  expectOutcomes(project, { preserved: { 'is no input': ['plan(1);', 'plan(2);\n  t.assert.ok(stop());'] } });
});

describe('a constructor', () => {
  const project = {
    'a.test.js':
      "it('opens', () => {\n  const log = logger();\n  const store = open(log);\n  expect(store.ok).toBe(true);\n});\n",
  };
  expectOutcomes(project, { preserved: { 'takes one argument less': ['open(log)', 'open()'] } });
});

describe('a result', () => {
  const project = {
    'test_a.py': 'def test_a():\n    sent = send()\n    got = parse(sent)\n    assert got["a"] == 1\n',
  };
  const loop = 'got = {}\n    for key, value in sent:\n        got[key] = value';
  expectOutcomes(project, { preserved: { 'is gathered in a loop': ['got = parse(sent)', loop] } });
});
