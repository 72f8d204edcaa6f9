import { expect, it } from 'vitest';
import { readingTools } from '../../../src/review/evidence/tools.ts';
import { changeOf } from '../../support/change.js';
import { githubToken, numberedLines, privateKey, randomLooking } from '../../support/fixtures.js';
import { Repo } from '../../support/repo.js';

async function historyIn(repo, request) {
  const tool = readingTools(await changeOf(repo, request)).find(({ name }) => name === 'history');
  return async (input, maxBytes = 8000) => (await tool.run(tool.schema.parse(input), maxBytes)).text;
}

const withFifth = (text) => numberedLines(30, (n) => (n === 5 ? text : `line ${n}`));
const messagesIn = (text) => text.match(/(?<=^> ).+/gm);
const FIFTH = { startLine: 5, endLine: 5 };

function story(name = 'new.txt') {
  const repo = Repo.empty();
  repo.commit({ 'old.txt': withFifth('retry = 1'), 'gone.txt': 'guard\n' }, 'Start');
  repo.commit({ 'old.txt': withFifth('retry = 3') }, 'Retry thrice\n\nThe gateway drops two.');
  repo.commit({ 'old.txt': null, [name]: `${withFifth('retry = 3')}end\n` }, 'Rename');
  repo.git('checkout', '--quiet', '-b', 'feature');
  repo.commit({ [name]: `${withFifth('retry = 0')}end\n`, 'gone.txt': null }, 'Stop retrying');
  return repo;
}

it.each(['new.txt', 'né "w": 1.txt'])('follows lines across a rename to %s, and marks the change', async (path) => {
  const text = await (await historyIn(story(path)))({ path, ...FIFTH });
  expect(messagesIn(text)).toEqual(['Stop retrying', 'Retry thrice', 'The gateway drops two.', 'Start']);
  expect(text).toMatch(/part of this change\n> Stop retrying\n.*\n-5\| retry = 3\n\+5\| retry = 0\n/);
  expect(text).toMatch(/before this change\n> Retry.*\nold.txt\n-5\| retry = 1\n\+5\| retry = 3\n/s);
});

it('shows nothing after the head, on its branch or on the base', async () => {
  const repo = story();
  const head = repo.git('rev-parse', 'HEAD');
  repo.commit({ 'new.txt': withFifth('retry = 9') }, 'Later fix');
  repo.git('checkout', '--quiet', 'main');
  repo.commit({ 'new.txt': withFifth('retry = 8') }, 'Later on main');
  const history = await historyIn(repo, { head });
  for (const side of ['head', 'base']) {
    const text = await history({ path: 'new.txt', side });
    expect(text).toContain('Retry thrice');
    expect(text).not.toMatch(/Later|retry = [89]/);
  }
});

it('tells of removed lines and files, and refuses lines that are not there', async () => {
  const history = await historyIn(story());
  expect(messagesIn(await history({ path: 'new.txt', side: 'base', ...FIFTH }))[0]).toBe('Retry thrice');
  expect(await history({ path: 'gone.txt' })).toMatch(/\(base\).*> Start\ngone.txt\n\+1\| guard$/s);
  expect(await history({ path: 'new.txt', startLine: 99 })).toContain('has no line 99');
});

it('starts with uncommitted work', async () => {
  const repo = story();
  repo.write({ 'new.txt': withFifth('retry = 7') });
  const text = await (await historyIn(repo, { snapshot: 'worktree' }))({ path: 'new.txt', ...FIFTH });
  expect(text).toMatch(/Not committed yet, part of this change\nnew.txt\n-5\| retry = 0\n\+5\| retry = 7\n.*Stop/s);
});

it('says what a shallow or a partial clone lacks', async () => {
  const repo = story();
  repo.git('config', 'uploadpack.allowFilter', 'true');
  const ask = async (flag) => (await historyIn(repo.clone(flag), { base: 'HEAD~1' }))({ path: 'new.txt', ...FIFTH });
  expect(await ask('--depth=2')).toMatch(/part of this change.*\+5\| retry = 0.*> Rename\n\[This clone is shallow/s);
  const partial = await ask('--filter=blob:none');
  expect(partial).toContain('partial clone');
  expect(messagesIn(partial)).toEqual(['Stop retrying', 'Rename']);
});

it('shows no secret that an old version, an old credential file or a message held', async () => {
  const [token, key, password] = [githubToken(), privateKey(), randomLooking('old', 14)];
  const repo = Repo.empty();
  repo.commit({ 'a.js': `${key}\nuse('${token}');\nopen('${password}');\n`, '.env': `DB_PASSWORD=${password}\n` });
  repo.commit({ 'a.js': 'clean\n', '.env': null }, `Drop ${token} and ${password}`);
  repo.commit({ '.env.local': numberedLines(9, (n) => `HOST${n}=inner-${n}`) }, 'Add settings');
  repo.commit({ '.env.local': null, 'hosts.txt': numberedLines(8, (n) => `HOST${n}=inner-${n}`) }, 'Publish');
  repo.git('checkout', '--quiet', '-b', 'feature');
  repo.commit({ '.env.test': 'A=1\n' });
  const history = await historyIn(repo);
  const text = await history({ path: 'a.js' });
  expect(text).toMatch(/> Drop .*use\(.*open\(/s);
  for (const secret of [token, password, key.split('\n')[2]]) expect(text).not.toContain(secret);
  expect(await history({ path: 'hosts.txt' })).toMatch(/> Add settings\n.env.local \[a credential file, withheld]$/);
  expect(await history({ path: '.env.test' })).toContain('is a credential file');
});

it('pages through every commit within its room', async () => {
  const repo = Repo.of({ 'a.txt': 'v\n' });
  for (let n = 1; n <= 8; n++) repo.commit({ 'a.txt': `v${n}\n` }, `Step ${n}`);
  const history = await historyIn(repo);
  const seen = [];
  for (let offset = 0; offset >= 0; ) {
    const text = await history({ path: 'a.txt', offset }, 500);
    expect(text.length).toBeLessThan(560);
    seen.push(...messagesIn(text));
    offset = Number(/offset=(\d+)/.exec(text)?.[1]);
  }
  expect(seen).toEqual([...[8, 7, 6, 5, 4, 3, 2, 1].map((n) => `Step ${n}`), 'Start']);
});
