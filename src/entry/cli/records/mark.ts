import { mark } from '../../../app/records/mark.ts';
import { dismisses } from '../../../domain/mark.ts';
import { place } from '../../../report/wording.ts';
import { oneLine } from '../../../util/text.ts';
import { asCaller } from '../caller.ts';
import { type GlobalOptions, print } from '../output.ts';

export async function run(options: GlobalOptions & { note?: string }, key = '', outcome = ''): Promise<number> {
  const made = await mark({ ...asCaller(options), key, outcome });
  const effect = dismisses(made.outcome) ? '\nIt is dismissed from the next review on.' : '';
  return print(
    options,
    made,
    `Marked ${made.outcome}: ${oneLine(made.finding.title)} (${place(made.finding)})${effect}`,
  );
}
