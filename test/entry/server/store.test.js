import { expect, it, onTestFinished } from 'vitest';
import { openBackend } from '../../../src/infra/store/server/backend.ts';
import { scratch } from '../../support/repo.js';
import { storeContract } from '../../support/store-contract.js';

async function open(dataDir = scratch()) {
  const backend = await openBackend({ dataDir }, expect.unreachable);
  onTestFinished(backend.close);
  return backend;
}

storeContract(open);

it('lets only one server have a folder', async () => {
  const dataDir = scratch();
  await open(dataDir);
  await expect(open(dataDir)).rejects.toThrow('another server is using');
});
