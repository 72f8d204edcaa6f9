import { CannotRun } from '../domain/errors.ts';
import { openRepository } from '../git/repository.ts';
import { renderStats, renderStatsCsv } from '../report/stats.ts';
import { statsOf } from '../stats/stats.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { EXIT, type GlobalOptions, printJson } from './output.ts';
import { recordsIn } from './records.ts';

interface Options extends GlobalOptions {
  format?: 'table' | 'json' | 'csv';
  csv?: boolean;
  monthly?: number;
}

export async function run(options: Options): Promise<number> {
  const [format = 'table', other] = new Set(
    [options.json && 'json', options.csv && 'csv', options.format].filter(Boolean),
  );
  if (other) throw new CannotRun(`the formats ${format} and ${other} conflict`);
  const repository = await openRepository(options.C ?? process.cwd());
  const store = await openLocalStore(repository.commonDir);
  const stats = statsOf(await recordsIn(store).finally(() => store.close()), new Date(), options.monthly);
  if (format === 'json') printJson(stats);
  else process.stdout.write(format === 'csv' ? renderStatsCsv(stats) : renderStats(stats));
  return EXIT.ok;
}
