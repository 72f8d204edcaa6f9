import { expect, it } from 'vitest';
import { MUST_BLOCK, MUST_PASS } from './oracle.js';
import { PullDriver } from './pull-driver.js';
import { rare, seeds, simulate } from './simulate.js';

it('keeps its promises on pull requests, from runners that start empty', { timeout: 900_000 }, async () => {
  const { counts, breaches } = await simulate(PullDriver.open, seeds(16));
  console.info(JSON.stringify(counts));
  expect(breaches).toEqual([]);
  // A defect that comes back is too rare to count on in so few histories.
  const due = [...MUST_BLOCK, ...MUST_PASS].filter((name) => name !== 'back after a fix');
  expect(rare(counts, [...due, 'SIGKILL', 'concurrent runs'])).toEqual([]);
});
