import { setTimeout as sleep } from 'node:timers/promises';
import type { QueueClaim } from '../../infra/store/server/queue.ts';
import { Interrupted } from '../../pulls/host.ts';
import type { ServerContext } from './context.ts';
import { processJobs } from './process-jobs.ts';
import { repeat, within } from './timing.ts';

const IDLE_MS = 200;
const AFTER_FAILURE_MS = 2000;
const RENEW_MS = 3000;
/** For a halted review to store what it has. */
const STORING_MS = 5000;

/** Takes pull requests from the queue, up to `max` at once. */
export class Worker {
  private readonly running = new Map<Promise<void>, AbortController>();
  private readonly taking: Promise<void>;
  private isDraining = false;

  constructor(
    private readonly context: ServerContext,
    private readonly max: number,
  ) {
    this.taking = this.take();
  }

  /** Takes no more, gives those under way some time, and then stops them. */
  async drain(waitMs: number): Promise<void> {
    this.isDraining = true;
    const ended = this.taking.then(() => Promise.all(this.running.keys()));
    await within(waitMs, ended).catch(() => {});
    for (const halt of this.running.values()) halt.abort(new Interrupted('the server is stopping'));
    await within(STORING_MS, ended).catch(() => this.context.log.warn('a job did not stop, and will be run again'));
  }

  private async take(): Promise<void> {
    const { queue, log, metrics } = this.context;
    while (!this.isDraining && this.max > 0) {
      if (this.running.size >= this.max) {
        await Promise.race(this.running.keys());
        continue;
      }
      const claim = await queue.take().catch((error) => {
        log.error('cannot take a job', error);
        return sleep(AFTER_FAILURE_MS, undefined);
      });
      if (!claim) {
        await sleep(IDLE_MS);
        continue;
      }
      const halt = new AbortController();
      const job = this.work(claim, halt).finally(() => {
        this.running.delete(job);
        metrics.running.dec();
      });
      this.running.set(job, halt);
      metrics.running.inc();
    }
  }

  private async work(claim: QueueClaim, halt: AbortController): Promise<void> {
    const complain = (message: string) => (error: unknown) =>
      this.context.log.error(message, error, { queueKey: claim.queueKey });
    const renew = async () => (await claim.renew()) || halt.abort(new Interrupted('another worker has taken over'));
    void repeat(RENEW_MS, halt.signal, renew, complain('cannot renew a claim'));
    await processJobs(this.context, claim, halt.signal).catch(complain('a job broke off'));
    halt.abort();
    await claim.release().catch(complain('cannot release a claim'));
  }
}
