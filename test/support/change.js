import { onTestFinished } from 'vitest';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { pin } from '../../src/infra/git/pin.ts';
import { openRepository } from '../../src/infra/git/repository.ts';
import { loadChange } from '../../src/review/evidence/change.ts';

/** Loads a change in this process, for tests that need no model. */
export async function changeOf(repo, request = {}) {
  const repository = await openRepository(repo.dir);
  const objects = new ObjectStore(repository);
  onTestFinished(() => objects.close());
  return loadChange(objects, await pin(repository, request), []);
}
