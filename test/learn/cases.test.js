import fs from 'node:fs';
import { expect, it } from 'vitest';
import * as cases from '../../src/entry/cli/learning/cases.ts';
import { run as evaluate } from '../../src/entry/cli/learning/eval.ts';
import { run as mark } from '../../src/entry/cli/records/mark.ts';
import { run as missed } from '../../src/entry/cli/records/missed.ts';
import { run as review } from '../../src/entry/cli/review/review.ts';
import { FAULTY, FINDING, faultyRepo, SOUND } from '../support/fixtures.js';
import { call, general, submit } from '../support/model.js';
import { modelFor, run } from './support.js';

const listed = async (repo) => (await run(repo, cases.list)).cases;
const AT_LINE_3 = [{ path: 'src/mean.ts', startLine: 3, endLine: 3 }];

it('follows the latest mark, and travels with the marks in a plain file', async () => {
  const repo = faultyRepo();
  await modelFor(repo, general(submit([FINDING])));
  const { findings, head } = await run(repo, review);
  const kindsAfter = async (outcome) => {
    await run(repo, mark, {}, findings[0].id, outcome);
    return (await listed(repo)).map(({ kind }) => kind);
  };
  expect(await kindsAfter('confirmed')).toEqual(['regression']);
  expect(await kindsAfter('unresolved')).toEqual([]);
  expect(await kindsAfter('false-positive')).toEqual(['false_positive']);
  await run(repo, missed, {}, 'src/mean.ts:2', 'Overflows');
  expect(repo.git('for-each-ref', '--format=%(objectname)', 'refs/counterproof')).toBe(head);

  const file = repo.path('shared.jsonl');
  expect(await run(repo, cases.exportAll, {}, file)).toMatchObject({ outcomes: 4, cases: 2 });
  const text = fs.readFileSync(file, 'utf8');
  const copy = repo.clone('--branch=main', '--single-branch');
  await expect(run(copy, cases.exportAll, {}, file)).rejects.toThrow('import it first');
  await expect(run(copy, cases.exportAll, {}, 'src/mean.ts')).rejects.toThrow('will not replace');
  copy.write({
    'bad.jsonl': text + text.replaceAll(head, '--all'),
    'saved.jsonl': `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`,
  });
  await expect(run(copy, cases.importAll, {}, 'bad.jsonl')).rejects.toThrow('bad.jsonl:7: head: not a full commit id');
  expect(await listed(copy)).toEqual([]);

  const imported = await run(copy, cases.importAll, {}, 'saved.jsonl');
  expect(imported).toMatchObject({ outcomes: 4, cases: 2, stderr: expect.stringContaining('git fetch') });
  expect(await run(copy, cases.importAll, {}, file)).toMatchObject({ outcomes: 0, cases: 0 });
  expect(await listed(copy)).toEqual(await listed(repo));
  copy.env = repo.env;
  expect(await run(copy, evaluate, { split: 'all' })).toMatchObject({ failures: 2 });
  copy.git('fetch', '--quiet', repo.dir, 'refs/counterproof/*:refs/counterproof/*');
  expect(await run(copy, evaluate, { split: 'all' })).toMatchObject({
    failures: 0,
    recurring: 1,
    regressions: 1,
    spent: { modelCalls: 2 },
  });
  expect(await run(copy, review, { head })).toMatchObject({ verdict: 'approve', dismissed: [{ reason: 'marked' }] });
});

it('freezes a finding that is confirmed after its repair at the head that had it', async () => {
  const repo = faultyRepo();
  const model = await modelFor(repo, general(submit([FINDING])));
  const { findings, head } = await run(repo, review);
  repo.commit({ 'src/mean.ts': `// Mended\n${SOUND}` });
  const evidence = [{ path: 'src/mean.ts', startLine: 4, endLine: 4, quote: 'values.length' }];
  const fixed = [{ key: findings[0].key, reason: 'Mended.', evidence }];
  model.script = general(call('submit_review', { summary: 'Fine.', findings: [], fixed }));
  await run(repo, mark, {}, (await run(repo, review)).dismissed[0].id, 'confirmed');
  expect(await listed(repo)).toMatchObject([{ head, locations: AT_LINE_3 }]);
});

it('expects no catch at a confirmed citation that did not match the source', async () => {
  const repo = faultyRepo();
  await modelFor(repo, general(submit([{ ...FINDING, path: 'src/nowhere.ts' }])));
  await run(repo, mark, {}, (await run(repo, review)).dismissed[0].id, 'confirmed');
  expect(await listed(repo)).toMatchObject([{ locations: [], unlocated: expect.stringContaining('citation') }]);
});

it('freezes a miss that has landed at the commit that wrote its line', async () => {
  const repo = faultyRepo();
  const [base, head] = repo.git('rev-parse', 'main', 'feature').split('\n');
  repo.commit({ 'src/mean.ts': null, 'src/moved.ts': `// Note\n${FAULTY}` });
  repo.git('checkout', '--quiet', '-B', 'main');
  await run(repo, missed, {}, 'src/moved.ts:4', 'Off by one');
  expect(await listed(repo)).toMatchObject([{ kind: 'regression', origin: 'miss', base, head, locations: AT_LINE_3 }]);

  const shallow = repo.clone('--depth=1');
  expect((await run(shallow, missed, {}, 'src/moved.ts:4', 'Off by one')).stderr).toContain('--unshallow');
  shallow.git('fetch', '--quiet', '--unshallow');
  expect(await listed(shallow)).toMatchObject([{ base, head }]);
});

it('freezes a review that failed, which passes once a review finishes', async () => {
  const repo = faultyRepo();
  const model = await modelFor(repo, () => ({ prose: 'Fine.' }));
  await expect(run(repo, evaluate)).rejects.toThrow('no frozen case');
  const frozen = await run(repo, cases.freeze, {}, (await run(repo, review)).id);
  expect(await run(repo, evaluate, { case: [frozen.id] })).toMatchObject({ failures: 1 });
  model.script = () => undefined;
  expect((await run(repo, evaluate, { case: [frozen.id] })).cases).toMatchObject([{ outcome: 'completed' }]);
  await expect(run(repo, cases.freeze, {}, (await run(repo, review)).id)).rejects.toThrow('no model failed');
});
