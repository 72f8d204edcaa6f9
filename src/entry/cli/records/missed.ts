import { missed } from '../../../app/records/missed.ts';
import { place, short } from '../../../report/wording.ts';
import { asCaller } from '../caller.ts';
import { type GlobalOptions, print } from '../output.ts';

export async function run(options: GlobalOptions & { head?: string }, where = '', ...words: string[]): Promise<number> {
  const miss = await missed({ ...asCaller(options), place: where, text: words.join(' ') });
  return print(options, miss, `Recorded a missed bug at ${place(miss)} in ${short(miss.head)}.`);
}
