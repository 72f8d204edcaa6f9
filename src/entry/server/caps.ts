// The operator's spending caps. Each call to a model first sets aside the most that it could cost, in the database.

import { queueKeyOf, type ReviewJob } from '../../domain/job.ts';
import type { SpendStore } from '../../infra/store/server/spend.ts';
import type { Amount } from '../../llm/budget.ts';
import type { Reservation } from '../../llm/run-control.ts';
import { count } from '../../util/text.ts';

const [dayOf, monthOf] = [(time: string) => time.slice(0, 10), (time: string) => time.slice(0, 7)];

/** The narrowest first. Days and months are UTC's. */
export const CAP_SCOPES = {
  pull: {
    variable: 'COUNTERPROOF_CAP_PULL_DAY',
    words: 'a day for this pull request',
    account: (job: ReviewJob, time: string) => `${dayOf(time)} ${queueKeyOf(job)}`,
  },
  repository: {
    variable: 'COUNTERPROOF_CAP_REPOSITORY_MONTH',
    words: 'a month for this repository',
    account: (job: ReviewJob, time: string) => `${monthOf(time)} ${job.repository}`,
  },
  all: {
    variable: 'COUNTERPROOF_CAP_MONTH',
    words: 'a month',
    account: (_: ReviewJob, time: string) => monthOf(time),
  },
};

export interface Cap {
  scope: keyof typeof CAP_SCOPES;
  unit: keyof Amount;
  max: number;
}

/** No call lasts so long, so what is still held then belongs to a process that died, and counts as spent. */
const MAX_HOLD_MS = 900_000;

/** Whole numbers, so that the sums are exact. */
const inUnits = (amount: number, { unit }: Cap) => Math.ceil(unit === 'usd' ? amount * 1e6 : amount);

const describe = ({ scope, unit, max }: Cap) =>
  `the server's cap of ${unit === 'usd' ? `$${max}` : count(max, 'token')} ${CAP_SCOPES[scope].words}`;

/** What one job may spend. */
export class SpendingCaps {
  private readonly settlements: Promise<unknown>[] = [];

  constructor(
    private readonly store: SpendStore,
    private readonly caps: readonly Cap[],
    private readonly job: ReviewJob,
    /** What could not be settled stays held, which errs on the side of the cap. */
    private readonly onError: (error: unknown) => void,
  ) {}

  readonly reserve = async (max: Amount): Promise<Reservation> => {
    const now = new Date().toISOString();
    const holds: { account: string; cap: Cap; held: number }[] = [];
    // The first call gives back what was held, and any later one only adds to what was spent.
    const settle = (used: Amount) => {
      const writes = holds.map(({ account, cap, held }) =>
        this.store.settle(account, held, inUnits(used[cap.unit], cap)),
      );
      for (const hold of holds) hold.held = 0;
      return Promise.all(writes).catch(this.onError);
    };

    for (const cap of this.caps) {
      const account = `${cap.unit} ${CAP_SCOPES[cap.scope].account(this.job, now)}`;
      const [held, limit] = [inUnits(max[cap.unit], cap), inUnits(cap.max, cap)];
      if (await this.store.hold(account, held, limit)) {
        holds.push({ account, cap, held });
        continue;
      }
      await settle({ tokens: 0, usd: 0 });
      const balance = await this.store.balance(account);
      const mayPass =
        balance !== undefined && balance.spent + held <= limit && Date.now() - Date.parse(balance.heldAt) < MAX_HOLD_MS;
      return { refusal: `${describe(cap)} does not cover another request`, mayPass };
    }
    return { settle: (used) => void this.settlements.push(settle(used)) };
  };

  async close(): Promise<void> {
    await Promise.all(this.settlements);
  }
}
