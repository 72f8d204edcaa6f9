import { expect, it } from 'vitest';
import { grep } from '../../../src/review/tools/grep.ts';
import { changeOf } from '../../support/change.js';
import { githubToken, numberedLines } from '../../support/fixtures.js';
import { Repo } from '../../support/repo.js';

async function grepIn(before, after) {
  const tool = grep(await changeOf(Repo.of(before, after)));
  return async (input) => (await tool.run(tool.schema.parse(input), 8000)).text;
}

it('searches the base, masked like the head', async () => {
  const before = { 'old/a.js': `lock('${githubToken()}');\n`, '.env': 'lock=1\n' };
  const search = await grepIn(before, { 'old/a.js': null, '.env': null, 'b.js': 'lock();\n' });
  expect(await search({ pattern: 'lock' })).toBe('Matches for lock\nb.js:1| lock();');
  const text = await search({ pattern: 'lock', side: 'base' });
  expect(text).toMatch(/^Matches for lock \(base\)\nold\/a.js:1\| lock\(.*$/);
  expect(text).not.toContain(githubToken());
  expect(await search({ pattern: 'ghp_', side: 'base', path: 'old' })).toMatch(/^No matches/);
});

it('caps the context at 40 lines', async () => {
  const search = await grepIn({ 'a.txt': numberedLines(200) }, { 'b.md': 'x\n' });
  const rows = (await search({ pattern: 'line 100$', context: 500 })).split('\n');
  expect([rows[2], rows.at(-1)]).toEqual([' 60| line 60', ' 140| line 140']);
});
