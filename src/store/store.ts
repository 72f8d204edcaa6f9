import { type Kysely, sql } from 'kysely';
import { unique } from '../domain/collections.ts';
import { CannotRun } from '../domain/errors.ts';
import type { Finding } from '../domain/finding.ts';
import type { Mark, Miss } from '../domain/mark.ts';
import type { PassLog, Receipt } from '../domain/receipt.ts';
import { type ReviewState, stateOfReceipt } from '../domain/state.ts';
import { BatchWriter } from './batch-writer.ts';
import { outcomeColumns, receiptColumns } from './browsing.ts';
import { Catalog } from './catalog.ts';
import { LearningStore } from './learning.ts';
import type { Tables } from './migrations.ts';
import { RecheckStore } from './rechecks.ts';
import { Tallies } from './tallies.ts';
import { TaskStore } from './tasks.ts';

export interface Handover {
  changeName: string;
  trees: string;
  state: ReviewState;
}

export type HistoryQuery = { changeName: string } | { trees: string; exceptOf?: string } | { heads: string[] };

export interface HistoryEntry {
  id: string;
  createdAt: string;
  changeName: string | null;
  state: ReviewState;
}

/** Ordered by the bare column, SQLite would walk that index through every receipt to find the few that match. */
const TIME_OF_A_FEW = sql`created_at || ''`;

/** One repository's records. Each write is a single statement, so an interrupted run leaves no half of one. */
export class Store {
  readonly rechecks: RecheckStore;
  readonly learning: LearningStore;
  readonly tasks: TaskStore;
  readonly catalog: Catalog;
  readonly tallies: Tallies;

  private readonly passWriter = new BatchWriter((rows: Tables['passes'][]) =>
    this.db.insertInto('passes').values(rows).execute(),
  );

  constructor(
    private readonly db: Kysely<Tables>,
    private readonly repository: string,
  ) {
    this.rechecks = new RecheckStore(db, repository);
    this.learning = new LearningStore(db, repository);
    this.tasks = new TaskStore(db, repository);
    this.catalog = new Catalog(db, repository);
    this.tallies = new Tallies(db, repository);
  }

  /** `position` orders one review's passes. */
  async savePass(receiptId: string, position: number, log: PassLog): Promise<void> {
    const row = { repository: this.repository, receipt_id: receiptId, position, log: JSON.stringify(log) };
    await this.passWriter.add(row);
  }

  /** `handover` is what the next review of the change starts from. */
  async saveReceipt(receipt: Receipt, handover?: Handover): Promise<void> {
    await this.passWriter.flush();
    const { id, createdAt, headName, head, fingerprint } = receipt;
    const row = { id, created_at: createdAt, head_name: headName, head, fingerprint, receipt: JSON.stringify(receipt) };
    const next = handover && {
      change_name: handover.changeName,
      trees: handover.trees,
      state: JSON.stringify(handover.state),
    };
    await this.db
      .insertInto('receipts')
      .values({ repository: this.repository, ...row, ...receiptColumns(receipt), ...next })
      .execute();
  }

  /** The latest reviews that handed something on, newest first. */
  async history(of: HistoryQuery, most: number): Promise<HistoryEntry[]> {
    const all = this.db
      .selectFrom('receipts')
      .select(['id', 'created_at', 'change_name', 'state'])
      .where('repository', '=', this.repository)
      .where('change_name', 'is not', null);
    const matching =
      'changeName' in of
        ? all.where('change_name', '=', of.changeName)
        : 'trees' in of
          ? all.where('trees', '=', of.trees).where('change_name', '!=', of.exceptOf ?? '')
          : all.where('head', 'in', of.heads);
    const rows = await matching.orderBy(TIME_OF_A_FEW, 'desc').limit(most).execute();
    const entries: HistoryEntry[] = [];
    for (const { id, created_at: createdAt, change_name: changeName, state } of rows) {
      const receipt = state === null ? await this.findReceipt(id) : undefined;
      entries.push({ id, createdAt, changeName, state: receipt ? stateOfReceipt(receipt) : JSON.parse(String(state)) });
      // The first release carried nothing, so each of its reviews replaced those before.
      if (receipt) break;
    }
    return entries;
  }

