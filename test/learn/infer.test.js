import { expect, it } from 'vitest';
import { run as mine } from '../../src/entry/cli/learning/mine.ts';
import { openRepository } from '../../src/infra/git/repository.ts';
import { evidenceOf } from '../../src/learn/case-evidence.ts';
import { givesAReason, isFix, revertsAFault } from '../../src/learn/mining/intents.ts';
import { numberedLines } from '../support/fixtures.js';
import { History, run } from './support.js';

const code = (...lines) => `def total(items):\n${lines.map((line) => `    ${line}\n`).join('')}`;
const [OLD, BAD, GOOD] = ['pass', 'return sum(items[1:]) / rate', 'return sum(items) / rate'];
const each = (names, content) => Object.fromEntries(names.split(' ').map((name) => [`${name}.py`, content]));

it('traces fixes and reverts to their offenders, and leaves out what shows no fault', async () => {
  const history = new History()
    .add('root', { ...each('a b c d e f g h i j k', code(OLD)), 'old.py': code(BAD) })
    .wait(800)
    .add('bad', each('a c d e f g j', code(BAD)))
    .add('renamed', { 'a.py': null, 'src/a.py': code(BAD) })
    .add('shifts', { 'src/a.py': `import os\n\n${code(BAD)}`.replaceAll('    ', '\t') })
    .add('fix', { 'src/a.py': `import os\n\n${code(GOOD)}`.replaceAll('    ', '\t') }, 'fix: count the first item')
    .add('risky', { 'b.py': code('return cache[items]') }, 'Cache totals')
    .add('revert', { 'b.py': code(OLD) }, 'Revert "Cache totals"\n\nThis reverts commit :risky.')
    .add('comment', { 'c.py': code('"""Sums."""', `${BAD}  # In cents`), 'c.md': 'Sums.\n' }, 'Fix total')
    .add('layout', { 'd.py': code('return sum(', '    items[1:],', ') / rate') }, 'Fix total')
    .add('feature', { 'e.py': code(...numberedLines(12, (n) => `step(${n})`).split('\n'), GOOD) }, 'Fix total')
    .add('renames', { 'f.py': code(BAD.replace('rate', 'ratio')) }, 'Use the ratio')
    .add('inherited', { 'f.py': code(GOOD.replace('rate', 'ratio')) }, 'Fix total')
    .add('moves', { 'g.py': code(OLD), 'h.py': code(BAD) }, 'Put it in h')
    .add('moved', { 'h.py': code(GOOD) }, 'Fix total')
    .add('huge', { 'i.py': code(BAD), 'big.py': numberedLines(1200) })
    .add('afterHuge', { 'i.py': code(GOOD) }, 'Fix total')
    .add('taste', { 'j.py': code(BAD.replace('sum', 'fsum')) }, 'fix(total): use fsum')
    .add('early', { 'k.py': code('return 1') }, 'Count one (#1)')
    .add('putOff', { 'k.py': code(OLD) }, 'Revert "Count one (#1)" (#2)')
    .add('again', { 'k.py': code('return 1') }, 'Count one (#3)')
    .add('ancient', { 'old.py': code(GOOD) }, 'Fix total')
    .flush();

  const bounded = await run(history.repo, mine, { fixes: 2, json: false });
  expect(bounded.text).toMatch(/^0 cases frozen.*Only the newest 2 of 11 fixes/s);

  const { cases, inference } = await run(history.repo, mine);
  const at = (path) => [{ path, startLine: 2, endLine: 2 }];
  expect(cases.map((one) => history.named(one)).sort((a, b) => a.fix.localeCompare(b.fix))).toMatchObject([
    { fix: 'fix', head: 'bad', link: 'traced', locations: at('a.py'), removed: at('a.py') },
    { fix: 'revert', head: 'risky', link: 'reverted', locations: at('b.py') },
  ]);
  const why = Object.fromEntries(inference.leftOut.map((one) => [history.named(one).fix, one.reason]));
  expect(why).toEqual({
    comment: expect.stringContaining('comments or layout'),
    layout: expect.stringContaining('comments or layout'),
    feature: expect.stringContaining('feature'),
    inherited: expect.stringContaining('reshaped'),
    moved: expect.stringContaining('reshaped'),
    taste: expect.stringContaining('no fault'),
    putOff: expect.stringContaining('nothing shows'),
    afterHuge: expect.stringContaining('too large'),
    ancient: expect.stringContaining('two years'),
  });

  const shallow = await run(history.repo.clone('--depth=18'), mine);
  expect(shallow.cases.map(({ link }) => link)).toEqual(['reverted']);
});

