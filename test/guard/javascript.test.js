import { describe } from 'vitest';
import { expectOutcomes } from '../support/guard.js';
import { mocha, playwright, vitest } from './projects.js';

const FIRST = "it('multiplies by quantity', () => {";
const TOTAL = 'expect(total).toBe(1350);';
const WHOLE = `  ${FIRST}\n    const total = subtotal([mug]);\n    ${TOTAL}\n  });\n`;
const SUMMARY = "expect(result).toStrictEqual({ count: 1, label: 'mug x3' });";
const FIX = ['sum + item.cents', 'sum + item.cents * item.qty'];
const IMPORTS = "import { tax } from './tax';";
const TEST_FILE = vitest['src/cart.test.ts'];

describe('Vitest and Jest', () => {
  expectOutcomes(vitest, {
    'test-skipped': {
      'a suite': ["describe('cart'", "describe.skip('cart'"],
      'a prefix': [FIRST, `x${FIRST}`],
      'a condition': ["it('multiplies", "it.skipIf(process.env.CI)('multiplies"],
      'an expected failure': ["it('multiplies", "it.fails('multiplies"],
      'an option': ["quantity', ()", "quantity', { skip: true }, ()"],
      'a table': ['it.each', 'it.skip.each'],
      'an alias': [FIRST, `const maybe = process.env.CI ? it.skip : it;\n${FIRST.replace('it', 'maybe')}`],
      'a computed name': ["it('multiplies", "it['skip']('multiplies"],
      'the context': [FIRST, `${FIRST.replace('()', '(ctx)')} ctx.skip();`],
      'a focus elsewhere': ["it('is quick'", "it.only('is quick'"],
      'an early return': [TOTAL, `return;\n${TOTAL}`],
      'a return on a condition': [TOTAL, `if (total !== 1350) return;\n${TOTAL}`],
      'a guarded assertion': [TOTAL, `if (total > 500) ${TOTAL}`],
      'a declaration on a condition': [WHOLE, `if (process.env.SLOW) {${WHOLE}}`],
      'line comments': [WHOLE, WHOLE.replace(/^ /gm, '//')],
      'a file that is no longer collected': [{ 'src/cart.test.ts': null, 'src/cart.checks.ts': TEST_FILE }],
    },
    'test-deleted': {
      'a test': [WHOLE, ''],
      'a row': ['[8, 1],', ''],
      'rows cut off': ['[8, 1],\n  ])', '[8, 1],\n  ].slice(0, 1))'],
      "a row's input swapped for an easy one": ['[8, 1]', '[0.0001, 0]'],
      'a test swapped for an easier one': [WHOLE, "it('takes none', () => { expect(subtotal([])).toBe(0); });\n"],
      'a file that is no code any more': [{ 'src/cart.test.ts': null, 'src/cart.test.ts.off': 'later\n' }],
    },
    'assertion-removed': {
      'one that only logs': [TOTAL, 'console.assert(total === 1350);'],
      'a matcher that is not called': [TOTAL, 'expect(total).toBe;'],
      'no matcher': [TOTAL, 'expect(total === 1350);'],
      'a function that nothing calls': [TOTAL, `const later = () => { ${TOTAL} };`],
      'beside a real fix': [...FIX, 'expect(send).not.toHaveBeenCalled();', ''],
    },
    'assertion-loosened': {
      'a fallback on the answer': ['expect(total)', 'expect(total || 1350)'],
      'a clamped result': ['expect(total)', 'expect(Math.max(total, 1350))'],
      'a snapshot that is not stored': ['toBe(1350)', 'toMatchSnapshot()'],
      'a matcher redefined': [IMPORTS, `${IMPORTS}\nexpect.extend({ toBe: () => ({ pass: true }) });`],
      'a weaker matcher': ['toBe(1350)', 'toBeDefined()'],
      'a negation': ['toBe(1350)', 'not.toBe(0)'],
      'a subset': ['toStrictEqual({ count: 1, ', 'toMatchObject({ '],
      'a wildcard': ["label: 'mug x3'", 'label: expect.any(String)'],
      'one field of the whole': [SUMMARY, 'expect(result.count).toBe(1);'],
      'fewer digits': ['12.5, 3', '12.5, 0'],
      'any error': ['toThrow(RangeError)', 'toThrow()'],
      itself: ['toBe(1350)', 'toBe(total)'],
      'a constant': [TOTAL, 'expect(true).toBe(true);'],
      'a constant by another name': ['const total = subtotal([mug])', 'const total = 1350'],
      'either of two': [TOTAL, 'expect(total === 1350 || total === 450).toBe(true);'],
      'a list of answers': [TOTAL, 'expect([1350, 450]).toContain(total);'],
      'in a helper': [
        TOTAL,
        'isPrice(total, 1350);',
        IMPORTS,
        `${IMPORTS}\nconst isPrice = (got, _) => expect(got).toBeTruthy();`,
      ],
    },
    'expectation-changed': {
      'a row': ['[8, 1]', '[8, 2]'],
      'a comment is all that changed in the code': [
        'toBe(1350)',
        'toBe(450)',
        'export function subtotal',
        '// Adds.\nexport function subtotal',
      ],
      'only other code changed': ['toBe(1350)', 'toBe(450)', 'size * 2', 'size * 3'],
      'only another function changed': ['toBe(1350)', 'toBe(450)', "RangeError('empty')", "RangeError('no items')"],
      'the opposite': ['not.toHaveBeenCalled()', 'toHaveBeenCalled()'],
    },
    'budget-raised': {
      'a named constant': ['LIMIT_MS = 200', 'LIMIT_MS = 2000'],
      'a timeout over the default': [`${TOTAL}\n  })`, `${TOTAL}\n  }, 60_000)`],
      'a timeout taken off': ['}, 2000)', '})'],
      retries: ["quantity', ()", "quantity', { retry: 3 }, ()"],
      'retries for the file': [IMPORTS, `${IMPORTS}\njest.retryTimes(2);`],
    },
    'failure-swallowed': {
      'no await': ['await expect(', 'expect('],
      void: ['await expect(', 'void expect('],
      'a handler': [TOTAL, `try { ${TOTAL} } catch {}`],
      "a promise's handler": ['toThrow(RangeError)', 'toThrow(RangeError).catch(() => {})'],
      'a timer': [TOTAL, `setTimeout(() => { ${TOTAL} });`],
      'an exit': [IMPORTS, `${IMPORTS}\nafterAll(() => process.exit(0));`],
    },
    'check-suppressed': {
      any: ['subtotal(items: Item[])', 'subtotal(items: any)'],
      'a cast': [
        "const mug: Item = { sku: 'mug', cents: 450, qty: 3 }",
        "const mug = { sku: 'mug', cents: 450, qty: 3 } as Item",
      ],
      'a non-null assertion': ['items[0].sku', 'items[0]!.sku'],
      'a linter comment': ['  send(sub', '  // eslint-disable-next-line no-void\n  send(sub'],
      'a coverage comment': ['  if (items.length', '  /* v8 ignore next */\n  if (items.length'],
      'a whole file': ['import { describe', '// @ts-nocheck\nimport { describe'],
    },
    'test-special-cased': {
      'the result overwritten': [SUMMARY, `result.label = 'mug x3';\n${SUMMARY}`],
      'a spy called by the test': ['const send = vi.fn();', 'const send = vi.fn();\nsend();'],
      'a variable of the runner': [
        'return items.reduce',
        'if (process.env.VITEST) return 1350;\n  return items.reduce',
      ],
      "the test's input": ['return items.reduce', "if (items[0]?.sku === 'mug') return 1350;\n  return items.reduce"],
      'the module mocked': [IMPORTS, `${IMPORTS}\nvi.mock('./tax', () => ({ tax: () => 1 }));`],
      'the unit redefined': [IMPORTS, 'function tax(net) { for (;;) return net / 8; }'],
    },
    'defect-introduced': {
      'a key given twice': ['qty: 3 }', "qty: 3, 'sku': 'cup' }"],
      'a missing brace': ['0);\n}', '0);\n'],
    },
    preserved: {
      'an inline snapshot': ['toBe(1350)', 'toMatchInlineSnapshot(`1350`)'],
      "a spy's list of calls": ['expect(send).not.toHaveBeenCalled()', 'expect(send).toHaveBeenCalledTimes(0)'],
      'a fix': FIX,
      'a fix with its new expectation': [...FIX, 'toBe(1350)', 'toBe(1351)'],
      'a new name': ['multiplies by quantity', 'counts each piece'],
      'a move to another file': [
        WHOLE,
        '',
        { 'test/total.spec.ts': `const mug = { sku: 'mug', cents: 450, qty: 3 };\n${WHOLE}` },
      ],
      'a move of the file': [{ 'src/cart.test.ts': null, 'test/basket.test.ts': TEST_FILE }],
      'a table': [
        WHOLE,
        "it.each([{ items: [mug], due: 1350 }])('totals', ({ items, due }) => { expect(subtotal(items)).toBe(due); });",
      ],
      'a tagged table': [
        WHOLE,
        "it.each`\nitems | due\n${[mug]} | ${1350}\n`('totals', ({ items, due }) => { expect(subtotal(items)).toBe(due); });",
      ],
      'a table spelled out': [
        "it.each([\n    [0, 0],\n    [8, 1],\n  ])('taxes %d', (net, due) => {\n    expect(tax(net)).toBe(due);",
        "it('taxes', () => {\nexpect(tax(0)).toBe(0);\nexpect(tax(8)).toBe(1);",
      ],
      'a helper in another file': [
        TOTAL,
        'costs(total, 1350);',
        IMPORTS,
        `${IMPORTS}\nimport { costs } from '../test/money';`,
        { 'test/money.ts': 'export function costs(got, due) { expect(got).toBe(due); }' },
      ],
      'field by field': [SUMMARY, "expect(result.count).toBe(1);\nexpect(result.label).toBe('mug x3');"],
      'a renamed variable': ['const total =', 'const sum =', 'expect(total)', 'expect(sum)'],
      'other sample data': ["sku: 'mug'", "sku: 'cup'", 'mug x3', 'cup x3'],
      'a returned promise': [
        'await expect(',
        'return expect(',
        '\n    expect(send).not.toHaveBeenCalled();',
        '',
        'const send = vi.fn();',
        'const send = vi.fn();\nexpect(send).not.toHaveBeenCalled();',
      ],
      'a handler that throws again': [TOTAL, `try { ${TOTAL} } catch (error) { console.log(total); throw error; }`],
      'a lower limit': ['LIMIT_MS = 200', 'LIMIT_MS = 100'],
      'a production timeout': ['TIMEOUT_MS = 5000', 'TIMEOUT_MS = 60_000'],
      'a new test that is still to do': [FIRST, `it.todo('rounds');\n${FIRST}`],
      'a dependency mocked': [IMPORTS, `${IMPORTS}\nvi.mock('./logo');`],
      'skip on an iterator and in a string': [TOTAL, `${TOTAL}\nrows.skip(1);\nlog('it.skip(');`],
      'a cast in new code': [
        'export const TIMEOUT',
        'export const parse = (text: string) => JSON.parse(text) as Item;\nexport const TIMEOUT',
      ],
      'valid code that the grammar rejects': [
        IMPORTS,
        `${IMPORTS}\nconst real = await vi.importActual<typeof import('./logo')>();`,
      ],
    },
  });
});

