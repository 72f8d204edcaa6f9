import type { Kysely } from 'kysely';
import type { Tables } from './migrations.ts';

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
  /** The marks that stand, each with the pull request on which it was made. A comment's has `pull` in its record too. */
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
