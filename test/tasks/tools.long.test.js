import fs from 'node:fs';
import { expect, it } from 'vitest';
import { githubToken, privateKey, randomLooking } from '../support/fixtures.js';
import { scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';
import { commandsIn, crew, project, work } from './support.js';

needsSandbox();

const write = (path, content = 'x\n') => ['write_file', { path, content }];
const edit = (path, old, replacement) => ['edit_file', { path, old, new: replacement }];
const sh = (command) => ['run_command', { command }];

/** Makes the calls in one reply, then hands in. */
async function calling(repo, calls) {
  const model = await crew([({ turn }) => (turn === 0 ? { calls } : work({ 'done.md': 'Done\n' }))]);
  const cp = commandsIn(repo, model);
  const task = await cp.run('Try the tools');
  const changed = repo.git('diff', '--name-status', 'main', task.head).replaceAll('\t', ' ').split('\n');
  return { cp, task, model, changed, results: model.of('implementer')[1].results };
}

it('keeps reads and writes in the worktree', async () => {
  const outside = scratch();
  fs.writeFileSync(`${outside}/file`, 'From outside\n');
  const repo = project({}, { out: { linkTo: outside }, 'link.md': { linkTo: `${outside}/file` }, 'src/a.md': 'A\n' });
  const refused = [
    ...[
      '../x',
      'src/../../x',
      `${outside}/x`,
      '~/x',
      '.git',
      '.GIT/config',
      'src/.git/config',
      'git~1/x',
      '.g\u200cit/x',
    ].map((path) => write(path)),
    ...['out/x', 'link.md', 'NOTES.md', 'SRC/b.md', 'notes.md/x', 'src', 'src\\b.md', 'a\0b'].map((path) =>
      write(path),
    ),
    edit('link.md', 'From', 'To'),
    ...['out/file', `${outside}/file`, '.git', '../git/config'].map((path) => ['read_file', { path }]),
  ];
  const { results, model, changed } = await calling(repo, [
    ...refused,
    ['read_file', { path: 'link.md' }],
    sh(`ln -s ${outside} made; cat link.md; echo planted > .git; echo x > ${outside}/x`),
    write('made/x'),
    write('/sandbox/work/src/b.md', 'Fresh\n'),
    ['grep', { pattern: 'Fresh' }],
  ]);
  expect(results.slice(0, refused.length).filter((text) => !text.startsWith('Error:'))).toEqual([]);
  expect(results.slice(-3)).toEqual([
    expect.stringContaining('link made'),
    'Wrote src/b.md, 1 line.',
    expect.stringContaining('src/b.md:1|'),
  ]);
  expect(model.seen).not.toContain('From outside');
  expect(fs.readdirSync(outside)).toEqual(['file']);
  expect(fs.readFileSync(`${outside}/file`, 'utf8')).toBe('From outside\n');
  expect(changed).toEqual(['A done.md', 'A made', 'A src/b.md']);
});

it('masks secrets in reads, output and the diff, and writes no mask', async () => {
  const [token, key] = [githubToken(), privateKey()];
  const repo = project(
    {},
    {
      'ci.md': `token = "${token}"\r\nretries = 1\r\n`,
      '.env': 'DB_PASSWORD=plainword\n',
      '.pgpass': 'db:5432:shop:me:otherword\n',
      'key.pem': key,
    },
  );
  const { cp, task, results, model } = await calling(repo, [
    write('ci.md', 'token = "[MASKED_SECRET]"\n'),
    edit('ci.md', 'retries = 1', '[MASKED_SECRET]'),
    sh('echo [MASKED_SECRET] > ci.md'),
    write('.env'),
    edit('ci.md', 'retries = 1\n', 'retries = 2\nwait = 3\n'),
    ['read_file', { path: 'ci.md' }],
    sh('cat c* .p*; cut -d= -f2 .e*; sed -n 3p k*'),
  ]);
  expect(results.map((text) => text.startsWith('Error:'))).toEqual([true, true, true, true, false, false, false]);
  expect(results[6].match(/\[MASKED_SECRET\]/g)).toHaveLength(4);
  expect(repo.git('show', `${task.head}:ci.md`)).toBe(`token = "${token}"\r\nretries = 2\r\nwait = 3`);
  const { diff } = await cp.diff(task.id);
  expect(diff).toContain(' token = "[MASKED_SECRET]"\r\n-retries = 1\r\n+retries = 2\r\n');
  for (const secret of [token, 'plainword', 'otherword', key.split('\n')[2]])
    expect(model.seen + diff).not.toContain(secret);
});

it('masks a committed secret that a command prints without naming it or its file', async () => {
  const secrets = [randomLooking('printed', 26), '9f86d081884c7d659a2feaa0c55ad015', 'letmein9'];
  const settings = ['API_TOKEN', 'WEBHOOK_SECRET', 'DB_PASSWORD'].map((name, at) => `${name} = "${secrets[at]}"\n`);
  const { results, model } = await calling(project({}, { 'lib/client.py': settings.join('') }), [
    sh('cut -d\\" -f2 lib/*'),
  ]);
  expect(results[0].match(/\[MASKED_SECRET\]/g)).toHaveLength(3);
  for (const secret of secrets) expect(model.seen).not.toContain(secret);
});

it('lets git run nothing that the work names, up to the landing', async () => {
  const marks = scratch();
  const repo = project(
    { setup: 'mkdir deps && echo 1 > deps/a && echo 2 >> notes.md' },
    { 'old/a.md': 'A\n', 'gone.md': 'G\n' },
  );
  const script = `#!/bin/sh\ntouch ${marks}/ran\ncat\n`;
  for (const [key, value] of Object.entries({
    'core.hooksPath': 'hooks',
    'core.fsmonitor': './hooks/post-merge',
    'filter.own.smudge': `touch ${marks}/smudge; cat`,
    'filter.own.clean': `touch ${marks}/clean; cat`,
  }))
    repo.git('config', key, value);
  const { cp, task, changed } = await calling(repo, [
    ...['post-merge', 'reference-transaction'].map((name) => write(`hooks/${name}`, script)),
    write('.gitattributes', '*.md filter=own\n'),
    sh(
      `chmod +x hooks/*; git init -q nested && git -C nested config core.fsmonitor 'touch ${marks}/nested' && echo N > nested/n.md`,
    ),
    sh('rm -r old gone.md; ln -s nested old; mkfifo pipe; mkdir __pycache__; echo > __pycache__/a.pyc; cat deps/a'),
  ]);
  expect(changed).toEqual([
    'A .gitattributes',
    'A done.md',
    'D gone.md',
    'A hooks/post-merge',
    'A hooks/reference-transaction',
    'A nested/n.md',
    'A old',
    'D old/a.md',
  ]);
  expect((await cp.approve(task.id)).state).toBe('landed');
  expect(fs.readdirSync(marks)).toEqual([]);
});
