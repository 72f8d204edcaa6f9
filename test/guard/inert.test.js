import { describe, expect, it } from 'vitest';
import { runGuard } from '../support/guard.js';

const verdictOf = async (path, before, after) => (await runGuard({ [path]: before }, { [path]: after })).verdict;

describe('inert', () => {
  it.each([
    ['a.js', "const a = f('x', [1, 2])", 'const a = f(\n  "x",\n  [1, 2,],\n);\n'],
    ['a.js', 'const f = x => x * (1)', 'const f = (x) => x * 1 // Doubles.'],
    ['a.js', 'a();\nb();\n', '\ufeffa();\r\n\r\nb();\r\n'],
    ['a.jsx', 'x = <p>one two</p>', 'x = (\n  <p>\n    one\n    two\n  </p>\n)'],
    [
      'a.ts',
      'export function f(a) { return a }',
      'import type { A } from "a"\ninterface B {}\nexport function f<T>(a?: A): B { return a }',
    ],
    [
      'a.ts',
      'class A { x = 1; m() {} }',
      'class A implements B { private readonly x: 1 = 1; declare y: 2; public m(): void {} }',
    ],
    ['a.ts', 'const a = b as B', 'const a = b'],
    [
      'a.py',
      "def f(a):\n\treturn g(a, 'x')\n",
      '# Calls g.\ndef f(a):\n    return g(\n        a,\n        "x",\n    )\n',
    ],
    [
      'a.go',
      'package a\nfunc f() { g(1, 2) }\n',
      'package a\n\n// f calls g.\nfunc f() {\n\tg(\n\t\t1,\n\t\t2,\n\t)\n}\n',
    ],
    ['a.rs', 'fn f() { g(vec![1, 2]) }', '/// Calls `g`.\nfn f() {\n    g(vec![\n 1,\n 2,\n])\n}'],
    ['A.java', 'class A { int f() { return 1; } }', '/** One. */\nclass A {\n  int f() {\n    return 1;\n  }\n}'],
    ['.gitlab-ci.yml', 'unit:\n  script: [pytest]\n', '# Tests.\nunit:\n  script:\n    - "pytest"\n'],
    ['pyproject.toml', '[tool.mypy]\nstrict=true\n', '# Types.\n[tool.mypy]\nstrict = true\n'],
    ['Makefile', 'test:\n\tpytest\n', '# Tests.\n\ntest:\n\tpytest\n'],
  ])('%s: %j and %j', async (...files) => expect(await verdictOf(...files)).toBe('inert'));
});

