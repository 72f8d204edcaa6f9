// A forge does not send again what a server missed, so every open pull request and merge group gets a look.
import { randomUUID } from 'node:crypto';
import type { RepositorySource, ReviewJob } from '../../domain/job.ts';
import { isTurnedDown, type PullRequest } from '../../infra/forge/forge.ts';
import { type ServerContext, submit } from './context.ts';
import { branchesAt } from './origin.ts';

/**
 * False where a failure left a part undone that another try might do. That try leaves out the repositories that this
 * one adds to `done`. It never throws.
 */
export async function catchUp(context: ServerContext, done: Set<string>): Promise<boolean> {
  const { forges, store, log } = context;
  let [isWhole, pulls] = [true, 0];
  const attempt = <T>(what: string, work: () => Promise<T[]>): Promise<T[]> =>
    work().catch((error) => {
      // A forge refuses a token for a repository that the App was taken off.
      isWhole &&= isTurnedDown(error);
      log.error(`cannot catch up with ${what}`, error);
      return [];
    });

  const sources = new Map<string, RepositorySource>();
  for (const { key, source } of await attempt('the known repositories', () => store.repositories()))
    if (source) sources.set(key, source);
  for (const app of forges.apps.values()) {
    for (const id of await attempt("the App's installations", () => app.installations()))
      for (const source of await attempt(`installation ${id}`, () => app.repositoriesOf(id)))
        sources.set(forges.keyOf(source), source);
  }
  for (const [repository, source] of sources) {
    if (done.has(repository)) continue;
    const open = await attempt(source.slug, async () => {
      const all = await catchUpWith(context, repository, source);
      done.add(repository);
      return all;
    });
    pulls += open.length;
  }
  log.info('caught up', { repositories: sources.size, pulls, isWhole });
  return isWhole;
}

async function catchUpWith(
  context: ServerContext,
  repository: string,
  source: RepositorySource,
): Promise<PullRequest[]> {
  const forge = context.forges.forgeFor(source);
  const ask = (what: Pick<ReviewJob, 'number' | 'group'>) =>
    submit(context, `catch-up ${randomUUID()}`, { repository, source, ...what });
  const open = await forge.openPulls();
  for (const { number } of open) await ask({ number });
  const { groupsAmong } = context.forges.adapterOf(source.forge);
  if (groupsAmong && open.length > 0)
    for (const queued of groupsAmong(await branchesAt(context, source, forge), open)) await ask(queued);
  return open;
}
