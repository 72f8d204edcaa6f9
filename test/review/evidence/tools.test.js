import { describe, expect, it } from 'vitest';
import { readingTools } from '../../../src/review/evidence/tools.ts';
import { changeOf } from '../../support/change.js';
import { githubToken, numberedLines, privateKey } from '../../support/fixtures.js';
import { Repo } from '../../support/repo.js';

async function toolsFor(before, after = { 'changed.md': 'x\n' }) {
  const tools = readingTools(await changeOf(Repo.of(before, after)));
  return Object.fromEntries(tools.map((tool) => [tool.name, (input, maxBytes = 4000) => tool.run(input, maxBytes)]));
}

/** Follows a tool's own advice on how to go on, and returns every row that it gave. */
async function drain(tool, input, argument) {
  const { text } = await tool(input);
  expect(text.length).toBeLessThan(4200);
  const next = new RegExp(`go on with ${argument}=(\\d+)`).exec(text)?.[1];
  const rows = text.split('\n').filter((row) => !/^\[|^Matches/.test(row));
  return next ? [...rows, ...(await drain(tool, { ...input, [argument]: Number(next) }, argument))] : rows;
}

describe('read_file', () => {
  it('reads either side, and a renamed file by either name', async () => {
    const { read_file } = await toolsFor(
      { 'old.md': numberedLines(20) },
      { 'old.md': null, 'new.md': numberedLines(20).replace('line 2\n', 'two\n') },
    );
    const line = async (input) => (await read_file({ startLine: 2, endLine: 2, ...input })).text.split('\n')[1];
    expect(await line({ path: './new.md' })).toBe('2| two');
    expect(await line({ path: 'new.md', side: 'base' })).toBe('2| line 2');
    expect(await line({ path: 'old.md' })).toBe('2| line 2');
  });

  it('gives a long file in pages that leave nothing out', async () => {
    const { read_file } = await toolsFor({ 'long.md': numberedLines(1000) });
    const rows = (await drain(read_file, { path: 'long.md' }, 'startLine')).filter((row) => /^\d/.test(row));
    expect(`${rows.join('\n')}\n`).toBe(numberedLines(1000, (n) => `${n}| line ${n}`));
  });

  it('gives the rest of a long line', async () => {
    const { read_file } = await toolsFor({ 'min.js': `${'a'.repeat(1000)}tail\n` });
    expect((await read_file({ path: 'min.js' })).text).toContain('startLine=1 column=1001');
    expect((await read_file({ path: 'min.js', column: 1001 })).text).toMatch(/\n1\| tail$/);
  });

  it('stays inside the revision', async () => {
    const { read_file } = await toolsFor({ link: { linkTo: '/etc/passwd' }, 'src/a.md': 'x\n' });
    expect((await read_file({ path: 'link' })).text).toMatch(/a link.*\n1\| \/etc\/passwd$/);
    for (const path of ['/etc/passwd', '../../etc/passwd', '.git/config', 'src', 'link/x']) {
      expect((await read_file({ path })).ok).toBe(false);
    }
    expect((await read_file({ path: 'a.md' })).text).toContain('src/a.md');
  });
});

describe('grep', () => {
  it('scopes by file, folder or glob, and takes a name with brackets literally', async () => {
    const { grep } = await toolsFor({ 'a/i.ts': 'hit\n', 'a/[i].ts': 'hit\n', 'b/c.py': 'hit\n' });
    const paths = async (path) => (await grep({ pattern: 'h(i|o)t', path })).text.match(/^\S+(?=:1)/gm);
    expect(await paths('a/[i].ts')).toEqual(['a/[i].ts']);
    expect(await paths('a/')).toEqual(['a/[i].ts', 'a/i.ts']);
    expect(await paths('*.py')).toEqual(['b/c.py']);
    expect((await grep({ pattern: 'hit', path: 'nowhere' })).ok).toBe(false);
  });

  it('tells no match from a bad pattern, and takes no pattern for an option', async () => {
    const { grep } = await toolsFor({ 'a.md': 'use --help or Port 80\r\n' });
    expect(await grep({ pattern: 'absent' })).toEqual({ ok: true, text: 'No matches for absent' });
    expect((await grep({ pattern: 'f(' })).ok).toBe(false);
    for (const pattern of ['--help', '80$', String.raw`(?i)(?:port) \d[\d]`])
      expect((await grep({ pattern })).text).toContain('a.md:1|');
  });

  it('gives context, and source before data', async () => {
    const { grep } = await toolsFor({ 'a/testdata/book.txt': 'needle\n', 'z.go': 'one\n\tneedle\nthree\nfour\n' });
    const { text } = await grep({ pattern: 'needle', context: 1 });
    expect(text).toBe(
      'Matches for needle\nz.go:2\n 1| one\n 2| \tneedle\n 3| three\na/testdata/book.txt:1\n 1| needle',
    );
  });

  it('shows each line once where the context of matches overlaps', async () => {
    const { grep } = await toolsFor({ 'a.md': numberedLines(9), 'b.md': 'line 2\n' });
    const { text } = await grep({ pattern: ' [2389]', context: 1 });
    expect(text.replace(/\|.*/g, '').split(/\n ?/).slice(1).join(' ')).toBe('a.md:2,3 1 2 3 4 a.md:8,9 7 8 9 b.md:1 1');
  });

  it('pages through every match', async () => {
    const { grep } = await toolsFor({ 'long.md': numberedLines(300) });
    expect(new Set(await drain(grep, { pattern: '^line' }, 'offset')).size).toBe(300);
  });
});

it('find_files pages through every match', async () => {
  const { find_files } = await toolsFor(Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`db/${n}.sql`, ''])));
  expect(new Set(await drain(find_files, { pattern: '*.sql' }, 'offset')).size).toBe(250);
  expect(await find_files({ pattern: '*.go' })).toEqual({ ok: true, text: 'No files match.' });
});

