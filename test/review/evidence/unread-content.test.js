import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../../src/infra/config/parse.ts';
import { repositoryConfig } from '../../../src/infra/config/schema.ts';
import { commitMessages, openRepository } from '../../../src/infra/git/repository.ts';
import { decodePath } from '../../../src/infra/git/tree.ts';
import { omittedFromWorktree } from '../../../src/infra/git/unsnapshotted.ts';
import { pageText } from '../../../src/pulls/read/page-text.ts';
import { decodeText } from '../../../src/util/encoding.ts';
import { spelledOut } from '../../../src/util/text.ts';
import { changeOf } from '../../support/change.js';
import { cli, review, statuses } from '../../support/cli.js';
import { fakeModel, general, submit } from '../../support/model.js';
import { Repo } from '../../support/repo.js';
import { Reviewer } from '../../support/reviewer.js';

const bytes = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const lfs = (digit) => `version https://git-lfs.github.com/spec/v1\noid sha256:${digit.repeat(64)}\nsize 12\n`;
const reviewOf = async (before, after, options) => (await Reviewer.of(Repo.of(before, after))).review(options);
const lookingUp = (...calls) => ({ script: general({ calls }, submit()) });

describe('different bytes', () => {
  it('never look the same, in content or in a name', () => {
    const pieces = [
      'a',
      '\xe9',
      '\xc3',
      '\xa9',
      '\xef\xbf\xbd',
      '\0',
      '\xe2\x80\x8b',
      '<0xE9>',
      '<U+200B>',
      '<U+003C>',
      '<',
      '0xE9>',
      '\\xe9',
      '\\x5c',
      'xe9',
    ];
    const samples = fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 4 }), { seed: 1, numRuns: 20_000 });
    const inputs = [...new Set(samples.map((some) => some.join('')))];
    expect(new Set(inputs.map((one) => spelledOut(decodeText(bytes(one))))).size).toBe(inputs.length);
    expect(new Set(inputs.map(decodePath)).size).toBe(inputs.length);
  });

  it('show in the diff, read_file and grep, whatever the encoding', async () => {
    const { seen, requests, verdict } = await reviewOf(
      { 'ru.py': bytes('answer = "\xc4\xe0"\n'), 'wide.py': utf16('a = 1\r\nanswer = "Ċ"\r\n'), 'nul.js': '// \0\n' },
      {
        'ru.py': bytes('answer = "\xcd\xe5\xf2"\n'),
        'wide.py': utf16('a = 1\r\nanswer = "Нет"\r\n'),
        'nul.js': '// \0\nanswer();\n',
      },
      lookingUp(['read_file', { path: 'wide.py' }], ['grep', { pattern: 'answer' }]),
    );
    expect(seen).toContain('-1| answer = "<0xC4E0>"\n+1| answer = "<0xCDE5F2>"');
    expect(seen).toContain(' 1| a = 1\n-2| answer = "Ċ"\n+2| answer = "Нет"');
    const [read, found] = requests[1].results;
    expect(read).toContain('2| answer = "Нет"');
    expect(found.split('\n').slice(1).sort()).toEqual([
      'nul.js:2| answer();',
      'ru.py:1| answer = "<0xCDE5F2>"',
      'wide.py:2| answer = "Нет"',
    ]);
    expect(verdict).toBe('approve');
  });

  it('show where the change is invisible', async () => {
    const cases = {
      'bom.txt': ['a\n', '\ufeffa\n', 'now has a byte order mark'],
      'crlf.txt': ['a\n', 'a\r\n', 'now has CRLF line endings'],
      'mixed.txt': ['a\r\nb\nc\n', 'a\r\nb\r\nc\n', 'end in CRLF: none; added lines that end in CRLF: 2'],
      'end.txt': ['a\n', 'a', 'now has no final line break'],
      'order.txt': [utf16('a\n'), utf16('a\n').swap16(), 'now has the encoding UTF-16BE'],
      'marks.txt': ['ab\n', 'a\u202e\u200f\u200b\u200d\u{e0041}b\n', 'a<U+202E><U+200F><U+200B><U+200D><U+E0041>b'],
      'emoji.txt': ['a\n', '👩‍💻 ❤️ می‌شود\n', '+1| 👩‍💻 ❤️ می‌شود'],
    };
    const side = (at) => Object.fromEntries(Object.entries(cases).map(([path, all]) => [path, all[at]]));
    const { seen } = await reviewOf(side(0), side(1));
    for (const [, , shown] of Object.values(cases)) expect(seen).toContain(shown);
  });

  it('show in a commit message', async () => {
    const repo = Repo.of({ 'a.md': 'a\n' });
    const who = 'Test <test@example.com> 0 +0000';
    const [tree, parent] = repo.git('rev-parse', 'HEAD^{tree}', 'HEAD').split('\n');
    repo.write({ raw: bytes(`tree ${tree}\nparent ${parent}\nauthor ${who}\ncommitter ${who}\n\nSay \xc4\xe0\n`) });
    const id = repo.git('hash-object', '-w', '-t', 'commit', 'raw');
    expect(await commitMessages(await openRepository(repo.dir), parent, id, 5)).toEqual([
      { id, message: 'Say <0xC4E0>' },
    ]);
  });
});

