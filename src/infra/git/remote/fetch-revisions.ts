import { CannotRun } from '../../../util/errors.ts';
import { complaint } from '../process.ts';
import { type Repository, resolveCommit } from '../repository.ts';
import { fetchMissingObjects, mainRemote, promisorOf } from './fetch.ts';
import { fetchCommit } from './fetch-refs.ts';

/** Makes sure that the repository holds these commits and their files. `ids` are whole object ids. No ref moves. */
export async function fetchRevisions(repository: Repository, ids: readonly string[]): Promise<void> {
  const remote = await mainRemote(repository);
  for (const id of ids) {
    if (id === repository.emptyTree || (await resolveCommit(repository, id))) continue;
    const result = await fetchCommit(repository, remote, id);
    if (!(await resolveCommit(repository, id)))
      throw new CannotRun(
        `this repository lacks the commit ${id}, and ${remote} did not send it: ${complaint(result)}`,
      );
  }
  const promisor = await promisorOf(repository);
  if (promisor) await fetchMissingObjects(repository, promisor, [...ids]);
}
