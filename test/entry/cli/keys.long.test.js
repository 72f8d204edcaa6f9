import { expect, it, onTestFinished } from 'vitest';
import { compactReceipt, findingIn } from '../../../src/entry/mcp/compact.ts';
import { openLocalStore } from '../../../src/infra/store/sqlite.ts';
import { cli, review } from '../../support/cli.js';
import { Repo } from '../../support/repo.js';
import { answering, crew, findingAt, objectingTo } from '../../tasks/support.js';
import { daysAgo, findingOf, hexOf, receiptOf } from '../dashboard/records.js';

async function reviewed() {
  const repo = Repo.of({ 'notes.md': 'One\n' }, { 'a.md': 'Teh end\n' });
  const objection = objectingTo(findingAt('a.md', 'Teh'), 'The end');
  const model = await crew([answering('fixed', { 'a.md': 'The end\n' })], objection);
  const [finding] = (await review(repo, model)).receipt.findings;
  return { repo, model, ...finding };
}

it('shows the key, and marks by it, by its start and by the id', async () => {
  const { repo, model, id, key } = await reviewed();
  for (const flags of [[], ['--format', 'markdown']]) {
    const { stdout } = await cli(repo, ['show', ...flags]);
    expect(stdout).toContain(key);
    expect(stdout).not.toContain(id);
  }
  for (const name of [id, key, key.slice(0, 6).toUpperCase()]) {
    const { stdout } = await cli(repo, ['mark', name, 'false-positive', '--json']);
    expect(JSON.parse(stdout).finding).toMatchObject({ id, key });
  }
  expect(await cli(repo, ['review'], model.env)).toMatchObject({ code: 0, stdout: expect.stringContaining(key) });
  expect((await cli(repo, ['mark', 'nothing', 'confirmed'])).stderr).toContain('show lists the keys');
});

it('fixes by key on the current branch, though another was reviewed since', async () => {
  const { repo, model, key } = await reviewed();
  repo.git('checkout', '-b', 'stacked');
  repo.commit({ 'b.md': 'More\n' });
  expect((await review(repo, model)).receipt.findings).toMatchObject([{ key }]);
  repo.git('checkout', 'feature');
  const task = JSON.parse((await cli(repo, ['fix', key.slice(0, 6), '--json'], model.env)).stdout);
  expect(await cli(repo, ['approve', task.id], model.env)).toMatchObject({ code: 0 });
  expect(repo.git('show', 'feature:a.md')).toBe('The end');
});

it('never takes the defect of another branch for the one that a key names here', async () => {
  const store = await openLocalStore(`${Repo.of({ 'a.md': 'A\n' }).dir}/.git`);
  onTestFinished(() => store.close());
  const save = (number, headName, title, key = 'abc1') =>
    store.saveReceipt(
      receiptOf(number, { headName, createdAt: daysAgo(9 - number), findings: [findingOf(number, { key, title })] }),
    );
  const idOf = async (...args) => (await store.findFinding(...args)).finding.id;
  await save(1, 'one', 'Children pay double');
  await save(2, 'one (worktree)', 'Child fares are doubled');
  expect(await idOf('abc1', 'main')).toBe(hexOf(2));

  await save(3, 'two', 'The fare is not rounded');
  expect([await idOf('abc', 'one'), await idOf('abc', 'two')]).toEqual([hexOf(2), hexOf(3)]);
  await expect(idOf('abc1', 'main')).rejects.toThrow(`${hexOf(3)} for "The fare is not rounded" on two`);
  expect(await idOf(hexOf(1), 'two')).toBe(hexOf(1));

  await save(4, 'two', 'Another', 'abc2');
  await expect(idOf('abc', 'one')).rejects.toThrow('starts several findings, such as abc2 and abc1');
});

it('gives a coding agent keys, and takes them back', () => {
  const [open, refuted] = [findingOf(7, { key: 'abc1' }), findingOf(8, { key: 'abd2', reason: 'refuted' })];
  const receipt = receiptOf(1, { findings: [open], dismissed: [refuted] });
  const shown = compactReceipt(receipt);
  expect([...shown.findings, ...shown.dismissed].map(({ id, key }) => id ?? key)).toEqual(['abc1', 'abd2']);
  expect(['abc1', 'abd', open.id].map((name) => findingIn(receipt, name))).toEqual([open, refuted, open]);
  expect(() => findingIn(receipt, 'ab')).toThrow('more than one');
});
