import { ObjectStore } from '../infra/git/objects.ts';
import { openRepository, type Repository } from '../infra/git/repository.ts';
import type { OpenRepository } from '../learn/open-repository.ts';
import type { CommonOptions } from './options.ts';

export const repositoryOf = ({ cwd }: CommonOptions): Promise<Repository> => openRepository(cwd ?? process.cwd());

export const storeOf = async ({ commonDir }: Repository) =>
  (await import('../infra/store/sqlite.ts')).openLocalStore(commonDir);

/** Opens the repository with its objects and its store, and closes them after `work`. */
export async function withRepository<T>(
  options: CommonOptions,
  work: (opened: OpenRepository) => Promise<T>,
): Promise<T> {
  const repository = await repositoryOf(options);
  const store = await storeOf(repository);
  const objects = new ObjectStore(repository);
  try {
    return await work({ repository, objects, store });
  } finally {
    objects.close();
    await store.close();
  }
}
