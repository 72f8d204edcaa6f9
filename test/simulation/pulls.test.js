import { expect, it } from 'vitest';
import { PullDriver } from './pull-driver.js';
import { simulate } from './simulate.js';

// The long suite plays more, and counts what they cover.
it('keeps its promises on a pull request, from runners that start empty', async () => {
  const { counts, breaches } = await simulate(PullDriver.open, { from: 2, histories: 1 });
  expect(breaches).toEqual([]);
  expect(Object.keys(counts)).toContainEqual(expect.stringMatching(/^blocked/));
});
