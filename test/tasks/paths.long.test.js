import { expect, it, vi } from 'vitest';
import { withRepository } from '../../src/app/repository.ts';
import { hostFor } from '../../src/app/tasks/host.ts';
import { approve, resume } from '../../src/tasks/actions.ts';
import { driveTask } from '../../src/tasks/drive.ts';
import { CannotRun } from '../../src/util/errors.ts';
import { needsSandbox } from '../support/sandbox.js';
import { commandsIn, crew, project, started, subjects, work } from './support.js';

needsSandbox();

it('pushes one commit on the upstream tip and opens its pull request, where the config says so', async () => {
  const upstream = project({ tasks: { land: 'pull-request' } });
  const repo = upstream.clone();
  repo.commit({ 'private.md': 'Not pushed\n' }, 'Private');
  const { id, branch } = await commandsIn(repo, await crew([work({ 'new.md': 'New\n' })])).run('Write it down');
  const openPullRequest = vi.fn().mockRejectedValueOnce(new CannotRun('it is down')).mockResolvedValue('the address');
  const given = (action) =>
    withRepository({ cwd: repo.dir }, (opened) =>
      driveTask({ ...hostFor(opened, { cwd: repo.dir }), openPullRequest, say() {} }, id, { action }),
    );
  expect((await given(approve)).stop.reason).toBe('it is down');
  upstream.commit({ 'other.md': 'Other\n' }, 'Move on');
  expect(await given(resume)).toMatchObject({ state: 'landed', pullRequest: 'the address' });
  expect(openPullRequest).toHaveBeenLastCalledWith({
    remote: 'origin',
    base: 'main',
    head: branch,
    title: 'Write it down',
    body: 'Did the work.',
  });
  expect(subjects(upstream, branch)).toEqual(['Write it down', 'Move on', 'Start']);
  expect([subjects(upstream)[0], subjects(repo)[0]]).toEqual(['Move on', 'Private']);
});

it('returns a change that breaks the setup, and stops for a setup that is broken anyway', async () => {
  const config = { setup: '! grep Bad notes.md', gates: [{ name: 'unit', run: 'true' }] };
  const { task, model } = await started({
    config,
    rounds: [work({ 'notes.md': 'Bad\n' }), work({ 'notes.md': 'Good\n' })],
  });
  expect([task.state, model.briefs()[1]]).toEqual(['awaiting_human', expect.stringContaining('the setup exited')]);
  const broken = await started({ config, files: { 'notes.md': 'Bad\n' } });
  expect([broken.task.state, broken.task.log, broken.model.requests]).toEqual(['stopped', 'Bad', []]);
});

it('goes on in a new round where the implementer runs out of steps, and reruns the setup for a new lock file', async () => {
  const config = { setup: 'cat yarn.lock > installed', tasks: { steps: 2 } };
  const edit = { calls: [['write_file', { path: 'yarn.lock', content: '# two\n' }]] };
  const finish = ({ turn }) =>
    turn ? work({ 'new.md': 'New\n' }) : { calls: [['run_command', { command: 'cat installed' }]] };
  const { task, model, repo } = await started({ config, files: { 'yarn.lock': '# one\n' }, rounds: [edit, finish] });
  expect([task.rounds, model.of('implementer').at(-1).results[0]]).toEqual([2, expect.stringContaining('# two')]);
  expect(repo.git('diff', '--name-only', 'main', task.head)).toBe('new.md\nyarn.lock');
});

it('tells the person of a conflict that no marker shows', async () => {
  const { task, cp, repo } = await started({
    files: { 'logo.png': '\0a' },
    rounds: [work({ 'logo.png': '\0b', 'notes.md': 'Two\n' }), work()],
  });
  repo.commit({ 'logo.png': '\0c', 'notes.md': null });
  const { state, cautions } = await cp.approve(task.id);
  expect([state, ...cautions.sort()]).toEqual([
    'awaiting_human',
    expect.stringMatching(/logo.png.*main was kept/),
    expect.stringContaining('notes.md deleted in main'),
  ]);
});
