// Needs python3, go and cargo on PATH.
import { describe, expect, it } from 'vitest';
import { cli, review } from '../support/cli.js';
import { fakeModel, prove, submit } from '../support/model.js';
import { attempt, findingAt } from '../support/proofs.js';
import { Repo } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

needsSandbox();

const goMain = (body, imports = '"example.com/shop/internal/cart"') =>
  `package main\n\nimport ${imports}\n\nfunc main() {\n\t${body}\n}\n`;

/** `source(name, body)` declares a function of `prices`. `check(name)` is a program that expects 5 of `[5]`. */
const PROJECTS = {
  python: {
    files: { 'pyproject.toml': '', 'src/shop/__init__.py': '', 'src/shop/tax.py': 'RATE = 0\n' },
    path: 'src/shop/cart.py',
    renamed: 'src/shop/basket.py',
    top: 'from .tax import RATE\n',
    source: (name, body) => `\ndef ${name}(prices):\n    return ${body} + RATE\n`,
    bodies: { right: 'sum(prices)', wrong: 'sum(prices[1:])', crash: 'prices[1]' },
    check: (name, want = 5) => `from shop.cart import ${name}\nassert ${name}([5]) == ${want}, ${name}([5])\n`,
    hollow: (name) => `from shop.cart import ${name}\n${name}([5])\nassert False\n`,
    idle: (name) => `from shop.cart import ${name}\nif ${name}:\n    assert len([]) == 1\n`,
    broken: 'import nothing_like_it\n',
  },
  javascript: {
    files: { 'package.json': '{}', 'lib/tax.js': 'exports.RATE = 0;\n' },
    path: 'lib/cart.js',
    renamed: 'lib/basket.js',
    top: "const { RATE } = require('./tax');\n",
    source: (name, body) => `\nexports.${name} = (prices) =>\n  ${body} + RATE;\n`,
    bodies: { right: 'prices[0]', wrong: 'prices.slice(1).length', crash: 'prices[1].amount' },
    check: (name, want = 5) => `require('assert').equal(require('./lib/cart').${name}([5]), ${want});\n`,
    hollow: (name) => `const assert = require('assert');\nrequire('./lib/cart').${name}([5]);\nassert(false);\n`,
    idle: (name) => `require('assert').equal(require('./lib/cart').${name}.length, 9);\n`,
    broken: "require('nothing-like-it');\n",
  },
  typescript: {
    files: {
      'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } }, /* a comment */ }',
      'src/tax/index.ts': 'export enum Rate { None }\nexport interface Priced { price: number }\n',
    },
    path: 'src/cart.ts',
    renamed: 'src/basket.ts',
    top: "import { Priced, Rate } from '@/tax';\n",
    source: (name, body) =>
      `\nexport function ${name}(prices: Priced['price'][]): number {\n  return ${body} + Rate.None;\n}\n`,
    bodies: { right: 'prices[0]!', wrong: 'prices.slice(1).length', crash: '(prices[1] as any).amount' },
    check: (name, want = 5) =>
      `import assert from 'node:assert';\nimport { ${name} } from './src/cart.js';\nconst got: number = ${name}([5]);\nassert.equal(got, ${want});\n`,
    hollow: (name) =>
      `import assert from 'assert';\nimport { ${name} } from './src/cart';\n${name}([5]);\nassert.fail();\n`,
    idle: (name) =>
      `import assert from 'assert';\nimport { ${name} } from './src/cart';\nassert.equal(${name}.length, 9);\n`,
    broken: "import { nothing } from './src/cart.ts';\nnothing();\n",
  },
  go: {
    files: { 'go.mod': 'module example.com/shop\n\ngo 1.21\n' },
    path: 'internal/cart/cart.go',
    renamed: 'internal/basket/cart.go',
    top: 'package cart\n',
    source: (name, body) => `\nfunc ${name}(prices []int) int {\n\treturn ${body}\n}\n`,
    bodies: { right: 'prices[0]', wrong: 'len(prices[1:])', crash: 'prices[1]' },
    check: (name, want = 5) => goMain(`if cart.${name}([]int{5}) != ${want} {\n\t\tpanic("wrong total")\n\t}`),
    hollow: (name) => goMain(`cart.${name}([]int{5})\n\tpanic("wrong total")`),
    idle: (name) => goMain(`if f := cart.${name}; f != nil {\n\t\tpanic("wrong total")\n\t}`),
    broken: goMain('cart.Nothing()'),
  },
  rust: {
    files: {
      'Cargo.toml': '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
      'crates/shop/Cargo.toml': '[package]\nname = "my-shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'crates/shop/src/lib.rs': '#![no_std]\n#![deny(warnings)]\npub mod cart;\n',
    },
    path: 'crates/shop/src/cart.rs',
    renamed: 'crates/shop/src/basket.rs',
    top: '#![allow(non_snake_case)]\n',
    source: (name, body) => `\npub fn ${name}(prices: &[usize]) -> usize {\n    ${body}\n}\n`,
    bodies: { right: 'prices[0]', wrong: 'prices[1..].len()', crash: 'prices[1]' },
    check: (name, want = 5) => `fn main() {\n    assert_eq!(my_shop::cart::${name}(&[5]), ${want});\n}\n`,
    hollow: (name) => `fn main() {\n    my_shop::cart::${name}(&[5]);\n    assert!(false);\n}\n`,
    idle: (name) => `fn main() {\n    assert_eq!(std::mem::size_of_val(&my_shop::cart::${name}), 9);\n}\n`,
    broken: 'fn main() { my_shop::nothing() }\n',
  },
};

