import { describe, expect, it } from 'vitest';
import { isDrawnForAudit, PUBLISHED_THRESHOLDS, tally, thresholdsFor, voteOn } from '../../src/recheck/votes.ts';
import { project } from '../../src/stats/arithmetic.ts';
import { wilsonInterval } from '../../src/util/interval.ts';

it.each([
  ['gate_repair', 'preserves', 0.59, 'none'],
  ['gate_repair', 'preserves', 0.6, 'approve'],
  ['gate_repair', 'weakens', 1, 'none'],
  ['gate_repair', 'unclear', 1, 'none'],
  ['panel_lenient', 'fixed', 0.5, 'none'],
  ['panel_lenient', 'fixed', 0.51, 'approve'],
  ['panel_lenient', 'not_fixed', 1, 'none'],
  ['panel_strict', 'fixed', 0.79, 'none'],
  ['panel_strict', 'fixed', 0.8, 'approve'],
  ['panel_strict', 'not_fixed', 0.88, 'none'],
  ['panel_strict', 'not_fixed', 0.89, 'reject'],
  ['panel_strict', 'unclear', 1, 'none'],
  ['panel_objector', 'fixed', 1, 'none'],
  ['panel_objector', 'not_fixed', 0.88, 'none'],
  ['panel_objector', 'not_fixed', 0.89, 'reject'],
])('%s answering %s at %d votes %s', (question, label, score, vote) => {
  expect(voteOn({ question, label, score }, PUBLISHED_THRESHOLDS).vote).toBe(vote);
});

it.each([
  ['approve', 'approve', 'none', 'cleared'],
  ['approve', 'none', 'none', 'cleared'],
  ['none', 'approve', 'none', 'cleared'],
  ['none', 'reject', 'reject', 'returned'],
  ['none', 'reject', 'none', 'returned'],
  ['none', 'none', 'reject', 'returned'],
  ['approve', 'approve', 'reject', 'general_review'],
  ['approve', 'none', 'reject', 'general_review'],
  ['approve', 'reject', 'none', 'general_review'],
  ['approve', 'reject', 'reject', 'general_review'],
  ['none', 'approve', 'reject', 'general_review'],
  ['none', 'none', 'none', 'general_review'],
])('lenient %s, strict %s and objector %s: %s', (lenient, strict, objector, route) => {
  const votes = Object.entries({ lenient, strict, objector }).map(([name, vote]) => ({
    question: `panel_${name}`,
    vote,
  }));
  expect(tally(votes).route).toBe(route);
});

describe('thresholds', () => {
  it.each([
    ['jev-1.13.0', 'jev-1.13.0', true],
    ['typesafe/jev-1.13-20260917', 'jev-1.13.0', true],
    ['jev-1.13.0', 'jev-1.14.0', false],
    ['jev-latest', 'jev-1.13.0', false],
    ['jev-1.14.0', 'jev-1.14.0', false],
    ['constructor', 'constructor', false],
  ])('for %s, answered by %s: %s', (named, answeredAs, hasThem) => {
    expect(thresholdsFor(named, answeredAs, {})).toEqual(hasThem ? PUBLISHED_THRESHOLDS : undefined);
  });

  it('of another model are only those that the config gives it', () => {
    const configured = { 'jev-1.14.0': { gate_repair: { approve: 0.7 } } };
    expect(thresholdsFor('jev-1.14.0', 'jev-1.14.0', configured)).toEqual(configured['jev-1.14.0']);
  });
});

it('draws audits by the hash: none at 0, all at 1, and a tenth at 0.1', () => {
  const hashes = Array.from({ length: 100 }, (_, at) =>
    Math.ceil((at * 2 ** 32) / 100)
      .toString(16)
      .padStart(8, '0'),
  );
  expect([0, 0.1, 1].map((share) => hashes.filter((hash) => isDrawnForAudit(hash, share)).length)).toEqual([
    0, 10, 100,
  ]);
  expect(isDrawnForAudit('ffffffff', 1)).toBe(true);
});

it('projects the published case', () => {
  const month = {
    monthly: 800,
    clearRate: 41 / 114,
    reviewUsd: 0.260988,
    reviewSeconds: 33.84,
    overheadUsd: 1.25,
    overheadSeconds: 31 * 60,
  };
  const { savedUsd, savedHours } = project(month);
  expect([savedUsd.toFixed(2), savedHours.toFixed(1)]).toEqual(['73.84', '2.2']);
  expect(project({ ...month, reviewUsd: null }).savedUsd).toBeNull();
});

it.each([
  [0, 10, '0.0000', '0.2775'],
  [1, 41, '0.0043', '0.1260'],
  [5, 10, '0.2366', '0.7634'],
])("gives Wilson's interval for %d of %d", (failures, trials, ...ends) => {
  expect(wilsonInterval(failures, trials).map((end) => end.toFixed(4))).toEqual(ends);
});
