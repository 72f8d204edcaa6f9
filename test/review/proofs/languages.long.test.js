// Needs python3, go, cargo, cc, c++ and javac on PATH.
import { describe, expect, it } from 'vitest';
import { review } from '../../support/cli.js';
import { fakeModel, prove, submit } from '../../support/model.js';
import { attempt, findingAt } from '../../support/proofs.js';
import { Repo } from '../../support/repo.js';
import { needsSandbox } from '../../support/sandbox.js';

needsSandbox();

const goMain = (body, imports = '"example.com/shop/internal/cart"') =>
  `package main\n\nimport ${imports}\n\nfunc main() {\n\t${body}\n}\n`;

const cMain = (body) =>
  `#include <assert.h>\n#include "src/cart.c"\n\nint main(void) {\n  int five[] = {5};\n  ${body}\n  return 0;\n}\n`;
const cppMain = (body) => `#include <cassert>\n#include <shop/cart.hpp>\n\nint main() {\n  ${body}\n}\n`;
const javaMain = (body) =>
  `import shop.cart;\n\npublic class Proof {\n  public static void main(String[] args) {\n    int[] five = {5};\n    ${body}\n  }\n}\n`;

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
  c: {
    files: { 'include/tax.h': 'int rate(void);\n', 'lib/rates.c': 'int rate(void) { return 0; }\nint main(void) {}\n' },
    path: 'src/cart.c',
    renamed: 'src/basket.c',
    top: '#include "tax.h"\nint main(void) { return 3; }\n',
    source: (name, body) => `\nstatic int ${name}(const int *prices) {\n  return ${body} + rate();\n}\n`,
    bodies: { right: 'prices[0]', wrong: '!prices', crash: 'prices[1]' },
    check: (name, want = 5) => cMain(`assert(${name}(five) == ${want});`),
    hollow: (name) => cMain(`${name}(five);\n  assert(0 && "wrong");`),
    idle: (name) => cMain(`assert(!${name});`),
    broken: cMain('nothing();'),
  },
  cpp: {
    files: {},
    path: 'include/shop/cart.hpp',
    renamed: 'include/shop/basket.hpp',
    top: '#pragma once\n#include <array>\n',
    source: (name, body) => `\nconstexpr int ${name}(const std::array<int, 1> &prices) {\n  return ${body};\n}\n`,
    bodies: { right: 'prices[0]', wrong: 'prices.empty()', crash: 'prices.at(1)' },
    check: (name, want = 5) => cppMain(`std::array<int, 1> five{5};\n  assert(${name}(five) == ${want});`),
    hollow: (name) => cppMain(`std::array<int, 1> five{5};\n  ${name}(five);\n  return 1;`),
    idle: (name) => cppMain(`assert(sizeof(&${name}) == 1);`),
    broken: cppMain('nothing();'),
  },
  java: {
    files: { 'src/main/java/shop/Tax.java': 'package shop;\nclass Tax { static int rate() { return 0; } }\n' },
    path: 'src/main/java/shop/cart.java',
    renamed: 'src/main/java/shop/basket.java',
    top: 'package shop;\npublic class cart {\n',
    bottom: '}\n',
    source: (name, body) => `\n  public static int ${name}(int[] prices) {\n    return ${body} + Tax.rate();\n  }\n`,
    bodies: { right: 'prices[0]', wrong: 'prices.length - 1', crash: 'prices[1]' },
    check: (name, want = 5) => javaMain(`assert cart.${name}(five) == ${want};`),
    hollow: (name) => javaMain(`cart.${name}(five);\n    throw new AssertionError("wrong");`),
    idle: (name) => javaMain(`assert args.length > 0 && cart.${name}(five) == 5;`),
    broken: javaMain('cart.nothing();'),
  },
};

describe.each(Object.entries(PROJECTS))('%s', { timeout: 300_000 }, (language, project) => {
  const { files, path, top, source, bodies, check, bottom = '' } = project;
  const kept = source('First', bodies.right) + source('Second', bodies.right);
  const fileWith = (body, more = '') => top + kept + source('Total', body) + more + bottom;
  const before = { ...files, [path]: fileWith(bodies.right) };
  const changedTo = (body) => Repo.of(before, { [path]: fileWith(body) });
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
    const repo = Repo.of(before, { [path]: fileWith(bodies.right, source('Due', bodies.wrong)) });
    expect(await run(repo, check('Due'))).toMatchObject(ended('reproduced', 'runs the new code'));
    expect(await run(repo, project.idle('Due'))).toMatchObject(ended('not_reproduced', 'without running'));
    expect(await run(repo, project.hollow('Due'))).toMatchObject(ended('not_reproduced', 'whatever'));
  });

  it('runs a renamed file at the merge base under its old name', async () => {
    const repo = Repo.of(before, {
      [path]: null,
      [project.renamed]: fileWith(bodies.wrong).replace(/(package|class) cart/, '$1 basket'),
      ...(language === 'rust' && { 'crates/shop/src/lib.rs': 'pub mod basket;\n' }),
    });
    const proof = await run(repo, check('Total').replaceAll('cart', 'basket'), bodies.wrong, project.renamed);
    expect(proof).toMatchObject(ended('reproduced', 'passes at the merge base'));
  });
});
