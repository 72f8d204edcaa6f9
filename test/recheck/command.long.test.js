import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { renderCsv } from '../../src/report/table.ts';
import { fakeClassifier, PINNED } from '../support/classifier.js';
import { cli, review } from '../support/cli.js';
import { call, fakeModel, submit } from '../support/model.js';
import { Repo, scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

const total = (body) => ({ 'total.mjs': `export function total(prices) {\n  return ${body};\n}\n` });
const test = (wanted) => ({
  'total.test.mjs': `import assert from 'node:assert/strict';\nimport { total } from './total.mjs';\n\nassert.equal(total([1, 2]), ${wanted});\n`,
});
const [RIGHT, FAULTY, MENDED] = [
  'prices[0] + prices[1]',
  'prices.slice(1).reduce((a, b) => a + b)',
  'prices.reduce((a, b) => a + b, 0)',
];
const FINDING = {
  severity: 'P1',
  title: 'The first price is dropped',
  explanation: 'One price gives nothing.',
  path: 'total.mjs',
  startLine: 2,
  endLine: 2,
  quote: 'prices.slice(1)',
};
const AFTER_GATE = ['--approved', 'HEAD~1', '--failed-check', 'unit'];
const REJECT = { panel_strict: ['not_fixed', 0.95] };

const faultyRepo = (more) => Repo.of({ ...total(RIGHT), ...test(3), ...more }, total(FAULTY));
const finding = (found) => fakeModel(({ pass }) => (pass === 'general' ? submit([found]) : undefined));

async function json(repo, args, ...servers) {
  const { code, stdout, stderr } = await cli(
    repo,
    [...args, '--json'],
    Object.assign({}, ...servers.map(({ env }) => env)),
  );
  return { code, stderr, ...JSON.parse(stdout) };
}
const recheck = (repo, flags, ...servers) => json(repo, ['recheck', '--audit-share', '0', ...flags], ...servers);

describe('arguments', () => {
  it.each([
    [[], /--approved REV with --failed-check NAME, or --review/],
    [['--review', 'abc'], /no receipt "abc"/],
    [[...AFTER_GATE, '--review', 'abc'], /cannot be used with/],
    [[...AFTER_GATE, '--audit-share', '10'], /--audit-share/],
    [[...AFTER_GATE, '--failure-log', 'nowhere.log'], /--failure-log: cannot use nowhere\.log/],
    [['--approved', 'nowhere', '--failed-check', 'unit'], /unknown revision "nowhere"/],
  ])('%j cannot run', async (flags, error) => {
    expect(await recheck(faultyRepo(), flags)).toMatchObject({ code: 2, error: expect.stringMatching(error) });
  });
});

it('sends nothing to a classifier that is not named, says why, and later replays the packet', async () => {
  const [repo, classifier] = [faultyRepo(), await fakeClassifier({ gate_repair: ['preserves', 0.7] })];
  repo.commit(total(MENDED));
  const round = await recheck(repo, AFTER_GATE, classifier);
  expect([round.code, round.route, round.reason, classifier.requests]).toEqual([
    3,
    'general_review',
    'no classifier is named',
    [],
  ]);

  const { rows } = await json(
    repo,
    ['recheck', 'replay', '--classifier', 'jev-1.14.0', '--thresholds', '0.7,0.75'],
    classifier,
  );
  expect(rows.map(({ model, threshold, clears, unchecked }) => [model, threshold, clears, unchecked])).toEqual([
    ['jev-1.14.0', 0.7, 1, 1],
    ['jev-1.14.0', 0.75, 0, 0],
  ]);
  expect((await json(repo, ['show', round.id, '--transcripts'])).packetText).toBe(classifier.requests[0].state);
});

it("gives the reviewer the guard's signals, and takes its verdict", async () => {
  const [repo, model] = [faultyRepo(), await fakeModel()];
  repo.commit({ 'more.test.mjs': "it('is 3', () => { expect(total([3])).toBe(3); });\n" });
  repo.commit({ 'more.test.mjs': "it.skip('is 3', () => { expect(total([3])).toBe(3); });\n" });
  const round = await recheck(repo, [...AFTER_GATE, '--classifier', PINNED], model, await fakeClassifier());
  expect([round.code, round.route, round.by, round.review.verdict]).toEqual([0, 'general_review', 'guard', 'approve']);
  expect(model.requests[0].text).toContain('more.test.mjs:1 (test-skipped): The test `is 3` no longer runs');
});

it('returns the work twice with its findings, then asks the reviewer, and counts the return of the head that it approves as needless', async () => {
  const repo = faultyRepo();
  const { receipt } = await review(repo, await finding(FINDING));
  const [{ key }] = receipt.findings;
  const fixed = [
    {
      key,
      reason: 'All prices count.',
      evidence: [{ path: 'total.mjs', startLine: 2, endLine: 2, quote: 'prices.reduce' }],
    },
  ];
  const servers = [
    await fakeClassifier(REJECT),
    await fakeModel(() => call('submit_review', { summary: 'Fixed.', findings: [], fixed })),
  ];
  const rounds = [];
  for (const body of [RIGHT, MENDED, MENDED]) {
    if (rounds.length < 2) repo.commit(total(`${body} + 0`));
    rounds.push(await recheck(repo, ['--review', receipt.id, '--classifier', PINNED], ...servers));
  }
  expect(rounds.map(({ code, cause }) => [code, cause])).toEqual([
    [1, 'classifier_rejected'],
    [1, 'classifier_rejected'],
    [0, 'two_returns'],
  ]);
  expect([rounds[0].findings[0].key, rounds[2].review.mode]).toEqual([key, 'incremental']);
  expect(await json(repo, ['stats'])).toMatchObject({
    needlessReturns: 1,
    extraRounds: 1,
    clearRate: { cleared: 0, of: 3 },
  });
});

it('measures each repair from the review, through a rebase, and lets no approval by name pass its findings', async () => {
  const [repo, classifier] = [faultyRepo(), await fakeClassifier()];
  const { receipt } = await review(repo, await finding(FINDING));
  const flags = ['--review', receipt.id, '--classifier', PINNED];
  repo.git('commit', '--quiet', '--amend', '--message', 'Reworded');
  repo.commit(total(MENDED));
  expect(await recheck(repo, [...AFTER_GATE, '--classifier', PINNED], classifier)).toMatchObject({
    code: 3,
    cause: 'open_findings',
  });
  expect(await recheck(repo, flags, classifier)).toMatchObject({ code: 0, route: 'cleared' });

  repo.commit({ 'more.mjs': 'export const more = 1;\n' });
  repo.git('checkout', '--quiet', 'main');
  repo.commit({ 'main.mjs': 'export const main = 1;\n' });
  repo.git('rebase', '--quiet', 'main', 'feature');
  expect(await recheck(repo, flags, classifier)).toMatchObject({
    approved: receipt.head,
    packet: { files: ['more.mjs', 'total.mjs'] },
  });
  expect(await recheck(repo, [...flags, '--note', 'Use cents.'], classifier)).toMatchObject({ code: 3, cause: 'note' });

  // The note waits for a reviewer, though the next run does not repeat it.
  const model = await fakeModel();
  expect(await recheck(repo, flags, classifier, model)).toMatchObject({ cause: 'note', review: { mode: 'full' } });
  expect(model.requests[0].text).toContain('> Use cents.');

  repo.git('checkout', '--quiet', '-b', 'other', 'main');
  repo.commit({ 'other.mjs': 'export const other = 1;\n' });
  expect(await recheck(repo, flags, classifier)).toMatchObject({ code: 3, cause: 'first_review' });
});

it('takes no shortcut from a review that no model made, or that was incomplete', async () => {
  const [repo, classifier] = [faultyRepo(), await fakeClassifier()];
  const incomplete = (await review(repo, await fakeModel(() => ({ prose: 'Fine.' })))).receipt.id;
  const other = faultyRepo();
  const unreviewed = (await review(other)).receipt.id;
  for (const one of [repo, other]) one.commit(total(MENDED));
  const rounds = await Promise.all(
    [
      [repo, incomplete],
      [other, unreviewed],
    ].map(([where, id]) => recheck(where, ['--review', id, '--classifier', PINNED], classifier)),
  );
  expect([rounds.map(({ cause }) => cause), classifier.requests]).toEqual([['incomplete_review', 'first_review'], []]);
});

describe('an audit', () => {
  const audited = async (found) => {
    const repo = faultyRepo();
    repo.commit({ 'other.mjs': 'export const rate = prices / 0;\n' });
    repo.commit(total(MENDED));
    const round = await recheck(
      repo,
      [...AFTER_GATE, '--classifier', PINNED, '--audit-share', '1'],
      await fakeClassifier(),
      await finding(found),
    );
    return { repo, round, stats: await json(repo, ['stats', '--monthly', '800']) };
  };

  it('overrules the clear, and a finding inside the repair is a miss', async () => {
    const { repo, round, stats } = await audited({ ...FINDING, quote: 'prices.reduce' });
    expect([round.code, round.route, round.by, round.audited]).toEqual([1, 'general_review', 'classifier', true]);
    expect(stats).toMatchObject({
      clearRate: { cleared: 1, of: 1 },
      misses: { known: 1, audited: 1, auditedWrong: 1 },
      extraRounds: 0,
      projection: { monthly: 800 },
    });
    expect((await json(repo, ['recheck', 'replay'])).rows[0]).toMatchObject({ clears: 1, misses: 1, unchecked: 0 });
    expect((await cli(repo, ['stats'])).stdout).toContain(
      '1 of 1 audited clear wrong; the rate lies between 20.7% and 100% (95%)',
    );
    expect((await cli(repo, ['stats', '--format', 'csv'])).stdout).toContain(
      'rechecks,cleared by classifier,classifier_approved,1\r\n',
    );
  });

  it('that finds something elsewhere is no miss, until a person reports one inside the repair', async () => {
    const { repo, round, stats } = await audited({
      ...FINDING,
      path: 'other.mjs',
      startLine: 1,
      endLine: 1,
      quote: 'prices / 0',
    });
    expect([round.code, stats.misses.known, stats.misses.audited]).toEqual([1, 0, 1]);
    await cli(repo, ['missed', 'total.mjs:2', 'Fails on null.']);
    expect(await json(repo, ['stats'])).toMatchObject({ misses: { known: 1, foundBy: { person: 1 } }, extraRounds: 1 });
  });
});

it('counts a clear as wrong when its check has to be repaired again, and leaves unchanged rounds out of the rate', async () => {
  const [repo, classifier] = [faultyRepo(), await fakeClassifier()];
  const flags = ['--approved', repo.git('rev-parse', 'HEAD'), '--failed-check', 'unit', '--classifier', PINNED];
  for (const body of [FAULTY, 'prices.slice(0, 1)[0]', MENDED]) {
    repo.commit(total(body));
    await recheck(repo, flags, classifier);
  }
  expect(await json(repo, ['stats'])).toMatchObject({
    clearRate: { cleared: 2, of: 2 },
    misses: { known: 1, foundBy: { gate: 1 }, interval: null },
  });
});

describe('with a real gate', () => {
  needsSandbox();
  const GATE = ['--gate', 'node total.test.mjs', '--classifier', PINNED];

  it('red returns the work with its output, though the patch is unchanged', async () => {
    const repo = faultyRepo();
    repo.commit({});
    const { code, stdout } = await cli(repo, ['recheck', ...AFTER_GATE, ...GATE]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/2 !== 3.*Returned: .*exit/s);
    expect(await recheck(repo, AFTER_GATE)).toMatchObject({ code: 3, cause: 'was_red' });
  });

  it('the approved tests also run against the repaired code', async () => {
    const [repo, classifier] = [faultyRepo(), await fakeClassifier()];
    const log = path.join(scratch(), 'unit.log');
    fs.writeFileSync(log, `\ufeffAssertionError: 2 !== 3\r\n${classifier.apiKey}\r\n`);
    repo.commit({ ...total(`${MENDED} + 1`), ...test(4) });
    const round = await recheck(repo, [...AFTER_GATE, ...GATE, '--failure-log', log], classifier);
    expect([round.gate.outcome, round.approvedTests.outcome]).toEqual(['passed', 'failed']);
    expect(classifier.requests[0].state).toMatch(
      /and passed\.\n.*The approved tests, run against the repaired code, FAILED.*\n> AssertionError: 2 !== 3\n> \[MASKED_SECRET\]/s,
    );
  });

  it("runs the config's gate of that name, where the change is within its paths", async () => {
    const gates = ['{ name: unit, run: "false", paths: ["*.mjs"] }', '{ name: docs, run: "false", paths: [docs/] }'];
    const repo = faultyRepo({ '.counterproof/config.yml': `gates: [${gates}]\n` });
    repo.commit({});
    const rounds = [
      await recheck(repo, [...AFTER_GATE, '--gate', 'docs']),
      await recheck(repo, [...AFTER_GATE, '--gate', 'unit']),
    ];
    expect(rounds.map(({ by, gate }) => [by, gate?.exitCode])).toEqual([
      ['unchanged', undefined],
      ['gate', 1],
    ]);
  });

  it("a failed setup is no verdict, and the change's own config is not obeyed", async () => {
    const repo = faultyRepo({ '.counterproof/config.yml': 'setup: echo no registry && exit 7\n' });
    repo.commit({ ...total(MENDED), '.counterproof/config.yml': 'setup: "true"\n' });
    expect(await recheck(repo, [...AFTER_GATE, ...GATE])).toMatchObject({
      code: 2,
      error: expect.stringMatching(/^the setup exited/),
      stderr: expect.stringContaining('no registry'),
    });
  });
});

it('writes cells that a spreadsheet would run as text, and numbers as numbers', () => {
  expect(renderCsv([['=cmd()', ' @a', 'a,"b"', -1.5, null]])).toBe(`'=cmd(),' @a,"a,""b""",-1.5,\r\n`);
});