describe('guidance and settings', () => {
  it('are read as UTF-16 and through links, or named in the summary', async () => {
    const { seen, summary } = await reviewOf(
      {
        'AGENTS.md': utf16('Money is in cents.\r\n'),
        'CLAUDE.md': { linkTo: 'alias/first.md' },
        alias: { linkTo: 'docs' },
        'docs/first.md': { linkTo: 'second.md' },
        'docs/second.md': '\ufeffTimes are in UTC.\n',
        'REVIEW.md': { linkTo: '../outside.md' },
        'a/AGENTS.md': Buffer.from('No mark\n', 'utf16le'),
        'a/CLAUDE.md': lfs('1'),
        'a/REVIEW.md': 'Long advice.\n'.repeat(5000),
      },
      { 'a/x.md': 'x\n' },
    );
    expect(seen).toContain('> Money is in cents.');
    expect(seen).toContain('> Times are in UTC.');
    for (const words of [
      'of REVIEW.md (it is a link',
      'a/AGENTS.md (it is full of NUL',
      'a/CLAUDE.md (it is only a Git LFS',
      'the end of a/REVIEW.md',
    ])
      expect(summary).toContain(words);
  });

  it('refuse a value in a legacy encoding, and not a comment', () => {
    const parse = (text) => parseConfig(repositoryConfig, bytes(text), 'config.yml').values;
    expect(parse('# caf\xe9\nexclude: [gen]\n')).toMatchObject({ exclude: ['gen'] });
    expect(() => parse('\nexclude: [caf\xe9]\n')).toThrow('config.yml:2: is not UTF-8');
  });
});

describe('pointers', () => {
  it('to code prevent approval, and the summary says so', async () => {
    const annexed = { linkTo: '.git/annex/objects/Xx/Yy/SHA256E-s1--ab.py/SHA256E-s1--ab.py' };
    const receipt = await reviewOf(
      { 'migrate.sql': lfs('1'), 'back.sql': lfs('3') },
      {
        'migrate.sql': lfs('2'),
        'back.sql': 'select 1;\n',
        'job.py': annexed,
        Makefile: '/annex/objects/SHA256E-s1--ab\n',
      },
    );
    expect(statuses(receipt)).toEqual({
      'migrate.sql': 'unreviewed',
      'job.py': 'unreviewed',
      Makefile: 'unreviewed',
      'back.sql': 'reviewed',
    });
    expect(receipt.coverage.files.at(-1).reason).toContain('Git LFS: only the pointer was read');
    expect(receipt.summary).toMatch(/^Only the pointer was read.*migrate\.sql/);
    expect(receipt.verdict).toBe('incomplete');
  });

  it('to an image are excluded', async () => {
    const receipt = await reviewOf({ 'logo.png': lfs('1') }, { 'logo.png': lfs('2'), 'a.md': 'a\n' });
    expect([receipt.verdict, statuses(receipt)]).toEqual(['approve', { 'a.md': 'reviewed', 'logo.png': 'excluded' }]);
  });
});

