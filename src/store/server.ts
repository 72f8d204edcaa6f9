import type { Kysely } from 'kysely';
import type { Tables } from './migrations.ts';

export type ServerTables = Record<never, never>;

export async function createServerTables(_db: Kysely<Tables>): Promise<void> {}
