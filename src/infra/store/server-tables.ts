import type { Kysely } from 'kysely';
import type { ServerTables, Tables } from './tables.ts';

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
