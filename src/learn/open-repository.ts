import type { ObjectStore } from '../infra/git/objects.ts';
import type { Repository } from '../infra/git/repository.ts';
import type { Store } from '../infra/store/store.ts';

/** Where cases live: their records in the store, and their code in the repository. */
export interface OpenRepository {
  repository: Repository;
  objects: ObjectStore;
  store: Store;
}
