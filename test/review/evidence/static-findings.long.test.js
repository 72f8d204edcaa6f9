import { describe, expect, it } from 'vitest';
import { runStaticChecks } from '../../../src/review/evidence/checks/index.ts';
import { investigate } from '../../../src/review/evidence/investigation.ts';
import { changeOf } from '../../support/change.js';
import { review } from '../../support/cli.js';
import { githubToken } from '../../support/fixtures.js';
import { fakeModel } from '../../support/model.js';
import { Repo } from '../../support/repo.js';

async function findingsFor(before, after) {
  const claims = await runStaticChecks(
    await investigate(await changeOf(Repo.of({ 'README.md': 'Hello\n', ...before }, after))),
  );
  return claims.map(({ severity, path, startLine }) => `${severity} ${path}:${startLine}`);
}

const check = (rows) =>
  it.each(rows)('%s', async (_, before, after, expected) => {
    expect(await findingsFor(before, after)).toEqual(expected);
  });

const CONFLICT = '<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> main\n';

describe('conflict markers', () => {
  check([
    ['block in code', {}, { 'a.py': `x = 0\n${CONFLICT}` }, ['P1 a.py:2']],
    ['block in JavaScript', {}, { 'a.js': CONFLICT }, ['P1 a.js:1']],
    ['block with CRLF', {}, { 'a.yml': CONFLICT.replaceAll('\n', '\r\n') }, ['P1 a.yml:1']],
    ['block in an excluded lock file', {}, { 'yarn.lock': CONFLICT }, ['P1 yarn.lock:1']],
    ['block in prose', {}, { 'a.md': CONFLICT }, ['P1 a.md:1']],
    ['block where one is left over in code', {}, { 'a.go': 'package a\n>>>>>>> main\n' }, ['P1 a.go:2']],
    ['do not block in a string', {}, { 'a.js': `const sample = \`\n${CONFLICT}\`;\n` }, ['P2 a.js:2']],
    ['do not block in a fenced example', {}, { 'a.md': `\`\`\`\n${CONFLICT}\`\`\`\n` }, ['P2 a.md:2']],
    ['are not an edit format', {}, { 'a.j2': '<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n' }, []],
    ['are not an underlined heading', {}, { 'a.md': 'Heading\n=======\n' }, []],
    ['are not old ones', { 'a.yml': CONFLICT }, { 'a.yml': `${CONFLICT}b: 1\n` }, []],
  ]);
});

