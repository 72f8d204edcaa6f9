// What is known of a repository's code: facts about findings, and what has been read. Each is stored as it is learnt.

import { type Kysely, sql } from 'kysely';
import { distinct, type Fact } from '../../domain/facts.ts';
import type { FinishedPass, Ledger } from '../../domain/state.ts';
import { factsOfTracked, type OldTracked, trackedOfReceipt } from '../../domain/upgrade.ts';
import { digest } from '../../util/digest.ts';
import type { FactTables, Tables } from './tables.ts';

/** How a reading is found again. */
export interface ChangeKeys {
  changeName: string;
  /** The trees of the merge base and the head. */
  trees: string;
  blobs: readonly string[];
}

export interface StoredLedger {
  ledger: Ledger;
  finished: FinishedPass[];
}

const MAX_ROWS_A_STATEMENT = 500;
const MAX_SAMPLED = 64;
const MAX_COMPARED = 200;
const MAX_LEDGERS_OF_A_KIND = 3;

const sampleOf = (blobs: readonly string[]) =>
  blobs
    .map((id) => id.slice(0, 8))
    .sort()
    .slice(0, MAX_SAMPLED);

export class FactStore {
  constructor(
    private readonly db: Kysely<Tables>,
    private readonly repository: string,
  ) {}

  /** The pass goes last, so it never counts as read without what it found. */
  async add(facts: readonly Fact[], finished?: FinishedPass): Promise<void> {
    const { repository } = this;
    const rows = [
      ...distinct(facts).map((fact) => ({ repository, id: fact.id, review: null, record: JSON.stringify(fact) })),
      ...(finished
        ? [{ repository, id: digest(finished), review: finished.receiptId, record: JSON.stringify(finished) }]
        : []),
    ];
    while (rows.length > 0) {
      const insert = this.db.insertInto('facts').values(rows.splice(0, MAX_ROWS_A_STATEMENT));
      await insert.onConflict((conflict) => conflict.doNothing()).execute();
    }
  }

  all(): Promise<Fact[]> {
    return this.recordsOf(null);
  }

  private async recordsOf<T>(review: string | null): Promise<T[]> {
    const rows = this.db.selectFrom('facts').select('record').where('repository', '=', this.repository);
    return (await rows.where('review', review ? '=' : 'is', review).execute()).map(({ record }) => JSON.parse(record));
  }

  async saveLedger(ledger: Ledger, { changeName, trees, blobs }: ChangeKeys): Promise<void> {
    const [record, sample] = [JSON.stringify(ledger), sampleOf(blobs).join(' ')];
    const row = { id: ledger.receiptId, created_at: new Date().toISOString(), change_name: changeName, trees, sample };
    await this.db
      .insertInto('ledgers')
      .values({ repository: this.repository, ...row, record })
      .onConflict((conflict) => conflict.columns(['repository', 'id']).doUpdateSet({ record }))
      .execute();
  }

  /** The latest under the change's name, and newest first those of the same trees or with most files in common. */
  async ledgersFor({ changeName, trees, blobs }: ChangeKeys): Promise<{ own?: StoredLedger; others: StoredLedger[] }> {
    const all = this.db.selectFrom('ledgers').select(['id', 'sample']).where('repository', '=', this.repository);
    // Ordered by the bare column, SQLite would walk that index through every ledger to find the few that match.
    const few = all.orderBy(sql`created_at || ''`, 'desc');
    const [named, same, recent] = await Promise.all([
      few.where('change_name', '=', changeName).limit(1).execute(),
      few.where('trees', '=', trees).limit(MAX_LEDGERS_OF_A_KIND).execute(),
      all.orderBy('created_at', 'desc').limit(MAX_COMPARED).execute(),
    ]);
    const ours = new Set(blobs.map((id) => id.slice(0, 8)));
    const alike = recent
      .map(({ id, sample }) => ({ id, shared: sample.split(' ').filter((blob) => ours.has(blob)).length }))
      .filter(({ shared }) => shared > 0)
      .sort((a, b) => b.shared - a.shared)
      .slice(0, MAX_LEDGERS_OF_A_KIND);
    const stored = await Promise.all(distinct([...same, ...alike, ...named]).map(({ id }) => this.ledger(id)));
    return { own: stored.find(({ ledger }) => ledger.receiptId === named[0]?.id), others: stored };
  }

  private async ledger(id: string): Promise<StoredLedger> {
    const row = this.db.selectFrom('ledgers').select('record').where('repository', '=', this.repository);
    const ledger: Ledger = JSON.parse((await row.where('id', '=', id).executeTakeFirstOrThrow()).record);
    return { ledger, finished: ledger.isUnderWay ? await this.recordsOf(id) : [] };
  }
}

/** Every finding that any earlier review left becomes a fact, whatever came after it on its branch. */
export async function createFactTables(db: Kysely<Tables>): Promise<void> {
  const tableOf = (name: keyof FactTables, columns: string[]) =>
    ['repository', 'id', 'record', ...columns]
      .reduce((table, column) => table.addColumn(column, 'text', (one) => one.notNull()), db.schema.createTable(name))
      .addPrimaryKeyConstraint(`${name}_key`, ['repository', 'id'] as never[]);
  await tableOf('facts', []).addColumn('review', 'text').execute();
  await tableOf('ledgers', ['created_at', 'change_name', 'trees', 'sample']).execute();
  await db.schema.createIndex('facts_by_review').on('facts').columns(['repository', 'review']).execute();
  for (const column of ['created_at', 'change_name', 'trees'])
    await db.schema.createIndex(`ledgers_by_${column}`).on('ledgers').columns(['repository', column]).execute();

  const reviews = db.selectFrom('receipts').where('change_name', 'is not', null);
  for (const { repository, id } of await reviews.select(['repository', 'id']).execute()) {
    const one = reviews.select(['state', 'receipt']).where('repository', '=', repository).where('id', '=', id);
    const { state, receipt } = await one.executeTakeFirstOrThrow();
    const tracked: OldTracked[] = state ? JSON.parse(state).findings : trackedOfReceipt(JSON.parse(receipt));
    await new FactStore(db, repository).add(tracked.flatMap(factsOfTracked));
  }
}
