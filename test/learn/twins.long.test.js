import fs from 'node:fs';
import { expect, it } from 'vitest';
import { LESSONS_PATH } from '../../src/domain/lesson.ts';
import * as cases from '../../src/entry/cli/learning/cases.ts';
import { run as evaluate } from '../../src/entry/cli/learning/eval.ts';
import * as lessons from '../../src/entry/cli/learning/lessons.ts';
import { run as mine } from '../../src/entry/cli/learning/mine.ts';
import { run as mark } from '../../src/entry/cli/records/mark.ts';
import { run as missed } from '../../src/entry/cli/records/missed.ts';
import { run as review } from '../../src/entry/cli/review/review.ts';
import { standIn } from '../llm/agents/support.js';
import { FAULTY, FINDING, faultyRepo, SOUND } from '../support/fixtures.js';
import { general, submit } from '../support/model.js';
import { Repo } from '../support/repo.js';
import { modelFor, moveInto, run } from './support.js';

const NOTE = 'THE-ANSWER';
const ALL = { split: 'all' };
const listed = async (repo) => (await run(repo, cases.list)).cases;

async function confirm(repo, split, outcome = 'confirmed') {
  moveInto(split, repo);
  for (const { id } of (await run(repo, review)).findings) await run(repo, mark, { note: NOTE }, id, outcome);
}

async function taught(finding = FINDING) {
  const repo = faultyRepo();
  const model = await modelFor(repo, general(submit([finding])));
  await confirm(repo, 'learning');
  model.script = (request) => (request.text.includes(NOTE) ? general(submit([finding]))(request) : undefined);
  await run(repo, lessons.propose);
  expect((await run(repo, lessons.promote)).decision).toBe('promoted');
  const lesson = fs.readFileSync(repo.path(LESSONS_PATH), 'utf8');
  repo.write({ [LESSONS_PATH]: null });
  model.requests.length = 0;
  return { repo, model, lesson };
}

it.each([
  ['a line that it wrote', FINDING],
  ['a line that it deleted', { ...FINDING, side: 'base', quote: 'sum / values.length' }],
  ['code that it left alone', { ...FINDING, path: 'src/report.ts', quote: 'mean([2, 4])' }],
])('keeps a lesson from the squash of a change whose finding cites %s, in any clone', async (_, finding) => {
  const { repo, model, lesson } = await taught(finding);
  repo.git('checkout', '--quiet', 'main');
  const squash = repo.commit({ 'src/mean.ts': FAULTY }, 'Means (#5)');
  repo.commit({ 'src/mean.ts': SOUND, [LESSONS_PATH]: lesson }, `Mend\n\nFixes: ${squash}`);
  const copy = Object.assign(repo.clone('--single-branch'), { env: repo.env });
  for (const clone of [repo, copy]) {
    await run(clone, mine);
    expect((await run(clone, evaluate, ALL)).caught).toBe(0);
  }
  expect([model.requests.length > 0, model.seen.includes(NOTE)]).toEqual([true, false]);
});

it('gives a lesson to another change, and scores its source again once it is discarded', async () => {
  const { repo, model, lesson } = await taught();
  expect(await run(repo, evaluate, ALL)).toMatchObject({ regressions: 1, unscored: [] });
  repo.git('checkout', '--quiet', 'main');
  repo.commit({ 'src/mean.ts': SOUND.replace('a + b', 'a - b') });
  await run(repo, missed, {}, 'src/mean.ts:2', 'Wrong sign');
  repo.commit({ [LESSONS_PATH]: lesson });
  expect((await run(repo, evaluate, ALL)).regressions).toBe(1);
  expect(model.seen).toContain(NOTE);
});

