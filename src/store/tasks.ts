import type { Kysely } from 'kysely';

export type TaskTables = Record<never, never>;

export async function createTaskTables(_db: Pick<Kysely<TaskTables>, 'schema'>): Promise<void> {}

export class TaskStore {
  constructor(
    readonly db: Kysely<import('./migrations.ts').Tables>,
    readonly repository: string,
  ) {}
}
