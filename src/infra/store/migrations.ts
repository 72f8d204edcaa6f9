import type { Kysely } from 'kysely';
import { CannotRun } from '../../util/errors.ts';
import { createBrowsingTables } from './browsing.ts';
import { createFactTables } from './facts.ts';
import { createLearningTables } from './learning.ts';
import { createServerTables } from './server-tables.ts';
import type { Tables } from './tables.ts';
import { createTaskTables } from './tasks.ts';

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
