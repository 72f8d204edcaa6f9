import { expect, it } from 'vitest';
import { openRepository } from '../../src/infra/git/repository.ts';
import { bounded, FactsRef } from '../../src/pulls/state/facts-ref.ts';
import { FINDING } from '../support/fixtures.js';
import { Repo } from '../support/repo.js';

const REF = 'refs/counterproof/facts';
const COMMIT = 'a'.repeat(40);
const fact = (id) => ({
  ...{ kind: 'finding', id, at: '2026-01-01T00:00:00.000Z', defect: id, mergeBase: COMMIT, head: COMMIT },
  finding: { ...FINDING, id, key: id, pass: 'general', status: 'verified' },
});

async function runnerOf(origin, notices = []) {
  const runner = Repo.empty('--bare');
  runner.git('remote', 'add', 'origin', origin.dir);
  return new FactsRef(await openRepository(runner.dir), { scope: 'acme/shop' }, (text) => notices.push(text));
}

it('loses nothing where five runners push at once, and adds no fact twice', async () => {
  const [origin, ids] = [Repo.empty('--bare'), ['a', 'b', 'c', 'd', 'e']];
  const added = ids.map(async (id) => (await runnerOf(origin)).add({ facts: [fact(id), fact('all')], marks: [] }));
  expect(await Promise.all(added)).toEqual(ids.map(() => true));
  const lines = origin.git('show', `${REF}:facts.jsonl`).split('\n');
  expect(lines.map((line) => JSON.parse(line).fact.id).sort()).toEqual([...ids, 'all'].sort());
});

it('leaves out damaged lines, says so, and keeps them for a release that can read them', async () => {
  const origin = Repo.empty();
  const lines = [{ fact: fact('a') }, { fact: { ...fact('b'), head: '--all' } }, { fact: { kind: 'new' } }];
  origin.git(
    'update-ref',
    REF,
    origin.commit({ 'facts.jsonl': `${lines.map((one) => JSON.stringify(one)).join('\n')}\n{\n` }),
  );
  const notices = [];
  const shared = await runnerOf(origin, notices);
  expect(await shared.read()).toEqual({ facts: [fact('a')], marks: [] });
  await shared.add({ facts: [fact('c')], marks: [] });
  expect(notices).toEqual([expect.stringContaining('3 damaged lines')]);
  expect(origin.git('show', `${REF}:facts.jsonl`).split('\n')).toHaveLength(5);
});

it('does not take an origin that cannot be reached for one with no facts', async () => {
  const shared = await runnerOf({ dir: Repo.empty().path('gone') });
  await expect(shared.read()).rejects.toThrow(/cannot fetch/);
});

it('drops the oldest findings before any mark or withdrawal', () => {
  const records = [{ mark: { id: 'm' } }, { fact: { kind: 'withdrawal' } }, { fact: fact('a') }, { fact: fact('b') }];
  const lines = records.map((one) => JSON.stringify(one));
  expect(bounded(lines, lines.join('\n').length)).toEqual(lines.toSpliced(2, 1));
});
