import type { Kysely } from 'kysely';
import { CannotRun } from '../domain/errors.ts';
import type { PassLog, Receipt } from '../domain/receipt.ts';
import type { Tables } from './migrations.ts';

/** One repository's records. Each write is a single statement, so an interrupted run leaves no half of one. */
export class Store {
  constructor(
    private readonly db: Kysely<Tables>,
    private readonly repository: string,
  ) {}

  /** `position` orders one review's passes. */
  async savePass(receiptId: string, position: number, log: PassLog): Promise<void> {
    const row = { repository: this.repository, receipt_id: receiptId, position, log: JSON.stringify(log) };
    await this.db.insertInto('passes').values(row).execute();
  }

  async saveReceipt(receipt: Receipt): Promise<void> {
    const { id, createdAt, headName, fingerprint } = receipt;
    const row = { id, created_at: createdAt, head_name: headName, fingerprint, receipt: JSON.stringify(receipt) };
    await this.db
      .insertInto('receipts')
      .values({ repository: this.repository, ...row })
      .execute();
  }

  /** The one receipt whose id starts so, or with no prefix the latest. */
  async findReceipt(prefix?: string): Promise<Receipt | undefined> {
    if (prefix !== undefined && !/^[0-9a-f]+$/i.test(prefix)) return undefined;
    const rows = await this.db
      .selectFrom('receipts')
      .select(['id', 'receipt'])
      .where('repository', '=', this.repository)
      .where('id', 'like', `${prefix?.toLowerCase() ?? ''}%`)
      .orderBy('created_at', 'desc')
      .limit(2)
      .execute();
    if (prefix && rows.length > 1) {
      throw new CannotRun(`"${prefix}" starts several receipts, such as ${rows.map(({ id }) => id).join(' and ')}`);
    }
    return rows[0] && JSON.parse(rows[0].receipt);
  }

  async passLogs(receiptId: string): Promise<PassLog[]> {
    const rows = await this.db
      .selectFrom('passes')
      .select('log')
      .where('repository', '=', this.repository)
      .where('receipt_id', '=', receiptId)
      .orderBy('position')
      .execute();
    return rows.map(({ log }) => JSON.parse(log));
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
