import type { Insertable, InsertQueryBuilder, InsertResult, Kysely, SelectQueryBuilder } from 'kysely';
import type { Tables } from './tables.ts';

type RepositoryTable = Exclude<keyof Tables, 'migrations' | 'wishes' | 'spend' | 'server_values'>;
type NewRow<Table extends RepositoryTable> = Omit<Insertable<Tables[Table]>, 'repository'>;

/** Queries that stay within one repository's rows. */
export class RepositoryRecords {
  constructor(
    protected readonly db: Kysely<Tables>,
    protected readonly repository: string,
  ) {}

  protected from<Table extends RepositoryTable>(table: Table) {
    const rows = this.db.selectFrom(table as 'cases').where('repository', '=', this.repository);
    return rows as unknown as SelectQueryBuilder<Tables, Table, Record<never, never>>;
  }

  protected insert<Table extends RepositoryTable>(table: Table, ...rows: NewRow<Table>[]) {
    const owned = rows.map((row) => ({ repository: this.repository, ...row }));
    return this.db.insertInto(table).values(owned as never) as InsertQueryBuilder<Tables, Table, InsertResult>;
  }
}

/** The JSON in the one column that a query selects. */
export const documents = async <T>(query: { execute(): Promise<Record<string, string>[]> }): Promise<T[]> =>
  (await query.execute()).flatMap(Object.values).map((json) => JSON.parse(json));