  /** Those of `heads` of which a review handed something on, in the order given. */
  async reviewedAmong(heads: string[]): Promise<string[]> {
    const rows = await this.db
      .selectFrom('receipts')
      .select('head')
      .where('repository', '=', this.repository)
      .where('change_name', 'is not', null)
      .where('head', 'in', heads)
      .execute();
    const reviewed = new Set(rows.map(({ head }) => head));
    return heads.filter((head) => reviewed.has(head));
  }

  /** The one finding whose id, or else `field`, starts so, in the latest receipt that lists it. */
  async findFinding(
    prefix: string,
    field: 'id' | 'key' = 'id',
  ): Promise<{ receipt: Receipt; finding: Finding } | undefined> {
    if (!/^[0-9a-f]+$/i.test(prefix)) return undefined;
    const start = prefix.toLowerCase();
    const rows = await this.db
      .selectFrom('receipts')
      .select('receipt')
      .where('repository', '=', this.repository)
      .where('receipt', 'like', `%"${field}":"${start}%`)
      .orderBy('created_at', 'desc')
      .execute();
    const found = rows.flatMap((row) => {
      const receipt: Receipt = JSON.parse(row.receipt);
      const listed = [...receipt.findings, ...receipt.dismissed];
      return listed.filter((finding) => finding[field].startsWith(start)).map((finding) => ({ receipt, finding }));
    });
    const ids = unique(found.map(({ finding }) => finding[field]));
    if (ids.length > 1) throw new CannotRun(`"${prefix}" starts several findings, such as ${ids[0]} and ${ids[1]}`);
    return found[0];
  }

  /** False where a record of that id is there already, which then stays as it is. */
  async saveOutcome(record: Mark | Miss): Promise<boolean> {
    const { id, at, outcome } = record;
    const row = { id, created_at: at, outcome, record: JSON.stringify(record) };
    const { numInsertedOrUpdatedRows } = await this.db
      .insertInto('outcomes')
      .values({ repository: this.repository, ...row, ...(await outcomeColumns(this.db, this.repository, record)) })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    return Boolean(numInsertedOrUpdatedRows);
  }

  /** Oldest first. */
  marks(): Promise<Mark[]> {
    return this.outcomes('!=');
  }

  misses(): Promise<Miss[]> {
    return this.outcomes('=');
  }

  private async outcomes<T>(toMissed: '=' | '!='): Promise<T[]> {
    const rows = await this.db
      .selectFrom('outcomes')
      .select('record')
      .where('repository', '=', this.repository)
      .where('outcome', toMissed, 'missed')
      .orderBy('created_at')
      .execute();
    return rows.map(({ record }) => JSON.parse(record));
  }

  /** The one receipt whose id starts so, a replay's included. With no prefix, the latest review's. */
  async findReceipt(prefix?: string): Promise<Receipt | undefined> {
    if (prefix !== undefined && !/^[0-9a-f]+$/i.test(prefix)) return undefined;
    const start = prefix?.toLowerCase();
    const rows = await this.db
      .selectFrom('receipts')
      .select(['id', 'receipt'])
      .where('repository', '=', this.repository)
      .$if(start !== undefined, (query) => query.where((row) => row.between('id', `${start}`, `${start}g`)))
      .orderBy(start ? TIME_OF_A_FEW : 'created_at', 'desc')
      .limit(2)
      .execute();
    if (prefix && rows.length > 1) {
      throw new CannotRun(`"${prefix}" starts several receipts, such as ${rows.map(({ id }) => id).join(' and ')}`);
    }
    if (rows[0]) return JSON.parse(rows[0].receipt);
    return start ? this.learning.findReplay(start) : undefined;
  }

  /** Oldest first. */
  async reviews(): Promise<{ receipt: Receipt; changeName: string | null }[]> {
    const rows = await this.db
      .selectFrom('receipts')
      .select(['receipt', 'change_name'])
      .where('repository', '=', this.repository)
      .orderBy('created_at')
      .execute();
    return rows.map((row) => ({ receipt: JSON.parse(row.receipt), changeName: row.change_name }));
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
    return this.passWriter.flush().finally(() => this.db.destroy());
  }
}
