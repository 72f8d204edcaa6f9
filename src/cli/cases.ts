import fs from 'node:fs';
import { CannotRun } from '../domain/errors.ts';
import { count, listSome } from '../domain/text.ts';
import { exportRecords, importRecords, parseRecords } from '../learn/exchange.ts';
import { freezeFailure, frozenCases } from '../learn/freeze.ts';
import { renderCases } from '../report/cases.ts';
import { inArchive, print } from './archive.ts';
import { readNamed, resolveNamed, writeWhole } from './named-files.ts';
import { EXIT, type GlobalOptions, notice } from './output.ts';

export async function list(options: GlobalOptions): Promise<number> {
  const cases = await inArchive(options, frozenCases);
  print(options, { cases }, renderCases(cases));
  return EXIT.ok;
}

export async function freeze(options: GlobalOptions, receiptId = ''): Promise<number> {
  const frozen = await inArchive(options, async (archive) => {
    const receipt = receiptId ? await archive.store.findReceipt(receiptId) : undefined;
    if (!receipt) throw new CannotRun(`this repository has no receipt "${receiptId}"`);
    return freezeFailure(archive, receipt);
  });
  print(options, frozen, `Froze case ${frozen.id}: ${frozen.title}`);
  return EXIT.ok;
}

export async function exportAll(options: GlobalOptions, name = ''): Promise<number> {
  const { text, records } = await inArchive(options, exportRecords);
  const file = resolveNamed(options, name);
  if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile()) {
    const known = new Set([...records.outcomes, ...records.cases].map(({ id }) => id));
    const { outcomes, cases } = parseRecords(readNamed(options, name), `will not replace ${name}`);
    // The others follow from a mark, or are withdrawn as the history grows.
    const lasting = cases.filter(({ kind, origin }) => kind !== 'control' && origin !== 'mark');
    if ([...outcomes, ...lasting].some(({ id }) => !known.has(id)))
      throw new CannotRun(`${name} holds records that this clone does not: import it first, or name another file`);
  }
  writeWhole(file, text);
  const written = { file, outcomes: records.outcomes.length, cases: records.cases.length };
  print(
    options,
    written,
    `Wrote ${count(written.outcomes, 'outcome')} and ${count(written.cases, 'case')} to ${name}.`,
  );
  return EXIT.ok;
}

export async function importAll(options: GlobalOptions, name = ''): Promise<number> {
  const records = parseRecords(readNamed(options, name), name);
  const added = await inArchive(options, (archive) => importRecords(archive, records));
  print(options, added, `Added ${count(added.outcomes, 'outcome')} and ${count(added.cases, 'case')}.`);
  if (added.lacking.length > 0)
    notice(
      `This clone lacks the commits of ${listSome(added.lacking, 3)}, whose replays will fail. From the clone that exported them: git fetch PATH 'refs/counterproof/*:refs/counterproof/*'`,
    );
  return EXIT.ok;
}
