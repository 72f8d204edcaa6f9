import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { needsSandbox } from '../support/sandbox.js';
import { commandsIn, crew, project, started, subjects, work } from './support.js';

needsSandbox();

const write = (path, content) => ['write_file', { path, content }];
const sh = (command) => ['run_command', { command }];
/** Makes the calls, and hands in with the next reply. */
const calling =
  (...calls) =>
  ({ turn }) =>
    turn ? work({ 'new.md': 'New\n' }) : { calls };

/** A waiting task, with a person's hands in its worktree. `arrange` sets up the repository first. */
async function waiting({ config, files, arrange, round = work({ 'new.md': 'New\n' }) } = {}) {
  const [repo, model] = [project(config, files), await crew([round])];
  arrange?.(repo);
  const cp = commandsIn(repo, model);
  const task = await cp.run('Write it down');
  const git = (...args) => repo.git('-C', task.worktree, ...args);
  const put = (files) => repo.write.call({ path: (name) => path.join(task.worktree, name) }, files);
  /** Gives the names that landed. Only an edit needs a second approval. */
  async function land({ isEdited }) {
    if (isEdited) expect((await cp.approve(task.id)).state).toBe('awaiting_human');
    expect((await cp.approve(task.id)).state).toBe('landed');
    return repo.git('diff', '--name-only', 'main~', 'main').split('\n');
  }
  const stored = (name) => repo.git('show', `main:${name}`);
  return { repo, model, cp, task, git, put, land, stored, results: model.of('implementer')[1]?.results };
}

describe('what a task commits', () => {
  it('leaves out only what the setup made', async () => {
    const setup = `mkdir config venv && touch config/local.json config/é venv/pyvenv.cfg && git init -q clone
      mkdir many && cd many && seq 20000 | xargs touch`;
    const { put, land, results, task } = await waiting({
      config: { setup },
      round: calling(write('config/theirs.md', 'A\n'), write('config/é', 'B\n'), sh('touch venv/later clone/later')),
    });
    expect(results.slice(0, 2).map((text) => text.includes('not handed in'))).toEqual([false, true]);
    expect(fs.existsSync(`${task.worktree}/clone/.git`)).toBe(true);
    put({ 'config/mine.md': 'Mine\n', 'many/mine.md': 'Mine\n' });
    expect(await land({ isEdited: true })).toEqual(['config/mine.md', 'config/theirs.md', 'many/mine.md', 'new.md']);
  });

  it('follows what a person stages, commits and untracks', async () => {
    const { put, git, land, stored } = await waiting({
      config: { setup: 'echo Made > made.md' },
      files: { '.gitignore': '*.dat\n', 'old.dat': 'Old\n' },
      arrange: (repo) => repo.git('config', 'core.splitIndex', 'true'),
    });
    put({ 'committed.dat': 'A', 'staged.dat': 'B', 'meant.dat': 'C', 'ignored.dat': 'D', 'nested/a.md': 'E' });
    git('add', '--force', 'committed.dat');
    git('commit', '--quiet', '--message', 'By hand');
    for (const step of ['init --quiet', 'add .', 'commit --message Nested']) git('-C', 'nested', ...step.split(' '));
    git('add', '--force', 'staged.dat', 'made.md', 'nested');
    git('add', '--force', '--intent-to-add', 'meant.dat');
    git('rm', '--cached', 'old.dat');
    put({ 'staged.dat': 'Later' });
    expect((await land({ isEdited: true })).join(' ')).toBe(
      'committed.dat made.md meant.dat nested/a.md new.md old.dat staged.dat',
    );
    expect([stored('staged.dat'), stored('meant.dat')]).toEqual(['Later', 'C']);
  });

  it('takes no file that a sparse checkout hides for deleted', async () => {
    const { task, git, land } = await waiting({ files: { 'far/a.md': 'A\n', 'near/a.md': 'A\n' } });
    git('status');
    git('sparse-checkout', 'set', '--sparse-index', 'near');
    expect(fs.existsSync(`${task.worktree}/far`)).toBe(false);
    expect(await land({ isEdited: false })).toEqual(['new.md']);
  });

  it('refuses a write into a submodule, and keeps its pointer', async () => {
    const { results, land } = await waiting({
      arrange(repo) {
        repo.git('update-index', '--add', '--cacheinfo', `160000,${'a'.repeat(40)},vendor/é`);
        repo.git('commit', '--quiet', '--message', 'Add a submodule');
      },
      round: calling(write('vendor/é/src/a.md', 'A\n'), write('vendor/a.md', 'A\n')),
    });
    expect(results[0]).toMatch(/^Error:.*submodule/);
    expect(await land({ isEdited: false })).toEqual(['new.md', 'vendor/a.md']);
  });

  it.each([
    ['info/exclude', (repo) => repo.path('.git/info/exclude')],
    ['the default global file', (repo) => `${repo.env.HOME}/.config/git/ignore`],
    [
      'core.excludesFile',
      (repo) =>
        repo.git('config', '--global', 'core.excludesFile', '~/my "#ignores') || `${repo.env.HOME}/my "#ignores`,
    ],
  ])('neither shows nor lands what %s names', async (_, fileOf) => {
    const { repo, put, git, land, model } = await waiting();
    const file = fileOf(repo);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, '\ufeffprivate.md\r\nnotes.md');
    put({ 'private.md': 'For my eyes\n', 'notes.md': 'Tracked\n' });
    expect(git('status', '--short')).toBe(' M notes.md');
    expect(await land({ isEdited: true })).toEqual(['new.md', 'notes.md']);
    expect(model.seen).not.toContain('For my eyes');
  });
});

