// Needs python3, go and cargo on PATH.
import { describe, expect, it } from 'vitest';
import { cli, review } from '../../support/cli.js';
import { fakeModel, prove, submit } from '../../support/model.js';
import { attempt, findingAt } from '../../support/proofs.js';
import { Repo } from '../../support/repo.js';
import { needsSandbox } from '../../support/sandbox.js';

needsSandbox();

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
      'package main\n\nimport "os"\n\nfunc main() {\n\tif total([]int{5}) != 5 {\n\t\tos.Exit(1)\n\t}\n}\n',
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