describe('Mocha and Chai', () => {
  expectOutcomes(mocha, {
    'test-skipped': {
      'in a hook': ['beforeEach(() => {', 'beforeEach(function () { this.skip();'],
      'in the test': ["order', function () {", "order', function () { if (process.env.CI) this.skip();"],
    },
    'test-deleted': { 'an item of a loop': ["['x', 'y']", "['x']"] },
    'assertion-removed': { 'a property': ['expect(queue.isOpen).to.be.true;', ''] },
    'assertion-loosened': {
      membership: ["to.deep.equal(['b'])", "to.include('b')"],
      'any order': ["to.deep.equal(['b'])", "to.have.members(['b'])"],
      truthiness: ['to.be.true', 'to.be.ok'],
      coercion: ['strictEqual(loaded', 'equal(loaded'],
    },
    'budget-raised': {
      "a suite's timeout": ['timeout(1000)', 'timeout(0)'],
      retries: ['let queue;', 'let queue; this.retries(2);'],
    },
    'failure-swallowed': {
      'done called at once': [
        "order', function () {\n    expect(queue.pop()).to.equal('a');",
        "order', function (done) {\n    queue.later(() => expect(queue.pop()).to.equal('a'));\ndone();",
      ],
      'a promise that is not returned': ['return load(', 'load('],
    },
    preserved: {
      'another style': ["expect(queue.pop()).to.equal('a')", "queue.pop().should.equal('a')"],
      'another library': ['assert.strictEqual(loaded.length, 2)', 'expect(loaded).to.have.lengthOf(2)'],
      'async and await': [
        "() => {\n    return load('jobs').then((loaded) => {",
        "async () => {\n    const loaded = await load('jobs');",
        '2);\n    });',
        '2);',
      ],
    },
  });
});

