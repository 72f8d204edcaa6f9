import { setTimeout as sleep } from 'node:timers/promises';
import {
  HandleEmptyInListsPlugin,
  Kysely,
  PostgresDialect,
  type PostgresPoolClient,
  replaceWithNoncontingentExpression,
  sql,
} from 'kysely';
import pg from 'pg';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { migrate } from './migrations.ts';
import type { Tables } from './tables.ts';

const VARIABLE = 'COUNTERPROOF_DATABASE_URL';
/** Any number that other users of the database are unlikely to lock. */
const MIGRATION_LOCK = 0x636f756e;
/** So long a restart of the database is waited out, since giving up would waste what models were paid for. */
const LOCK_WAIT_MS = 60_000;
const RETRY_MS = 250;

export interface Connections {
  db: Kysely<Tables>;
  query(text: string, values?: unknown[]): Promise<pg.QueryResult>;
  /** For changing the schema: one process at a time. */
  exclusively(work: (transaction: Kysely<Tables>) => Promise<unknown>): Promise<void>;
}

export async function openPostgres(url: string): Promise<Connections> {
  if (!/^postgres(ql)?:\/\//.test(url))
    throw new CannotRun(`${VARIABLE} must look like postgres://USER:PASSWORD@HOST/DATABASE`);
  const pool = new pg.Pool({
    connectionString: url,
    connectionTimeoutMillis: 10_000,
    idleTimeoutMillis: 300_000,
    keepAlive: true,
  });
  // Whoever uses a broken connection gets the error. With no listener, the event would end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));

  let waitMs = 0;
  async function connect(): Promise<pg.PoolClient> {
    for (const deadline = Date.now() + waitMs; ; await sleep(RETRY_MS)) {
      try {
        return await pool.connect();
      } catch (error) {
        if (pool.ending || Date.now() >= deadline) throw error;
      }
    }
  }
  async function query(text: string, values?: unknown[]) {
    const client = await connect();
    const result = await client.query(text, values).catch((error) => {
      // It may be inside a transaction that failed.
      client.release(true);
      throw error;
    });
    client.release();
    return result;
  }

  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({
      pool: { connect: async () => forKysely(await connect()), end: () => pool.end(), options: pool.options },
    }),
    // SQLite takes `in ()`, and PostgreSQL does not.
    plugins: [new HandleEmptyInListsPlugin({ strategy: replaceWithNoncontingentExpression })],
  });
  const exclusively: Connections['exclusively'] = (work) =>
    db.transaction().execute(async (transaction) => {
      await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(transaction);
      await work(transaction);
    });
  try {
    await exclusively(migrate);
  } catch (error) {
    await pool.end();
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    throw new CannotRun(`cannot open the database at ${VARIABLE}: ${messageOf(cause)}`);
  }
  waitMs = LOCK_WAIT_MS;
  return { db, query, exclusively };
}

/** PostgreSQL refuses a NUL in text, which a log or a note may hold. */
const storable = (value: unknown) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value);

const forKysely = (client: pg.PoolClient) =>
  ({
    query: (text: string, values: unknown[]) => client.query(text, values.map(storable)),
    release: () => client.release(),
  }) as unknown as PostgresPoolClient;
