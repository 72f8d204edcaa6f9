import { expect, it } from 'vitest';
import { MUST_BLOCK, MUST_PASS } from './oracle.js';
import { PullDriver } from './pull-driver.js';
import { rare, seeds, simulate } from './simulate.js';

it('keeps its promises on pull requests, from runners that start empty', { timeout: 900_000 }, async () => {
  const { counts, breaches } = await simulate(PullDriver.open, seeds(16));
  console.info(JSON.stringify(counts));
  expect(breaches).toEqual([]);
  expect(rare(counts, [...MUST_BLOCK, ...MUST_PASS, 'SIGKILL', 'concurrent runs'])).toEqual([]);
});
