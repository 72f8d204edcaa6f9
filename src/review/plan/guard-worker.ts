// The second thread's program. The bundle keeps it in a file of its own because it is only ever imported lazily.
import { parentPort, workerData } from 'node:worker_threads';
import type { FileChange } from '../../infra/git/diff.ts';
import { type LentObjects, ObjectStore } from '../../infra/git/objects.ts';

export interface GuardJob {
  lent: LentObjects;
  range: [from: string, to: string];
  changes: FileChange[];
}

export const url = import.meta.url;

async function run({ lent, range, changes }: GuardJob): Promise<void> {
  const { guard } = await import('../../guard/index.ts');
  const objects = ObjectStore.borrow(lent);
  parentPort?.postMessage(await guard(objects, ...range, changes).finally(() => objects.close()));
}

if (workerData?.guardJob) void run(workerData.guardJob);
