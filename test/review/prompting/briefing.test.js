import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { intentOf } from '../../../src/review/evidence/intent.ts';
import { investigate, partsOf } from '../../../src/review/evidence/investigation.ts';
import { relatedCode } from '../../../src/review/evidence/leads/excerpts.ts';
import { relatedTests } from '../../../src/review/evidence/related-tests.ts';
import { historyNotes } from '../../../src/review/prompting/briefing-sections.ts';
import { changeOf } from '../../support/change.js';
import { numberedLines } from '../../support/fixtures.js';
import { Repo } from '../../support/repo.js';

const ROOM = { total: 20_000, surroundings: 8000, leads: 8000 };
const steps = (lines, indent = '  ') => numberedLines(lines, (n) => `${indent}step(${n});`);
const study = async (repo, request) => investigate(await changeOf(repo, request));

/** The related code for an edit that replaces `from` with `to` in the first of the files. */
async function relatedTo(files, from, to, room = ROOM) {
  const [[path, text]] = Object.entries(files);
  const investigation = await study(Repo.of(files, { [path]: text.replace(from, to) }));
  return (await relatedCode(investigation, partsOf(investigation), room)).text;
}

describe('related code', () => {
  const long = `#ifdef USE_TLS\n${'\n'.repeat(60)}int send_all(int fd)\n{\n  if(fd < 0)\n    return EARLY;\n${steps(150)}  free(buf);\n${steps(10)}}\n#else\nint other;\n#endif\n`;

  it('holds the whole of a long function, and the conditions for compiling it', async () => {
    const text = await relatedTo({ 'a.c': long }, 'free(buf)', 'keep(buf)');
    for (const line of ['1| #ifdef USE_TLS', '#else', 'int send_all', 'step(1);', 'step(75);'])
      expect(text).toContain(line);
    expect(text).not.toContain('int other');
  });

  it('keeps the signature and the exits where room is short and the cleanup changed', async () => {
    const text = await relatedTo({ 'a.c': long }, 'free(buf)', 'keep(buf)', { ...ROOM, surroundings: 800 });
    for (const line of ['int send_all', 'if(fd < 0)', 'return EARLY']) expect(text).toContain(line);
    expect(text).not.toContain('step(75);');
  });

  it("gives a long callee's comment and exits, from its body and not its prototype", async () => {
    const text = await relatedTo(
      {
        'a.c': '#include "io.h"\nvoid run(void)\n{\n  old();\n}\n',
        'io.h': 'int read_all(int PROTOTYPE);\n',
        'io.c': `/* Negative on failure. */\nint\nread_all(int fd)\n{\n${steps(60)}  if(late)\n    return -2;\n  return 0;\n}\n`,
      },
      'old()',
      'read_all(1)',
    );
    for (const line of ['Negative on failure', 'if(late)', 'return -2']) expect(text).toContain(line);
    expect(text).not.toMatch(/PROTOTYPE|step\(30\)/);
  });

  it('says what a removed call did, from the base where another unit deletes it', async () => {
    const files = {
      'a.py': 'from b import check_quota\ndef save():\n    check_quota()\n    write()\n',
      'b.py': 'def check_quota():\n    raise Full\n',
    };
    expect(await relatedTo(files, '    check_quota()\n', '')).toContain(' 2|     raise Full');
    const investigation = await study(Repo.of(files, { 'a.py': 'def save():\n    write()\n', 'b.py': 'pass\n' }));
    const { text } = await relatedCode(investigation, partsOf(investigation).slice(0, 1), ROOM);
    expect(text).toContain('-2|     raise Full');
  });

  it('follows a field that is no longer written, and no namesake on another holder', async () => {
    const text = await relatedTo(
      {
        'a.c': 'void reset(void)\n{\n  data->req.done = 0;\n  go();\n}\n',
        'reader.c': 'int f(void)\n{\n  return data->req.done;\n}\n',
        'writer.c': 'void g(void)\n{\n  data->req.done = 1;\n}\n',
        'other.c': 'int h(void)\n{\n  return timer.done;\n}\n',
      },
      '  data->req.done = 0;\n',
      '',
    );
    expect(text.match(/^###.*/gm).sort()).toEqual(['### reader.c (reads `done`)', '### writer.c (writes `done`)']);
  });

  it('shows what sets the field that a removed condition tested', async () => {
    const text = await relatedTo(
      {
        'a.py': 'def send(job):\n    if job.is_paused: return\n    go()\n',
        'b.py': 'def halt(j):\n    j.is_paused = True\n',
      },
      '    if job.is_paused: return\n',
      '',
    );
    expect(text).toContain('### b.py (writes `is_paused`)');
  });

  it('follows an import to the one definition that a call means', async () => {
    const text = await relatedTo(
      {
        'a.py': 'from itertools import chain\nfrom b import load_all\nfrom c import other\ndef run_it():\n    old()\n',
        'b.py': 'def load_all():\n    MEANT\n',
        'c.py': 'def load_all():\n    NAMESAKE\ndef chain():\n    NAMESAKE\n',
      },
      'old()',
      'chain(load_all())',
    );
    expect(text.match(/[A-Z]{5,}/g)).toEqual(['MEANT']);
  });

  it("shows a subclass's and a sibling's constructor, and no stranger's", async () => {
    const type = (header, body) => `class ${header}:\n    def __init__(self):\n        ${body}\n`;
    const text = await relatedTo(
      {
        'a.py': type('Disk(Store)', 'one()'),
        'b.py': type('Store', 'PARENT'),
        'c.py': type('FastDisk(Disk)', 'CHILD'),
        'd.py': type('Cloud(Store)', 'SIBLING'),
        'e.py': type('Clock', 'STRANGER'),
      },
      'one()',
      'two()',
    );
    expect(text.match(/[A-Z]{5,}/g).sort()).toEqual(['CHILD', 'PARENT', 'SIBLING']);
  });

  it('leaves out namesakes of everyday words, and lists of sources', async () => {
    const text = await relatedTo(
      {
        'src/a.rs': 'pub fn paint(n: Option<u8>) {\n    old();\n}\n',
        'src/key.rs': 'impl Key {\n    pub fn is_some(&self) -> bool { true }\n}\n',
        'src/style.rs': 'fn f(s: Style) {\n    let paint = s.paint;\n}\n',
        'src/main.rs': 'fn main() {\n    a::paint(None);\n}\n',
        'Makefile.inc': 'SOURCES = \\\n  src/a.rs \\\n  src/key.rs\n',
      },
      'old()',
      'n.is_some()',
    );
    expect(text.match(/^###.*/gm)).toEqual(['### src/main.rs (uses `paint`)']);
  });

  it('takes no word in a string or a comment for a use or an alias', async () => {
    const text = await relatedTo(
      {
        'src/app.js': 'export function main() {\n  old();\n}\n',
        'src/help.js': "import { other } from './app.js';\nexport const url = 'https://example.com/blob/main/a.md';\n",
        'src/notes.js': '// Treat main as done\nexport const x = done();\n',
        'src/start.js': "import { main as begin } from './app.js';\nbegin();\n",
      },
      'old()',
      'next()',
    );
    expect(text.match(/^### \S+/gm)).toEqual(['### src/start.js']);
  });
});

describe('the stated intent', () => {
  it('keeps to the commits of the files at hand where not all fit, masked as one text', async () => {
    const repo = Repo.of({ 'a.js': '1\n', 'b.js': '1\n' }, { 'c.js': '1\n' });
    const secret = 'q8Zr2mXv7Lp4';
    const messages = { 'a.js': `Rework a\n\npassword = "${secret}"\n${'More. '.repeat(50)}`, 'b.js': `Drop ${secret}` };
    for (const [path, message] of Object.entries(messages)) {
      repo.write({ [path]: '2\n' });
      repo.git('commit', '-qam', message);
    }
    const intentFor = await intentOf(await changeOf(repo), 'Why');
    expect(await intentFor(['b.js'], 100)).toBe('Why\n\nDrop [MASKED_SECRET]');
    expect(await intentFor(['b.js'], 1000)).toMatch(/Rework a.*Drop/s);
  });
});

describe('history', () => {
  const notesOn = async (repo, request) => {
    const investigation = await study(repo, request);
    return historyNotes(investigation, partsOf(investigation));
  };
  const source = (guard) => `def pay(n):\n${guard}    return charge(n)\n`;
  const GUARD = '    if n < 0: raise Refused\n';

  function withFix(message, others = {}) {
    const repo = Repo.empty();
    repo.commit({ 'pay.py': source(''), ...others }, 'Start');
    const fix = repo.commit({ 'pay.py': source(GUARD), '.env': null }, message);
    repo.git('checkout', '--quiet', '-b', 'feature');
    return { repo, fix };
  }

  it('names the fix whose line is removed, masked by the secrets of its time, and nothing after the head', async () => {
    const secret = ['kq7Zr2', 'Lw9xT4', 'mB6vYc'].join('');
    const { repo, fix } = withFix(`Fix refunds\n\n## Sent with ${secret}`, { '.env': `API_TOKEN=${secret}\n` });
    const head = repo.commit({ 'pay.py': source('') });
    repo.commit({ 'pay.py': source(GUARD) }, 'Fix it again');
    expect(await notesOn(repo, { base: 'main', head })).toEqual([
      expect.stringMatching(
        new RegExp(
          `^pay.py: removed line 2 came from the fix ${fix.slice(0, 10)}.*\\n> Fix refunds ## Sent with \\[MASKED_SECRET]$`,
        ),
      ),
    ]);
  });

  it('says nothing of a line that only moves, or of the commit at which a shallow clone ends', async () => {
    const { repo } = withFix('Fix refunds');
    repo.commit({
      'pay.py': `def check(n):\n    while n:\n    ${GUARD}\n${source('')}`.replace('def pay', 'def pay_now'),
    });
    expect(await notesOn(repo)).toEqual([]);
    repo.commit({ 'pay.py': source('') });
    expect(await notesOn(repo)).toHaveLength(1);
    expect(await notesOn(repo.clone('--depth=3'), { base: 'HEAD~2' })).toEqual([]);
  });

  it('names a file that usually changes with a changed one', async () => {
    const repo = Repo.empty();
    for (const n of [1, 2, 3, 4]) repo.commit({ 'a.py': `A = ${n}\n`, 'é b.sql': `${n}\n`, [`once${n}`]: 'x' });
    repo.commit({ 'a.py': 'A = 5\n' });
    expect(await notesOn(repo, { base: 'HEAD~' })).toEqual([
      'é b.sql is unchanged, though it changed in 4 of 4 recent commits to a.py',
    ]);
  });

  it('names a lock file that is left behind by a dependency, and not by a script', async () => {
    const manifest = (version, test) => JSON.stringify({ scripts: { test }, dependencies: { ms: version } }, null, 2);
    const repo = Repo.of(
      { 'app/package.json': manifest('1', 'a'), 'yarn.lock': '' },
      { 'app/package.json': manifest('1', 'b') },
    );
    expect(await notesOn(repo)).toEqual([]);
    repo.commit({ 'app/package.json': manifest('2', 'b') });
    expect(await notesOn(repo)).toEqual(['app/package.json changes dependencies, and yarn.lock is unchanged']);
    repo.commit({ 'yarn.lock': '# new\n' });
    expect(await notesOn(repo)).toEqual([]);
  });
});

it('gives a command that runs the tests of the changed code, whatever their names hold', async () => {
  const test = (name, value) =>
    `import assert from 'node:assert';\nimport test from 'node:test';\nimport { lateFee } from './fee.mjs';\ntest('${name}', () => assert.equal(lateFee(), ${value}));\n`;
  const repo = Repo.of(
    {
      'my app/package.json': '{ "scripts": { "test": "node --test" } }',
      'my app/fee.mjs': 'export const lateFee = () => 1;\n',
      "my app/it's $HOME.test.mjs": test('charges two', 2),
      'my app/other.test.mjs': 'throw new Error();\n',
    },
    { 'my app/fee.mjs': 'export const lateFee = () => 2;\n' },
  );
  const runs = await relatedTests(await study(repo));
  expect(runs.map(({ paths }) => paths)).toEqual([["my app/it's $HOME.test.mjs"]]);
  // A name that starts with a dash must not pass for an option.
  expect(runs[0].command).toContain("'./it");
  expect(execFileSync('sh', ['-c', runs[0].command], { cwd: repo.dir, env: repo.env }).toString()).toContain(
    'charges two',
  );
});
