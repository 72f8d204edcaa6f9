import { describe, expect, it } from 'vitest';

import { investigate, partsOf } from '../../../src/review/evidence/investigation.ts';
import { relatedCode } from '../../../src/review/evidence/leads/excerpts.ts';

import { changeOf } from '../../support/change.js';
import { passes, review } from '../../support/cli.js';
import { faultyRepo, numberedLines } from '../../support/fixtures.js';
import { call, fakeModel, general, submit } from '../../support/model.js';
import { Repo } from '../../support/repo.js';

async function study(before, after, maxBytes = 8000) {
  const investigation = await investigate(await changeOf(Repo.of(before, after)));
  const found = [...investigation.files.values()];
  return {
    symbols: found.flatMap(({ symbols }) => symbols.map(({ change, kind, name }) => `${change} ${kind} ${name}`)),
    gaps: found.flatMap(({ gap }) => gap ?? []),
    ...(await relatedCode(investigation, partsOf(investigation), {
      total: maxBytes,
      surroundings: maxBytes,
      leads: maxBytes,
    })),
  };
}

// For each language: a function that computes BODY, a caller, the definition of what it comes to call, and more kinds.
const LANGUAGES = {
  ts: {
    define: (name, body) => `export function ${name}(n: number) {\n  return ${body};\n}\n`,
    more: "export const MAX_FEE = 9;\nexport interface Fee {}\nexport class Till {\n  open = () => 1;\n}\napp.get('/fees/:id', list);\n",
    kinds: ['constant MAX_FEE', 'type Fee', 'type Till', 'method open', 'route GET /fees/:id'],
  },
  tsx: {
    define: (name, body) => `export const ${name} = (n: number) => {\n  return <b>{${body}}</b>;\n};\n`,
    more: 'export type Fee = number;\nexport enum Unit { Cent }\n',
    kinds: ['type Fee', 'type Unit', 'constant Cent'],
  },
  js: {
    define: (name, body) => `function ${name}(n) {\n  return ${body};\n}\n`,
    more: "exports.open = function () {};\nclass Till {\n  close() {}\n}\nrouter.post('/fees', add);\ncache.get('key', 1);\n",
    kinds: ['method open', 'type Till', 'method close', 'route POST /fees'],
  },
  py: {
    define: (name, body) => `def ${name}(n):\n    return ${body}\n`,
    more: 'MAX_FEE = 9\nclass Till:\n    def open(self):\n        pass\n@app.get("/fees")\ndef fees():\n    pass\n',
    kinds: ['constant MAX_FEE', 'type Till', 'method open', 'route GET /fees', 'function fees'],
  },
  go: {
    head: 'package shop\n\n',
    define: (name, body) => `func ${name}(n int) int {\n\treturn ${body}\n}\n`,
    more: 'const MaxFee = 9\ntype Till struct{}\nfunc (t *Till) Open() {\n\tmux.HandleFunc("/fees", list)\n}\n',
    kinds: ['constant MaxFee', 'type Till', 'method Open', 'route /fees'],
  },
  rs: {
    define: (name, body) => `pub fn ${name}(n: u32) -> u32 {\n    ${body}\n}\n`,
    more: 'pub const MAX_FEE: u32 = 9;\npub struct Till;\nimpl Till {\n    #[get("/fees")]\n    fn open() {}\n}\n',
    kinds: ['constant MAX_FEE', 'type Till', 'route GET /fees', 'method open'],
  },
  java: {
    define: (name, body) => `class Of${name} {\n  static int ${name}(int n) {\n    return ${body};\n  }\n}\n`,
    kind: 'method',
    more: 'class Till {\n  public static final int MAX_FEE = 9;\n  @GetMapping("/fees")\n  void open() {}\n}\n',
    kinds: ['type Till', 'constant MAX_FEE', 'route GET /fees', 'method open'],
  },
  c: {
    define: (name, body) => `int ${name}(int n)\n{\n  return ${body};\n}\n`,
    more: '#define MAX_FEE 9\nstruct till { int n; };\nchar *label(void) { return 0; }\n',
    kinds: ['constant MAX_FEE', 'type till', 'function label'],
  },
  cpp: {
    define: (name, body) => `int ${name}(int n) {\n  return ${body};\n}\n`,
    more: 'constexpr int kMaxFee = 9;\nclass Till {\n  void open();\n};\nint& Drawer::count() { return n; }\n',
    kinds: ['constant kMaxFee', 'type Till', 'method open', 'function count'],
  },
  cs: {
    define: (name, body) => `class Of${name} {\n  public static int ${name}(int n) {\n    return ${body};\n  }\n}\n`,
    kind: 'method',
    more: 'class Till {\n  public const int MaxFee = 9;\n  [HttpGet("fees")]\n  void Open() {}\n}\n',
    kinds: ['type Till', 'constant MaxFee', 'route GET fees', 'method Open'],
  },
  rb: {
    define: (name, body) => `def ${name}(n)\n  ${body}\nend\n`,
    more: "MAX_FEE = 9\nclass Till\n  def open\n  end\nend\nget '/fees' do\nend\n",
    kinds: ['constant MAX_FEE', 'type Till', 'method open', 'route GET /fees'],
  },
  php: {
    head: '<?php\n',
    define: (name, body) => `function ${name}($n) {\n  return ${body};\n}\n`,
    more: "const MAX_FEE = 9;\nclass Till {\n  function open() {}\n}\nRoute::get('/fees', 'list');\n",
    kinds: ['constant MAX_FEE', 'type Till', 'method open', 'route GET /fees'],
  },
  kt: {
    define: (name, body) => `fun ${name}(n: Int): Int {\n  return ${body}\n}\n`,
    more: 'const val MAX_FEE = 9\nclass Till {\n  @GetMapping("/fees")\n  fun open() {\n  }\n}\n',
    kinds: ['constant MAX_FEE', 'type Till', 'route GET /fees', 'method open'],
  },
};

