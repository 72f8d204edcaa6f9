import type { Settings } from '../config/settings.ts';
import { laneOf, type Wish } from '../domain/wish.ts';
import type { Fleet } from '../forge/fleet.ts';
import type { PinRequest } from '../git/pin.ts';
import type { Repository } from '../git/repository.ts';
import type { Bench } from '../pulls/host.ts';
import type { Oversight } from '../review/oversight.ts';
import type { Queue } from '../store/queue.ts';
import type { ServerStore } from '../store/server.ts';
import type { Store } from '../store/store.ts';
import type { Log } from './log.ts';
import type { Metrics } from './metrics.ts';
import type { ServerOptions } from './options.ts';

export interface BenchRequest {
  repository: Repository;
  store: Store;
  revisions: PinRequest;
  changeName: string;
  oversight: Oversight;
  /** Is given a function that reads the settings with the repository's file, and returns those that are in force. */
  govern(read: () => Settings): Settings;
}

/** How the command line reviews, which the server shares. */
export interface Reviewing {
  /** The operator's, with no repository's file. */
  settings: Settings;
  atBench<T>(request: BenchRequest, work: (bench: Bench) => Promise<T>): Promise<T>;
}

export interface Context {
  options: ServerOptions;
  reviewing: Reviewing;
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
