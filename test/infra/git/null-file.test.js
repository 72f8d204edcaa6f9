import { expect, it, vi } from 'vitest';
import { faultyRepo } from '../../support/fixtures.js';
import { Reviewer } from '../../support/reviewer.js';

// Git for Windows refuses Node's name for the null device. A folder is refused here in the same way.
vi.mock('node:os', async (original) => ({ ...(await original()), devNull: '/' }));

it("reviews where git cannot read Node's null device as a config file", async () => {
  const reviewer = await Reviewer.of(faultyRepo());
  expect((await reviewer.review()).verdict).toBe('approve');
});