it.each([
  ['held_out', 'learning', 0],
  ['learning', 'held_out', 1],
])('keeps a bug in %s, however often it is confirmed, reported, mined or exported', async (first, second, drafts) => {
  const repo = faultyRepo();
  await modelFor(repo, general(submit([FINDING])));
  await confirm(repo, first);
  const [{ id }] = await listed(repo);
  repo.commit({ 'src/mean.ts': `${FAULTY}// More\n` });
  await confirm(repo, second);
  await run(repo, missed, {}, 'src/mean.ts:2-3', 'Off by one');
  repo.git('checkout', '--quiet', 'main');
  repo.commit({ 'src/mean.ts': `// Squashed\n${FAULTY}` });
  moveInto(second, repo);
  repo.commit({ 'src/mean.ts': `// Squashed\n${SOUND}` }, `Mend\n\nFixes: ${repo.git('rev-parse', 'HEAD')}`);
  for (const _ of [1, 2]) expect((await run(repo, mine)).cases).toMatchObject([{ id, split: first }]);
  expect((await run(repo, lessons.propose)).proposals).toHaveLength(drafts);

  await run(repo, cases.exportAll, {}, repo.path('all.jsonl'));
  const copy = repo.clone();
  await run(copy, cases.importAll, {}, repo.path('all.jsonl'));
  expect(await listed(copy)).toMatchObject([{ id, split: first }]);
});

it('keeps a finding held out when a later push gets another mark', async () => {
  const repo = faultyRepo();
  await modelFor(repo, general(submit([FINDING])));
  await confirm(repo, 'held_out');
  repo.commit({ 'more.txt': 'More\n' });
  await confirm(repo, 'learning', 'false-positive');
  expect(await listed(repo)).toMatchObject([{ kind: 'false_positive', split: 'held_out' }]);
});

it('counts a regression once after its fix is squashed, and a miss once when it is repeated', async () => {
  const repo = Repo.empty();
  repo.commit({ 'src/mean.ts': SOUND });
  const trailer = `\n\nFixes: ${repo.commit({ 'src/mean.ts': FAULTY })}`;
  repo.git('checkout', '--quiet', '-b', 'fix');
  repo.commit({ 'src/mean.ts': SOUND }, `Mend${trailer}`);
  await run(repo, mine);
  repo.git('checkout', '--quiet', 'main');
  for (const text of ['Of by one', 'Off by one']) await run(repo, missed, {}, 'src/mean.ts:3', text);
  const fix = repo.commit({ 'src/mean.ts': SOUND }, `Mend the mean (#3)${trailer}`);
  expect((await run(repo, mine)).cases).toMatchObject([{ note: 'Off by one', twins: [{ origin: 'miss' }, { fix }] }]);
});

it.each([{ 'README.md': 'Docs\n' }, { 'src/mean.ts': `${FAULTY}export const one = 1;\n` }])(
  'freezes a miss at the commit that wrote it, where the reviewed change is %j',
  async (files) => {
    const repo = Repo.of({ 'src/mean.ts': FAULTY }, files);
    await modelFor(repo);
    await run(repo, review);
    await run(repo, missed, {}, 'src/mean.ts:3', 'Off by one');
    expect(await listed(repo)).toMatchObject([{ head: repo.git('rev-parse', 'main') }]);
  },
);

it('scores 1 for finding both bugs of a change, and nothing for an agent that cannot run', async () => {
  const repo = faultyRepo({}, { 'src/other.ts': FAULTY });
  await modelFor(repo, general(submit([FINDING, { ...FINDING, path: 'src/other.ts' }])));
  await confirm(repo, 'learning');
  expect(await run(repo, evaluate)).toMatchObject({ regressions: 2, score: 1 });
  expect(await run(repo, evaluate, { limit: 1 })).toMatchObject({ regressions: 1, score: 1 });

  standIn(repo, { general: { result: { is_error: true, result: 'Claude AI usage limit reached' }, code: 1 } });
  await expect(run(repo, evaluate, { model: 'cli/claude' })).rejects.toThrow('usage limit');
  await expect(run(repo, evaluate, { model: 'cli/codex' })).rejects.toThrow('not installed');
});

it('keeps the ids that look like numbers through a renewal', async () => {
  const ids = ['0012345678', '1234567e89', '123e456789'];
  const repo = Repo.empty();
  const lesson = (id) => `- { id: ${id}, paths: [src], expires: 2020-01-01, text: x, source: ${id} }\n`;
  repo.write({ [LESSONS_PATH]: ids.map(lesson).join('') });
  await run(repo, lessons.renew, {}, ids[0]);
  expect((await run(repo, lessons.list)).lessons).toMatchObject(ids.map((id) => ({ id, source: id })));
});
