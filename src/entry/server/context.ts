import type { SettingOptions } from '../../app/options.ts';
import { queueKeyOf, type ReviewJob } from '../../domain/job.ts';
import type { ForgeRegistry } from '../../infra/forge/registry.ts';
import type { Queue } from '../../infra/store/server/queue.ts';
import type { ServerStore } from '../../infra/store/server/server.ts';
import type { Log } from './log.ts';
import type { Metrics } from './metrics.ts';
import type { ServerOptions } from './options.ts';

export interface ServerContext {
  options: ServerOptions;
  /** The operator's. */
  flags: SettingOptions;
  forges: ForgeRegistry;
  store: ServerStore;
  queue: Queue;
  stateSecret: string;
  log: Log;
  metrics: Metrics;
}

/** Returns once the job is stored, and false for an id that has been seen. A lost offer is made again later. */
export async function submit({ store, queue, log }: ServerContext, id: string, job: ReviewJob): Promise<boolean> {
  // A merge group never changes, so it is judged once however many deliveries name it.
  const isNew = await store.jobs.add(job.group ? `group ${queueKeyOf(job)} ${job.group.head}` : id, job);
  if (isNew) queue.offer([queueKeyOf(job)]).catch((error) => log.error('cannot queue a job', error));
  return isNew;
}

/** Asks for a look at each open pull request on a base branch. False where that adds no job. */
export async function submitForBase(
  context: ServerContext,
  id: string,
  home: Pick<ReviewJob, 'repository' | 'source'>,
  branch?: string,
): Promise<boolean> {
  let isNew = false;
  for (const { number, baseBranch } of await context.forges.forgeFor(home.source).openPulls())
    if (baseBranch === branch && (await submit(context, `${id} ${number}`, { ...home, number }))) isNew = true;
  return isNew;
}