it('tells an extended line from a rewrapped one, and follows merges and CRLF', async () => {
  const crlf = (line) => code(line).replaceAll('\n', '\r\n');
  const history = new History()
    .add('root', { 'a.md': 'Start\n' })
    .add('bad', { 'a.py': code('last = len(items)'), 'b.py': code('f(a, b)'), 'c.py': crlf(BAD), 'd.py': code(BAD) })
    .add('extends', { 'a.py': code('last = len(items) - 1') }, 'fix: stay in the list')
    .add('wraps', { 'b.py': code('f(', '    a,', '    b,', ')') }, 'fix: total')
    .add('crlf', { 'c.py': crlf(GOOD) }, 'fix: remove an off-by-one\r\n\r\nIt skipped an item.\r\n')
    .add('side', { 'd.py': code(GOOD) }, 'fix: return the right total', { branch: 'side', from: 'bad' })
    .add('merge', { 'd.py': code(GOOD) }, 'Merge branch side', { merge: 'side' })
    .add('edge', { 'e.py': code(BAD) })
    .add('revert', { 'e.py': null }, 'Revert "Add edge"\n\nThis reverts commit :edge.')
    .flush();
  const { cases } = await run(history.repo, mine);
  const links = cases.map((one) => history.named(one)).map(({ fix, head }) => `${fix} ${head}`);
  expect(links.sort()).toEqual(['crlf bad', 'extends bad', 'revert edge', 'side bad']);
  expect((await run(history.repo.clone('--depth=2'), mine)).cases).toEqual([]);
});

it('wants one writer, a sign of a fault, and a rewrite that is recent', async () => {
  const history = new History()
    .add('root', each('a b c d e', code(OLD)))
    .add('bad', each('a b c', code('check(items)', 'log(items)', BAD)))
    .add('second', { 'a.py': code('check(items)', 'trace(all)', BAD) })
    .add('twoWriters', { 'a.py': code('verify(rate)', 'note(rate)', GOOD) }, 'Fix total')
    .add('untested', { 'b.py': code('check(items)', 'log(items)', GOOD) }, "Don't skip the first item")
    .add(
      'tested',
      { 'c.py': code('check(items)', 'log(items)', GOOD), 'tests/test_c.py': 'assert total([1])\n' },
      "Don't skip the first item",
    )
    .add('rewrite', each('d e', code(BAD)), 'Rewrite totals')
    .add('soon', { 'd.py': code(GOOD) }, 'Fix total')
    .wait(40)
    .add('late', { 'e.py': code(GOOD) }, 'Fix total')
    .flush();

  const { cases, inference } = await run(history.repo, mine);
  const links = cases.filter(({ fix }) => fix).map((one) => history.named(one));
  expect(Object.fromEntries(links.map(({ fix, head }) => [fix, head]))).toEqual({ tested: 'bad', soon: 'rewrite' });
  expect(Object.fromEntries(inference.leftOut.map((one) => [history.named(one).fix, one.reason]))).toEqual({
    twoWriters: expect.stringContaining('no one change'),
    untested: expect.stringContaining('nor a test'),
    late: expect.stringContaining('reshaped'),
  });
});

it('takes no test, warning switch or renaming for a fault', async () => {
  const tests = (line) => ({ 'test.c': `${line};\n`, 'Shop.Tests NET45/Cart.cs': `${line};\n` });
  const history = new History()
    .add('root', { ...each('a b', code(OLD)), ...tests('skip()') })
    .add('bad', { 'contest.py': code(BAD), 'lib.rs': '#![deny(unsafe_code)]\n', ...tests('check(1)') })
    .add('inTests', tests('check(2)'), 'fix: total')
    .add('warning', { 'lib.rs': '#![forbid(unsafe_code)]\n' }, 'fix: total')
    .add('plain', { 'contest.py': code(GOOD) }, 'fix: total')
    .add('renames', { 'a.py': code(BAD) }, 'Rename variables')
    .add('renamed', { 'a.py': code(GOOD) }, 'fix: total')
    .add('risky', { 'b.py': code(BAD), ...tests('check(3)') }, 'Skip one')
    .add('revert', { 'b.py': code(OLD), ...tests('check(2)') }, 'Revert "Skip one"\n\nThis reverts commit :risky.')
    .flush();

  const { cases, inference } = await run(history.repo, mine);
  const paths = cases.map((one) => [history.named(one).fix, one.locations.map(({ path }) => path)]);
  expect(Object.fromEntries(paths)).toEqual({ plain: ['contest.py'], revert: ['b.py'] });
  expect(Object.fromEntries(inference.leftOut.map((one) => [history.named(one).fix, one.reason]))).toEqual({
    inTests: expect.stringContaining('only tests'),
    warning: expect.stringContaining('settings'),
    renamed: expect.stringContaining('reshaped'),
  });
});

