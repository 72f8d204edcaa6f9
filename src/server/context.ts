import type { SettingOptions } from '../app/options.ts';
import { laneOf, type Wish } from '../domain/wish.ts';
import type { Fleet } from '../forge/fleet.ts';
import type { Queue } from '../store/queue.ts';
import type { ServerStore } from '../store/server.ts';
import type { Log } from './log.ts';
import type { Metrics } from './metrics.ts';
import type { ServerOptions } from './options.ts';

export interface Context {
  options: ServerOptions;
  /** The operator's. */
  flags: SettingOptions;
  fleet: Fleet;
  store: ServerStore;
  queue: Queue;
  stateSecret: string;
  log: Log;
  metrics: Metrics;
}

/** Returns once the wish is stored, and false for an id that has been seen. A lost offer is made again later. */
export async function submit({ store, queue, log }: Context, id: string, wish: Wish): Promise<boolean> {
  // A merge group never changes, so it is judged once however we hear of it.
  const isNew = await store.wishes.add(wish.group ? `group ${laneOf(wish)} ${wish.group.head}` : id, wish);
  if (isNew) queue.offer([laneOf(wish)]).catch((error) => log.error('cannot queue a job', error));
  return isNew;
}
