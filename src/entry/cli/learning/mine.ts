import { mine } from '../../../app/learning/mine.ts';
import type { MineOptions } from '../../../app/options.ts';
import { renderMined } from '../../../report/learning/cases.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, print } from '../output.ts';

export async function run(options: GlobalOptions & MineOptions): Promise<number> {
  const mined = await mine(asCaller(options));
  print(options, mined, renderMined(mined));
  return mined.confirming?.unanswered ? EXIT.noDecision : EXIT.ok;
}
