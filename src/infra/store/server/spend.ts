// Running totals that every process shares. Each change is one statement, which the database makes atomic.
import type { Kysely } from 'kysely';
import type { Tables } from '../tables.ts';

export interface Balance {
  spent: number;
  /** Set aside for calls under way, and for those of a process that died. */
  held: number;
  heldAt: string;
}

export class SpendStore {
  constructor(private readonly db: Kysely<Tables>) {}

  /** Sets `amount` aside, unless the account would then be over `max`. */
  async hold(account: string, amount: number, max: number): Promise<boolean> {
    if (amount > max) return false;
    const now = new Date().toISOString();
    const { numInsertedOrUpdatedRows } = await this.db
      .insertInto('spend')
      .values({ account, spent: 0, held: amount, held_at: now })
      .onConflict((conflict) =>
        conflict
          .column('account')
          .doUpdateSet((eb) => ({ held: eb('spend.held', '+', amount), held_at: now }))
          .where((eb) => eb(eb('spend.spent', '+', eb.ref('spend.held')), '<=', max - amount)),
      )
      .executeTakeFirstOrThrow();
    return Boolean(numInsertedOrUpdatedRows);
  }

  async settle(account: string, held: number, used: number): Promise<void> {
    await this.db
      .updateTable('spend')
      .set((eb) => ({ held: eb('held', '-', held), spent: eb('spent', '+', used) }))
      .where('account', '=', account)
      .execute();
  }

  async balance(account: string): Promise<Balance | undefined> {
    const balances = this.db.selectFrom('spend').select(['spent', 'held', 'held_at as heldAt']);
    return balances.where('account', '=', account).executeTakeFirst();
  }

  async forgetIdle(cutoff: string): Promise<void> {
    await this.db.deleteFrom('spend').where('held_at', '<', cutoff).execute();
  }
}
