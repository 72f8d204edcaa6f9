// What spans repositories: their names, and the upkeep of their records.
import { randomBytes } from 'node:crypto';
import { type Kysely, sql } from 'kysely';
import type { RepositorySource } from '../../../domain/job.ts';
import type { Mark } from '../../../domain/mark.ts';
import { documents } from '../records.ts';
import { Store } from '../store.ts';
import type { Tables } from '../tables.ts';
import { JobStore } from './jobs.ts';
import { SessionStore } from './sessions.ts';
import { SpendStore } from './spend.ts';

export interface KnownRepository {
  key: string;
  name: string;
  source?: RepositorySource;
}

export class ServerStore {
  readonly jobs: JobStore;
  readonly spend: SpendStore;
  readonly sessions: SessionStore;

  constructor(private readonly db: Kysely<Tables>) {
    this.jobs = new JobStore(db);
    this.spend = new SpendStore(db);
    this.sessions = new SessionStore(db);
  }

  /** It shares this connection, so closing it closes all. */
  storeOf(key: string): Store {
    return new Store(this.db, key);
  }

  async remember({ key, name, source }: KnownRepository): Promise<void> {
    const row = { name, source: source ? JSON.stringify(source) : null };
    await this.db
      .insertInto('repositories')
      .values({ repository: key, ...row })
      .onConflict((conflict) => conflict.column('repository').doUpdateSet(row))
      .execute();
  }

  async repositories(): Promise<KnownRepository[]> {
    const rows = await this.db.selectFrom('repositories').selectAll().orderBy('name').orderBy('repository').execute();
    return rows.map(({ repository, name, source }) => ({
      key: repository,
      name,
      source: JSON.parse(source ?? 'null') ?? undefined,
    }));
  }

  async addPullMark(repository: string, pull: number, mark: Mark): Promise<void> {
    await this.db
      .insertInto('pull_marks')
      .values({ repository, id: mark.id, pull, record: JSON.stringify(mark) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async dropPullMark(repository: string, id: string): Promise<void> {
    await this.db.deleteFrom('pull_marks').where('repository', '=', repository).where('id', '=', id).execute();
  }

  /** Those that were made on `pull`, or else on any. */
  async pullMarks(repository: string, pull?: number): Promise<Mark[]> {
    const all = this.db.selectFrom('pull_marks').select('record').where('repository', '=', repository);
    return documents(pull === undefined ? all : all.where('pull', '=', pull));
  }

  async value(name: string): Promise<string | undefined> {
    return (await this.db.selectFrom('server_values').select('value').where('name', '=', name).executeTakeFirst())
      ?.value;
  }

  async setValue(name: string, value: string): Promise<void> {
    const insert = this.db.insertInto('server_values').values({ name, value });
    await insert.onConflict((conflict) => conflict.column('name').doUpdateSet({ value })).execute();
  }

  async dropValue(name: string): Promise<void> {
    await this.db.deleteFrom('server_values').where('name', '=', name).execute();
  }

  /** Random, and the same for every process on this database. */
  async stateSecret(): Promise<string> {
    const row = { name: 'state secret', value: randomBytes(32).toString('hex') };
    const insert = this.db.insertInto('server_values').values(row);
    await insert.onConflict((conflict) => conflict.doNothing()).execute();
    return (await this.value(row.name)) ?? row.value;
  }

  /** Drops the source text that models were sent for the forges' repositories before `cutoff`. Receipts stay. */
  async dropTranscripts(cutoff: string): Promise<void> {
    const { db } = this;
    const served = db.selectFrom('repositories').select('repository').where('source', 'is not', null);
    const receipt = db
      .selectFrom('receipts')
      .select('id')
      .where(sql<boolean>`receipts.repository = passes.repository and receipts.id = passes.receipt_id`);
    // A review that was killed left no receipt to tell the age of its passes.
    await db
      .updateTable('passes')
      .set({ orphaned_at: new Date().toISOString() })
      .where(({ and, eb, not, exists }) => and([eb('orphaned_at', 'is', null), not(exists(receipt))]))
      .execute();
    await db
      .deleteFrom('passes')
      .where('repository', 'in', served)
      .where(({ or, eb, exists }) =>
        or([eb('orphaned_at', '<', cutoff), exists(receipt.where('created_at', '<', cutoff))]),
      )
      .execute();
    await db
      .updateTable('rechecks')
      .set({ packet: null })
      .where('repository', 'in', served)
      .where('created_at', '<', cutoff)
      .where('packet', 'is not', null)
      .execute();
    for (const { repository } of await served.execute()) await this.storeOf(repository).diffs.dropBefore(cutoff);
  }

  async ping(): Promise<void> {
    await sql`select 1`.execute(this.db);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
