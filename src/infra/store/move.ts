// Copies a SQLite store into PostgreSQL in one transaction. It asks SQLite for the tables, so none is left behind.
import { type Kysely, sql, type TableMetadata as Table } from 'kysely';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { openPostgres } from './postgres.ts';
import { openSqlite } from './sqlite.ts';
import type { Tables } from './tables.ts';

/** One row may be a transcript of some megabytes. */
const ROWS_AT_ONCE = 50;

type AnyRow = Record<string, unknown>;
type AnyTables = Record<string, AnyRow>;
type AnyDb = Kysely<AnyTables>;

export interface MoveRequest {
  file: string;
  url: string;
  signal?: AbortSignal;
  /** For a clone's store: the key that its records take. It runs within the transaction. */
  keyIn?(target: Kysely<Tables>): Promise<string>;
}

/** Gives the number of rows of each table. The file keeps its records. */
export async function copyToPostgres({ file, url, signal, keyIn }: MoveRequest): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  async function copy(source: AnyDb, target: AnyDb, key?: string) {
    const tables = await tablesOf(source);
    for (const table of tables) await refuseExistingRecords(source, target, table, key);
    for (const table of tables) {
      let count = 0;
      for await (const rows of batchesOf(source, table)) {
        signal?.throwIfAborted();
        const keyed = rows.map((row) => (key && 'repository' in row ? { ...row, repository: key } : row));
        await target.insertInto(table.name).values(keyed).execute();
        count += rows.length;
      }
      counts[table.name] = count;
    }
  }

  const sqlite = await openSqlite(file);
  try {
    const { db, exclusively } = await openPostgres(url);
    await sqlite
      .transaction()
      .execute((source) => exclusively(async (target) => copy(untyped(source), untyped(target), await keyIn?.(target))))
      .catch((error) => {
        signal?.throwIfAborted();
        throw new CannotRun(`nothing was moved, and ${file} still has every record: ${messageOf(error)}`);
      })
      .finally(() => db.destroy());
    return counts;
  } finally {
    await sqlite.destroy();
  }
}

const untyped = (db: Kysely<Tables>) => db as unknown as AnyDb;

/** Each side has its own `migrations`, which opening it has brought to the same version. */
async function tablesOf(source: AnyDb): Promise<Table[]> {
  return (await source.introspection.getTables()).filter(({ name }) => name !== 'migrations');
}

/** Two histories of one repository, or two servers' secrets and totals, cannot be made into one. */
async function refuseExistingRecords(
  source: AnyDb,
  target: AnyDb,
  { name, columns }: Table,
  key?: string,
): Promise<void> {
  const anyRowOf = (db: AnyDb) => db.selectFrom(name).select(sql`1`.as('one')).limit(1);
  if (!(await anyRowOf(source).executeTakeFirst())) return;
  let inTheWay = anyRowOf(target);
  if (columns.some((column) => column.name === 'repository')) {
    const rows = await source.selectFrom(name).select('repository').distinct().execute();
    inTheWay = inTheWay.where('repository', 'in', key ? [key] : rows.map(({ repository }) => repository));
  }
  if (await inTheWay.executeTakeFirst())
    throw new CannotRun(`the database already has such records, in its table ${name}. Move into an empty database`);
}

/** libsql cuts a text at its first NUL, so texts are read as bytes. */
async function* batchesOf(source: AnyDb, table: Table): AsyncGenerator<AnyRow[]> {
  const texts = new Set(table.columns.flatMap(({ name, dataType }) => (/^text$/i.test(dataType) ? name : [])));
  const columns = table.columns.map(({ name }) =>
    texts.has(name) ? sql`cast(${sql.ref(name)} as blob)`.as(name) : name,
  );
  const decoded = ([name, value]: [string, unknown]) => [
    name,
    texts.has(name) && value !== null ? Buffer.from(value as ArrayBuffer).toString() : value,
  ];
  const ordered = source
    .selectFrom(table.name)
    .select([...columns, 'rowid as _rowid'])
    .orderBy('rowid')
    .limit(ROWS_AT_ONCE);
  for (let rows: AnyRow[] = await ordered.execute(); rows.length > 0; ) {
    yield rows.map(({ _rowid, ...row }) => Object.fromEntries(Object.entries(row).map(decoded)));
    rows = await ordered.where('rowid', '>', rows.at(-1)?._rowid).execute();
  }
}
