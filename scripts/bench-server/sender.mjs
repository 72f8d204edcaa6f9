// Sends deliveries from a thread of its own, so that the fake forge's work is not in their times.
import { parentPort, workerData } from 'node:worker_threads';
import { deliver } from '../../test/support/service.js';

await fetch(`${workerData}/healthz`);
parentPort.postMessage('ready');
parentPort.on('message', ({ id, payload, afterMs }) =>
  setTimeout(async () => {
    const [sentAt, start] = [Date.now(), performance.now()];
    const { result } = await deliver(workerData, 'pull_request', payload, { id }).catch(() => ({ result: 'broken' }));
    parentPort.postMessage({ result, sentAt, ms: performance.now() - start });
  }, afterMs),
);