describe('--worktree', () => {
  it('does not approve over a new folder in which git init was run', async () => {
    const repo = Repo.of({ 'a.md': 'a\n' });
    repo.git('init', '--quiet', 'service');
    repo.write({ 'service/pay.py': 'pay()\n' });
    const model = await fakeModel();
    expect((await review(repo, model, '--worktree')).receipt.error).toContain('service (a git repository of its own');
    repo.write({ 'a.md': 'b\n' });
    const { code, receipt } = await review(repo, model, '--worktree');
    expect([code, statuses(receipt)]).toEqual([3, { 'a.md': 'reviewed', service: 'unreviewed' }]);
    const guarded = JSON.parse((await cli(repo, ['guard', '--worktree', '--json'])).stdout);
    expect(guarded).toMatchObject({ verdict: 'unknown', unknown: [{ path: 'service' }] });
  });

  it('names all that git does not add, and nothing else', async () => {
    const names = ['assumed', 'skipped', 'removed', 'same', 'sparse'];
    const repo = Repo.of(Object.fromEntries(names.map((name) => [name, 'a\n'])));
    const library = Repo.of({ 'lib.py': 'a\n' });
    for (const name of ['clean', 'dirty']) repo.git('clone', '--quiet', library.dir, name);
    repo.commit({});
    repo.git('clone', '--quiet', library.dir, 'nested');
    repo.git('update-index', '--assume-unchanged', 'assumed', 'removed', 'same');
    repo.git('update-index', '--skip-worktree', 'skipped', 'sparse');
    repo.write({ assumed: 'b\n', skipped: 'b\n', removed: null, sparse: null, 'dirty/new.py': 'b\n' });
    const omissions = await omittedFromWorktree(await openRepository(repo.dir), 'main');
    expect(omissions.map(({ path }) => path)).toEqual(['nested', 'dirty', 'assumed', 'removed', 'skipped']);
  });
});

describe("a pull request's description", () => {
  it.each([
    'Seen <!-- HIDDEN --> text',
    'Seen\n\n<!--\nHIDDEN\n\nHIDDEN\n-->',
    'Seen\n\n<!-- never closed HIDDEN',
    'Seen\n\n[//]: # (HIDDEN)\n[HIDDEN]: https://example.com "HIDDEN"',
    'Seen\n\n[^a]: HIDDEN',
    '[Seen](https://example.com/HIDDEN "HIDDEN") ![HIDDEN](x.png) [](HIDDEN)',
    '<div title="> HIDDEN">Seen</div>\n\n<?HIDDEN?>\n\n<![CDATA[HIDDEN]]>',
    'Seen <span hidden>HIDDEN</span>\n\n<script>HIDDEN</script>',
    '```js HIDDEN\nSeen\n```',
    '| Seen |\n| - |\n| a | HIDDEN |',
    'Seen \\`<!-- HIDDEN -->\\`',
  ])('drops what the page does not show of %j', (markdown) => {
    expect(pageText(markdown)).toContain('Seen');
    expect(pageText(markdown)).not.toContain('HIDDEN');
  });

  it('drops invisible characters, however they are written', () => {
    expect(pageText('<p>a\u{e0041}\u200b&#xE0042;\u{e0100}b</p>')).toBe('ab');
  });

  it('keeps a comment in code, and the look of a list', () => {
    expect(pageText('```\n<!-- a -->\n```\nUse `<!-- b -->` & 1 < 2\n\n- [x] done')).toBe(
      '```\n<!-- a -->\n```\n\nUse `<!-- b -->` & 1 < 2\n\n- [x] done',
    );
  });
});

describe('partial clones', () => {
  function cloneOf(...flags) {
    const origin = Repo.of({ 'src/a.py': 'a = 1\n', 'lib/b.py': 'b = 1\n' }, { 'src/a.py': 'a = 2\n' });
    origin.git('config', 'uploadpack.allowFilter', 'true');
    origin.git('config', 'uploadpack.allowAnySHA1InWant', 'true');
    return { origin, clone: origin.clone('--no-checkout', ...flags) };
  }

  it.each(['--filter=tree:0', '--filter=blob:limit=1', '--filter=tree:0 --depth=1 --no-single-branch'])(
    'fetch what %s left',
    async (flags) => {
      const { files, base } = await changeOf(cloneOf(...flags.split(' ')).clone, { base: 'main' });
      expect(files).toMatchObject([{ path: 'src/a.py', before: { text: 'a = 1\n' }, after: { text: 'a = 2\n' } }]);
      expect((await base.read('lib/b.py')).text).toBe('b = 1\n');
    },
  );

  it('name the cause and the remedy where the remote is gone', async () => {
    const { origin, clone } = cloneOf('--filter=tree:0');
    fs.rmSync(origin.dir, { recursive: true });
    await expect(changeOf(clone, { base: 'main' })).rejects.toThrow(/partial clone.*clone without --filter/);
  });
});
