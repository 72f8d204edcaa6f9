import { type Kysely, sql } from 'kysely';
import type { Finding } from '../../domain/finding.ts';
import type { Mark, Miss } from '../../domain/mark.ts';
import type { PassLog, Receipt } from '../../domain/receipt.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import { oneLine } from '../../util/text.ts';
import { BatchWriter } from './batch-writer.ts';
import { outcomeColumns, receiptColumns } from './browsing.ts';
import { Catalog } from './catalog.ts';
import { type ChangeKeys, FactStore } from './facts.ts';
import { LearningStore } from './learning.ts';
import { RecheckStore } from './rechecks.ts';
import type { Tables } from './tables.ts';
import { Tallies } from './tallies.ts';
import { TaskStore } from './tasks.ts';

export type HistoryQuery = { changeName: string } | { trees: string } | { heads: string[] };

/** Ordered by the bare column, SQLite would walk that index through every receipt to find the few that match. */
const TIME_OF_A_FEW = sql`created_at || ''`;

/** One repository's records. Each write is a single statement, so an interrupted run leaves no half of one. */
export class Store {
  readonly facts: FactStore;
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
    this.facts = new FactStore(db, repository);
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

  async saveReceipt(receipt: Receipt, of?: Pick<ChangeKeys, 'changeName' | 'trees'>): Promise<void> {
    await this.passWriter.flush();
    const { id, createdAt, headName, head, fingerprint } = receipt;
    const row = { id, created_at: createdAt, head_name: headName, head, fingerprint, receipt: JSON.stringify(receipt) };
    const next = of && { change_name: receipt.model === null ? null : of.changeName, trees: of.trees };
    await this.db
      .insertInto('receipts')
      .values({ repository: this.repository, ...row, ...receiptColumns(receipt), ...next })
      .execute();
  }

  /** The latest reviews, newest first. Those with no model count only where they are asked for. */
  async history(of: HistoryQuery, most: number, { needsModel = true } = {}): Promise<Receipt[]> {
    const all = this.db
      .selectFrom('receipts')
      .select('receipt')
      .where('repository', '=', this.repository)
      .$if(needsModel, (query) => query.where('change_name', 'is not', null));
    const matching =
      'changeName' in of
        ? all.where('change_name', '=', of.changeName)
        : 'trees' in of
          ? all.where('trees', '=', of.trees)
          : all.where('head', 'in', of.heads);
    const rows = await matching.orderBy(TIME_OF_A_FEW, 'desc').limit(most).execute();
    return rows.map(({ receipt }) => JSON.parse(receipt));
  }

  /**
   * The one finding whose key or id starts so, in the latest receipt that lists it. Branches share keys, and in old
   * stores not always for one defect, so the receipts of `branch`, where the person stands, come first.
   */
  async findFinding(prefix: string, branch?: string): Promise<{ receipt: Receipt; finding: Finding } | undefined> {
    if (!/^[0-9a-f]+$/i.test(prefix)) return undefined;
    const start = prefix.toLowerCase();
    const rows = await this.db
      .selectFrom('receipts')
      .select(['receipt', 'change_name'])
      .where('repository', '=', this.repository)
      .where((row) => row.or(['key', 'id'].map((field) => row('receipt', 'like', `%"${field}":"${start}%`))))
      .orderBy('created_at', 'desc')
      .execute();
    const found = rows.flatMap((row) => {
      const receipt: Receipt = JSON.parse(row.receipt);
      // Uncommitted work belongs to its branch.
      const branches = [row.change_name ?? receipt.headName, receipt.headName].map((name) =>
        name.replace(/ \((worktree|staged)\)$/, ''),
      );
      return [...receipt.findings, ...receipt.dismissed].flatMap((finding) => {
        const name = [finding.key, finding.id].find((one) => one.startsWith(start));
        return name ? { receipt, finding, name, branches } : [];
      });
    });
    const names = unique(found.map(({ name }) => name));
    if (names.length > 1)
      throw new CannotRun(`"${prefix}" starts several findings, such as ${names[0]} and ${names[1]}`);
    const [latest] = found;
    // An id belongs to one revision, whichever branch is checked out.
    if (!latest || latest.name !== latest.finding.key) return latest;
    const own = found.find(({ branches }) => branch !== undefined && branches.includes(branch));
    if (own) return own;

    // Within a branch, another title is a rewording.
    const latestOfEach = [...groupBy(found, ({ branches }) => branches[0]).values()].flatMap((all) => all.slice(0, 1));
    const other = latestOfEach.find(({ finding }) => finding.title !== latest.finding.title);
    if (!other) return latest;
    const choices = [latest, other].map(
      ({ receipt, finding }) => `${finding.id} for "${oneLine(finding.title)}" on ${receipt.headName}`,
    );
    throw new CannotRun(
      `"${prefix}" names different findings on other branches: check out the one you mean, or give ${choices.join(', or ')}`,
    );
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
