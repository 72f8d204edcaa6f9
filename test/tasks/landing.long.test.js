import fs from 'node:fs';
import { expect, it } from 'vitest';
import { cli } from '../support/cli.js';
import { Repo } from '../support/repo.js';
import {
  answering,
  CAST,
  commandsIn,
  crew,
  findingAt,
  project,
  started,
  subjects,
  work,
  worktrees,
} from './support.js';

it('lands one commit on a main that moved, beside uncommitted work, with no second review', async () => {
  const { task, cp, repo, model } = await started();
  repo.commit({ 'other.md': 'Other\n' }, 'Move on');
  repo.write({ 'notes.md': 'Staged\n', 'mine.md': 'Untracked\n' });
  repo.git('add', 'notes.md');
  const [before, calls] = [repo.git('status', '--short'), model.requests.length];
  const landed = await cp.approve(task.id);
  expect(landed).toMatchObject({ state: 'landed', head: repo.git('rev-parse', 'main'), code: 0 });
  expect((await cp.approve(task.id)).head).toBe(landed.head);
  expect(subjects(repo)).toEqual(['Write it down', 'Move on', 'Start']);
  expect([repo.git('status', '--short'), model.requests.length, worktrees(repo)]).toEqual([before, calls, 1]);
  expect(fs.existsSync(task.worktree)).toBe(false);
  await expect(cp.return(task.id, { note: 'Late' })).rejects.toThrow('has landed');
});

it('stops rather than overwrite even an ignored file, and swaps the ref once main is left', async () => {
  const { task, cp, repo } = await started();
  repo.write({ 'new.md': 'Mine\n', '.git/info/exclude': 'new.md\n' });
  expect(await cp.approve(task.id)).toMatchObject({ state: 'stopped', reason: expect.stringContaining('new.md') });
  expect(subjects(repo)).toEqual(['Start']);
  repo.git('checkout', '--quiet', '-b', 'elsewhere');
  expect((await cp.resume(task.id)).state).toBe('landed');
  expect([repo.git('show', 'main:new.md'), fs.readFileSync(repo.path('new.md'), 'utf8')]).toEqual(['New', 'Mine\n']);
});

it('gives a conflict to the implementer, and its settlement to the person', async () => {
  const settle = ({ turn }) =>
    turn ? work({ 'notes.md': 'Theirs\nOurs\n' }) : { calls: [['read_file', { path: 'notes.md' }]] };
  const { task, cp, repo, model } = await started({ rounds: [work({ 'notes.md': 'Ours\n' }), settle] });
  repo.commit({ 'notes.md': 'Theirs\n' }, 'Move on');
  expect(await cp.approve(task.id)).toMatchObject({ state: 'awaiting_human', rounds: 2 });
  expect(model.of('implementer').at(-1).results[0]).toMatch(/<{7} main\n.*Theirs\n.*={7}\n.*Ours/);
  await cp.approve(task.id);
  expect([repo.git('show', 'main:notes.md'), subjects(repo).length]).toEqual(['Theirs\nOurs', 3]);
});

it('approves nothing that changed after it was shown, and cancelling keeps it', async () => {
  const { task, cp, repo, model } = await started();
  expect(repo.git('-C', task.worktree, 'status', '--short')).toBe('');
  fs.writeFileSync(`${task.worktree}/new.md`, 'Committed\n');
  repo.git('-C', task.worktree, 'commit', '--quiet', '--all', '--message', 'By hand');
  fs.writeFileSync(`${task.worktree}/more.md`, 'Uncommitted\n');
  expect([(await cp.approve(task.id)).state, subjects(repo)]).toEqual(['awaiting_human', ['Start']]);
  expect(model.of('general').at(-1).text).toMatch(/Uncommitted[\s\S]*Committed/);

  fs.writeFileSync(`${task.worktree}/last.md`, 'Last\n');
  expect(await cp.cancel(task.id)).toMatchObject({ state: 'cancelled', code: 0 });
  expect([repo.git('show', `${task.branch}:last.md`), worktrees(repo)]).toEqual(['Last', 1]);
  await expect(cp.approve(task.id)).rejects.toThrow('cancelled');
});

it('refuses a task that cannot be finished before it makes anything', async () => {
  const [repo, model] = [project({}, { '.env': 'A=1\n' }), await crew([work({ 'new.md': 'New\n' })])];
  const cp = commandsIn(repo, model);
  repo.write({ 'wide.md': Buffer.from('\ufeffDo it', 'utf16le'), 'task.md': '\ufeff# Do it\r\n\r\nWell.\r\n' });
  const oneFamily = { reviewer: ['compatible/openai/GPT-other'] };
  const refusals = [
    ['Do it', oneFamily, '--same-family'],
    ['Do it', { reviewer: ['anthropic/claude-5'] }, 'ANTHROPIC_API_KEY'],
    ['Do it', { implementer: ['gpt'] }, '--implementer'],
    ['Do it', { maxRounds: 0.5 }, '--max-rounds'],
    ['Do it', { budgetUsd: 1 }, 'price'],
    ['Do it', { base: 'main~1' }, 'no branch'],
    [' ', CAST, 'empty'],
    ['missing.md', CAST, 'no file'],
    ['wide.md', CAST, 'UTF-8'],
    ['.env', CAST, 'credential'],
  ];
  for (const [text, flags, message] of refusals) await expect(cp.run(text, flags)).rejects.toThrow(message);
  expect([(await cp.status()).tasks, model.requests, repo.git('branch')]).toEqual([[], [], '* main']);
  expect(await cp.run('task.md', { ...oneFamily, sameFamily: true })).toMatchObject({
    title: 'Do it',
    text: '# Do it\n\nWell.',
    code: 0,
  });
});

it('fixes the named finding on a new branch, and lands it on the branch that was reviewed', async () => {
  const repo = Repo.of({ 'notes.md': 'One\n' }, { 'a.md': 'Teh end\n', 'b.md': 'Wrnog\n' });
  const [named, other] = [findingAt('a.md', 'Teh'), findingAt('b.md', 'Wrnog')];
  const mended = (key) => ({ key, reason: 'Mended.', evidence: [{ ...named, quote: 'The end' }] });
  let report = { findings: [named, other] };
  const model = await crew([answering('fixed', { 'a.md': 'The end\n' })], ({ pass }) =>
    pass === 'general' ? { calls: [['submit_review', { summary: 'Read.', ...report }]] } : undefined,
  );
  const { findings, head } = JSON.parse((await cli(repo, ['review', '--json'], model.env)).stdout);
  report = { findings: [], fixed: [mended(findings[0].key)] };
  const cp = commandsIn(repo, model);
  const task = await cp.fix(findings[0].id.slice(0, 6));
  expect(task).toMatchObject({ state: 'awaiting_human', rounds: 1, onto: head, findings: [{ title: other.title }] });
  expect([model.briefs()[0].includes(other.title), repo.git('rev-parse', 'feature')]).toEqual([false, head]);
  await cp.approve(task.id);
  expect([subjects(repo, 'feature')[0], subjects(repo)]).toEqual(['Fix: Teh is wrong', ['Start']]);
});