it('takes a revert that names no fault only while there are few other links', async () => {
  const history = new History().add('root', { 'a.py': code(OLD) });
  for (let n = 0; n <= 5; n++) {
    const reason = n < 5 ? '\n\nIt loses an item.' : '\n\nThe old way reads better.';
    history
      .add(`bad${n}`, { 'a.py': code(`return items[${n}:]`) })
      .add(`revert${n}`, { 'a.py': code(OLD) }, `Revert "Add bad${n}"${reason}`);
  }
  history.flush();

  const leftOut = async (fixes) =>
    (await run(history.repo, mine, { fixes })).inference.leftOut.map((one) => history.named(one).fix);
  expect(await leftOut(6)).toEqual(['revert5']);
  expect(await leftOut(5)).toEqual([]);
});

it('takes a fix that does not say what failed only with other signs, or while there are few surer links', async () => {
  const test = (name) => ({ [`tests/test_${name}.py`]: 'assert total([1])\n' });
  const steps = numberedLines(9, (n) => `step(${n})`)
    .trim()
    .split('\n');
  const history = new History().add('root', {
    ...each('old1 old2 back', code('check(items)', 'return 0')),
    'far.py': code(...steps),
  });
  for (let n = 0; n < 2; n++)
    history
      .add(`bad${n}`, { [`sure${n}.py`]: code(BAD) })
      .add(`sure${n}`, { [`sure${n}.py`]: code(GOOD) }, 'Fix total\n\nIt loses an item.');
  history
    .add('writes', each('new1 new2', code(BAD)))
    .add('edits', { ...each('old1 old2', code('check(items)', BAD)), 'far.py': code(...steps, BAD) })
    .add('breaks', { 'back.py': code('check(items)', 'return cache[items]') })
    .add('tested', { 'new1.py': code(GOOD), ...test('new1') }, 'Fix total')
    .add('bare', { 'new2.py': code(GOOD) }, 'Fix total')
    .add('amongOthers', { 'old1.py': code('check(items)', GOOD), ...test('old1') }, 'Fix total with one item')
    .add('symptom', { 'old2.py': code('check(items)', GOOD) }, 'Fix IndexError in total')
    .add('elsewhere', { 'far.py': code('lock()', 'wait()', ...steps, GOOD) }, 'Fix a crash')
    .add('restores', { 'back.py': code('check(items)', 'return 0') }, 'Fix total')
    .flush();

  const leftOut = async (fixes) =>
    (await run(history.repo, mine, { fixes })).inference.leftOut.map((one) => history.named(one).fix);
  expect(await leftOut(8)).toEqual(['elsewhere', 'amongOthers', 'bare']);
  expect(await leftOut(7)).toEqual(['elsewhere']);
  expect(await leftOut(3)).toEqual([]);
});

