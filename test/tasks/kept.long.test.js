import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { checkoutAt } from '../../src/app/dashboard.ts';
import { openRepository } from '../../src/infra/git/repository.ts';
import { openLocalStore } from '../../src/infra/store/sqlite.ts';
import { Repo } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';
import { commandsIn, crew, project, subjects, work } from './support.js';

needsSandbox();

const IGNORED = { '.gitignore': 'lib/\n*.local\ndeps/\ntarget/\n' };
const MONEY = { 'lib/money.py': 'CENTS = 100\n', 'app.py': 'from lib.money import CENTS\n' };

async function waiting({ config, arrange, rounds = [work({ 'new.md': 'New\n' })] } = {}) {
  const [repo, model] = [project(config, IGNORED), await crew(rounds)];
  arrange?.(repo);
  const cp = commandsIn(repo, model);
  const task = await cp.run('Write it down');
  const git = (...args) => repo.git('-C', task.worktree, ...args);
  const put = (files) => repo.write.call({ path: (name) => path.join(task.worktree, name) }, files);
  return { repo, cp, task, git, put };
}

const textsIn = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => fs.lstatSync(path.join(folder, name)).isFile())
      .map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]),
  );

it('lands no code without the ignored file that it imports, unless the person overrules', async () => {
  const { repo, cp, task } = await waiting({ rounds: [work(MONEY)] });
  expect(task.cautions).toEqual([expect.stringContaining('will not land: lib/money.py')]);
  await expect(cp.approve(task.id)).rejects.toThrow('lib/money.py');
  const repository = await openRepository(repo.dir);
  const store = await openLocalStore(repository.commonDir);
  const onDashboard = checkoutAt(repository, store, { cwd: repo.dir }).approve(task.id, task.head);
  await expect(onDashboard.finally(() => store.close())).rejects.toThrow('lib/money.py');
  expect(subjects(repo)).toEqual(['Start']);
  const { state, kept } = await cp.approve(task.id, { overrule: true, head: task.head });
  expect([state, textsIn(kept)]).toEqual(['landed', { '1/lib/money.py': MONEY['lib/money.py'] }]);
});

it('runs the gates without an ignored file, and lands it once it is staged', async () => {
  const gates = [{ name: 'imports', run: 'test ! -e app.py || test -e lib/money.py' }];
  const { repo, cp, task, git } = await waiting({ config: { gates }, rounds: [work(MONEY)] });
  expect(task).toMatchObject({ state: 'stopped', reason: expect.stringContaining('imports') });
  git('add', '--force', 'lib/money.py');
  expect(await cp.resume(task.id)).toMatchObject({ state: 'awaiting_human', cautions: [] });
  expect(await cp.approve(task.id)).not.toHaveProperty('kept');
  expect(repo.git('show', 'main:lib/money.py')).toBe('CENTS = 100');
});

it('lands no cleanly rebased work that its only gate would fail', async () => {
  const gates = [{ name: 'links', run: 'test ! -e new.md || test -e notes.md' }];
  const { repo, cp, task } = await waiting({ config: { gates } });
  repo.git('mv', 'notes.md', 'moved.md');
  repo.git('commit', '--quiet', '--message', 'Move on');
  expect(await cp.approve(task.id)).toMatchObject({ state: 'stopped', reason: expect.stringContaining('links') });
  expect(subjects(repo)).toEqual(['Move on', 'Start']);
});

it.each(['approve', 'cancel'])(
  '%s keeps what neither git nor the setup can bring back, and no more',
  async (action) => {
    const setup = 'mkdir deps && echo A > deps/same.js && echo A > deps/patched.js && echo A > made.json';
    const { cp, task, put } = await waiting({ config: { setup } });
    const mine = { 'é notes.local': 'Mine\n', 'deps/patched.js': 'B\n', 'deps/added.js': 'C\n', 'made.json': 'D\n' };
    put({ ...mine, '__pycache__/a.pyc': '', 'target/CACHEDIR.TAG': '', 'target/debug/app': '' });
    fs.symlinkSync('/', `${task.worktree}/root.local`);
    const { kept, cautions } = await cp[action](task.id);
    expect(fs.readlinkSync(`${kept}/1/root.local`)).toBe('/');
    fs.unlinkSync(`${kept}/1/root.local`);
    expect([fs.existsSync(task.worktree), textsIn(`${kept}/1`)]).toEqual([false, mine]);
    expect(cautions).toEqual([expect.stringContaining(kept)]);
    fs.rmSync(kept, { recursive: true });
    expect((await cp.status(task.id)).cautions).toEqual([]);
  },
);