describe('line ends', () => {
  const [CRLF, LF] = ['a\r\nb', 'a\nb'];
  const attributes = (text) => (repo) => repo.commit({ '.gitattributes': text });

  it.each([
    ['core.autocrlf=true', (repo) => repo.git('config', '--global', 'core.autocrlf', 'true'), LF],
    ['core.autocrlf=input', (repo) => repo.git('config', 'core.autocrlf', 'input'), LF],
    ['text=auto', attributes('* text=auto\n'), LF],
    ['eol=crlf', attributes('*.bat text eol=crlf\n'), LF],
    ['info/attributes', (repo) => repo.write({ '.git/info/attributes': '*.bat text' }), LF],
    ['no setting', undefined, CRLF],
  ])('are stored as git would with %s', async (_, arrange, expected) => {
    const { put, git, land, stored } = await waiting({ arrange, round: work({ 'theirs.bat': CRLF }) });
    put({ 'committed.bat': CRLF, 'loose.bat': CRLF, 'binary.png': `\0${CRLF}` });
    git('add', 'committed.bat');
    git('commit', '--quiet', '--message', 'By hand');
    await land({ isEdited: true });
    expect(['theirs.bat', 'committed.bat', 'loose.bat'].map(stored)).toEqual([expected, expected, expected]);
    expect(stored('binary.png')).toBe(`\0${CRLF}`);
  });

  it('are no edit where git checked them out', async () => {
    const { task, git, land } = await waiting({ arrange: (repo) => repo.git('config', 'core.autocrlf', 'true') });
    fs.rmSync(`${task.worktree}/notes.md`);
    git('checkout', '--', 'notes.md');
    expect(fs.readFileSync(`${task.worktree}/notes.md`, 'utf8')).toBe('One\r\n');
    expect(await land({ isEdited: false })).toEqual(['new.md']);
  });

  it('stay in files that were committed with them, and follow the attributes as they are handed in', async () => {
    const { land, stored } = await waiting({
      files: { 'old.bat': CRLF, 'old.txt': CRLF },
      arrange(repo) {
        repo.write({ '.git/info/attributes': '*.bat text\n' });
        repo.git('config', 'core.autocrlf', 'input');
      },
      round: calling(
        write('fixture.txt', CRLF),
        sh('touch -d yesterday old.bat fixture.txt'),
        ['edit_file', { path: 'old.txt', old: 'b', new: 'b\nc' }],
        write('.gitattributes', 'fixture.txt -text\n'),
      ),
    });
    expect(await land({ isEdited: false })).toEqual(['.gitattributes', 'fixture.txt', 'new.md', 'old.txt']);
    expect([stored('fixture.txt'), stored('old.txt')]).toEqual([CRLF, `${CRLF}\r\nc`]);
  });
});

describe('a worktree that is off its branch', () => {
  const withRival = (repo) => {
    repo.git('switch', '--quiet', '--create', 'rival');
    repo.commit({ 'new.md': 'Rival\n' });
    repo.git('switch', '--quiet', 'main');
  };

  it.each([
    ['on another branch, rival', 'switch rival', 'switch -'],
    ['detached', 'switch --detach main', 'switch -'],
    ['on another branch, renamed', 'branch --move renamed', 'switch --create BRANCH'],
    ['in the middle of a rebase', 'rebase rival', 'rebase --abort'],
    ['in the middle of a merge', 'merge rival', 'merge --abort'],
  ])('is left alone while it is %s', async (words, away, back) => {
    const { repo, cp, task, git, put, land } = await waiting({ arrange: withRival });
    if (back.endsWith('--abort')) expect(() => git(...away.split(' '))).toThrow();
    else git(...away.split(' '));
    put({ 'mine.md': 'Mine\n' });
    const before = git('status', '--short');
    for (const action of [cp.approve, cp.resume, cp.cancel]) await expect(action(task.id)).rejects.toThrow(words);
    const kept = away.endsWith('renamed') ? 'renamed' : task.branch;
    expect([repo.git('rev-parse', kept), git('status', '--short')]).toEqual([task.head, before]);
    git(...back.replace('BRANCH', task.branch).split(' '));
    expect(await land({ isEdited: true })).toEqual(['mine.md', 'new.md']);
  });

  it('stops a round, keeps the implementer from its files, and goes on once it is back', async () => {
    let git;
    const switching = (request) => {
      if (request.turn === 0) git('switch', '--quiet', '--detach', 'main');
      return calling(write('stray.md', 'Stray\n'))(request);
    };
    const { repo, cp, task } = await started({
      rounds: [work({ 'new.md': 'New\n' }), switching, work({ 'more.md': 'More\n' })],
    });
    git = (...args) => repo.git('-C', task.worktree, ...args);
    const stopped = { state: 'stopped', reason: expect.stringContaining('detached'), head: task.head };
    expect(await cp.return(task.id, { note: 'Say more.' })).toMatchObject(stopped);
    expect(await cp.resume(task.id)).toMatchObject(stopped);
    expect([git('status', '--short'), subjects(repo, task.branch).length]).toEqual(['', 2]);
    git('switch', '--quiet', task.branch);
    const { head } = await cp.resume(task.id);
    expect(repo.git('diff', '--name-only', 'main', head)).toBe('more.md\nnew.md');
  });
});
