import fs from 'node:fs';
import type { Case } from '../../domain/case.ts';
import { exportRecords, importRecords, parseRecords } from '../../learn/cases/exchange.ts';
import { freezeFailure, frozenCases, importOutcomes } from '../../learn/cases/freeze.ts';
import { CannotRun } from '../../util/errors.ts';
import { readNamed, resolveNamed, writeWhole } from '../files.ts';
import type { CommonOptions } from '../options.ts';
import { withRepository } from '../repository.ts';
import type { ExportedCases, ImportedCases, PulledCases } from '../results.ts';

export const listCases = async (options: CommonOptions): Promise<{ cases: Case[] }> => ({
  cases: await withRepository(options, frozenCases),
});

export const freezeCase = (options: CommonOptions & { id: string }): Promise<Case> =>
  withRepository(options, async (opened) => {
    const receipt = options.id ? await opened.store.findReceipt(options.id) : undefined;
    if (!receipt) throw new CannotRun(`this repository has no receipt "${options.id}"`);
    return freezeFailure(opened, receipt);
  });

export async function exportCases(options: CommonOptions & { file: string }): Promise<ExportedCases> {
  const { file: name } = options;
  const { text, records } = await withRepository(options, exportRecords);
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
  return { file, outcomes: records.outcomes.length, cases: records.cases.length };
}

export async function importCases(options: CommonOptions & { file: string }): Promise<ImportedCases> {
  const records = parseRecords(readNamed(options, options.file), options.file);
  return withRepository(options, (opened) => importRecords(opened, records));
}

export async function pullCases(options: CommonOptions & { pr: number | string }): Promise<PulledCases> {
  const [{ openHost }, { outcomesOf }] = await Promise.all([
    import('../review/pull-host.ts'),
    import('../../pulls/history/outcomes.ts'),
  ]);
  const { host, number } = await openHost(options, String(options.pr));
  if (number === undefined) throw new CannotRun('name a pull request by its number or its URL');
  const records = await outcomesOf(host, number);
  return { number, records, ...(await withRepository(options, (opened) => importOutcomes(opened, records))) };
}
