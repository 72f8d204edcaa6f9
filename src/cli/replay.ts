import { CannotRun } from '../domain/errors.ts';
import { openRepository } from '../git/repository.ts';
import { DEFAULT_SWEEP, replay } from '../recheck/replay.ts';
import { renderReplay } from '../report/stats.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { readConfigInForce } from './base-config.ts';
import { EXIT, type GlobalOptions, printJson } from './output.ts';
import { recordsIn } from './records.ts';
import { classifierNamed, loadSettings } from './settings.ts';

interface Options extends GlobalOptions {
  base?: string;
  classifier?: string;
  thresholds?: number[];
}

export async function run(options: Options): Promise<number> {
  const { classifier, thresholds: sweep = DEFAULT_SWEEP } = options;
  if (sweep.some((score) => score > 1)) throw new CannotRun('--thresholds takes scores from 0 to 1, such as 0.6,0.8');
  const repository = await openRepository(options.C ?? process.cwd());
  const settings = loadSettings({ classifier }, await readConfigInForce(repository, options.base));
  const store = await openLocalStore(repository.commonDir);
  try {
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
    if (options.json) printJson(result);
    else process.stdout.write(renderReplay(result));
    return EXIT.ok;
  } finally {
    await store.close();
  }
}
