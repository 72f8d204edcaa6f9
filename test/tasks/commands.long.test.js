// What the implementer's commands find: the project's programs, and its history.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { openRepository } from '../../src/infra/git/repository.ts';
import { HistoryCopy } from '../../src/infra/git/worktree/history-copy.ts';
import { WorkFolder } from '../../src/infra/git/worktree/work-folder.ts';
import { Repo, scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';
import { commandsIn, crew, project, work } from './support.js';

needsSandbox();

/** In each round, runs the commands and then writes a file. Gives what they printed in the last. */
async function printed(repo, commands, flags) {
  const calls = commands.map((command) => ['run_command', { command }]);
  const rounds = ['a', 'b'].map((name) => (request) => (request.turn ? work({ [`${name}.md`]: 'New\n' }) : { calls }));
  const model = await crew(rounds);
  const cp = commandsIn(repo, model);
  const task = await cp.run('Write it down', flags);
  const results = () =>
    model
      .of('implementer')
      .at(-1)
      .results.map((text) => text.replace('The command exited with status 0.\n', ''));
  return { task, cp, model, results };
}

it("has the setup's Python and Node programs on the path, with the package managers offline", async () => {
  const setup = `python3 -m venv --without-pip .venv && mkdir -p node_modules/.bin &&
    printf '#!/bin/sh\\necho linted\\n' > node_modules/.bin/lint && chmod +x node_modules/.bin/lint`;
  const { results } = await printed(project({ setup }), [
    'python -c "import sys; print(sys.prefix)"',
    'cd /tmp && lint',
    'npm config get offline',
  ]);
  expect(results()).toEqual(['/sandbox/work/.venv', 'linted', 'true']);
});

it("shows the task's history and edits, and nothing else of the repository", async () => {
  const repo = project({}, { 'conf/.env': 'PIN=opensesame\n' });
  repo.commit({ 'conf/.env': null }, 'Remove the PIN');
  repo.git('remote', 'add', 'origin', 'https://me:in-the-config@example.com/shop');
  const other = repo.git('commit-tree', '-m', 'On another branch', 'main^{tree}');
  repo.git('update-ref', 'refs/counterproof/facts', other);
  repo.write({ 'notes.md': 'In the stash\n' });
  repo.git('stash');
  const { task, cp, model, results } = await printed(repo, [
    'git log --format=%s main; git diff --name-only main',
    'echo Two >> notes.md; git status --short; git blame -s notes.md | wc -l; git checkout -q HEAD notes.md; sed -i 2,9d notes.md',
    'git log -p -- conf',
    'git config core.fsmonitor x || git commit --allow-empty -m Mine || touch $(git rev-parse --git-dir)/x || echo Refused',
    'git config --list; git cat-file --batch-all-objects --batch; git for-each-ref; ls -R $(git rev-parse --git-dir)',
    'git init -q /tmp/own && git -C /tmp/own rev-parse --show-toplevel',
  ]);
  await cp.return(task.id, { note: 'Again.' });
  expect(results()).toEqual([
    'Remove the PIN\nStart\na.md',
    expect.stringMatching(/^ M notes.md\n2\n.*Read-only/),
    expect.stringContaining('-The content of this credential file is withheld.'),
    expect.stringMatching(/Refused$/),
    expect.stringContaining('Remove the PIN'),
    '/tmp/own',
  ]);
  for (const text of ['opensesame', 'in-the-config', 'On another branch', 'In the stash', 'counterproof/facts'])
    expect(model.seen).not.toContain(text);
});

it('masks a password that only the history still has', async () => {
  const files = { 'config.yml': 'password: opensesame\r\n', 'né b.sh': 'export DB_PASSWORD=abracadabra\n' };
  const repo = project({}, { ...files, 'uses.md': 'Type opensesame\n' });
  repo.commit({ 'config.yml': 'port: 80\n', 'né b.sh': null, 'uses.md': null }, 'Take the passwords out');
  const { model, results } = await printed(repo, ['git log -p', 'git show main~:config.yml']);
  expect(results()).toEqual([expect.stringContaining('-Type [MASKED_SECRET]'), 'password: [MASKED_SECRET]']);
  for (const text of ['opensesame', 'abracadabra']) expect(model.seen).not.toContain(text);
});

it('points git at the copy with no sandbox too', async () => {
  const repo = project();
  repo.git('branch', 'other');
  const { results, task } = await printed(repo, ['git branch'], { sandbox: false });
  expect(results()).toEqual([`* ${task.branch}\n  main`]);
});

it.each([
  ['a long history', [], 1, 'C\nB'],
  ['a shallow clone', ['--depth=1'], 9, 'C'],
  ['a partial clone', ['--filter=blob:none'], 9, 'C\nB\nA'],
])('copies what there is room for of %s', async (_, flags, maxCommits, log) => {
  const origin = Repo.empty();
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const head = [...'ABC'].map((name) => origin.commit({ 'a.md': name }, name)).at(-1);
  const repo = origin.clone(...flags);
  fs.rmSync(origin.dir, { recursive: true });
  const repository = await openRepository(repo.dir);
  const [objects, folder] = [new ObjectStore(repository), new WorkFolder(repository, scratch(), repo.dir)];
  await folder.init(head);
  const copy = new HistoryCopy(repository, scratch());
  await copy.update(objects, folder, { branch: 'task', head, base: head, maxCommits }).finally(() => objects.close());
  expect(repo.git(`--git-dir=${copy.path}`, 'log', '--format=%s')).toBe(log);
});
