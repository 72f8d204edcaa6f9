import type { Kysely } from 'kysely';
import type { Case } from '../../domain/case.ts';
import type { Proposal } from '../../domain/lesson.ts';
import type { Receipt } from '../../domain/receipt.ts';
import { inBatches } from '../../util/batches.ts';
import type { LearningTables, Tables } from './tables.ts';

const ROWS_IN_A_STATEMENT = 500;

export async function createLearningTables({ schema }: Pick<Kysely<LearningTables>, 'schema'>): Promise<void> {
  const table = (name: keyof LearningTables) =>
    schema
      .createTable(name)
      .addColumn('repository', 'text', (column) => column.notNull())
      .addColumn('id', 'text', (column) => column.notNull())
      .addColumn('record', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint(`${name}_key`, ['repository', 'id']);
  await table('cases').execute();
  await table('proposals').execute();
  await table('replays')
    .addColumn('created_at', 'text', (column) => column.notNull())
    .addColumn('reusable_as', 'text')
    .execute();
  await schema.createIndex('replays_by_use').on('replays').columns(['repository', 'reusable_as']).execute();
}

export class LearningStore {
  constructor(
    private readonly db: Kysely<Tables>,
    private readonly repository: string,
  ) {}

  /** By id. Ids are hashes, so the first few are a fair sample. */
  cases(): Promise<Case[]> {
    return this.list('cases');
  }

  saveCases(cases: readonly Case[]): Promise<void> {
    return this.save('cases', cases);
  }

  async removeCases(ids: readonly string[]): Promise<void> {
    for (const some of inBatches(ids, ROWS_IN_A_STATEMENT))
      await this.db.deleteFrom('cases').where('repository', '=', this.repository).where('id', 'in', some).execute();
  }

  proposals(): Promise<Proposal[]> {
    return this.list('proposals');
  }

  saveProposal(proposal: Proposal): Promise<void> {
    return this.save('proposals', [proposal]);
  }

  /** With no `key`, it is kept only to be shown. */
  async saveReplay(receipt: Receipt, key?: string): Promise<void> {
    const row = { id: receipt.id, created_at: receipt.createdAt, reusable_as: key, record: JSON.stringify(receipt) };
    await this.db
      .insertInto('replays')
      .values({ repository: this.repository, ...row })
      .execute();
  }

  async latestReplay(keys: string[]): Promise<Receipt | undefined> {
    const row = await this.replays.where('reusable_as', 'in', keys).orderBy('created_at', 'desc').executeTakeFirst();
    return row && JSON.parse(row.record);
  }

  async rekeyReplays(from: string, to: string): Promise<void> {
    const all = this.db.updateTable('replays').where('repository', '=', this.repository);
    await all.where('reusable_as', '=', from).set({ reusable_as: to }).execute();
  }

  /** The reviews that list a finding of this key, newest first. */
  async receiptsWith(key: string): Promise<Receipt[]> {
    const all = this.db.selectFrom('receipts').select('receipt').where('repository', '=', this.repository);
    const rows = await all.where('receipt', 'like', `%"key":"${key}"%`).orderBy('created_at', 'desc').execute();
    return rows.map(({ receipt }) => JSON.parse(receipt));
  }

  async findReplay(prefix: string): Promise<Receipt | undefined> {
    const [row, other] = await this.replays.where('id', 'like', `${prefix}%`).limit(2).execute();
    return row && !other ? JSON.parse(row.record) : undefined;
  }

  private get replays() {
    return this.db.selectFrom('replays').select('record').where('repository', '=', this.repository);
  }

  private async list<T>(table: 'cases' | 'proposals'): Promise<T[]> {
    const all = this.db.selectFrom(table).select('record').where('repository', '=', this.repository);
    return (await all.orderBy('id').execute()).map(({ record }) => JSON.parse(record));
  }

  private async save(table: 'cases' | 'proposals', records: readonly { id: string }[]): Promise<void> {
    for (const some of inBatches(records, ROWS_IN_A_STATEMENT)) {
      await this.db
        .insertInto(table)
        .values(some.map((record) => ({ repository: this.repository, id: record.id, record: JSON.stringify(record) })))
        .onConflict((conflict) =>
          conflict.columns(['repository', 'id']).doUpdateSet(({ ref }) => ({ record: ref('excluded.record') })),
        )
        .execute();
    }
  }
}
