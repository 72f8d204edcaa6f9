import { PgBoss } from 'pg-boss';
import type { Connections } from '../postgres.ts';
import type { Queue } from './queue.ts';

const NAME = 'pulls';
/** A worker that is silent for this long has lost its claims. */
const HEARTBEAT_SECONDS = 30;
const MONITOR_SECONDS = 3;
const DAY_SECONDS = 86_400;

/** For any number of processes on one PostgreSQL database. */
export async function bossQueue(connections: Connections, onError: (error: unknown) => void): Promise<Queue> {
  const boss = new PgBoss({
    db: { executeSql: connections.query },
    schema: 'counterproof_queue',
    schedule: false,
    superviseIntervalSeconds: MONITOR_SECONDS,
    monitorIntervalSeconds: MONITOR_SECONDS,
  });
  // Of two first starts at once, pg-boss lets one fail on making its schema.
  await connections.exclusively(() => boss.on('error', onError).start());
  // `stately` allows a key one waiting job and one active. The stored jobs count the attempts, so a job has only one.
  await boss.createQueue(NAME, {
    policy: 'stately',
    retryLimit: 0,
    heartbeatSeconds: HEARTBEAT_SECONDS,
    expireInSeconds: 2 * DAY_SECONDS,
    deleteAfterSeconds: DAY_SECONDS,
  });
  return {
    async offer(queueKeys) {
      const jobs = queueKeys.map((queueKey) => ({
        data: { lane: queueKey },
        singletonKey: queueKey,
        group: { id: queueKey },
      }));
      if (jobs.length > 0) await boss.insert(NAME, jobs);
    },
    async take() {
      // Without the groups, a job that waits for its own key would hold up every job behind it.
      const [job] = await boss.fetch<{ lane: string }>(NAME, { groupConcurrency: 1 });
      return (
        job && {
          queueKey: job.data.lane,
          renew: async () => (await boss.touch(NAME, job)).affected > 0,
          release: async () => void (await boss.complete(NAME, job)),
        }
      );
    },
    close: () => boss.stop({ graceful: false }),
  };
}