describe('a removed export', () => {
  const lib = { 'lib.ts': 'export function oldName() {}\nexport const other = 1;\n' };
  const user = { 'app.ts': "import {\n  other,\n  oldName,\n} from './lib.js';\noldName();\n" };
  const without = { 'lib.ts': 'export const other = 1;\n' };
  const py = { 'pkg/__init__.py': '', 'pkg/lib.py': 'def old_name():\n    pass\n' };
  const pyWithout = { 'pkg/lib.py': 'def new_name():\n    pass\n' };
  check([
    ['blocks where it is still imported', { ...lib, ...user }, without, ['P1 app.ts:3']],
    [
      'blocks where it only lost `export`',
      { ...lib, ...user },
      { 'lib.ts': 'function oldName() {}\nexport const other = 1;\n' },
      ['P1 app.ts:3'],
    ],
    [
      'blocks through a barrel',
      { ...lib, 'index.ts': "export * from './lib';\n", 'app.ts': "import { oldName } from './index';\n" },
      without,
      ['P1 app.ts:1'],
    ],
    [
      'blocks for a default',
      { 'lib.js': 'export default function f() {}\n', 'app.js': "import f from './lib.js';\n" },
      { 'lib.js': 'export function f() {}\n' },
      ['P1 app.js:1'],
    ],
    [
      'is fine for a default by another spelling',
      { 'lib.js': 'export default function f() {}\n', 'app.js': "import f from './lib.js';\n" },
      { 'lib.js': 'function f() {}\nexport { f as default };\n' },
      [],
    ],
    [
      'is fine where Python makes it up lazily',
      { ...py, 'app.py': 'from pkg.lib import old_name\n' },
      { 'pkg/lib.py': '__getattr__, __all__ = attach(__name__)\n' },
      [],
    ],
    [
      'is fine where a tuple now binds it',
      { 'a.py': 'DARK_RED = 1\nprint(DARK_RED)\n' },
      { 'a.py': 'DARK_RED, BLUE = range(2)\nprint(DARK_RED)\n' },
      [],
    ],
    [
      'does not block where failure is expected',
      { ...lib, 'app.ts': "// @ts-expect-error\nimport { oldName } from './lib';\n" },
      without,
      ['P2 app.ts:2'],
    ],
    [
      'blocks where it is commented out',
      { ...lib, ...user },
      { 'lib.ts': '/*\nexport function oldName() {}\n*/\nexport const other = 1;\n' },
      ['P1 app.ts:3'],
    ],
    ['blocks in Python', { ...py, 'app.py': 'from pkg.lib import old_name\n' }, pyWithout, ['P1 app.py:1']],
    [
      'does not block inside try',
      { ...py, 'app.py': 'try:\n    from pkg.lib import old_name\nexcept ImportError:\n    pass\n' },
      pyWithout,
      ['P2 app.py:2'],
    ],
    [
      'is reported when reached as a member',
      { ...py, 'app.py': 'from pkg import lib\nlib.old_name()\n' },
      pyWithout,
      ['P2 app.py:2'],
    ],
    [
      'is reported when its own file calls it',
      { 'a.js': 'function helperOne() {}\nhelperOne();\n' },
      { 'a.js': 'helperOne();\n' },
      ['P2 a.js:1'],
    ],
    [
      'is fine when the importer changes too',
      { ...lib, ...user },
      { ...without, 'app.ts': "import { other } from './lib.js';\n" },
      [],
    ],
    ['is fine when re-exported', { ...lib, ...user }, { 'lib.ts': "export { oldName, other } from 'package';\n" }, []],
    [
      'is fine where a copy of the module was deleted',
      { ...lib, ...user, 'dist/lib.ts': lib['lib.ts'] },
      { 'dist/lib.ts': null },
      [],
    ],
    ['is fine behind a star', { ...lib, ...user }, { 'lib.ts': "export * from 'package';\n" }, []],
    [
      'is fine when Python imports it instead',
      { ...py, 'app.py': 'from pkg.lib import old_name\n' },
      { 'pkg/lib.py': 'from other import old_name\n' },
      [],
    ],
    [
      'is fine where the name comes from elsewhere',
      { ...lib, 'app.ts': "import { oldName } from 'package';\noldName();\n" },
      without,
      [],
    ],
  ]);
});

