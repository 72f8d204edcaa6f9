import type { Kysely } from 'kysely';
import type { Tables } from './migrations.ts';

export type BrowsingTables = Record<never, never>;

export async function createBrowsingTables(_db: Kysely<Tables>): Promise<void> {}
