import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import type { Comparison } from '../../domain/evaluation.ts';
import type { Mark } from '../../domain/mark.ts';
import type { Mode, PassLog, Receipt, Verdict } from '../../domain/receipt.ts';
import { inBatches } from '../../util/batches.ts';
import { compareText, unique } from '../../util/collections.ts';
import type { ReceiptSummary } from './browsing.ts';
import { documents, RepositoryRecords } from './records.ts';

export interface ListQuery {
  verdict?: Verdict;
  mode?: Mode;
  /** Part of a head's name, of its commit or of the review's id. */
  search?: string;
  /** The last row of the page before. */
  after?: { createdAt: string; id: string };
}

export type StoredComparison = Comparison & { id: string; createdAt: string };

const VALUES_IN_A_STATEMENT = 500;

/** Reads a few records out of many, each by an index. */
export class Catalog extends RepositoryRecords {
  /** Newest first. */
  async list({ verdict, mode, search, after }: ListQuery, max: number): Promise<ReceiptSummary[]> {
    let query = this.from('receipts').select('listing');
    if (verdict) query = query.where('verdict', '=', verdict);
    if (mode) query = query.where('mode', '=', mode);
    if (search)
      query = query.where(sql<boolean>`words like ${`%${search.toLowerCase().replace(/[!%_]/g, '!$&')}%`} escape '!'`);
    if (after) query = query.where(sql<boolean>`(created_at, id) < (${after.createdAt}, ${after.id})`);
    return documents(query.orderBy('created_at', 'desc').orderBy('id', 'desc').limit(max));
  }

  async receipt(id: string): Promise<Receipt | undefined> {
    const query = this.from('receipts').select('receipt').where('id', '=', id);
    return (await documents<Receipt>(query))[0];
  }

  /** Those that have one of the values in one of the columns, oldest first. */
  async reviewsWith(values: Record<'id' | 'change_name' | 'head', string[]>, since: string) {
    const found = new Map<string, { receipt: Receipt; changeName: string | null }>();
    for (const column of ['id', 'change_name', 'head'] as const) {
      for (const some of inBatches(unique(values[column]), VALUES_IN_A_STATEMENT)) {
        // As an expression, the time cannot tempt SQLite to walk its index through every receipt since.
        const rows = await this.from('receipts')
          .select(['id', 'receipt', 'change_name'])
          .where(column, 'in', some)
          .$if(column !== 'id', (query) => query.where(sql<boolean>`created_at || '' >= ${since}`))
          .execute();
        for (const { id, receipt, change_name: changeName } of rows)
          if (!found.has(id)) found.set(id, { receipt: JSON.parse(receipt), changeName });
      }
    }
    return [...found.values()].sort((a, b) => compareText(a.receipt.createdAt, b.receipt.createdAt));
  }

  /** Those of each key are oldest first. */
  async marksOn(keys: string[]): Promise<Mark[]> {
    const marks: Mark[] = [];
    for (const some of inBatches(unique(keys), VALUES_IN_A_STATEMENT)) {
      const query = this.from('outcomes').select('record').where('finding_key', 'in', some).orderBy('created_at');
      marks.push(...(await documents<Mark>(query)));
    }
    return marks;
  }

  /** By its place among `passLogs`. */
  async passLog(receiptId: string, index: number): Promise<PassLog | undefined> {
    const query = this.from('passes')
      .select('log')
      .where('receipt_id', '=', receiptId)
      .orderBy('position')
      .limit(1)
      .offset(index);
    return (await documents<PassLog>(query))[0];
  }

  async saveComparison(comparison: Comparison): Promise<void> {
    const [id, createdAt] = [randomBytes(6).toString('hex'), new Date().toISOString()];
    const record = JSON.stringify({ id, createdAt, ...comparison });
    await this.insert('comparisons', { id, created_at: createdAt, record }).execute();
  }

  /** Newest first. */
  async comparisons(max: number): Promise<StoredComparison[]> {
    return documents(this.from('comparisons').select('record').orderBy('created_at', 'desc').limit(max));
  }
}
