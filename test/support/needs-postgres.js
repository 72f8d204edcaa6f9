import { afterAll, beforeAll, beforeEach } from 'vitest';
import { NO_POSTGRES, postgresFolder, startPostgres } from './postgres.js';

/** A server for the tests of this suite, which are skipped where there is none. It is filled in before they run. */
export function needsPostgres() {
  const postgres = {};
  beforeAll(async () => {
    if (postgresFolder) Object.assign(postgres, await startPostgres());
  }, 120_000);
  afterAll(() => postgres.close?.());
  beforeEach(({ skip }) => skip(!postgresFolder, NO_POSTGRES));
  return postgres;
}
