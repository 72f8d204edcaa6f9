// What bars a clear must outlast the ordinary steps that come between two rounds.
import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { fakeClassifier, PINNED } from '../support/classifier.js';
import { cli } from '../support/cli.js';
import { FINDING, faultyRepo } from '../support/fixtures.js';
import { fakeModel, general, httpError, submit } from '../support/model.js';
import { Repo } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

async function json(repo, args, ...servers) {
  const { code, stdout } = await cli(repo, [...args, '--json'], Object.assign({}, ...servers.map(({ env }) => env)));
  return { code, stdout, ...JSON.parse(stdout) };
}
const review = (repo, model, ...flags) => json(repo, ['review', '--no-proofs', ...flags], model);
const afterGate = (repo, flags = [], ...servers) =>
  json(repo, ['recheck', '--audit-share', '0', '--approved', 'HEAD', '--failed-check', 'unit', ...flags], ...servers);
const CLEARED = { code: 0, route: 'cleared' };

describe("a person's words", () => {
  const WORDS = 'Large orders overflow';
  const ways = {
    note: (repo) => afterGate(repo, ['--note', WORDS]),
    report: (repo) => cli(repo, ['missed', 'src/mean.ts:3', WORDS]),
  };

  it.each(Object.keys(ways))('in a %s outlast a plain review and an amend, until a model has had them', async (way) => {
    const [repo, model] = [faultyRepo(), await fakeModel()];
    await review(repo, model);
    await ways[way](repo);
    await review(repo, model, '--full');
    repo.git('commit', '--quiet', '--amend', '--message', 'Other words');
    expect(await afterGate(repo)).toMatchObject({ code: 3, cause: 'note' });

    expect(await afterGate(repo, [], model)).toMatchObject({ code: 0, cause: 'note' });
    expect(model.requests.at(-1).text).toContain(WORDS);
    expect(await afterGate(repo)).toMatchObject(CLEARED);
  });

  it('are given again after a review that failed, which then goes on', async () => {
    const [repo, model] = [faultyRepo(), await fakeModel()];
    await review(repo, model);
    const failing = await fakeModel(() => httpError(400, 'No.'));
    expect(await afterGate(repo, ['--note', WORDS], failing)).toMatchObject({ code: 3 });
    const { review: second } = await afterGate(repo, [], model);
    expect(second.verdict).toBe('approve');
    expect(model.requests.at(-1).text).toContain(WORDS);
  });
});

describe('an open finding', () => {
  const finds = () => fakeModel(general(submit([FINDING])));

  it('bars a clear again once its dismissal is undone', async () => {
    const [repo, model] = [faultyRepo(), await finds()];
    const [{ id }] = (await review(repo, model)).findings;
    await cli(repo, ['mark', id, 'false-positive']);
    await review(repo, model);
    expect(await afterGate(repo)).toMatchObject(CLEARED);
    await cli(repo, ['mark', id, 'confirmed']);
    expect(await afterGate(repo)).toMatchObject({ code: 3, cause: 'open_findings' });
  });

  it('is not hidden by a review of the last commit alone, nor does that one stand for the rest', async () => {
    const repo = faultyRepo();
    await review(repo, await finds());
    repo.commit({ 'more.js': 'export const more = 1;\n' });
    const narrow = await review(repo, await fakeModel(), '--base', 'HEAD~1');
    expect(narrow.verdict).toBe('approve');
    expect(await afterGate(repo)).toMatchObject({ code: 3, cause: 'open_findings' });
    const flags = ['recheck', '--review', narrow.id, '--base', 'main'];
    expect(await json(repo, flags)).toMatchObject({ code: 3, cause: 'first_review' });
  });
});

describe('with real gates', () => {
  needsSandbox();
  const CONFIG = 'gates:\n  - { name: unit, run: "false" }\n  - { name: lint, run: "true" }\n';

  it('files that were red stay so under a new commit or another gate, until that gate passes', async () => {
    const repo = Repo.of({ '.counterproof/config.yml': CONFIG }, { 'a.js': 'a();\n' });
    expect(await afterGate(repo, ['--gate', 'unit'])).toMatchObject({ code: 1 });
    repo.git('commit', '--quiet', '--amend', '--message', 'Other words');
    for (const flags of [['--gate', 'lint'], []])
      expect(await afterGate(repo, flags)).toMatchObject({ code: 3, cause: 'was_red' });
    expect(await afterGate(repo, ['--gate', 'true'])).toMatchObject(CLEARED);
    expect(await afterGate(repo)).toMatchObject(CLEARED);
  });

  it("a secret from outside the repair is masked in a log and in a gate's output", async () => {
    const secrets = [['aB3dE5gH7jK9', 'mN1pQ3sT5vW7'].join(''), 'hunter2zebra'];
    const repo = Repo.of({ '.env': `DB=${secrets[1]}\n` }, { 'key.js': `export const API_KEY = "${secrets[0]}";\n` });
    repo.commit({ 'more.js': 'export const more = 1;\n' });
    fs.writeFileSync(repo.path('.git/unit.log'), `Error: got ${secrets.join(' and ')}\n`);
    const classifier = await fakeClassifier();
    const flags = ['--approved', 'HEAD~1', '--failure-log', 'unit.log', '-C', '.git', '--classifier', PINNED];
    const round = await afterGate(repo, [...flags, '--gate', 'cut -d\\" -f2 key.js; cut -d= -f2 .env'], classifier);
    expect(round.gate.output).toBe('[MASKED_SECRET]\n[MASKED_SECRET]\n');
    const stored = (await cli(repo, ['show', round.id, '--transcripts'])).stdout;
    expect(stored).toContain('got [MASKED_SECRET] and [MASKED_SECRET]');
    for (const secret of secrets) expect(JSON.stringify([classifier.requests, round.stdout])).not.toContain(secret);
  });
});