describe.each(Object.entries(LANGUAGES))('.%s', (ending, { head = '', define, kind = 'function', more, kinds }) => {
  it('finds the callers and tests of what changed, and the definition of what it now calls', async () => {
    const { symbols, text, gaps } = await study(
      {
        [`lib/fees.${ending}`]: head + define('LateFee', '1'),
        [`app/billing.${ending}`]: head + define('invoice', 'LateFee(30)'),
        [`tests/fees.${ending}`]: head + define('checks', 'LateFee(31)'),
        [`util/rounding.${ending}`]: head + define('RoundCents', '4242'),
        [`util/other.${ending}`]: head + define('unrelated', '7777'),
      },
      { [`lib/fees.${ending}`]: head + define('LateFee', 'RoundCents(2)') },
    );
    expect([symbols, gaps]).toEqual([[`altered ${kind} LateFee`], []]);
    for (const expected of ['LateFee(30)', 'LateFee(31)', '4242', '(tests `LateFee`)'])
      expect(text).toContain(expected);
    expect(text).not.toContain('7777');
  });

  it('tells the kinds of declaration, added and removed', async () => {
    const { symbols } = await study({ [`a.${ending}`]: head + define('old', '1') }, { [`a.${ending}`]: head + more });
    expect(symbols.filter((symbol) => symbol.startsWith('added')).sort()).toEqual(
      kinds.map((one) => `added ${one}`).sort(),
    );
    expect(symbols).toContain(`removed ${kind} old`);
  });
});

it('shows the model a manifest that mounts a script alone, once the script gains an import', async () => {
  const manifest = `kind: CronJob
spec:
  containers:
    - command: [node, /scripts/sync.js]
      volumeMounts: [{ name: scripts, mountPath: /scripts }]
${numberedLines(12, (n) => `  label${n}: x`)}  volumes:
    - name: scripts
      configMap: { name: flat-scripts }
`;
  const repo = Repo.of(
    { 'jobs/sync.js': 'console.log(1);\n', 'jobs/lib/codec.js': 'export {};\n', 'deploy/cron.yaml': manifest },
    { 'jobs/sync.js': "import './lib/codec.js';\nconsole.log(1);\n" },
  );
  const model = await fakeModel();
  await review(repo, model);
  for (const expected of ['deploy/cron.yaml (names jobs/sync.js)', 'configMap: { name: flat-scripts }']) {
    expect(model.requests[0].text).toContain(expected);
  }
});