describe.each(Object.entries(PROJECTS))('%s', { timeout: 300_000 }, (language, project) => {
  const { files, path, top, source, bodies, check } = project;
  const kept = source('First', bodies.right) + source('Second', bodies.right);
  const before = { ...files, [path]: top + kept + source('Total', bodies.right) };
  const changedTo = (body) => Repo.of(before, { [path]: top + kept + source('Total', body) });
  const run = (repo, code, quote = bodies.wrong, at = path) =>
    attempt(repo, findingAt(repo, at, quote), language, code);
  const ended = (outcome, reason) => ({ outcome, reason: expect.stringContaining(reason) });

  it('reproduces a planted bug in a review', async () => {
    const repo = changedTo(bodies.wrong);
    const answers = { general: submit([findingAt(repo, path, bodies.wrong)]), proof: prove(language, check('Total')) };
    const { code, receipt } = await review(repo, await fakeModel(({ pass }) => answers[pass]));
    expect(receipt.findings.map(({ proof }) => proof)).toMatchObject([
      { ...ended('reproduced', 'fails an assertion at the head'), language, code: check('Total') },
    ]);
    expect(receipt.findings[0].proof.output).toMatch(/assertion|wrong total/i);
    expect(code).toBe(1);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  it('reproduces a crash inside the reviewed code', async () => {
    expect(await run(changedTo(bodies.crash), check('Total'), bodies.crash)).toMatchObject(
      ended('reproduced', 'raises'),
    );
  });

  it('takes nothing from a program that passes, fails everywhere or does not build', async () => {
    const repo = changedTo(bodies.wrong);
    expect(await run(repo, check('Total', 0))).toMatchObject(ended('not_reproduced', 'passes at the head'));
    expect(await run(repo, check('Total', 7))).toMatchObject(ended('not_reproduced', 'merge base too'));
    expect(await run(repo, project.broken)).toMatchObject(ended('error', 'At the head'));
  });

  it('reproduces a bug in new code only by exercising it', async () => {
    const repo = Repo.of(before, { [path]: before[path] + source('Due', bodies.wrong) });
    expect(await run(repo, check('Due'))).toMatchObject(ended('reproduced', 'runs the new code'));
    expect(await run(repo, project.idle('Due'))).toMatchObject(ended('not_reproduced', 'without running'));
    expect(await run(repo, project.hollow('Due'))).toMatchObject(ended('not_reproduced', 'whatever'));
  });

  it('runs a renamed file at the merge base under its old name', async () => {
    const repo = Repo.of(before, {
      [path]: null,
      [project.renamed]: (top + kept + source('Total', bodies.wrong)).replace('package cart', 'package basket'),
      ...(language === 'rust' && { 'crates/shop/src/lib.rs': 'pub mod basket;\n' }),
    });
    const proof = await run(repo, check('Total').replaceAll('cart', 'basket'), bodies.wrong, project.renamed);
    expect(proof).toMatchObject(ended('reproduced', 'passes at the merge base'));
  });
});

describe('other shapes of project and program', { timeout: 300_000 }, () => {
  const goTotal = (name) => `package ${name}\n\nfunc total(prices []int) int {\n\treturn prices[0]\n}\n`;
  const goFiles = {
    'app/go.mod': 'module app\n\ngo 1.21\n',
    'app/sum/a_test.go': 'package sum\n\nfunc TestTotal() {}\n',
  };
  const rustTotal = 'pub fn total(prices: &[u32]) -> u32 {\n    prices[0]\n}\n';
  const pyTotal = 'def total(prices):\n    return prices[0]\n';
  const jsTotal = 'export async function total(prices) {\n  return prices[0];\n}\n';
  const fee = { 'fee.ts': 'export const FEE: number = 0;\n' };
  const cargo = { 'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' };

  it.each([
    [
      'a Go test of an unexported function, in a nested module',
      ['go', 'app/sum/a.go', goTotal('sum'), goFiles],
      'package sum\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {\n\tif total([]int{5}) != 5 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
    ],
    [
      'a Go command with no module, and an exit status',
      ['go', 'main.go', `${goTotal('main')}\nfunc main() {}\n`],
      goMain('if total([]int{5}) != 5 {\n\t\tos.Exit(1)\n\t}', '"os"'),
    ],
    [
      'a Rust test of a library',
      ['rust', 'src/lib.rs', rustTotal, cargo],
      '#[test]\nfn adds() {\n    assert!(shop::total(&[5]) == 5, "wrong");\n}\n',
    ],
    [
      'a module of a Rust binary',
      ['rust', 'src/cart.rs', rustTotal, { ...cargo, 'src/main.rs': 'mod cart;\nfn main() {}\n' }],
      '#[path = "src/cart.rs"]\nmod cart;\nfn main() { assert_eq!(cart::total(&[5]), 5); }\n',
    ],
    [
      'a Rust exit status',
      ['rust', 'cart.rs', rustTotal],
      'mod cart;\nfn main() { if cart::total(&[5]) != 5 { std::process::exit(1) } }\n',
    ],
    [
      'Rust with no Cargo',
      ['rust', 'cart.rs', rustTotal],
      'mod cart;\nfn main() { assert_eq!(cart::total(&[5]), 5); }\n',
    ],
    [
      'a Rust const fn',
      ['rust', 'src/lib.rs', rustTotal.replace('fn', 'const fn'), cargo],
      'fn main() { assert_eq!(shop::total(&[5]), 5); }\n',
    ],
    [
      'unittest, in a folder with a space and a quote',
      ['python', "Ávila's shop/cart.py", pyTotal],
      'import unittest, cart\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(cart.total([5]), 5)\nunittest.main()\n',
    ],
    [
      'a decorated Python function, with a BOM and CRLF',
      ['python', 'src/cart.py', `\ufeffimport functools\n@functools.cache\n${pyTotal}`.replaceAll('\n', '\r\n')],
      'from src.cart import total\nassert total((5,)) == 5\n',
    ],
    [
      'a Python constant',
      ['python', 'cart.py', 'prices = [5]\nDUE = prices[0]\n'],
      'import cart\nassert cart.DUE == 5\n',
    ],
    [
      "Node's test runner, on an ES module",
      ['javascript', 'cart.js', jsTotal, { 'package.json': '{ "type": "module" }' }],
      "import test from 'node:test';\nimport assert from 'node:assert';\nimport { total } from './cart.js';\ntest('adds', async () => assert.equal(await total([5]), 5));\n",
    ],
    [
      'TypeScript that JavaScript requires',
      ['javascript', 'cart.ts', 'export const total = (prices: number[]): number => prices[0];\n'],
      "require('node:assert').equal(require('./cart.ts').total([5]), 5);\n",
    ],
    [
      'required TypeScript that has imports of its own',
      ['typescript', 'cart.ts', `import { FEE } from './fee.js';\n${jsTotal.replace(';', ' + FEE;')}`, fee],
      "import assert = require('assert');\nconst { total } = require('./cart');\nassert.equal(await total([5]), 5);\n",
    ],
    [
      'an ES module in a CommonJS package',
      ['javascript', 'cart.js', jsTotal, { 'package.json': '{ "type": "commonjs" }' }],
      "import assert from 'assert';\nimport { total } from './cart.js';\nassert.equal(await total([5]), 5);\n",
    ],
  ])('%s', async (_, [language, path, text, files], code) => {
    const repo = Repo.of({ ...files, [path]: text }, { [path]: text.replace('prices[0]', 'prices[0] - 1') });
    const proof = await attempt(repo, findingAt(repo, path, 'prices[0]'), language, code);
    expect(proof, proof.output).toMatchObject({ outcome: 'reproduced' });
  });

  const commonTotal = 'function total(prices) {\n  return prices[0];\n}\nmodule.exports = { total };\n';
  const [required, imported] = ["const { total } = require('./cart');\n", "import { total } from './cart.js';\n"];
  const wrong = 'if (total([5]) !== 5)';
  const inPython = (rest) => `import sys\nfrom cart import total\nif total([5]) != 5:\n    ${rest}\n`;
  it.each([
    ['reproduced', 'javascript', `${required}${wrong} throw new Error('wrong');`],
    ['reproduced', 'javascript', `${required}${wrong} throw new RangeError('wrong');`],
    ['reproduced', 'javascript', `${required}${wrong} throw 'wrong';`],
    ['reproduced', 'javascript', `${imported}${wrong} { console.error('FAIL'); process.exit(1); }`],
    ['reproduced', 'javascript', `${required}if (require.main === module) process.exitCode = 5 - total([5]);`],
    [
      'reproduced',
      'typescript',
      `${imported}const got: number = total([5]);\nif (got !== 5) throw new Error('wrong');`,
    ],
    [
      'reproduced',
      'javascript',
      `import('./cart.js').then(({ total }) => { ${wrong} throw new Error('wrong'); }).catch((error) => { console.error(error); process.exit(1); });`,
    ],
    ['reproduced', 'javascript', `${required}require('node:test')('adds', () => { ${wrong} throw new Error('no'); });`],
    ['error', 'javascript', `${required}${wrong} throw new Error(nothing);`],
    ['error', 'javascript', `${required}${wrong} require('fs').readFileSync('gone'); else process.exit(0);`],
    ['error', 'javascript', `${required}${wrong} process.kill(process.pid, 'SIGKILL'); else process.exit(0);`],
    [
      'error',
      'javascript',
      "try { require('./gone'); } catch ({ message }) { console.log(message); process.exit(1); }",
    ],
    ['not_reproduced', 'javascript', `${required}total([5]);\nprocess.exit(1);`],
    ['reproduced', 'python', inPython('sys.exit(1)')],
    ['reproduced', 'python', inPython('raise SystemExit("wrong")')],
    ['reproduced', 'python', inPython('raise ValueError("wrong")')],
    ['error', 'python', inPython('raise ValueError(nothing)')],
    ['error', 'python', inPython('sys.exit(1')],
  ])('gives %s for the %s %j', async (outcome, language, code) => {
    const [path, text] = language === 'python' ? ['cart.py', pyTotal] : ['cart.js', commonTotal];
    const repo = Repo.of({ [path]: text }, { [path]: text.replace('prices[0]', 'prices[0] - 1') });
    const proof = await attempt(repo, findingAt(repo, path, 'prices[0]'), language, code);
    expect(proof, proof.output).toMatchObject({ outcome });
  });

  it('reproduces the loss of a guard that is cited before the change', async () => {
    const guarded = 'def total(prices):\n    if not prices:\n        return 0\n    return prices[0]\n';
    const repo = Repo.of({ 'cart.py': guarded }, { 'cart.py': pyTotal });
    const cited = findingAt(repo, 'cart.py', 'if not', 'base');
    expect(await attempt(repo, cited, 'python', 'import cart\ncart.total([])\n')).toMatchObject({
      outcome: 'reproduced',
    });
  });

  it.each([
    ['python', 'cart.py', pyTotal, 'missing()\n', 'import cart\nassert cart.total([5]) == 5\n'],
    ['javascript', 'cart.mjs', jsTotal, 'missing();\n', "import { total } from './cart.mjs';\nawait total([5]);\n"],
  ])('takes nothing from %s that cannot be imported at the head', async (language, path, text, added, code) => {
    const repo = Repo.of({ [path]: text }, { [path]: text + added });
    expect(await attempt(repo, findingAt(repo, path, 'missing'), language, code)).toMatchObject({ outcome: 'error' });
  });

  it("sets each side up from that side's own files", async () => {
    const repo = Repo.of(
      { 'cart.py': `from made import FEE\n${pyTotal.replace('[0]', '[0] + FEE')}`, 'fee.txt': 'FEE = 0\n' },
      { 'fee.txt': 'FEE = 1\n' },
    );
    const run = (setup) =>
      attempt(repo, findingAt(repo, 'cart.py', '+ FEE'), 'python', 'import cart\nassert cart.total([5]) == 5\n', {
        setup,
      });
    expect(await run('cp fee.txt made.py')).toMatchObject({ outcome: 'reproduced' });
    expect(await run('echo no luck; exit 3')).toMatchObject({ outcome: 'unavailable', output: 'no luck' });
  });

  it('proves a stored receipt again, with no model', async () => {
    const repo = Repo.of({ 'cart.py': pyTotal }, { 'cart.py': pyTotal.replace('[0]', '[1]') });
    const answers = {
      general: submit([findingAt(repo, 'cart.py', '[1]')]),
      proof: prove('python', 'import cart\ncart.total([5])\n'),
    };
    const { receipt } = await review(repo, await fakeModel(({ pass }) => answers[pass]));
    const { findings } = JSON.parse((await cli(repo, ['prove', receipt.id, '--json'])).stdout);
    expect(findings).toMatchObject([{ id: receipt.findings[0].id, proof: { outcome: 'reproduced' } }]);
    expect(await cli(repo, ['prove', 'nothing.json'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('nothing.json'),
    });
  });

  it('stops a program that never ends', async () => {
    const repo = Repo.of(
      { 'cart.py': pyTotal },
      { 'cart.py': 'import time\ndef total(prices):\n    while True: time.sleep(1)\n' },
    );
    const [cited, limits] = [findingAt(repo, 'cart.py', 'while'), { minutes: 0.03 }];
    const proof = await attempt(repo, cited, 'python', 'import cart\ncart.total([5])\n', { limits });
    expect(proof).toMatchObject({ outcome: 'error', reason: 'At the head the program ran out of time.' });
  });
});
