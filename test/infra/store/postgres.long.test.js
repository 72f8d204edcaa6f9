import fs from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { openBackend } from '../../../src/infra/store/server/backend.ts';
import { cli, review } from '../../support/cli.js';
import { FINDING, faultyRepo } from '../../support/fixtures.js';
import { fakeModel, general, submit } from '../../support/model.js';
import { needsPostgres } from '../../support/needs-postgres.js';
import { DATABASE_PASSWORD } from '../../support/postgres.js';
import { scratch } from '../../support/repo.js';
import { storeContract } from '../../support/store-contract.js';

const postgres = needsPostgres();

async function open(databaseUrl) {
  const backend = await openBackend({ dataDir: scratch(), databaseUrl }, console.error);
  onTestFinished(backend.close);
  return backend;
}

storeContract(async () => open(await postgres.database()));

it('lets several processes be the first to open a database', async () => {
  const url = await postgres.database();
  const backends = await Promise.all([url, url, url].map(open));
  expect(new Set(await Promise.all(backends.map(({ store }) => store.stateSecret()))).size).toBe(1);
});

it("keeps the ordinary commands' records, apart for each clone unless they share a name", async () => {
  const model = await fakeModel(general(submit([FINDING])));
  const env = { ...model.env, COUNTERPROOF_DATABASE_URL: await postgres.database() };
  const repo = faultyRepo();
  const { receipt } = await review(repo, { env });
  expect(await cli(repo, ['mark', receipt.findings[0].id, 'false-positive'], env)).toMatchObject({ code: 0 });
  expect((await review(repo, { env })).receipt).toMatchObject({ mode: 'reused', verdict: 'approve' });
  expect(await cli(repo, ['stats'], env)).toMatchObject({ code: 0 });
  expect(fs.readdirSync(repo.path('.git/counterproof'))).toEqual(['id']);

  const [clone, named] = [repo.clone(), { env: { ...env, COUNTERPROOF_REPOSITORY: 'shop' } }];
  expect(await cli(clone, ['show', receipt.id], env)).toMatchObject({ code: 2 });
  const shared = (await review(repo, named)).receipt;
  expect(shared.verdict).toBe('request_changes');
  expect(await cli(clone, ['show', shared.id], named.env)).toMatchObject({
    stdout: expect.stringContaining(FINDING.title),
  });

  const wrong = env.COUNTERPROOF_DATABASE_URL.replace(DATABASE_PASSWORD, 'not-the-password');
  const { code, stderr } = await cli(repo, ['stats'], { COUNTERPROOF_DATABASE_URL: wrong });
  expect([code, stderr.includes('not-the-password')]).toEqual([2, false]);
  expect(stderr).toContain('COUNTERPROOF_DATABASE_URL: password authentication failed');
});
