// Workers that each do one job at a time, with a model that takes two seconds.
import { setTimeout as sleep } from 'node:timers/promises';
import { deliver, payloadOf, until } from '../../test/support/service.js';
import { stage } from './stage.mjs';

const [MODEL_MS, PULLS_EACH, LOCK_WAIT_MS] = [2000, 8, 600_000];

export async function scaling(postgres) {
  const world = await stage(postgres, Array(5 * (PULLS_EACH + 1)).fill(1), () => sleep(MODEL_MS));
  const judged = () => world.jobs().filter(({ outcome }) => outcome === 'judged').length;
  async function perMinute(count) {
    const pulls = Array.from({ length: count }, world.open);
    const [goal, start] = [judged() + count, performance.now()];
    for (const pull of pulls) await deliver(world.server.url, 'pull_request', payloadOf(pull, 'opened'));
    await until('all are judged', () => judged() >= goal, LOCK_WAIT_MS);
    return (count * 60_000) / (performance.now() - start);
  }
  async function rateOf(workers) {
    while (world.workers.length < workers) await world.addWorker(1);
    // A worker's first job makes its mirror and loads its modules.
    await perMinute(workers);
    return perMinute(workers * PULLS_EACH);
  }
  const [one, four] = [await rateOf(1), await rateOf(4)];
  await world.close();
  const measured = `${one.toFixed(1)} and ${four.toFixed(1)} reviews a minute, ${(four / one).toFixed(2)} times`;
  return [['four workers do three times the work of one', measured, four >= 3 * one]];
}
