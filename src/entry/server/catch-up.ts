// A forge does not send again what a server missed, so every open pull request and merge group gets a look.
import { randomUUID } from 'node:crypto';
import type { RepositorySource, ReviewJob } from '../../domain/job.ts';
import { Forbidden, Missing, type PullRequest, Refused } from '../../infra/forge/forge.ts';
import { type ServerContext, submit } from './context.ts';
import { branchesAt } from './origin.ts';

const QUEUE_BRANCH = /^refs\/heads\/gh-readonly-queue\/.+\/pr-(\d+)-([0-9a-f]+)$/;

/**
 * False where a failure left a part undone that another try might do. That try leaves out the repositories that this
 * one adds to `done`. It never throws.
 */
export async function catchUp(context: ServerContext, done: Set<string>): Promise<boolean> {
  const { forges, store, log } = context;
  const { app } = forges;
  let [isWhole, pulls] = [true, 0];
  const attempt = <T>(what: string, work: () => Promise<T[]>): Promise<T[]> =>
    work().catch((error) => {
      // GitHub refuses a token for a repository that the App was taken off.
      isWhole &&= [Missing, Forbidden, Refused].some((kind) => error instanceof kind);
      log.error(`cannot catch up with ${what}`, error);
      return [];
    });

  const sources = new Map<string, RepositorySource>();
  for (const { key, source } of await attempt('the known repositories', () => store.repositories()))
    if (source) sources.set(key, source);
  for (const id of app ? await attempt("the App's installations", () => app.installations()) : []) {
    for (const source of await attempt(`installation ${id}`, async () => (await app?.repositoriesOf(id)) ?? []))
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
  if (source.forge === 'github' && open.length > 0)
    for (const queued of groupsAmong(await branchesAt(context, source, forge), open)) await ask(queued);
  return open;
}

/**
 * A queue's branch names its pull request and its base. A name could be made up to get a narrow review's check onto a
 * head, so it counts only where the base is the target's tip or another group, and the commit is no pull request's.
 */
export function groupsAmong(branches: Map<string, string>, open: PullRequest[]): Pick<ReviewJob, 'number' | 'group'>[] {
  const queued = [...branches].filter(([ref]) => QUEUE_BRANCH.test(ref));
  return queued.flatMap(([headRef, head]) => {
    const [, number, base = ''] = QUEUE_BRANCH.exec(headRef) ?? [];
    const pull = open.find((one) => one.number === Number(number));
    if (!pull || open.some((one) => one.head === head)) return [];
    const bases = [branches.get(`refs/heads/${pull.baseBranch}`), ...queued.map(([, commit]) => commit)];
    return bases.includes(base) ? [{ number: pull.number, group: { base, head, headRef } }] : [];
  });
}
