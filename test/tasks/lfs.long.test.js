// With the real git-lfs as the person's filter, and as the judge of what we store.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { beforeEach, expect, it } from 'vitest';
import { withRepository } from '../../src/app/repository.ts';
import { hostFor } from '../../src/app/tasks/host.ts';
import { pointerText } from '../../src/infra/git/worktree/lfs.ts';
import { approve } from '../../src/tasks/actions.ts';
import { driveTask } from '../../src/tasks/drive.ts';
import { serve } from '../support/model.js';
import { Repo, scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';
import { commandsIn, crew, project, work } from './support.js';

needsSandbox();
const hasLfs = spawnSync('git', ['lfs', 'version']).status === 0;
beforeEach(({ skip }) => skip(!hasLfs, 'git-lfs is missing'));

const [OLD, TRACKED] = ['Old\0\r\nbytes', '*.bin filter=lfs diff=lfs merge=lfs -text\n'];
const oidOf = (content) => createHash('sha256').update(content).digest('hex');
const objectOf = (repo, content) => repo.path('.git/lfs/objects', oidOf(content).replace(/^(..)(..)/, '$1/$2/$&'));
const read = (repo, name) => fs.readFileSync(repo.path(name), 'utf8');
const running =
  (command) =>
  ({ turn }) =>
    turn ? work() : { calls: [['run_command', { command }]] };

function lfsProject(config, files = { '.gitattributes': TRACKED, 'a.bin': OLD, 'same.bin': 'Same' }) {
  const repo = project(config);
  repo.git('lfs', 'install');
  repo.commit(files, 'Add data');
  return repo;
}

async function doing(repo, ...commands) {
  const model = await crew(commands.map(running));
  const cp = commandsIn(repo, model);
  return { cp, model, task: await cp.run('Write it down') };
}

/** What somebody else gets. */
function cloneOf(repo, ...flags) {
  const copy = new Repo();
  copy.git('lfs', 'install', '--skip-repo');
  copy.git('clone', '--quiet', ...flags, `file://${repo.dir}`, '.');
  return copy;
}

it('gives commands and gates the content, and lands what was written, moved and edited by hand', async () => {
  const gates = [{ name: 'data', run: 'grep -qa More a.bin && test "$(cat moved.bin)" = Same' }];
  const repo = lfsProject({ setup: 'grep -qa Old a.bin', gates });
  const { task, cp, model } = await doing(
    repo,
    "git status --short; cat same.bin; printf More >> a.bin; mv same.bin moved.bin; printf New > 'é b.bin'; chmod +x é*; : > empty.bin",
  );
  expect(model.of('implementer')[1].results[0]).toBe('The command exited with status 0.\nSame');
  expect(task).toMatchObject({ state: 'awaiting_human', rounds: 1 });
  expect(task.cautions.join()).toContain('No reviewer read the new content of a.bin');
  expect(repo.git('-C', task.worktree, 'status', '--short')).toBe('');
  fs.writeFileSync(`${task.worktree}/mine.bin`, 'Mine');
  await cp.resume(task.id);
  repo.commit({ 'other.bin': 'Other' }, 'Move on');
  fs.utimesSync(repo.path('a.bin'), 1, 1);
  const landed = await cp.approve(task.id);
  expect([landed.state, landed.kept]).toEqual(['landed', undefined]);

  const expected = {
    'a.bin': `${OLD}More`,
    'moved.bin': 'Same',
    'é b.bin': 'New',
    'mine.bin': 'Mine',
    'empty.bin': '',
  };
  for (const checkout of [repo, cloneOf(repo)]) {
    expect(Object.keys(expected).map((name) => read(checkout, name))).toEqual(Object.values(expected));
    expect([checkout.git('status', '--short'), checkout.git('lfs', 'fsck')]).toEqual(['', 'Git LFS fsck OK']);
  }
  expect(repo.git('ls-tree', 'main', 'é b.bin')).toMatch(/^100755/);
});

it('lets a task begin to use LFS, in a store of another name, and take a file out of it', async () => {
  const repo = lfsProject({}, {});
  repo.git('config', 'lfs.storage', 'elsewhere');
  const { task, cp } = await doing(
    repo,
    `printf '${TRACKED}' > .gitattributes; printf New > a.bin`,
    'rm .gitattributes',
  );
  await cp.approve(task.id);
  expect([read(repo, 'a.bin'), repo.git('lfs', 'fsck')]).toEqual(['New', 'Git LFS fsck OK']);
  expect(repo.git('show', 'main:a.bin')).toContain(oidOf('New'));
  const { id, head } = await cp.run('Undo it');
  expect((await cp.approve(id, { head, overrule: true })).state).toBe('landed');
  expect([repo.git('show', 'main:a.bin'), read(repo, 'a.bin')]).toEqual(['New', 'New']);
});

it.each([
  ['cannot store a.bin', 'echo More >> a.bin'],
  ['a.txt would land as a bare pointer', 'mv a.bin a.txt'],
  ['no content here for the pointer in b.bin', `printf '${pointerText({ oid: oidOf('None'), size: 4 })}' > b.bin`],
  [
    'd/b.md would land as a bare pointer',
    'mkdir d; echo "*.md filter=lfs" > d/.gitattributes; echo .gitattributes > d/.gitignore; echo B > d/b.md',
  ],
])('stops beyond any approval, with a damaged object: %s', async (reason, command) => {
  const repo = lfsProject();
  fs.rmSync(objectOf(repo, OLD));
  fs.writeFileSync(objectOf(repo, OLD), 'x'.repeat(OLD.length));
  const { task, cp } = await doing(repo, command);
  expect(task).toMatchObject({ state: 'stopped', reason: expect.stringContaining(reason) });
  expect(task.events.map(({ text }) => text).join()).toContain('has not fetched a.bin');
  await expect(cp.approve(task.id, { head: task.head, overrule: true })).rejects.toThrow('is stopped');
});

it("overwrites no edit of the person's, and lands no conflict of pointers", async () => {
  const repo = lfsProject();
  const { task, cp } = await doing(repo, 'printf Ours > a.bin', 'echo Two >> notes.md', 'printf Both > a.bin');
  repo.write({ 'a.bin': 'Theirs' });
  expect([(await cp.approve(task.id)).state, read(repo, 'a.bin')]).toEqual(['stopped', 'Theirs']);
  repo.commit({}, 'Move on');
  expect((await cp.resume(task.id)).reason).toContain('cannot store a.bin');
  await cp.return(task.id, { note: 'Settle it.' });
  await cp.approve(task.id);
  expect([read(repo, 'a.bin'), repo.git('status', '--short')]).toEqual(['Both', '']);
});

it("obeys neither the task's .lfsconfig nor its hooks, at the landing", async () => {
  const [asked, marks] = [[], scratch()];
  const url = await serve((request) => asked.push(request.url) && { status: 404, body: '' });
  const repo = lfsProject();
  fs.rmSync(objectOf(repo, OLD));
  repo.git('config', 'core.hooksPath', 'hooks');
  repo.git(
    'config',
    'filter.lfs.process',
    `sh -c 'test ! -e .lfsconfig || touch ${marks}/ran; exec git-lfs filter-process'`,
  );
  const hook = `mkdir hooks; printf '#!/bin/sh\\ntouch ${marks}/hook\\n' > hooks/post-merge; chmod +x hooks/*`;
  const { task, cp } = await doing(
    repo,
    `printf '[lfs]\\nurl = ${url}\\n' > .lfsconfig; cp a.bin unfetched.bin; printf New > new.bin; ${hook}`,
  );
  expect((await cp.approve(task.id)).state).toBe('landed');
  expect([asked, fs.readdirSync(marks), read(repo, 'new.bin')]).toEqual([[], [], 'New']);
});

it('pushes the content before the branch of a pull request', async () => {
  const upstream = lfsProject({ tasks: { land: 'pull-request' } });
  const repo = cloneOf(upstream);
  const { task } = await doing(repo, "printf New > a.bin; printf '[lfs]\\nurl = file:///nowhere\\n' > .lfsconfig");
  // Started among the task's files.
  await withRepository({ cwd: task.worktree }, (opened) => {
    const host = { ...hostFor(opened, { cwd: repo.dir }), openPullRequest: async () => 'the address', say() {} };
    return driveTask(host, task.id, { action: approve });
  });
  expect(upstream.git('show', `${task.branch}:a.bin`)).toContain(oidOf('New'));
  expect(fs.readFileSync(objectOf(upstream, 'New'), 'utf8')).toBe('New');
});
