import type { Kysely } from 'kysely';

export type LearningTables = Record<never, never>;

export async function createLearningTables(_db: Pick<Kysely<LearningTables>, 'schema'>): Promise<void> {}

export class LearningStore {
  constructor(
    readonly db: Kysely<import('./migrations.ts').Tables>,
    readonly repository: string,
  ) {}
}