describe('a removed declaration', () => {
  const go = (body) => `package shop\n\n${body}\n`;
  const before = { 'a.go': go('func lateFee() int { return 1 }') };
  check([
    [
      'is reported where it is still called',
      { ...before, 'b.go': go('var due = lateFee()') },
      { 'a.go': go('') },
      ['P2 b.go:3'],
    ],
    [
      'is fine when it moved',
      { ...before, 'b.go': go('var due = lateFee()') },
      { 'a.go': go('var a = 1'), 'c.go': before['a.go'] },
      [],
    ],
    [
      'is fine in a comment or a string',
      { ...before, 'b.go': go('// lateFee()\nvar s = "lateFee()"') },
      { 'a.go': go('') },
      [],
    ],
    [
      'is fine for a macro that is only tested for',
      { 'a.h': '#define HAVE_ZIP 1\n', 'b.c': '#ifdef HAVE_ZIP\n#endif\n' },
      { 'a.h': '\n' },
      [],
    ],
    [
      'is reported under its package, whatever namesakes there are',
      {
        'a/a.go': go('func ParseOrder() {}'),
        'b/b.go': go('func ParseOrder() {}'),
        'm.go': go('import "x.io/m/a"\nfunc f() { a.ParseOrder() }'),
      },
      { 'a/a.go': go('') },
      ['P2 m.go:4'],
    ],
    [
      "is fine for another package's or a field's namesake",
      {
        'a/a.go': go('func NewServer() {}\ntype Line int'),
        'm.go': go('type E struct{ Line int }\nvar s = httptest.NewServer()'),
      },
      { 'a/a.go': go('') },
      [],
    ],
    [
      'is reported where Rust still looks in the old module',
      { 'src/a.rs': 'pub fn encode_it() {}\n', 'src/main.rs': 'use crate::a::encode_it;\n' },
      { 'src/a.rs': 'pub fn z() {}\n', 'src/b.rs': '// Moved\npub fn encode_it() {}\n' },
      ['P2 src/main.rs:1'],
    ],
    [
      'is reported for a method reference',
      {
        'Money.java': 'class Money {\n  int toCents() {}\n}\n',
        'b/B.java': 'class B { Object f = Money::toCents; }\n',
      },
      { 'Money.java': 'class Money {\n}\n' },
      ['P2 b/B.java:1'],
    ],
    [
      'is reported for a property',
      {
        'A.cs': 'class Cart {\n  int TotalCents { get; }\n}\n',
        'B.cs': 'class B { int F(Cart a) => a.TotalCents; }\n',
      },
      { 'A.cs': 'class Cart {\n}\n' },
      ['P2 B.cs:1'],
    ],
    [
      'is reported for an enum member',
      { 'a.ts': 'export enum Tier {\n  Gold,\n  Tin,\n}\n', 'b.ts': 'use(Tier.Tin);\n' },
      { 'a.ts': 'export enum Tier {\n  Gold,\n}\n' },
      ['P2 b.ts:1'],
    ],
    [
      'is reported for a Rails callback',
      { 'a.rb': 'class A\n  before_action :load_user\n  def load_user\n  end\nend\n' },
      { 'a.rb': 'class A\n  before_action :load_user\nend\n' },
      ['P2 a.rb:2'],
    ],
    [
      'is reported for a global function',
      { 'a.php': '<?php\nfunction late_fee() {}\n', 'b/b.php': '<?php\nlate_fee();\n' },
      { 'a.php': '<?php\n' },
      ['P2 b/b.php:2'],
    ],
    [
      'is reported where it is required by name',
      {
        'a.js': 'function lateFee() {}\nmodule.exports = { lateFee };\n',
        'b.js': "const { lateFee } = require('./a');\n",
      },
      { 'a.js': 'module.exports = {};\n' },
      ['P2 b.js:1'],
    ],
    [
      'is reported on a required module',
      {
        'fees.js': 'exports.parse = () => 1;\n',
        'b.js': "const fees = require('./fees');\nfees.parse(JSON.parse(x));\n",
      },
      { 'fees.js': 'exports.read = () => 1;\n' },
      ['P2 b.js:2'],
    ],
    [
      'is reported where Kotlin imports it',
      { 'a/A.kt': 'package x.a\nfun toSlug() = 1\n', 'b/U.kt': 'package b\nimport x.a.toSlug\n' },
      { 'a/A.kt': 'package x.a\n' },
      ['P2 b/U.kt:2'],
    ],
    [
      'is reported for a Ruby predicate',
      { 'u.rb': 'class User\n  def admin?\n  end\nend\n', 'c.rb': 'User.new.admin?\n' },
      { 'u.rb': 'class User\nend\n' },
      ['P2 c.rb:1'],
    ],
    [
      'is fine where C now has it in another file',
      { 'a.c': 'void end_it(void) {}\nvoid f(void) { end_it(); }\n' },
      { 'a.c': 'void f(void) { end_it(); }\n', 'b.c': 'void end_it(void) {}\n' },
      [],
    ],
    [
      'is reported for a type',
      { 'Fee.java': 'class LateFee {}\n', 'Bill.java': 'class Bill { LateFee fee; }\n' },
      { 'Fee.java': null },
      ['P2 Bill.java:1'],
    ],
  ]);
});

