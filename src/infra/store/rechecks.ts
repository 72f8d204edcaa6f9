import type { Recheck } from '../../domain/recheck.ts';
import { recheckColumns } from './browsing.ts';
import { documents, RepositoryRecords } from './records.ts';

export class RecheckStore extends RepositoryRecords {
  async add(recheck: Recheck, packet?: string): Promise<void> {
    const { id, createdAt } = recheck;
    const row = { id, created_at: createdAt, record: JSON.stringify(recheck), packet: packet ?? null };
    await this.insert('rechecks', { ...row, ...recheckColumns(recheck) }).execute();
  }

  /** Oldest first. With `max`, only the latest. */
  async list(max?: number): Promise<Recheck[]> {
    const all = this.from('rechecks').select('record').orderBy('created_at', 'desc');
    return (await documents<Recheck>(max === undefined ? all : all.limit(max))).reverse();
  }

  /** The round whose id starts so, with its packet. */
  async find(prefix: string): Promise<{ recheck: Recheck; packet?: string } | undefined> {
    if (!/^[0-9a-f]+$/i.test(prefix)) return undefined;
    const [row, other] = await this.from('rechecks')
      .select(['record', 'packet'])
      .where('id', 'like', `${prefix.toLowerCase()}%`)
      .limit(2)
      .execute();
    return row && !other ? { recheck: JSON.parse(row.record), packet: row.packet ?? undefined } : undefined;
  }
}
