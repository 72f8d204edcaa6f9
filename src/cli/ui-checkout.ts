// What the dashboard may do in this repository.
import type { Checkout } from '../dashboard/options.ts';
import { CannotRun } from '../domain/errors.ts';
import { isUnderWay } from '../domain/task.ts';
import { ObjectStore } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import type { Archive } from '../learn/freeze.ts';
import { recordMark } from '../learn/marking.ts';
import { Busy, type Steering, steer } from '../loop/drive.ts';
import { approve, refuseIfFinished } from '../loop/orders.ts';
import { maskedPatch } from '../loop/patch.ts';
import type { Store } from '../store/store.ts';
import type { GlobalOptions } from './output.ts';
import { hostFor } from './task-host.ts';
import { cleanText } from './task-options.ts';
import { driveInBackground } from './task-orders.ts';
import { lookAt } from './task-status.ts';
import { lessonsInForce } from './trial.ts';

const CHANGED = 'Not approved: the task has changed since this page showed it. Read it again.';

export function checkoutAt(repository: Repository, store: Store, options: GlobalOptions): Omit<Checkout, 'redeem'> {
  const host = hostFor(repository, store, options);

  function inArchive<T>(work: (archive: Archive) => Promise<T>): Promise<T> {
    const objects = new ObjectStore(repository);
    return work({ repository, objects, store }).finally(() => objects.close());
  }

  /** Gates and models take minutes, so `resume` runs them, and outlives the dashboard. */
  async function giveOrder(id: string, order?: Steering['order']) {
    const task = await steer(host, id, { order, holdsBack: true });
    if (isUnderWay(task.state)) await driveInBackground(host, id, options);
    return task;
  }

  return {
    mark: (marking) => inArchive((archive) => recordMark(archive, marking)),
    lessons: () => inArchive(lessonsInForce),
    tasks: async () => (await store.tasks.list()).map((task) => lookAt(repository, task)),
    task: async (id) => lookAt(repository, await store.tasks.get(id)),
    diff: ({ onto, head }) => inArchive(({ objects }) => maskedPatch(objects, onto, head)),
    async approve(prefix, head) {
      const { approval } = await giveOrder((await store.tasks.get(prefix)).id, async (run) => {
        refuseIfFinished(run.task);
        if (run.task.state !== 'awaiting_human' || run.task.head !== head) throw new CannotRun(CHANGED);
        await approve(run, { head });
      });
      if (approval?.head !== head) throw new CannotRun(CHANGED);
    },
    async sendBack(prefix, note) {
      const task = await store.tasks.get(prefix);
      refuseIfFinished(task);
      await store.tasks.addOrder(task.id, 'note', await cleanText('the note', note));
      await giveOrder(task.id).catch((error) => {
        // Whoever is driving the task takes the note up.
        if (!(error instanceof Busy)) throw error;
      });
    },
  };
}
