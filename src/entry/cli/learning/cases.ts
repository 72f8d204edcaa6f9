import { exportCases, freezeCase, importCases, listCases, pullCases } from '../../../app/learning/cases.ts';
import { renderCases } from '../../../report/learning/cases.ts';
import { count, listSome } from '../../../util/text.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, notice, print } from '../output.ts';

export async function list(options: GlobalOptions): Promise<number> {
  const listed = await listCases(asCaller(options));
  return print(options, listed, renderCases(listed.cases));
}

export async function freeze(options: GlobalOptions, id = ''): Promise<number> {
  const frozen = await freezeCase({ ...asCaller(options), id });
  return print(options, frozen, `Froze case ${frozen.id}: ${frozen.title}`);
}

export async function exportAll(options: GlobalOptions, file = ''): Promise<number> {
  const written = await exportCases({ ...asCaller(options), file });
  return print(
    options,
    written,
    `Wrote ${count(written.outcomes, 'outcome')} and ${count(written.cases, 'case')} to ${file}.`,
  );
}

export async function importAll(options: GlobalOptions, file = ''): Promise<number> {
  const added = await importCases({ ...asCaller(options), file });
  print(options, added, `Added ${count(added.outcomes, 'outcome')} and ${count(added.cases, 'case')}.`);
  if (added.lacking.length > 0)
    notice(
      `This clone lacks the commits of ${listSome(added.lacking, 3)}, whose replays will fail. From the clone that exported them: git fetch PATH 'refs/counterproof/*:refs/counterproof/*'`,
    );
  return EXIT.ok;
}

export async function pull(options: GlobalOptions, pr = ''): Promise<number> {
  const pulled = await pullCases({ ...asCaller(options), pr });
  const { number, records, added, cases } = pulled;
  const words = `Pull request ${number} has ${count(records.length, 'record')}: ${added} new, ${count(cases.length, 'frozen case')}.`;
  return print(options, pulled, words);
}
