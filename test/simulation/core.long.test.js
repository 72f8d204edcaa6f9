import { expect, it } from 'vitest';
import { loadCore } from './load-core.js';
import { PureDriver } from './pure-driver.js';
import { EVERYTHING, rare, seeds, simulate } from './simulate.js';

it('keeps its promises in 10,000 histories of the pure core', { timeout: 900_000 }, async () => {
  const core = await loadCore();
  const { counts, breaches } = await simulate(() => new PureDriver(core), seeds(10_000));
  console.info(JSON.stringify(counts));
  expect(breaches).toEqual([]);
  expect(rare(counts, EVERYTHING, counts.histories / 200)).toEqual([]);
  // A truthful verifier would hide a core that doubted everything.
  expect(counts['landed, and put to the verifier']).toBeLessThan(counts.landed / 10);
});
