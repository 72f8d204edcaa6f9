// What is known of a repository's code: facts about findings, and what has been read. Each is stored as it is learnt.

import { sql } from 'kysely';
import { distinct, type Fact } from '../../domain/facts.ts';
import type { FinishedPass, Ledger } from '../../domain/state.ts';
import { digest } from '../../util/digest.ts';
import { documents, RepositoryRecords } from './records.ts';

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

export class FactStore extends RepositoryRecords {
  /** The pass goes last, so it never counts as read without what it found. */
  async add(facts: readonly Fact[], finished?: FinishedPass): Promise<void> {
    const rows = [
      ...distinct(facts).map((fact) => ({ id: fact.id, review: null, record: JSON.stringify(fact) })),
      ...(finished ? [{ id: digest(finished), review: finished.receiptId, record: JSON.stringify(finished) }] : []),
    ];
    while (rows.length > 0) {
      const insert = this.insert('facts', ...rows.splice(0, MAX_ROWS_A_STATEMENT));
      await insert.onConflict((conflict) => conflict.doNothing()).execute();
    }
  }

  all(): Promise<Fact[]> {
    return this.recordsOf(null);
  }

  private recordsOf<T>(review: string | null): Promise<T[]> {
    const all = this.from('facts').select('record');
    return documents(all.where('review', review ? '=' : 'is', review));
  }

  async saveLedger(ledger: Ledger, { changeName, trees, blobs }: ChangeKeys): Promise<void> {
    const [record, sample] = [JSON.stringify(ledger), sampleOf(blobs).join(' ')];
    const row = { id: ledger.receiptId, created_at: new Date().toISOString(), change_name: changeName, trees, sample };
    await this.insert('ledgers', { ...row, record })
      .onConflict((conflict) => conflict.columns(['repository', 'id']).doUpdateSet({ record }))
      .execute();
  }

  /** The latest under the change's name, and newest first those of the same trees or with most files in common. */
  async ledgersFor({ changeName, trees, blobs }: ChangeKeys): Promise<{ own?: StoredLedger; others: StoredLedger[] }> {
    const all = this.from('ledgers').select(['id', 'sample']);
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
    const row = this.from('ledgers').select('record');
    const ledger: Ledger = JSON.parse((await row.where('id', '=', id).executeTakeFirstOrThrow()).record);
    return { ledger, finished: ledger.isUnderWay ? await this.recordsOf(id) : [] };
  }
}
