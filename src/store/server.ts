// What spans repositories: their names, and the upkeep of their records.
import { randomBytes } from 'node:crypto';
import { type Kysely, sql } from 'kysely';
import type { Mark } from '../domain/mark.ts';
import type { Source } from '../domain/wish.ts';
import type { Tables } from './migrations.ts';
import { Store } from './store.ts';
import { SpendStore } from './spend.ts';
import { WishStore } from './wishes.ts';

export interface ServerTables {
  /** `source` is null for a clone that keeps its records here. */
  repositories: { repository: string; name: string; source: string | null };
  /** The queue's truth. A row outlasts its work, so that a second delivery of it is known. */
  wishes: {
    id: string;
    lane: string;
    created_at: string;
    /** Null once it is done with. */
    due_at: string | null;
    attempts: number;
    record: string;
  };
  /** The operator's marks, each with the pull request on which it counts. */
  pull_marks: { repository: string; id: string; pull: number; record: string };
  spend: { account: string; spent: number; held: number; held_at: string };
  server_values: { name: string; value: string };
}

export async function createServerTables({ schema }: Kysely<Tables>): Promise<void> {
  const table = (name: keyof ServerTables, key: string[], texts: string[]) =>
    [...key, ...texts]
      .reduce((built, column) => built.addColumn(column, 'text', (one) => one.notNull()), schema.createTable(name))
      .addPrimaryKeyConstraint(`${name}_key`, key as never[]);
  await table('repositories', ['repository'], ['name']).addColumn('source', 'text').execute();
  await table('wishes', ['id'], ['lane', 'created_at', 'record'])
    .addColumn('due_at', 'text')
    .addColumn('attempts', 'integer')
    .execute();
  await schema.createIndex('wishes_by_lane').on('wishes').column('lane').execute();
  await schema.createIndex('wishes_by_due').on('wishes').column('due_at').execute();
  await table('pull_marks', ['repository', 'id'], ['record']).addColumn('pull', 'integer').execute();
  await table('spend', ['account'], ['held_at'])
    .addColumn('spent', 'double precision')
    .addColumn('held', 'double precision')
    .execute();
  await table('server_values', ['name'], ['value']).execute();
  await schema.alterTable('passes').addColumn('orphaned_at', 'text').execute();
}

export interface Known {
  key: string;
  name: string;
  source?: Source;
}

export class ServerStore {
  readonly wishes: WishStore;
  readonly spend: SpendStore;

  constructor(private readonly db: Kysely<Tables>) {
    this.wishes = new WishStore(db);
    this.spend = new SpendStore(db);
  }

  /** It shares this connection, so it is not to be closed. */
  storeOf(key: string): Store {
    return new Store(this.db, key);
  }

  async remember({ key, name, source }: Known): Promise<void> {
    const row = { name, source: source ? JSON.stringify(source) : null };
    await this.db
      .insertInto('repositories')
      .values({ repository: key, ...row })
      .onConflict((conflict) => conflict.column('repository').doUpdateSet(row))
      .execute();
  }

  async repositories(): Promise<Known[]> {
    const rows = await this.db.selectFrom('repositories').selectAll().orderBy('name').orderBy('repository').execute();
    return rows.map(({ repository, name, source }) => ({ key: repository, name, source: JSON.parse(source ?? 'null') ?? undefined }));
  }

  async addPullMark(repository: string, pull: number, mark: Mark): Promise<void> {
    await this.db
      .insertInto('pull_marks')
      .values({ repository, id: mark.id, pull, record: JSON.stringify(mark) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async pullMarks(repository: string, pull: number): Promise<Mark[]> {
    const marks = this.db.selectFrom('pull_marks').select('record').where('repository', '=', repository);
    return (await marks.where('pull', '=', pull).execute()).map(({ record }) => JSON.parse(record));
  }

  /** Random, and the same for every process on this database. */
  async stateSecret(): Promise<string> {
    const name = 'state secret';
    await this.db
      .insertInto('server_values')
      .values({ name, value: randomBytes(32).toString('hex') })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const values = this.db.selectFrom('server_values').select('value');
    return (await values.where('name', '=', name).executeTakeFirstOrThrow()).value;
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
      .where(({ or, eb, exists }) => or([eb('orphaned_at', '<', cutoff), exists(receipt.where('created_at', '<', cutoff))]))
      .execute();
    await db
      .updateTable('rechecks')
      .set({ packet: null })
      .where('repository', 'in', served)
      .where('created_at', '<', cutoff)
      .where('packet', 'is not', null)
      .execute();
  }

  async ping(): Promise<void> {
    await sql`select 1`.execute(this.db);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
