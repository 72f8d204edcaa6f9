import type { Kysely } from 'kysely';
import { CannotRun } from '../domain/errors.ts';
import { type BrowsingTables, createBrowsingTables } from './browsing.ts';
import { createFactTables, type FactTables } from './facts.ts';
import { createLearningTables, type LearningTables } from './learning.ts';
import { createServerTables, type ServerTables } from './server-tables.ts';
import { createTaskTables, type TaskTables } from './tasks.ts';

/** Documents are JSON text and times are ISO 8601 text, which read the same in SQLite and PostgreSQL. */
export interface Tables extends LearningTables, TaskTables, BrowsingTables, ServerTables, FactTables {
  migrations: { version: number };
  receipts: {
    repository: string;
    id: string;
    created_at: string;
    head_name: string;
    fingerprint: string;
    receipt: string;
    head: string;
    /** Whose history it belongs to. Null where no model took part. */
    change_name: string | null;
    /** The trees of the merge base and the head. Null in rows of version 1. */
    trees: string | null;
    /** What versions 2 to 7 handed to the next review. */
    state?: string | null;
  };
  /** Rounds of the recheck ladder, each with the packet that was made for it. */
  rechecks: { repository: string; id: string; created_at: string; record: string; packet: string | null };
  /** Marks and misses. Rows are only ever added. */
  outcomes: { repository: string; id: string; created_at: string; outcome: string; record: string };
  /** `orphaned_at` is when a server first saw the pass without a receipt. */
  passes: { repository: string; receipt_id: string; position: number; log: string; orphaned_at?: string | null };
}

/** Append only: a released step never changes. */
const STEPS: ((db: Kysely<Tables>) => Promise<void>)[] = [
  async ({ schema }) => {
    await schema
      .createTable('receipts')
      .addColumn('repository', 'text', (column) => column.notNull())
      .addColumn('id', 'text', (column) => column.notNull())
      .addColumn('created_at', 'text', (column) => column.notNull())
      .addColumn('head_name', 'text', (column) => column.notNull())
      .addColumn('fingerprint', 'text', (column) => column.notNull())
      .addColumn('receipt', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('receipts_key', ['repository', 'id'])
      .execute();
    await schema.createIndex('receipts_by_time').on('receipts').columns(['repository', 'created_at']).execute();
    await schema
      .createTable('passes')
      .addColumn('repository', 'text', (column) => column.notNull())
      .addColumn('receipt_id', 'text', (column) => column.notNull())
      .addColumn('position', 'integer', (column) => column.notNull())
      .addColumn('log', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('passes_key', ['repository', 'receipt_id', 'position'])
      .execute();
  },
  async (db) => {
    for (const column of ['head', 'change_name', 'trees', 'state'])
      await db.schema.alterTable('receipts').addColumn(column, 'text').execute();
    for (const { repository, id, receipt } of await db.selectFrom('receipts').selectAll().execute()) {
      const { head, headName, model } = JSON.parse(receipt);
      const name = model === null ? null : headName.replace(/^(refs\/)?(heads\/|(remotes\/)?origin\/)/, '');
      await db
        .updateTable('receipts')
        .set({ head, change_name: name })
        .where('repository', '=', repository)
        .where('id', '=', id)
        .execute();
    }
    for (const column of ['change_name', 'trees', 'head'])
      await db.schema.createIndex(`receipts_by_${column}`).on('receipts').columns(['repository', column]).execute();
    await db.schema
      .createTable('outcomes')
      .addColumn('repository', 'text', (column) => column.notNull())
      .addColumn('id', 'text', (column) => column.notNull())
      .addColumn('created_at', 'text', (column) => column.notNull())
      .addColumn('outcome', 'text', (column) => column.notNull())
      .addColumn('record', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('outcomes_key', ['repository', 'id'])
      .execute();
  },
  async ({ schema }) => {
    await schema
      .createTable('rechecks')
      .addColumn('repository', 'text', (column) => column.notNull())
      .addColumn('id', 'text', (column) => column.notNull())
      .addColumn('created_at', 'text', (column) => column.notNull())
      .addColumn('record', 'text', (column) => column.notNull())
      .addColumn('packet', 'text')
      .addPrimaryKeyConstraint('rechecks_key', ['repository', 'id'])
      .execute();
    await schema.createIndex('rechecks_by_time').on('rechecks').columns(['repository', 'created_at']).execute();
  },
  createLearningTables,
  createTaskTables,
  createBrowsingTables,
  createServerTables,
  createFactTables,
];

/** The caller holds a transaction that keeps other processes out. */
export async function migrate(db: Kysely<Tables>): Promise<void> {
  await db.schema
    .createTable('migrations')
    .ifNotExists()
    .addColumn('version', 'integer', (column) => column.primaryKey())
    .execute();
  const applied = (await db.selectFrom('migrations').select('version').execute()).length;
  if (applied > STEPS.length) throw new CannotRun('a newer Counterproof wrote it; upgrade this one');
  for (const [index, step] of STEPS.entries()) {
    if (index < applied) continue;
    await step(db);
    await db
      .insertInto('migrations')
      .values({ version: index + 1 })
      .execute();
  }
}
