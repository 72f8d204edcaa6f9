import type { Replay } from '../../domain/stats.ts';
import { DEFAULT_SWEEP, replay } from '../../recheck/replay.ts';
import { CannotRun } from '../../util/errors.ts';
import type { ThresholdOptions } from '../options.ts';
import { recordsIn } from '../records/stats.ts';
import { withRepository } from '../repository.ts';
import { readConfigInForce } from '../settings/base-config.ts';
import { classifierNamed } from '../settings/models.ts';
import { loadSettings } from '../settings/settings.ts';

export async function replayRechecks(options: ThresholdOptions): Promise<Replay> {
  const { classifier, thresholds: sweep = DEFAULT_SWEEP } = options;
  if (sweep.some((score) => score > 1)) throw new CannotRun('--thresholds takes scores from 0 to 1, such as 0.6,0.8');
  return withRepository(options, async ({ repository, store }) => {
    const settings = loadSettings({ classifier }, await readConfigInForce(repository, options.base));
    const packetOf = async (id: string) => (await store.rechecks.find(id))?.packet ?? '';
    // Only the flag sends packets again, since that costs money.
    const result = await replay({
      records: await recordsIn(store),
      packetOf,
      classifier: classifierNamed(classifier),
      configured: settings.thresholds,
      sweep,
    });
    const [failure] = result.failures;
    if (failure && result.rows.length === 0)
      throw new CannotRun(`the classifier answered for no packet: ${failure.reason}`);
    return result;
  });
}
