import { CannotRun } from '../domain/errors.ts';
import { count } from '../domain/text.ts';
import { importOutcomes } from '../learn/freeze.ts';
import { outcomesOf } from '../pulls/outcomes.ts';
import { inArchive, print } from './archive.ts';
import { openHost } from './host.ts';
import { EXIT, type GlobalOptions } from './output.ts';

export async function run(options: GlobalOptions, target = ''): Promise<number> {
  const { host, number } = await openHost(options, target);
  if (number === undefined) throw new CannotRun('name a pull request by its number or its URL');
  const records = await outcomesOf(host, number);
  const { added, cases } = await inArchive(options, (archive) => importOutcomes(archive, records));
  const words = `Pull request ${number} has ${count(records.length, 'record')}: ${added} new, ${count(cases.length, 'frozen case')}.`;
  print(options, { records, added, cases }, words);
  return EXIT.ok;
}
