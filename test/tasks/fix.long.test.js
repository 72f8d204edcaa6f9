import { expect, it } from 'vitest';
import { review } from '../support/cli.js';
import { call } from '../support/model.js';
import { Repo } from '../support/repo.js';
import { answering, commandsIn, crew, findingAt, objectingTo, subjects } from './support.js';

const FINDING = findingAt('a.md', 'Teh');

async function reviewed(...flags) {
  const repo = Repo.of({ 'notes.md': 'One\n' });
  repo[flags.length > 0 ? 'write' : 'commit']({ 'a.md': 'Teh end\n' });
  const model = await crew([answering('fixed', { 'a.md': 'The end\n' })], objectingTo(FINDING, 'The end'));
  const [{ id }] = (await review(repo, model, ...flags)).receipt.findings;
  return { repo, id, cp: commandsIn(repo, model) };
}

it('repairs no finding that was mended by hand', async () => {
  const { repo, id, cp } = await reviewed();
  repo.commit({ 'a.md': 'The end\n' });
  for (const ids of [[], [id]]) await expect(cp.fix(ids)).rejects.toThrow('run counterproof review');
});

it('repairs a finding once, even where the repair left the cited line alone', async () => {
  const repo = Repo.of({ 'notes.md': 'One\n' }, { 'a.md': 'Teh end\n' });
  let report = { findings: [FINDING] };
  const cure = { path: 'a.md', startLine: 2, endLine: 2, quote: 'So spelled' };
  const model = await crew([answering('fixed', { 'a.md': 'Teh end\nSo spelled\n' })], ({ pass }) => {
    if (pass === 'general') return call('submit_review', { summary: 'Read.', ...report });
    const verdict = { outcome: 'refuted', reason: 'Explained.', evidence: [cure] };
    return report.fixed && pass === 'verifier' ? call('submit_verification', verdict) : undefined;
  });
  const [{ key }] = (await review(repo, model)).receipt.findings;
  report = { findings: [], fixed: [{ key, reason: 'Explained.', evidence: [cure] }] };
  const cp = commandsIn(repo, model);
  expect((await cp.approve((await cp.fix()).id)).state).toBe('landed');
  await expect(cp.fix()).rejects.toThrow('run counterproof review');
});

it('lands on the branch once the reviewed work is committed', async () => {
  const { repo, cp } = await reviewed('--worktree');
  repo.commit({}, 'Mine');
  repo.commit({ 'b.md': 'More\n' }, 'More');
  await cp.approve((await cp.fix()).id);
  expect(subjects(repo, 'feature')).toEqual(['Fix: Teh is wrong', 'More', 'Mine', 'Start']);
});

it('starts from uncommitted work as it is now', async () => {
  const { repo, cp } = await reviewed('--worktree');
  repo.write({ 'b.md': 'More\n' });
  expect(repo.git('show', `${(await cp.fix()).branch}:b.md`)).toBe('More');
});
