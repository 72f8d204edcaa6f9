// The second thread's program. The bundle keeps it in a file of its own because it is only ever imported lazily.
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../util/errors.ts';
import { PARSE_WORKER, type ParseRequest, perform } from './parse-tasks.ts';

export const url = import.meta.url;

if (workerData === PARSE_WORKER) {
  parentPort?.on('message', async ({ id, request }: { id: number; request: ParseRequest }) => {
    const reply = await perform(request).then(
      (result) => ({ result }),
      (error) => ({ error: messageOf(error) }),
    );
    parentPort?.postMessage({ id, ...reply });
  });
}
