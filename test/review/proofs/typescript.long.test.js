import { expect, it } from 'vitest';
import { attempt, findingAt } from '../../support/proofs.js';
import { Repo } from '../../support/repo.js';
import { needsSandbox } from '../../support/sandbox.js';

needsSandbox();

const CART = `import { Fee, type Priced, Rate, Shape, Tax, label } from '@/parts';
type Handler<T> = (value: T) => T;
export class Cart<T> implements Shape {
  get!: Handler<T>;
  constructor(private readonly prices: Priced['price'][]) {}
  total(): number {
    return this.prices[0].valueOf() + Rate.None + Tax.ZERO + new Fee().amount + <number>label().length;
  }
}
`;
const FILES = {
  'package.json': '{ "type": "module" }',
  'tsconfig.json': `\ufeff{ "extends": "@absent/tsconfig", // a comment
    "compilerOptions": { "jsx": "react", "jsxFactory": "h", "paths": { "@/*": ["./src/*"] } } }`,
  'src/cart.ts': CART,
  'src/parts/index.ts':
    "export { Priced, Rate, Shape, Tax } from './tax.js';\nexport * from './fee';\nexport * from './label.js';\n",
  'src/parts/tax.ts': `export const enum Rate { None }
export interface Priced { price: number }
export interface Shape {}
export namespace Tax { export const ZERO = 0; }`,
  'src/parts/fee.ts': `import zero from './zero.cjs';
const free = (type: any) => { type.prototype.amount = zero; };
@free export class Fee { declare amount: number }`,
  'src/parts/zero.cts': 'const zero: number = 0;\nmodule.exports = zero;\n',
  'src/parts/label.tsx': 'const h = (tag: string) => tag.slice(1);\nexport const label = () => <b />;\n',
};
const CHECK =
  "import assert from 'node:assert';\nimport { Cart } from './src/cart';\nassert.equal(new Cart([5]).total(), 5);\n";

function proofOf(code, atHead = {}) {
  const repo = Repo.of(FILES, { 'src/cart.ts': CART.replace('[0]', '[1]'), ...atHead });
  return attempt(repo, findingAt(repo, 'src/cart.ts', '[1]'), 'typescript', code);
}

it('runs TypeScript with nothing installed, and keeps its line numbers', async () => {
  const { outcome, output } = await proofOf(CHECK);
  expect(outcome, output).toBe('reproduced');
  expect(output).toMatch(/src\/cart\.ts:7:.*counterproof_proof\.mts:3:/s);
  expect(output).not.toContain('counterproof_loader');
});

it('follows the program into a process that it starts', async () => {
  const code = "require('assert').equal(require('child_process').spawnSync(process.execPath, ['main.ts']).status, 0);";
  expect(await proofOf(`require('fs').writeFileSync('main.ts', ${JSON.stringify(CHECK)});\n${code}`)).toMatchObject({
    outcome: 'reproduced',
  });
});

it.each([
  ['syntax that it does not know', { 'src/parts/fee.ts': 'export const Fee = 1 |> 2 ?;\n' }],
  ['a stylesheet', { 'src/parts/fee.ts': "import './fee.css';\n", 'src/parts/fee.css': 'b {}' }],
])('does not blame the program where the loader fails on %s', async (_, files) => {
  expect(await proofOf(CHECK, files)).toMatchObject({
    outcome: 'unavailable',
    reason: expect.stringContaining("Counterproof's loader"),
    output: expect.stringContaining('src/parts/fee.'),
  });
});

it.each([
  ['has a syntax error', `${CHECK}const = ;`],
  ['waits for ever', `await new Promise(() => {});\n${CHECK}`],
  [
    'imports a file that throws as it loads',
    CHECK,
    { 'src/cart.ts': `${CART.replace('[0]', '[1]')}new Cart([]).total();` },
  ],
])('gives an error for a program that %s', async (_, code, files) => {
  expect(await proofOf(code, files)).toMatchObject({ outcome: 'error' });
});

it('loads a stand-in that the program writes for a package that is not installed', async () => {
  const cart = `import { ready } from 'editor-host';\nready();\n${CART}`;
  const repo = Repo.of({ ...FILES, 'src/cart.ts': cart }, { 'src/cart.ts': cart.replace('[0]', '[1]') });
  const code = `import assert from 'node:assert';
import fs from 'node:fs';
fs.mkdirSync('node_modules/editor-host', { recursive: true });
fs.writeFileSync('node_modules/editor-host/index.js', 'exports.ready = () => {};');
const { Cart } = await import('./src/cart.ts');
assert.equal(new Cart([5]).total(), 5);`;
  const proof = await attempt(repo, findingAt(repo, 'src/cart.ts', '[1]'), 'typescript', code);
  expect(proof, proof.output).toMatchObject({ outcome: 'reproduced' });
});
