// A finding stays open whatever the change comes to be called.
import { expect, it } from 'vitest';
import { review } from '../../support/cli.js';
import { FAULTY, FINDING, faultyRepo, SOUND } from '../../support/fixtures.js';
import { fakeModel, general, submit } from '../../support/model.js';

const found = async (repo) => review(repo, await fakeModel(general(submit([FINDING]))), '--no-proofs');
const silent = async (repo, ...flags) => (await review(repo, await fakeModel(), '--no-proofs', ...flags)).receipt;
const OPEN = { verdict: 'request_changes', findings: [{ title: FINDING.title }] };

it('reaches uncommitted work that has a history of its own', async () => {
  const repo = faultyRepo();
  expect((await silent(repo, '--worktree')).verdict).toBe('approve');
  repo.commit({ 'one.js': 'one();\n' });
  await found(repo);
  repo.write({ 'two.js': 'two();\n' });
  expect(await silent(repo, '--worktree')).toMatchObject(OPEN);
});

it.each([
  ['still stands', FAULTY, OPEN],
  ['was edited', FAULTY.replace('(values.length - 1)', '(values.length - 2)'), OPEN],
  ['is gone', SOUND, { verdict: 'approve' }],
  ['is gone, with other code nearby', `${SOUND}export const ZERO = 0;\n`, { verdict: 'approve' }],
])('on a renamed branch, depends on its code: it %s', async (_, code, expected) => {
  const repo = faultyRepo();
  await found(repo);
  repo.git('branch', '--move', 'better');
  repo.commit({ 'src/mean.ts': `${code}// More\n` });
  expect(await silent(repo)).toMatchObject(expected);
});

it('follows its code out of a file that leaves the change', async () => {
  const repo = faultyRepo();
  await found(repo);
  repo.commit({ 'src/mean.ts': SOUND, 'src/sample.ts': FAULTY });
  expect(await silent(repo)).toMatchObject({ ...OPEN, findings: [{ path: 'src/sample.ts' }] });
});
