// Needs cargo, cc, c++, cmake and a JDK on PATH.
import { describe, expect, it } from 'vitest';
import { review } from '../../support/cli.js';
import { fakeModel, prove, submit } from '../../support/model.js';
import { attempt, findingAt } from '../../support/proofs.js';
import { Repo } from '../../support/repo.js';
import { needsSandbox } from '../../support/sandbox.js';

needsSandbox();

const ended = (outcome, reason) => ({ outcome, reason: expect.stringContaining(reason) });

/** A way to run programs on a change of `right` to `wrong` in `path`. */
function changed(files, path, right, wrong, config) {
  const repo = Repo.of(files, { [path]: files[path].replace(right, wrong) });
  return (language, code) => attempt(repo, findingAt(repo, path, wrong.split('\n')[0]), language, code, config);
}

describe('C and C++', { timeout: 300_000 }, () => {
  const files = {
    'include/cart.h': '#define SLOTS 2\nint *slots(void);\n',
    'src/cart.c': '#include <stdlib.h>\n#include "cart.h"\nint *slots(void) {\n  return calloc(SLOTS, 4);\n}\n',
  };
  const main = (body) => `#include <assert.h>\n#include <stdlib.h>\n#include "cart.h"\nint main(void) { ${body} }\n`;

  it("takes nothing from a sanitizer's report in the program's own code", async () => {
    const run = changed(files, 'src/cart.c', 'SLOTS, 4', '1, 4');
    const proof = await run('c', main('slots()[1] = 0;'));
    expect(proof).toMatchObject(ended('error', 'in its own code'));
    expect(proof.output).toContain('heap-buffer-overflow');
  });

  it('reproduces undefined behaviour, and a failed assertion, inside the project', async () => {
    for (const wrong of ['volatile int most = 2147483647; most++; return', 'assert(!SLOTS); return']) {
      const source = `#include <assert.h>\n${files['src/cart.c']}`;
      const run = changed({ ...files, 'src/cart.c': source }, 'src/cart.c', 'return', wrong);
      expect(await run('c', main('slots();'))).toMatchObject(ended('reproduced', 'raises inside'));
    }
  });

  it('counts a macro once its header is included', async () => {
    const run = changed(files, 'include/cart.h', 'SLOTS 2', 'SLOTS 1');
    expect(await run('c', main('assert(SLOTS == 2);'))).toMatchObject(ended('reproduced', 'passes at the merge base'));
  });

  it('takes nothing from a copy of the cited function', async () => {
    const run = changed(files, 'src/cart.c', 'int *slots', 'int one(void) { return 2; }\nint *slots');
    const proof = await run('c', `int one(void) { return 2; }\n${main('assert(one() == 1);')}`);
    expect(proof).toMatchObject(ended('not_reproduced', 'without running'));
  });

  it('holds a sanitized program to the limit on memory', async () => {
    const run = changed(files, 'src/cart.c', 'SLOTS, 4', '1, 4', { limits: { memoryMb: 256 } });
    const greedy = main('for (int i = 0; i < 600000; i++) *(char *)malloc(1000) = 1; for (;;);');
    expect(await run('c', greedy)).toMatchObject(ended('error', 'limits.memoryMb'));
  });

  it('links methods from other files, with the flags and the header that the setup made', async () => {
    const project = {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.10)\nproject(shop CXX)\nset(CMAKE_CXX_STANDARD 11)
        file(WRITE "\${CMAKE_BINARY_DIR}/made here/rate.h" "#define RATE 0")\nadd_library(shop a/cart.cpp b/money.cpp)
        target_include_directories(shop PRIVATE "\${CMAKE_BINARY_DIR}/made here")
        target_compile_definitions(shop PRIVATE NAME="a b" NDEBUG)\n`,
      'a/cart.h': 'namespace shop { struct Cart { Cart(); int total(int price); }; int rounded(int); }\n',
      'a/cart.cpp':
        '#include "cart.h"\n#include "rate.h"\nnamespace shop {\nCart::Cart() {}\nint Cart::total(int price) {\n  return rounded(price) + RATE + sizeof(NAME) - 4;\n}\n}\n',
      'b/money.cpp': '#include "../a/cart.h"\nnamespace shop {\n  int rounded(int price) { return price; }\n}\n',
    };
    const setup = 'cmake -B out -DCMAKE_EXPORT_COMPILE_COMMANDS=ON';
    const run = changed(project, 'a/cart.cpp', '- 4', '- 5', { setup });
    const code = '#include <cassert>\n#include "cart.h"\nint main() { assert(shop::Cart().total(5) == 5); }\n';
    expect(await run('cpp', code)).toMatchObject(ended('reproduced', 'passes at the merge base'));
  });

  it('reads a list of arguments, with folders relative to the entry', async () => {
    const entry = (file, size) => ({ arguments: ['cc', '-I', '../x.d', `-DSIZE=${size}`], directory: '@/src', file });
    const project = {
      ...files,
      'x.d/size.def': '#define BYTES SIZE\n',
      'src/cart.c': '#include "size.def"\nint size(void) {\n  return BYTES;\n}\n',
      'commands.in': JSON.stringify([entry('other.c', 1), entry('../src/cart.c', 4)]),
    };
    const setup = 'sed "s|@|$PWD|g" commands.in > compile_commands.json';
    const run = changed(project, 'src/cart.c', 'BYTES;', 'BYTES + 1;', { setup });
    const code = `int size(void);\n${main('assert(size() == 4);')}`;
    expect(await run('c', code)).toMatchObject(ended('reproduced', 'passes at the merge base'));
  });
});

describe('Java', { timeout: 300_000 }, () => {
  const cart = `class Cart {\n  static final int SLOTS = 2;\n  int size;\n  Cart() {\n    this(");".length());\n    size += 0;\n  }
    Cart(int size) { this.size = size; }\n  int total() { return size; }\n}\n`;
  const main = (body) => `public class Main { public static void main(String... args) { ${body} } }`;

  it('reaches a constructor and a constant in the root', async () => {
    const constructing = changed({ 'Cart.java': cart }, 'Cart.java', '+= 0', '+= 1');
    expect((await constructing('java', main('assert new Cart().size == 2;'))).outcome).toBe('reproduced');
    const reading = changed({ 'Cart.java': cart }, 'Cart.java', 'SLOTS = 2', 'SLOTS = 1');
    expect((await reading('java', main('assert Cart.SLOTS == 2;'))).outcome).toBe('reproduced');
  });

  it('takes a new overload for new code, and nothing from a crash in the program', async () => {
    const run = changed(
      { 'Cart.java': cart },
      'Cart.java',
      'int total()',
      'int total(int more) { return 0; }\nint total()',
    );
    expect(await run('java', main('assert new Cart().total(1) == 3;'))).toMatchObject(ended('reproduced', 'new code'));
    expect(await run('java', main('int x = 1 / new Cart().total(1);'))).toMatchObject(ended('error', 'its own code'));
  });

  it('uses the version of a downloaded jar that the build file names', async () => {
    const project = {
      'pom.xml': '<version>1.0</version>',
      'src/main/java/shop/Cart.java':
        'package shop;\nclass Cart {\n  static int total() {\n    return tax.Rate.of();\n  }\n}\n',
    };
    const setup = `for v in 1 2; do to="$HOME/.m2/repository/tax/$v.0"; mkdir -p "$to" &&
      echo "package tax; public class Rate { public static int of() { return $v; } }" > /tmp/Rate.java &&
      javac -d /tmp/c /tmp/Rate.java && jar cf "$to/tax.jar" -C /tmp/c . || exit; done`;
    const run = changed(project, 'src/main/java/shop/Cart.java', 'of()', 'of() + 5', { setup });
    expect((await run('java', `package shop;\n${main('assert Cart.total() == 1;')}`)).outcome).toBe('reproduced');
  });
});

describe('a project that cannot be built', { timeout: 300_000 }, () => {
  const manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n';
  const lib = (a, b) => `pub fn one() -> u8 {\n    ${a}\n}\n${'\n'.repeat(30)}pub fn two() -> u8 {\n    ${b}\n}\n`;

  async function proofsOf(repo, path, quotes) {
    const titles = ['The first price is dropped', 'Tax is charged twice'];
    const general = submit(quotes.map((quote, at) => ({ ...findingAt(repo, path, quote), title: titles[at] })));
    let asked = 0;
    const model = await fakeModel(({ pass }) =>
      pass === 'proof' ? prove('rust', `fn main() { assert_eq!(shop::one(), ${++asked}); }`) : { general }[pass],
    );
    const { receipt } = await review(repo, model);
    return { asked, proofs: receipt.findings.map(({ proof }) => proof) };
  }
  const crate = (files) =>
    Repo.of({ 'Cargo.toml': manifest, 'src/lib.rs': lib(1, 2), ...files }, { 'src/lib.rs': lib(77, 88) });
  const lacking = (cause) => ({ ...ended('unavailable', 'cannot be built'), output: expect.stringContaining(cause) });

  it('asks for no program where a dependency is missing', async () => {
    const repo = crate({ 'Cargo.toml': `${manifest}[dependencies]\ntax = { git = "file:///nowhere/tax" }\n` });
    const proofs = [lacking('offline'), lacking('offline')];
    expect(await proofsOf(repo, 'src/lib.rs', ['77', '88'])).toMatchObject({ asked: 0, proofs });
  });

  it('asks once where only the build can tell', async () => {
    const repo = crate({ 'build.rs': 'fn main() { panic!("protoc is missing"); }' });
    const proofs = [lacking('protoc is missing'), lacking('protoc is missing')];
    expect(await proofsOf(repo, 'src/lib.rs', ['77', '88'])).toMatchObject({ asked: 1, proofs });
  });

  it.each([
    ['cart.c', '#include <absent.h>\nint one(void) { return 1; }\n'],
    ['cart.h', '#include <absent.h>\nint one(void) { return 1; }\n'],
    ['Cart.java', 'import absent.Tax;\nclass Cart { int one() { return 1; } }\n'],
    ['cart.go', 'package cart\nimport "example.com/absent"\nfunc One() int { return 1 + absent.Rate }\n'],
  ])('asks for no program for %s, which lacks a library', async (path, text) => {
    const repo = Repo.of({ 'go.mod': 'module shop\n', [path]: text }, { [path]: text.replace('1', '77') });
    expect(await proofsOf(repo, path, ['77'])).toMatchObject({ asked: 0, proofs: [lacking('absent')] });
  });
});