it('takes no new wording, name, version or import for a repair, nor the rest of a later change', async () => {
  const raise = (text) => code(`raise ValueError("${text}")`);
  const query = (operator) => code(`return db.run("select id from items where price ${operator} 0")`);
  const twice = (name) => code(`${name} = sum(items)`, `return ${name} / rate`);
  const go = (path) => `package shop\n\nimport (\n\t"${path}"\n)\n`;
  const history = new History()
    .add('root', { 'a.md': 'Start\n' })
    .add('bad', {
      ...{ 'a.py': raise('there is no items'), 'b.py': twice('Sum'), 'c.go': go('old/log'), 'd.py': query('>') },
      'f.py': '__version__ = "1.0.1"\n',
      'e.py': code('self.rate = rate', 'log(items)', 'return sum(items) / self.rate'),
    })
    .add('wording', { 'a.py': raise('there are no items.') }, 'Fix total')
    .add('name', { 'b.py': twice('amount') }, 'Fix total')
    .add('import', { 'c.go': go('new/log') }, 'Fix total')
    .add('version', { 'f.py': '__version__ = "1.0.2"\n' }, 'Fix total')
    .add('query', { 'd.py': query('>=') }, 'Fix total')
    .add('drops', { 'e.py': code('log(items)', 'return sum(items) / self.rate') })
    .add('rest', { 'e.py': code('log(items)', GOOD) }, 'Fix a crash')
    .flush();

  const { cases, inference } = await run(history.repo, mine);
  expect(cases.map((one) => history.named(one).fix)).toEqual(['query']);
  expect(Object.fromEntries(inference.leftOut.map((one) => [history.named(one).fix, one.reason]))).toEqual({
    wording: expect.stringContaining('wording'),
    version: expect.stringContaining('settings'),
    name: 'it only renames',
    import: expect.stringContaining('settings'),
    rest: 'it follows up a later change',
  });
});

it("shows a model that confirms a link the offender's message, the dates and where its code came from", async () => {
  const history = new History()
    .add('root', { 'old.py': code('audit(user)', BAD) })
    .add(
      'moves',
      { 'old.py': null, 'new.py': `${numberedLines(40)}${code(BAD.replace('rate', 'ratio'))}` },
      'Gather sums',
    )
    .add('fix', { 'new.py': code(GOOD) }, 'Fix total')
    .flush();
  const repository = await openRepository(history.repo.dir);
  const [base, head, fix] = ['root', 'moves', 'fix'].map((name) => history.ids[name]);
  const one = { base, head, fix, locations: [{ path: 'new.py', startLine: 42, endLine: 42 }] };
  const shown = async (exclude) =>
    (await evidenceOf(repository, one, { exclude, maxBytes: 12_000, withOrigin: true })).text;

  const text = await shown([]);
  expect(text).toMatch(/change is from \d{4}-.*> Gather sums.*Similar lines.*old\.py.*-3\|.*\/ rate/s);
  expect(text).not.toContain('audit');
  expect(await shown(['old.py'])).not.toContain('Similar lines');
});

it.each([
  ['This reverts commit 1a2b3c4, reversing\nchanges made to 5d6e7f8.', false],
  ['Reverts acme/shop#12\r\n\r\nChange-Id: I1a2b', false],
  ['Reverts acme/shop#12 since it hangs', true],
])('finds a reason for a revert in %j: %s', (body, wanted) => {
  expect(givesAReason({ subject: 'Revert', message: `Revert\n\n${body}` })).toBe(wanted);
});

it.each([
  ['It breaks uploads.', true],
  ["Uploads don't work with it.", true],
  ['Fixes #12', true],
  ['This issue can be ignored', false],
  ['* Revert "Fix a crash"\n\nThis reverts commit 1a2b3c4.', false],
])('finds a fault in the reason %j: %s', (body, wanted) => {
  expect(revertsAFault({ subject: 'Revert', message: `Revert\n\n${body}` })).toBe(wanted);
});

it.each([
  ['Bugfix release 1.3.2', false],
  ['fix: release the lock', true],
  ['Fix -Wshadow', false],
  ['Fix an implicit cast', false],
  ['Fix an incorrect cast', true],
  ['fix: add() drops the carry', true],
  ['fix: wrong total after an item is added', true],
  ['fix: wrong types', false],
  ['fix(client): send falsy bodies (#12)', true],
  ['ws: keep the mask\n\nReported-by: A user', true],
  ['Close the file\n\nFixes #12', true],
  ['fix(client): support custom params', false],
  ['docs: fix the order', false],
  ['Fix a typo', false],
  ['Fix help text when a default is set', true],
  ['Fix a declaration\n\nFound by -Wdeclaration-after-statement', false],
  ['Fix the log spacing', false],
  ['Fix a crash in logging', true],
  ['Fix the order in ``style()``', true],
  ['Fix the order and add a test', true],
  ['Fixed a bug that the last commit introduced', true],
  ['Use a prefix', false],
])('takes %j for a fix: %s', (message, wanted) => {
  expect(isFix({ subject: message.split('\n')[0], message })).toBe(wanted);
});