describe('a removed file', () => {
  const before = { 'src/util.js': 'export default 1;\n', 'src/app.js': "import one from './util.js';\n" };
  check([
    ['blocks where it is still imported', before, { 'src/util.js': null }, ['P1 src/app.js:1']],
    [
      'blocks where it is imported as its folder',
      { 'src/index.js': 'export const one = 1;\n', 'src/deep/app.js': "import { one } from '..';\n" },
      { 'src/index.js': null },
      ['P1 src/deep/app.js:1'],
    ],
    [
      'blocks where the importer moved away from it',
      before,
      { 'src/app.js': null, 'bin/app.js': before['src/app.js'] },
      ['P1 bin/app.js:1'],
    ],
    [
      'blocks for a Python submodule',
      { 'p/__init__.py': '', 'p/gone.py': 'a = 1\n', 'p/b.py': 'from . import gone\n' },
      { 'p/gone.py': null },
      ['P1 p/b.py:1'],
    ],
    [
      'does not block when it may now be built',
      before,
      { 'src/util.js': null, '.gitignore': 'util.js\n' },
      ['P2 src/app.js:1'],
    ],
    [
      'does not block when it may now be installed',
      { 'six.py': 'a = 1\n', 'b.py': 'import six\n' },
      { 'six.py': null },
      ['P2 b.py:1'],
    ],
    [
      'is reported for a header',
      { 'a.h': '#pragma once\n', 'a2.c': '#include "a.h"\n' },
      { 'a.h': null },
      ['P2 a2.c:1'],
    ],
    [
      'is reported in a Dockerfile',
      { 'bin/run.sh': 'true\n', Dockerfile: 'FROM x\nCOPY bin/run.sh /\n' },
      { 'bin/run.sh': null },
      ['P2 Dockerfile:2'],
    ],
    [
      'does not block when it was ignored all along',
      { ...before, '.gitignore': 'util.js\n' },
      { 'src/util.js': null },
      ['P2 src/app.js:1'],
    ],
    [
      'does not block when it may now be compiled',
      { 'p/__init__.py': '', 'p/core.py': 'a = 1\n', 'b.py': 'import p.core\n' },
      { 'p/core.py': null, 'pyproject.toml': 'module-name = "p.core"\n' },
      ['P2 b.py:1'],
    ],
    ...[
      ['src/lib/money.ts', 'src/lib/cash.ts', 'src/a.ts', "import { a } from '@/lib/money';"],
      ['com/a/Money.java', 'com/b/Money.java', 'com/c/C.java', 'import com.a.Money;'],
      ['app/A/Mailer.php', 'app/B/Mailer.php', 'app/C.php', '<?php\nuse App\\A\\Mailer;'],
      ['pkg/old/a.go', 'pkg/fresh/a.go', 'main.go', 'package main\nimport "x.io/m/pkg/old"'],
      ['inc/util.h', 'inc/tools.h', 'src/m.c', '#include "util.h"'],
      ['lib/g/util.rb', 'lib/g/tools.rb', 'bin/a.rb', "require 'g/util'"],
    ].map(([from, to, user, line]) => [
      `is reported where ${user} spells ${from}`,
      { [from]: '\n', [user]: `${line}\n` },
      { [from]: null, [to]: '\n' },
      [`P2 ${user}:${line.split('\n').length}`],
    ]),
    ['is fine when it became TypeScript', before, { 'src/util.js': null, 'src/util.ts': before['src/util.js'] }, []],
    [
      'is fine when both moved',
      before,
      {
        'src/app.js': null,
        'src/util.js': null,
        'lib/app.js': before['src/app.js'],
        'lib/util.js': before['src/util.js'],
      },
      [],
    ],
  ]);
});

describe('a secret', () => {
  const line = `const auth = '${githubToken()}';\n`;
  check([
    ['blocks in source', {}, { 'a.js': line }, ['P0 a.js:1']],
    ['does not block in a test', {}, { 'a.test.js': line }, ['P2 a.test.js:1']],
    ['does not block as a guess', {}, { 'a.js': "const password = 'Tr0ub4dor&3x';\n" }, ['P2 a.js:1']],
    [
      'does not block as a harmless .env',
      {},
      { '.env': 'TOKEN_TTL=3600000\nTOKENIZER=bert-2b\nDB_PASSWORD=op://dev/db2/password\nVITE_STORAGE_KEY=app2\n' },
      ['P2 .env:1'],
    ],
    ['is not reported again when its line moves', { 'a.js': line }, { 'a.js': `// A note\n  ${line}` }, []],
    [
      'is not reported when removed',
      { 'a.js': line, '.env': 'SECRET=abcdef123\n' },
      { 'a.js': null, '.env': null },
      [],
    ],
  ]);
});

describe('the verdict', () => {
  const conflicted = () => Repo.of({ 'a.yml': 'a = 0\n' }, { 'a.yml': CONFLICT });

  it('is incomplete with no model, whatever keys are set, and says how to name one', async () => {
    const model = await fakeModel();
    const env = { OPENAI_API_KEY: 'key', OPENAI_BASE_URL: model.url, COUNTERPROOF_BASE_URL: model.url };
    const { code, receipt, stderr } = await review(conflicted(), { env });
    expect([code, receipt.verdict, receipt.findings.length, model.requests]).toEqual([3, 'incomplete', 1, []]);
    expect(stderr).toContain('--model');
  });

  it('requests changes for a certain finding, with no verifier', async () => {
    const model = await fakeModel();
    const { code, receipt } = await review(conflicted(), model);
    expect([code, receipt.findings[0].status, model.of('verifier')]).toEqual([1, 'verified', []]);
  });
});