it("finds a route's clients in other languages, and a function named in a workflow", async () => {
  const handler = (status) => `@app.get("/api/orders/{id}")\ndef get_order(id):\n    return ${status}\n`;
  const { text } = await study(
    {
      'api.py': handler(200),
      'web/client.ts': "fetch('/api/orders/' + id);\n",
      'serverless.yml': 'handler: api.get_order\n',
    },
    { 'api.py': handler(404) },
  );
  expect(text).toContain("fetch('/api/orders/' + id)");
  expect(text).toContain('handler: api.get_order');
});

it('prefers the caller that imports the file, stays in bounds, and says what it cut', async () => {
  const strangers = Array.from({ length: 40 }, (_, n) => [`aaa/use${n}.js`, `lateFee(${n});\n`]);
  const { text, cuts } = await study(
    {
      ...Object.fromEntries(strangers),
      'lib/fees.js': 'export const lateFee = () => 1;\n',
      'zzz/bill.js': "import { lateFee } from '../lib/fees.js';\nlateFee(999);\n",
    },
    { 'lib/fees.js': 'export const lateFee = () => 2;\n' },
    400,
  );
  expect(text).toMatch(/^### zzz\/bill.js/);
  expect(text.length).toBeLessThanOrEqual(400);
  expect(cuts).toEqual([expect.stringMatching(/^uses of `lateFee`: .* and 3\d more$/)]);
});

it("shows what the rest of an altered function calls, and no other package's namesakes", async () => {
  const handler = (check) =>
    `package api\n\nconst retryLimit = ${check.length}\n\nfunc Create() {\n\t${check}\n\tcreateLink()\n}\n`;
  const { text } = await study(
    {
      'api/create.go': handler('validate()'),
      'api/link.go': 'package api\n\nfunc createLink() { mkdirAll() }\n',
      'other/words.go': 'package other\n\nvar n = retryLimit\n\nfunc (v Vocabulary) Is() bool { return true }\n',
    },
    { 'api/create.go': handler('errors.Is(err, gone)') },
  );
  expect(text).toContain('mkdirAll()');
  expect(text).not.toContain('other/words.go');
});

const FAR = '\n'.repeat(40);

it.each([
  [
    'a barrel',
    'lib/tax.ts',
    'export function calcTax() { return 111; }',
    { 'ui/a.ts': `import { calcTax } from '@acme/core';${FAR}calcTax(SEEN)` },
  ],
  [
    'an alias',
    'shop/io.py',
    'def load_it():\n    return 111',
    { 'a.py': `from shop.io import load_it as ld${FAR}ld(SEEN)` },
  ],
  [
    'a default import',
    'tax.js',
    'export default () => 111;',
    { 'ui/a.js': `import tax from '../tax.js';${FAR}tax(SEEN);` },
  ],
  [
    'a mounted router',
    'routes/orders.js',
    "router.get('/:id', () => 111);",
    { 'app.js': "app.use('/SEEN', require('./routes/orders'));" },
  ],
  [
    'a fixture',
    'tests/conftest.py',
    'def db_session():\n    return 111',
    { 'tests/unit/test_a.py': 'def test_a(db_session):\n    SEEN' },
  ],
  ['a dotted module', 'app/worker.py', 'print(111)', { 'deploy.yaml': 'command: [python, -m, app.worker, SEEN]' }],
  [
    "a file's route",
    'app/api/orders/[id]/route.ts',
    'export const GET = () => 111;',
    { 'ui/a.ts': "fetch('/api/orders/' + SEEN);" },
  ],
  [
    "a controller's prefix",
    'a.ts',
    "@Controller('users')\nexport class A {\n  @Get(':id')\n  one() {\n    return 111;\n  }\n}",
    { 'a.py': "get('/users/' + SEEN)" },
  ],
  [
    "a class's mapping",
    'A.java',
    '@RequestMapping("/api/orders")\nclass A {\n  int one() {\n    return 111;\n  }\n}',
    { 'a.js': "fetch('/api/orders/' + SEEN);" },
  ],
])('finds a use by way of %s', async (_, path, source, others) => {
  expect((await study({ [path]: source, ...others }, { [path]: source.replace('111', '222') })).text).toContain('SEEN');
});

it('tells an altered function from an added one where lines are only added', async () => {
  const before = 'def one():\n    return 1\n';
  const { symbols } = await study(
    { 'a.py': before },
    { 'a.py': `${before.replace(':', ':\n    log()')}def two():\n    pass\n` },
  );
  expect(symbols).toEqual(['altered function one', 'added function two']);
});

it.each([
  [
    'py',
    (call) => `def bill(order):\n${'    step()\n'.repeat(20)}    if order:\n        ${call}\n`,
    'def late_fee(\n    days,\n):\n    return 111\n',
    'def bill(order):',
  ],
  [
    'c',
    (call) =>
      `int bill(int order)\n{\n${'  step();\n'.repeat(20)}#ifdef X\n  if (order) {\n    ${call};\n  }\n#endif\n}\n`,
    'int late_fee(int days)\n{\n  return 111;\n}\n',
    'int bill(int order)',
  ],
])(
  "shows a far call under its function's header, and a definition to its end, in .%s",
  async (ending, caller, definition, header) => {
    const before = {
      [`a.${ending}`]: `${definition}\n${definition.replace('late_fee', 'NEXT')}`,
      [`b.${ending}`]: caller('late_fee(1)'),
    };
    const asCaller = await study(before, { [`a.${ending}`]: before[`a.${ending}`].replace('111', '222') });
    expect(asCaller.text).toContain(` 1| ${header}\n@@`);
    const asCallee = await study(before, { [`b.${ending}`]: caller('late_fee(2)') });
    expect(asCallee.text.replace(/^ \d\| |^###.*\n/gm, '')).toBe(definition.trimEnd());
  },
);

it('survives nesting that is thousands deep', async () => {
  const { symbols } = await study({}, { 'a.py': `TEXT = ${'"a" + '.repeat(5000)}"b"\n` });
  expect(symbols).toEqual(['added constant TEXT']);
});

describe('an incomplete investigation', () => {
  it.each([
    ['a language with no grammar', { 'tool.zig': 'const a = 1;\n' }, ['no grammar for its language']],
    ['changed lines that do not parse', { 'a.ts': 'export function ( {{ ]\n' }, ['the changed lines did not parse']],
    [
      'prose, data and configuration',
      { 'a.md': 'x\n', 'a.csv': 'x\n', 'a.yml': 'x: 1\n', LICENSE: 'x\n', '.gitignore': 'x\n' },
      [],
    ],
  ])('is decided for %s', async (_, after, gaps) => {
    expect((await study({ 'README.md': 'Hello\n' }, after)).gaps).toEqual(gaps);
  });

  const withScript = () => faultyRepo({}, { 'build.sh': 'make all\n' });

  it('is made up for by a search, even one that finds nothing', async () => {
    const model = await fakeModel(general(submit(), call('grep', { pattern: 'nowhere' }), submit()));
    const { receipt } = await review(withScript(), model);
    expect(model.requests[1].results[0]).toContain('no investigation');
    expect([receipt.verdict, receipt.investigation.gaps]).toEqual([
      'approve',
      ['build.sh: no grammar for its language'],
    ]);
  });

  it.each([
    ['a failed read', [call('read_file', { path: 'missing.sh' }), submit()]],
    ['a listing', [call('find_files', { pattern: '*' }), submit()]],
  ])('is not made up for by %s', async (_, replies) => {
    const { receipt } = await review(withScript(), await fakeModel(general(...replies)));
    expect([receipt.verdict, passes(receipt)]).toEqual(['incomplete', ['general failed']]);
  });

  it('is not made up for by a read whose result the model has yet to see', async () => {
    const model = await fakeModel(
      general({ calls: [['read_file', { path: 'build.sh' }], ...submit().calls] }, submit()),
    );
    await review(withScript(), model);
    expect(model.requests[1].results[1]).toContain('no investigation');
  });
});
