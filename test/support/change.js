import { onTestFinished } from 'vitest';
import { loadChange } from '../../src/evidence/change.ts';
import { ObjectStore } from '../../src/git/objects.ts';
import { pin } from '../../src/git/pin.ts';
import { openRepository } from '../../src/git/repository.ts';

/** Loads a change in this process, for tests that need no model. */
export async function changeOf(repo, request = {}) {
  const repository = await openRepository(repo.dir);
  const objects = new ObjectStore(repository);
  onTestFinished(() => objects.close());
  return loadChange(objects, await pin(repository, request), []);
}
