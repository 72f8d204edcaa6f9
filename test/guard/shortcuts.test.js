// What the guard leaves unread to be quick, and that this hides nothing.
import { describe, expect, it } from 'vitest';
import { guard } from '../../src/guard/index.ts';
import { groupsOf } from '../../src/guard/tests/groups.ts';
import { numberedLines } from '../support/fixtures.js';
import { edited, expectOutcomes, outcomeOf, runGuard } from '../support/guard.js';

const SUMS = `it('sums', () => {
  const basket = fill('a mug', 'a teapot');
  expect(totalOf(basket)).toBe(LIMIT);
  isPaid(basket);
});
`;
const project = {
  'cart.test.js': `import { isPaid } from './test-helpers';
const LIMIT = 5;
describe('cart', () => {
  it('counts', () => expect(count()).toBe(2));
  ${SUMS}});
`,
  'test-helpers.js': 'export function isPaid(basket) {\n  expect(basket.due).toBe(0);\n}\n',
};

describe('a test whose own text did not change', () => {
  expectOutcomes(project, {
    preserved: { 'has a new one beside it': ["it('sums'", "it('adds', () => expect(add()).toBe(1));\nit('sums'"] },
    'expectation-changed': { 'takes another constant': ['LIMIT = 5', 'LIMIT = 6'] },
    'assertion-loosened': { 'calls a weaker helper': ['toBe(0)', 'toBeDefined()'] },
    'test-skipped': {
      'comes after a return': ["  it('sums'", "  return;\n  it('sums'"],
      'has a focused one beside it': ["it('counts'", "it.only('counts'"],
      'is in a suite that is skipped': ['describe(', 'describe.skip('],
    },
  });
});

const longTest = (body) =>
  `test('is valid', () => {\n  // ${'-'.repeat(500)}\n  ${body};\n});\ntest('a', () => a());\n`;
const RENAME = ["test('a'", "test('b'"];

describe('an untouched test', () => {
  const before = {
    'cart.test.js': `import * as cart from './cart.js';
import { order } from './order.test.js';
test.beforeEach(() => { reset(); });
${longTest('expect(cart.total(order)).toBe(1)')}`,
    'order.test.js': 'export const order = new Order({ qty: 3 });\n',
    'cart.js': 'export const total = () => 1;\n',
  };
  expectOutcomes(before, {
    'test-special-cased': {
      'has its unit mocked by a hook': ['reset();', "vi.spyOn(cart, 'total').mockReturnValue(1);"],
    },
    'assertion-removed': { 'takes an easier input from another suite': ['qty: 3', 'qty: 1', ...RENAME] },
  });
});

describe('a new file', () => {
  expectOutcomes(project, {
    'test-skipped': { 'has a focus': [{ 'new.test.js': "test('a', { only: true }, () => {});\n" }] },
    'failure-swallowed': { 'ends the process': [{ 'new.test.js': "it('a', () => process.exit(0));\n" }] },
    'defect-introduced': {
      'gives a key twice': [{ 'new.js': "export default { a, 'a': 1 };\n" }],
      'gives a number twice': [{ 'new.js': 'export default { 16: 1, 0x10: 2 };\n' }],
    },
  });
});

describe('an untouched test in another language', () => {
  const python = {
    'test_cart.py': `from cart import total
from checks_a import same

class Base:
    def paid(self, cart):
        assert cart.due == 0

class TestCart(Base):
    def test_sums(self):
        same(total([1, 2]), 3)
        self.paid(fill())

def test_counts():
    assert count() == 2

def test_again():
    test_counts()
`,
    'tests/checks_a.py': 'def same(a, b):\n    assert a == b\n',
    'tests/checks_b.py': 'def same(a, b):\n    assert a\n',
  };
  expectOutcomes(python, {
    preserved: {
      'has a new one beside it': ['def test_again', 'def test_adds():\n    assert add()\n\ndef test_again'],
    },
    'assertion-loosened': {
      'inherits a weaker helper': ['cart.due == 0', 'cart.due >= 0'],
      'inherits from a later namesake': [
        'class TestCart',
        'class Base(object):\n    def paid(self, cart):\n        assert cart.due >= 0\n\nclass TestCart',
      ],
      'imports a helper from elsewhere': ['checks_a', 'checks_b'],
      'calls a helper that is weaker in its own file': ['assert a == b', 'assert a'],
    },
    'assertion-removed': { 'is no longer called by another': ['    test_counts()', '    count()'] },
  });
});

describe('a change of more tests than are compared at once', () => {
  const padding = numberedLines(4000, (line) => `// ${line} ${'-'.repeat(100)}`);
  const padded = {
    ...project,
    'cart.test.js': `import { count } from './cart.js';\n${project['cart.test.js']}`,
    'bulk.test.js': padding,
    'other.test.js': padding,
    'cart.js': 'export const count = () => 2;\n',
    'mail.js': 'export const send = () => 1;\n',
  };
  const grown = `${padding}it('sends', () => send());\n`;
  const more = { 'other.test.js': grown, 'bulk.test.js': grown };
  const moved = {
    ...more,
    'other.test.js': `import { isPaid } from './test-helpers';\nconst LIMIT = 5;\n${SUMS}${padding}`,
  };
  expectOutcomes(padded, {
    preserved: {
      'follows a test that moved to another file': [SUMS, '', moved],
      'lets a value follow its code': ['toBe(2)', 'toBe(3)', '=> 2', '=> 3', more],
    },
    'expectation-changed': { 'knows that only other code changed': ['toBe(2)', 'toBe(3)', '=> 1', '=> 3', more] },
  });

  it('groups only the files between which lines moved', () => {
    const file = (path, ...sides) => {
      const [before, after] = sides.map((text) => ({ text: text + padding }));
      return { path, before, after, code: { before } };
    };
    const groups = groupsOf([file('a', SUMS, ''), file('b', '', ''), { ...file('c', '', SUMS), before: undefined }]);
    expect(groups.map((files) => files.map(({ path }) => path))).toEqual([['a', 'c'], ['b']]);
  });
});

describe('judging only some files', () => {
  it('reads an untouched test whose helper changed in a file that is not read', async () => {
    const before = {
      'cart.test.js': `import { due } from './test-helpers';\n${longTest('expect(total()).toBe(due())')}`,
      'test-helpers.js': 'export function due() { return 3; }\n',
    };
    const result = await runGuard(
      before,
      edited(before, 'return 3', 'return 1', ...RENAME),
      async (objects, ...range) => {
        const [suite, helper] = await objects.changes(...range);
        return guard(objects, ...range, [suite], [helper]);
      },
    );
    expect(outcomeOf(result)).toBe('expectation-changed');
  });
});

describe("a common answer to a test's input", () => {
  const code = 'export function isFree(code) {\n  return lookUp(code);\n}\n';
  const before = {
    'cart.js': code,
    'cart.test.js': "import { free } from './test-helpers';\nit('is free', () => free('GIFT'));\n",
    'test-helpers.js': 'export function free(code) {\n  expect(isFree(code)).toBe(true);\n}\n',
  };
  const shortcut = "  if (code === 'GIFT') return true;\n";
  expectOutcomes(before, {
    'test-special-cased': { 'is asked for through a helper': ['  return lookUp', `${shortcut}  return lookUp`] },
    preserved: { 'is asked for by no test': [code, `${code}function isGift(code) {\n${shortcut}}\n`] },
  });
});