it('keeps the ignored files that a rebase writes over, and leaves the others in place', async () => {
  const { repo, cp, task, put } = await waiting({ rounds: [work({ 'notes.md': 'Ours\n' })] });
  const inWay = { 'same.local': 'A', 'folder.local': 'B', 'file.local/inner': 'C' };
  put({ ...inWay, 'apart.local': 'D' });
  repo.write({ 'same.local': '1', 'folder.local/inner': '2', 'file.local': '3' });
  repo.git('add', '--force', '.');
  repo.commit({ 'notes.md': 'Theirs\n' });
  const { state, kept } = await cp.approve(task.id);
  expect([state, textsIn(`${kept}/1`)]).toEqual(['awaiting_human', inWay]);
  put({ 'folder.local/other.local': 'E' });
  await cp.cancel(task.id);
  expect(textsIn(kept)).toMatchObject({
    '1/apart.local': 'D',
    '1/folder.local': 'B',
    '2/folder.local/other.local': 'E',
  });
});

it('shields files from a setup that runs again', async () => {
  const { cp, task, put } = await waiting({
    config: { setup: 'rm -f *.local && echo Made > made.local' },
    rounds: [work({ 'package-lock.json': '{}' }), work({ 'more.md': 'More\n' })],
  });
  put({ 'notes.local': 'Mine\n', 'made.local': 'Edited\n' });
  const { kept } = await cp.return(task.id, { note: 'Say more.' });
  expect(textsIn(task.worktree)).toMatchObject({ 'notes.local': 'Mine\n', 'made.local': 'Made\n' });
  await cp.approve(task.id);
  expect(textsIn(kept)).toEqual({ '1/made.local': 'Edited\n', '1/notes.local': 'Mine\n' });
});

it('keeps files when it makes the worktree anew after a failed setup', async () => {
  const { cp, task, put } = await waiting({ config: { setup: 'touch half; exit 1' } });
  fs.mkdirSync(task.worktree, { recursive: true });
  put({ 'clues.md': 'Mine\n' });
  expect(textsIn((await cp.resume(task.id)).kept)).toEqual({ '1/clues.md': 'Mine\n' });
});

it('keeps the files and commits of a submodule and of a nested repository', async () => {
  const library = Repo.empty();
  library.commit({ 'a.md': 'A\n' });
  const submodule = ['-c', 'protocol.file.allow=always', 'submodule', '--quiet'];
  const { repo, cp, task, git, put } = await waiting({
    arrange(repo) {
      repo.git(...submodule, 'add', library.dir, 'vendor');
      repo.git('commit', '--quiet', '--message', 'Add a submodule');
    },
  });
  git(...submodule, 'update', '--init');
  put({ 'vendor/a.md': 'Committed\n', 'nested/b.md': 'B\n', 'deps/clone/c.md': 'C\n' });
  for (const folder of ['nested', 'deps/clone']) git('-C', folder, 'init', '--quiet');
  for (const folder of ['vendor', 'nested', 'deps/clone']) {
    git('-C', folder, 'add', '.');
    git('-C', folder, 'commit', '--quiet', '--message', `In ${folder}`);
  }
  put({ 'vendor/loose.md': 'Uncommitted\n' });
  expect((await cp.approve(task.id)).cautions.join()).toContain('vendor/loose.md');
  const { state, kept } = await cp.approve(task.id);
  const last = (gitDir) => repo.git(`--git-dir=${kept}/1/${gitDir}`, '--work-tree=.', 'log', '-1', '--format=%s');
  expect([state, textsIn(kept)['1/vendor/loose.md']]).toEqual(['landed', 'Uncommitted\n']);
  expect(['modules/vendor', 'nested/_git', 'deps/clone/_git'].map(last)).toEqual([
    'In vendor',
    'In nested',
    'In deps/clone',
  ]);
});