describe('secrets', () => {
  it('returns nothing of a credential file, under its own name or a new one', async () => {
    const files = ['.env', 'app/.env.production', 'id_ed25519', 'tls/server.key'];
    const before = Object.fromEntries([...files, '.env.example'].map((path) => [path, `WORD=plainword in ${path}\n`]));
    const { read_file, grep } = await toolsFor(before, { '.env': null, 'settings.txt': before['.env'] });
    for (const path of [...files, 'settings.txt']) {
      expect(await read_file({ path })).toEqual({ ok: false, text: expect.stringContaining('withheld') });
    }
    expect((await grep({ pattern: 'plainword' })).text).toBe(
      'Matches for plainword\n.env.example:1| WORD=plainword in .env.example',
    );
  });

  it('masks the middle of a key when only that is read', async () => {
    const key = privateKey();
    const { read_file } = await toolsFor({ 'keys.py': `KEY = """${key}"""\nafter = 1\n` });
    expect((await read_file({ path: 'keys.py', startLine: 3, endLine: 3 })).text).toMatch(/\n3\| \[MASKED_SECRET\]$/);
    expect((await read_file({ path: 'keys.py' })).text).toContain(`${key.split('\n').length + 1}| after = 1`);
  });

  it('does not let grep confirm a guess at a masked value', async () => {
    const token = githubToken();
    const { grep } = await toolsFor({ 'a.js': `const auth = '${token}';\n` });
    for (const escapeHatch of ['', '|MASKED', "|^';"]) {
      expect((await grep({ pattern: token.slice(0, 8) + escapeHatch })).text).toMatch(/^No matches/);
    }
    expect((await grep({ pattern: 'const auth.*' })).text).toBe(
      "Matches for const auth.*\na.js:1| const auth = '[MASKED_SECRET]';",
    );
  });
});
