import fs from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { run as compare } from '../../src/entry/cli/learning/compare.ts';
import { run as evaluate } from '../../src/entry/cli/learning/eval.ts';
import { run as mine } from '../../src/entry/cli/learning/mine.ts';
import { run as show } from '../../src/entry/cli/records/show.ts';
import { cli } from '../support/cli.js';
import { FAULTY, FINDING, SOUND } from '../support/fixtures.js';
import { call, httpError, submit } from '../support/model.js';
import { History, modelFor, run } from './support.js';

const ALL = { split: 'all', fresh: true };
const ON_CONTROL = { ...FINDING, path: 'src/one.ts', startLine: 1, endLine: 1, quote: 'one = 1' };
const isOffender = ({ text }) => text.includes('values.length - 1');
const reporting =
  (onOffender, onControl = []) =>
  (request) =>
    request.pass === 'general' ? submit(isOffender(request) ? onOffender : onControl) : undefined;

let repo;
beforeAll(async () => {
  const rule = (text) => `{ paths: ["**"], text: ${text} }`;
  const lesson = (id, more = '') => `- { id: ${id}, paths: ["**"], expires: 2999-01-01, text: ${id}-LESSON${more} }\n`;
  const history = new History()
    .add('root', {
      'src/mean.ts': SOUND,
      'AGENTS.md': 'EARLY-GUIDE\n',
      '.counterproof/config.yml': `rules: [${rule('EARLY-RULE')}]\n`,
      '.counterproof/lessons.yml': lesson('EARLY'),
    })
    .add('clean', { 'src/one.ts': 'export const one = 1;\n' }, 'Add one')
    .add('bad', { 'src/mean.ts': FAULTY }, 'EARLY-MESSAGE')
    .wait(100)
    .flush();
  const later = {
    'src/mean.ts': `// LATER-CODE\n${SOUND}`,
    'AGENTS.md': 'LATER-GUIDE\n',
    '.counterproof/config.yml': `rules: [${rule('EARLY-RULE')}, ${rule('LATER-RULE')}]\nlenses: { mean: { paths: [src], prompt: LATER-LENS } }\n`,
    '.counterproof/lessons.yml':
      lesson('EARLY') +
      lesson('LATER') +
      lesson('DRAWN', `, source: commit ${history.ids.bad}`) +
      lesson('DRAWN2', ', source: "#12"') +
      lesson('OTHER', `, source: "case ${'a'.repeat(12)}, commit ${'b'.repeat(12)}"`),
  };
  repo = history.add('fix', later, 'Mend <script>LATER-MESSAGE</script>\n\nFixes :bad').flush().repo;
  await run(repo, mine);
});

it('shows the reviewer nothing that was written with the bug known', async () => {
  const model = await modelFor(repo, ({ turn }) => (turn === 0 ? call('grep', { pattern: 'LATER|DRAWN' }) : undefined));
  const result = await run(repo, evaluate, ALL);
  expect(result).toMatchObject({ code: 0, regressions: 1, caught: 0, controls: 1, flaggedControls: 0, score: 0 });
  const seen = model.requests.filter(isOffender).at(-1).text;
  expect([...new Set(seen.match(/(EARLY|LATER|DRAWN2?|OTHER)-[A-Z]+/g))].sort()).toEqual([
    'EARLY-GUIDE',
    'EARLY-LESSON',
    'EARLY-MESSAGE',
    'EARLY-RULE',
  ]);
  expect(seen).toContain('No matches');
  expect(model.seen).not.toContain('LATER-LENS');

  expect((await run(repo, show, { transcripts: true }, result.cases[0].receiptId)).transcripts).toHaveLength(1);
  await expect(run(repo, show)).rejects.toThrow('no receipt yet');
});

it('scores a catch above silence, and silence above flagging everything', async () => {
  const model = await modelFor(repo, reporting([FINDING]));
  const { code, stdout, stderr } = await cli(repo, ['eval', '--json', '--split', 'all', '--model', 'compatible/other']);
  expect([code, stderr]).toEqual([0, expect.stringContaining('[2/2]')]);
  expect(JSON.parse(stdout)).toMatchObject({
    caught: 1,
    flaggedControls: 0,
    failures: 0,
    score: 1,
    spent: { modelCalls: 3 },
  });

  model.script = reporting([FINDING], [ON_CONTROL]);
  const { text } = await run(repo, evaluate, { ...ALL, json: false });
  expect(text).toMatch(/Controls flagged +1 of 1, 100% \(21% to 100%\)/);
  expect(text).toMatch(/Controls blocked +1 of 1/);
  expect(text).toMatch(/Score +-0.500/);
  expect(text).toMatch(/does not prove.*\n.*establish recall.*\n.*production context/);
});

it('counts a failed review as no clean result, and repeats only that one', async () => {
  await modelFor(repo, (request) => (isOffender(request) ? undefined : { prose: 'Fine.' }));
  const options = { split: 'all', model: 'compatible/flaky' };
  expect(await run(repo, evaluate, options)).toMatchObject({
    failures: 1,
    controls: 1,
    rates: { flaggedControls: { of: 0 } },
    score: -1.5,
  });
  await modelFor(repo);
  expect(await run(repo, evaluate, options)).toMatchObject({ failures: 0, score: 0, spent: { modelCalls: 1 } });
  expect((await run(repo, evaluate, options)).spent.modelCalls).toBe(0);

  // Once the run is finished, a server on another port is not taken for this one.
  await modelFor(repo, () => httpError(401, 'Bad key'));
  await expect(run(repo, evaluate, options)).rejects.toThrow(/key/);
});

it('keeps the whole run within its budget, and goes on from there', async () => {
  await modelFor(repo, () => ({ ...submit(), usage: { prompt_tokens: 3000, completion_tokens: 1000 } }));
  const options = { split: 'all', model: 'compatible/dear', budgetTokens: 6000 };
  const spent = { modelCalls: 1 };
  expect(await run(repo, evaluate, options)).toMatchObject({ code: 3, notRun: 1, failures: 0, spent });
  expect(await run(repo, evaluate, options)).toMatchObject({ code: 0, notRun: 0, regressions: 1, controls: 1, spent });
});

it('compares prompts side by side, and writes a page on which text stays text', async () => {
  const hostile = { ...FINDING, title: '<img src=x onerror=alert(1)>' };
  const model = await modelFor(repo, (request) =>
    request.text.includes('NEW-PROMPT')
      ? reporting([hostile], [{ ...ON_CONTROL, title: hostile.title }])(request)
      : undefined,
  );
  repo.write({ 'trial/general.md': '\ufeffNEW-PROMPT\r\n', 'wrong/verify.md': 'No values.' });
  const result = await run(repo, compare, { candidatePrompts: 'trial', html: 'out/report.html', fresh: true });
  expect(model.of('general').filter(({ text }) => text.includes('NEW-PROMPT'))).toHaveLength(2);
  expect(model.of('general')).toHaveLength(4);
  expect(result.recommendation).not.toBe('promote');
  expect(result.differences).toHaveLength(result.learning.changes);
  expect(result.learning.changes + result.heldOut.changes).toBe(2);
  const page = fs.readFileSync(repo.path('out/report.html'), 'utf8');
  expect(page).toMatch(/<svg.*&#60;img src=x/s);
  expect(page).not.toMatch(/<img|<script|https?:/);

  await expect(run(repo, compare)).rejects.toThrow('the same as the baseline');
  await expect(run(repo, compare, { candidatePrompts: 'wrong' })).rejects.toThrow('{{finding}} and {{source}}');
});
