import type { StatsOptions, ThresholdOptions } from '../../../app/options.ts';
import { stats } from '../../../app/records/stats.ts';
import { renderReplay, renderStats, renderStatsCsv } from '../../../report/stats.ts';
import { CannotRun } from '../../../util/errors.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, printJson } from '../output.ts';

interface StatsFlags extends GlobalOptions, StatsOptions {
  format?: 'table' | 'json' | 'csv';
  csv?: boolean;
}

export async function run(options: StatsFlags): Promise<number> {
  const [format = 'table', other] = new Set(
    [options.json && 'json', options.csv && 'csv', options.format].filter(Boolean),
  );
  if (other) throw new CannotRun(`the formats ${format} and ${other} conflict`);
  const figures = await stats(asCaller(options));
  if (format === 'json') printJson(figures);
  else process.stdout.write(format === 'csv' ? renderStatsCsv(figures) : renderStats(figures));
  return EXIT.ok;
}

export async function replay(options: GlobalOptions & ThresholdOptions): Promise<number> {
  const result = await (await import('../../../app/recheck/replay.ts')).replayRechecks(asCaller(options));
  if (options.json) printJson(result);
  else process.stdout.write(renderReplay(result));
  return EXIT.ok;
}
