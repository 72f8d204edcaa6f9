import { resultOf } from '../../domain/recheck.ts';
import { CannotRun } from '../../util/errors.ts';
import type { ShowOptions } from '../options.ts';
import { withRepository } from '../repository.ts';
import type { StoredRecord } from '../results.ts';

export const show = (options: ShowOptions): Promise<StoredRecord> =>
  withRepository(options, async ({ store }) => {
    const { id, transcripts } = options;
    const receipt = await store.findReceipt(id);
    if (receipt) return { ...receipt, transcripts: transcripts ? await store.passLogs(receipt.id) : undefined };
    const round = id === undefined ? undefined : await store.rechecks.find(id);
    if (!round) throw new CannotRun(`this repository has no receipt ${id === undefined ? 'yet' : `"${id}"`}`);
    const review = round.recheck.reviewId ? await store.findReceipt(round.recheck.reviewId) : undefined;
    return { ...resultOf(round.recheck, review), packetText: transcripts ? round.packet : undefined };
  });