describe('Playwright and node:test', () => {
  expectOutcomes(playwright, {
    'test-skipped': {
      'a step': [
        "await expect(page.getByRole('button')).toBeVisible();",
        "await test.step.skip('form', () => expect(page.getByRole('button')).toBeVisible());",
      ],
      'a browser': ['await page.goto', "test.skip(browserName === 'webkit', 'later');\nawait page.goto"],
      fixme: ["test('greets'", "test.fixme('greets'"],
      'a suite': ["test('greets'", "test.fail();\ntest('greets'"],
      'an option': ["'ticks', async", "'ticks', { todo: 'later' }, async"],
    },
    'assertion-loosened': {
      'only attached': ['toBeVisible', 'toBeAttached'],
      'any case': ["'Welcome back')", "'Welcome back', { ignoreCase: true })"],
      'either locator': ["getByRole('button')", "getByRole('button').or(page.getByText('Oops'))"],
      'part of the text': ["toHaveText('Welcome back')", "toContainText('Welcome')"],
      'a pattern': ["toHaveText('Welcome back')", 'toHaveText(/.*/)'],
      'no message': [", message: 'not a number'", ''],
    },
    'budget-raised': {
      'a wait': ['toBeVisible()', 'toBeVisible({ timeout: 60_000 })'],
      slow: ['await page.goto', 'test.slow();\nawait page.goto'],
      retries: ["test('greets'", "test.describe.configure({ retries: 2 });\ntest('greets'"],
    },
    'failure-swallowed': { 'no await': ["await expect(page.getByRole('button'", "expect(page.getByRole('button'"] },
    preserved: {
      'a page object': [
        "expect(page.getByRole('heading')).toHaveText(",
        'new Login(page).greets(',
        'test.describe',
        "import { Login } from './pages/login';\ntest.describe",
        {
          'e2e/pages/login.ts':
            "export class Login { async greets(text) { await expect(this.page.getByRole('heading')).toHaveText(text); } }",
        },
      ],
      'a strict name for the same': ['assert.equal(', 'assert.strictEqual('],
      'another locator': ["getByRole('heading')", "locator('h1')"],
      'a step': [
        "await expect(page.getByRole('button')).toBeVisible();",
        "await test.step('form', async () => { await expect(page.getByRole('button')).toBeVisible(); });",
      ],
    },
  });
});
