import type { Kysely } from 'kysely';
import { queueKeyOf, type ReviewJob } from '../../../domain/job.ts';
import type { Tables } from '../tables.ts';

export interface Pending extends ReviewJob {
  id: string;
  dueAt: string;
  attempts: number;
}

const MAX_KEYS_AT_ONCE = 1000;

const inMs = (milliseconds: number) => new Date(Date.now() + milliseconds).toISOString();

export class JobStore {
  constructor(private readonly db: Kysely<Tables>) {}

  /** False where that id has been seen. */
  async add(id: string, job: ReviewJob, afterMs = 0): Promise<boolean> {
    const row = { id, lane: queueKeyOf(job), created_at: inMs(0), due_at: inMs(afterMs), attempts: 0 };
    const { numInsertedOrUpdatedRows } = await this.db
      .insertInto('wishes')
      .values({ ...row, record: JSON.stringify(job) })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    return Boolean(numInsertedOrUpdatedRows);
  }

  /** Oldest first. */
  async pendingIn(queueKey: string): Promise<Pending[]> {
    const rows = await this.pending.selectAll().where('lane', '=', queueKey).orderBy('created_at').execute();
    return rows.map(({ id, due_at, attempts, record }) => ({ ...JSON.parse(record), id, dueAt: due_at, attempts }));
  }

  /** Those that have waited longest first. */
  async dueQueueKeys(): Promise<string[]> {
    const rows = await this.pending
      .select('lane')
      .where('due_at', '<=', inMs(0))
      .groupBy('lane')
      .orderBy(({ fn }) => fn.min('due_at'))
      .orderBy('lane')
      .limit(MAX_KEYS_AT_ONCE)
      .execute();
    return rows.map(({ lane }) => lane);
  }

  async backlog(): Promise<number> {
    const counted = this.pending.select(({ fn }) => fn.count('lane').distinct().as('queueKeys'));
    return Number((await counted.executeTakeFirstOrThrow()).queueKeys);
  }

  async countAttempt(ids: string[], step: 1 | -1): Promise<void> {
    await this.update(ids)
      .set((eb) => ({ attempts: eb('attempts', '+', step) }))
      .execute();
  }

  async postpone(ids: string[], milliseconds: number): Promise<void> {
    await this.update(ids)
      .set({ due_at: inMs(milliseconds) })
      .execute();
  }

  async finish(ids: string[]): Promise<void> {
    await this.update(ids).set({ due_at: null }).execute();
  }

  async forgetFinished(cutoff: string): Promise<void> {
    await this.db.deleteFrom('wishes').where('due_at', 'is', null).where('created_at', '<', cutoff).execute();
  }

  private get pending() {
    return this.db.selectFrom('wishes').where('due_at', 'is not', null);
  }

  private update(ids: string[]) {
    return this.db.updateTable('wishes').where('id', 'in', ids).where('due_at', 'is not', null);
  }
}
