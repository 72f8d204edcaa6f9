import type { Kysely } from 'kysely';
import type { Recheck } from '../../domain/recheck.ts';
import { recheckColumns } from './browsing.ts';
import type { Tables } from './tables.ts';

export class RecheckStore {
  constructor(
    private readonly db: Kysely<Tables>,
    private readonly repository: string,
  ) {}

  async add(recheck: Recheck, packet?: string): Promise<void> {
    const { id, createdAt } = recheck;
    const row = { id, created_at: createdAt, record: JSON.stringify(recheck), packet: packet ?? null };
    await this.db
      .insertInto('rechecks')
      .values({ repository: this.repository, ...row, ...recheckColumns(recheck) })
      .execute();
  }

  /** Oldest first. With `most`, only the latest. */
  async list(most?: number): Promise<Recheck[]> {
    const all = this.db
      .selectFrom('rechecks')
      .select('record')
      .where('repository', '=', this.repository)
      .orderBy('created_at', 'desc');
    const rows = await (most === undefined ? all : all.limit(most)).execute();
    return rows.reverse().map(({ record }) => JSON.parse(record));
  }

  /** The round whose id starts so, with its packet. */
  async find(prefix: string): Promise<{ recheck: Recheck; packet?: string } | undefined> {
    if (!/^[0-9a-f]+$/i.test(prefix)) return undefined;
    const [row, other] = await this.db
      .selectFrom('rechecks')
      .select(['record', 'packet'])
      .where('repository', '=', this.repository)
      .where('id', 'like', `${prefix.toLowerCase()}%`)
      .limit(2)
      .execute();
    return row && !other ? { recheck: JSON.parse(row.record), packet: row.packet ?? undefined } : undefined;
  }
}
