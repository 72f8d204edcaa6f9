import { expect, it } from 'vitest';
import { GitDriver } from './git-driver.js';
import { FREE } from './oracle.js';
import { EVERYTHING, rare, seeds, simulate } from './simulate.js';

it('keeps its promises through real git and the store', { timeout: 900_000 }, async () => {
  const { counts, breaches } = await simulate((count) => new GitDriver(count), seeds(60));
  console.info(JSON.stringify(counts));
  expect(breaches).toEqual([]);
  const due = EVERYTHING.filter((name) => ![...FREE, 'same in any order'].includes(name));
  expect(rare(counts, [...due, 'SIGKILL', 'mode: reused', 'mode: incremental', 'mode: integration'])).toEqual([]);
});