describe('not inert', () => {
  it.each([
    ['a.js', 'function f() { return a }', 'function f() { return\na }'],
    ['a.js', 'function f() { return a }', 'function f() { return /*\n*/ a }'],
    ['a.js', 'a = [1, 2]', 'a = [1, , 2]'],
    ['a.js', 'a = [1,]', 'a = [1,,]'],
    ['a.js', 'a = (b?.c).d', 'a = b?.c.d'],
    ['a.js', 'a = (b + c) * d', 'a = b + c * d'],
    ['a.js', "('use strict')", "'use strict'"],
    ['a.js', 'a = `x ${b}`', 'a = `x  ${b}`'],
    ['a.js', 'a = `x\n${b}`', 'a = `x\n  ${b}`'],
    ['a.js', 'for (;a;) {}', 'for (a;;) {}'],
    ['a.js', "import('a')", "import(/* webpackIgnore: true */ 'a')"],
    ['a.js', '// note', '// note\u2028run()'],
    ['a.js', '#!/usr/bin/env node\na()', '#!/usr/bin/env node\r\na()'],
    ['a.jsx', 'x = <p><b /> <i /></p>', 'x = <p><b />\n<i /></p>'],
    ['a.ts', 'enum A { B }', 'enum A { C, B }'],
    ['a.ts', 'declare const enum A { B = 1 }', 'declare const enum A { B = 2 }'],
    ['a.ts', 'class A { constructor(x: 1) {} }', 'class A { constructor(private x: 1) {} }'],
    ['a.ts', 'class A { declare x: 1 }', 'class A { x: 1 }'],
    ['a.ts', 'class A { @inject() m(a: B) {} }', 'class A { @inject() m(a: C) {} }'],
    ['a.ts', "import { A } from 'a'", "import type { A } from 'a'"],
    ['a.ts', "export * from 'a'", "export type * from 'a'"],
    ['a.ts', 'const a = b satisfies B', 'const a = b'],
    ['a.ts', 'var a = 1', 'var a = 1\nexport type B = 1'],
    ['a.py', 'for a in b:\n    c()\n    d()\n', 'for a in b:\n    c()\nd()\n'],
    ['a.py', 'a = 1\nb = 2\n', 'a = 1\n  b = 2\n'],
    ['a.py', 'a = (1 +\n 2)\n', 'a = 1 +\n 2\n'],
    ['a.py', 'a = b[1]\n', 'a = b[1,]\n'],
    ['a.py', 'a = (1)\n', 'a = (1,)\n'],
    ['a.py', 'a = f"{b=}"\n', 'a = f"{b = }"\n'],
    ['a.py', 'def f(a: int): pass\n', 'def f(a: str): pass\n'],
    ['a.py', 'def f():\n    "One."\n', 'def f():\n    "Two."\n'],
    ['a.py', 'a = 1\n', '# -*- coding: latin-1 -*-\na = 1\n'],
    ['a.py', Buffer.from('a = "\xe9"\n', 'latin1'), Buffer.from('a = "\xe8"\n', 'latin1')],
    ['a.go', 'package a\nvar s string\n', 'package a\n//go:embed a.txt\nvar s string\n'],
    ['a.go', 'package a\n// #define N 1\nimport "C"\n', 'package a\n// #define N 2\nimport "C"\n'],
    ['a.go', 'package a\n// #define N 1\nimport "C"\n', 'package a\n// #define N 1\n\nimport "C"\n'],
    ['a.rs', 'fn f() -> u8 { g() }', 'fn f() -> u8 { g(); }'],
    ['a.rs', 'fn f() { m!(a) }', 'fn f() { m!(a,) }'],
    ['a.rs', '/// ```\n/// f(1);\n/// ```\nfn f() {}', '/// ```\n/// f(1); f(2);\n/// ```\nfn f() {}'],
    [
      'a.rs',
      '#[derive(Parser)]\nstruct A {\n/// Loud.\nv: bool }',
      '#[derive(Parser)]\nstruct A {\n/// Quiet.\nv: bool }',
    ],
    ['A.java', 'class A { // a\n}', 'class A { // C:\\users\n}'],
    ['A.java', 'class A { // a\n}', 'class A { // \\u000a static { run(); }\n}'],
    ['.gitlab-ci.yml', 'variables: { PY: "3.10" }\n', 'variables: { PY: 3.10 }\n'],
    ['data.json', '{"a":1}', '{ "a": 1 }'],
    ['README.md', 'One.', 'Two.'],
    ['a.rb', 'a = 1', '# frozen_string_literal: true\na = 1'],
  ])('%s: %j and %j', async (...files) => expect(await verdictOf(...files)).toBe('preserved'));

  it('an ignore comment that moves to other code', async () => {
    expect(await verdictOf('a.py', 'a(1)  # noqa\nb(2)\n', 'a(1)\nb(2)  # noqa\n')).toBe('weakened');
  });

  it('a rename, since something may import the old name', async () => {
    expect((await runGuard({ 'a.js': 'run()' }, { 'a.js': null, 'b.js': 'run()' })).verdict).toBe('preserved');
  });

  it('a type test, whose types are its assertions', async () => {
    const test = (type) => `it('types', () => { expectTypeOf(f()).toEqualTypeOf<${type}>() })`;
    expect(await verdictOf('a.test.ts', test('string'), test('number'))).toBe('weakened');
  });
});

it('says when types are what changed', async () => {
  const results = await Promise.all(
    ['let a: 2', 'let a: 1 // One.'].map((after) => runGuard({ 'a.ts': 'let a: 1' }, { 'a.ts': after })),
  );
  expect(results.map(({ typesChanged }) => typesChanged)).toEqual([true, false]);
});
