import { expect, it } from 'vitest';
import { NO_USAGE } from '../../src/domain/pass.ts';
import { ReplayBudget } from '../../src/learn/budget.ts';
import { pairedScoresOf, recommend } from '../../src/learn/evaluation/compare.ts';
import { scoresOf } from '../../src/learn/evaluation/score.ts';
import { scoreCase } from '../../src/learn/evaluation/score-case.ts';
import { FINDING } from '../support/fixtures.js';

const replayed = (findings, status = 'reviewed') => ({
  receipt: { findings, passes: [], coverage: { files: [{ path: 'a', status }] }, usage: { ...NO_USAGE, wallMs: 1 } },
});
const place = (line) => ({ path: FINDING.path, startLine: line, endLine: line });
const REGRESSION = { kind: 'regression', locations: [place(3)], removed: [place(9)] };

it.each([
  [{}, 'caught'],
  [{ startLine: 1, endLine: 20 }, 'caught'],
  [{ ...place(9), side: 'base' }, 'caught'],
  [place(4), 'missed'],
  [{ side: 'base' }, 'missed'],
  [{ pass: 'static' }, 'missed'],
  [{ path: 'other.ts' }, 'missed'],
  [{ startLine: 1, endLine: 200 }, 'missed'],
])('a finding at %j: %s', (change, outcome) => {
  expect(scoreCase(REGRESSION, replayed([{ ...FINDING, ...change }])).outcome).toBe(outcome);
});

it.each([
  [{ title: 'Division by one too few in the mean', startLine: 2, endLine: 2 }, 'recurred'],
  [{ title: 'An empty list throws', explanation: 'Nothing checks for no input.' }, 'clean'],
  [place(90), 'clean'],
])('a false positive, reported again as %j: %s', (change, outcome) => {
  const one = { kind: 'false_positive', finding: FINDING };
  expect(scoreCase(one, replayed([{ ...FINDING, ...change }])).outcome).toBe(outcome);
});

it('holds no static finding against a model', () => {
  expect(scoreCase({ kind: 'control' }, replayed([{ ...FINDING, pass: 'static' }])).outcome).toBe('clean');
});

it.each(['partial', 'unreviewed', 'excluded'])('a control whose file is %s is not clean', (status) => {
  expect(scoreCase({ kind: 'control' }, replayed([], status)).outcome).toBe('failed');
});

it('scores findings on every line below the one right finding, even with no control', () => {
  const scoreOf = (lines) =>
    scoresOf([scoreCase(REGRESSION, replayed(lines.map((line) => ({ ...FINDING, ...place(line) }))))]).score;
  expect([scoreOf([3]), scoreOf([1, 2, 3, 4, 5])]).toEqual([1, 0.8]);
});

it.each([
  ['P1', 'P1', -0.5],
  ['P2', 'P2', -0.25],
  ['P3', 'P3', -0.125],
  ['P1', 'P3', 0.625],
])('scores a catch at %s with an alarm at %s', (ofCatch, ofAlarm, score) => {
  const saying = (severity) => replayed([{ ...FINDING, severity }]);
  expect(
    scoresOf([scoreCase(REGRESSION, saying(ofCatch)), scoreCase({ kind: 'control' }, saying(ofAlarm))]).score,
  ).toBe(score);
});

it('scores flagging everything below silence, however many other cases are clean', () => {
  const marked = Array(9).fill({ kind: 'false_positive', finding: { ...FINDING, path: 'other.ts' } });
  const results = [REGRESSION, { kind: 'control' }, ...marked].map((one) => scoreCase(one, replayed([FINDING])));
  expect(scoresOf(results).score).toBe(-0.5);
});

const KINDS = { clean: 'control', flagged: 'control' };
/** Takes counts of `baseline>candidate` outcomes. */
const contest = (counts) =>
  pairedScoresOf(
    Object.entries(counts).flatMap(([pair, times]) =>
      Array.from({ length: times }, (_, n) => {
        const outcomes = pair.split('>');
        const kind = KINDS[outcomes[0]] ?? 'regression';
        const [baseline, candidate] = outcomes.map((outcome) => ({
          kind,
          outcome,
          head: pair + n,
          findings: /caught|flagged/.test(outcome) ? [{ ...FINDING, isMatch: true }] : [],
        }));
        return { baseline, candidate };
      }),
    ),
  );
const GAIN = { 'missed>caught': 5, 'clean>clean': 5 };

it.each([
  ['a gain that the held-out set confirms', GAIN, GAIN, 'promote'],
  ['a gain that luck could give', GAIN, { ...GAIN, 'missed>caught': 4 }, 'gather_more'],
  ['no held-out case', GAIN, {}, 'gather_more'],
  ['no held-out control', GAIN, { 'missed>caught': 9 }, 'gather_more'],
  ['a gain on the learning set alone', GAIN, { 'caught>missed': 1, 'clean>clean': 5 }, 'keep'],
  ['more catches, bought with false alarms', GAIN, { 'missed>caught': 20, 'clean>flagged': 5 }, 'keep'],
  ['a candidate that fails', GAIN, { 'clean>failed': 3 }, 'keep'],
  ['a baseline that was down', GAIN, { 'failed>caught': 9, 'clean>clean': 5 }, 'gather_more'],
  ['no gain on many cases', {}, { 'caught>caught': 40 }, 'keep'],
  ['a budget that ran out', GAIN, { ...GAIN, 'missed>not_run': 1 }, 'gather_more'],
])('recommends after %s', (_, learning, heldOut, wanted) => {
  expect(recommend(contest(learning), contest(heldOut)).recommendation).toBe(wanted);
});

it('gives the chance of the sign test', () => {
  expect(contest({ 'missed>caught': 8, 'caught>missed': 2 }).chance).toBeCloseTo(56 / 1024, 10);
});

it('lends concurrent reviews no more dollars than the run has', async () => {
  const models = [{ name: 'priced', price: ({ input }) => input / 1e6 }];
  const spending = Object.assign(new ReplayBudget({ usd: 1 }), { borrowers: 4 });
  const draw = () => spending.draw({ tokens: 5e6 }, models);
  const loans = await Promise.all([draw(), draw(), draw(), draw()]);
  expect(loans.map(({ limits }) => limits.usd)).toEqual([0.25, 0.25, 0.25, 0.25]);
  const waiting = draw();
  for (const loan of loans) loan.settle({ ...NO_USAGE, costUsd: 0.25 });
  expect([await waiting, spending.spent.costUsd]).toEqual([undefined, 1]);
});
