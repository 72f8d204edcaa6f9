// Matching is by name, so nearness stands in for types.
import { compareText, groupBy, memoize, unique } from '../../../util/collections.ts';
import { type Investigation, symbolsIn } from '../investigation.ts';
import { namesOf, spells } from '../names.ts';
import type { Unit } from '../units.ts';
import { usesByAlias } from './aliases.ts';
import { definitionsOf, deletedDefinitionsOf } from './definitions.ts';
import { dependentsOf } from './dependents.ts';
import { type Lead, type LeadOrigin, RANK } from './lead.ts';
import { mentionsOf } from './mentions.ts';
import { nearnessTo } from './nearness.ts';
import { overridesOf } from './overrides.ts';
import { sharersOf } from './state.ts';
import { usesOf } from './uses.ts';

/** Shared between the changed files, so that a name that all of them use does not cost the square of their number. */
const MAX_HITS_WEIGHED = 100_000;

export async function rankLeads(
  investigation: Investigation,
  unit: Unit,
  isInDiff: LeadOrigin['isInDiff'],
): Promise<Lead[]> {
  const maxHits = Math.max(50, Math.floor(MAX_HITS_WEIGHED / investigation.files.size));
  const inUnit = new Set(unit.flatMap(({ file }) => namesOf(file)));
  const leads = unit
    .filter(({ file }) => !file.skipped)
    .map(async (part) => {
      const { file, rows, isWhole } = part;
      const hits = memoize((name: string) => investigation.index.hitsAround(name, file.path, maxHits));
      const importsOf = (name: string) => investigation.index.importsAround(name, file.path, maxHits);
      const nearness = nearnessTo(investigation, file, importsOf);
      const origin: LeadOrigin = { investigation, file, isInDiff, hits, importsOf, nearness };
      const symbols = symbolsIn(investigation, part);
      const { calls: allCalls = [], sharedWrites = [] } = investigation.files.get(file) ?? {};
      const isChangedHere = (name: string) =>
        isWhole || rows.some(({ mark, text }) => mark !== ' ' && spells(text, name));
      const calls = allCalls.filter(({ name, line, change }) =>
        change === 'removed' ? isChangedHere(name) : isWhole || isInDiff(file.path, line),
      );
      const dropped = unique(calls.flatMap(({ name, change }) => (change === 'removed' ? name : [])));
      const found = [
        ...symbols.flatMap((symbol) => usesOf(origin, symbol)),
        ...(await usesByAlias(origin, symbols)),
        ...[...groupBy(calls, ({ name }) => name)].flatMap(([name, each]) => definitionsOf(origin, name, each)),
        ...dropped.flatMap((name) => deletedDefinitionsOf(origin, name)).filter(({ path }) => !inUnit.has(path)),
        ...sharedWrites.filter(({ name }) => isChangedHere(name)).flatMap((write) => sharersOf(origin, write)),
        ...(await Promise.all(symbols.map((symbol) => overridesOf(origin, symbol)))).flat(),
        ...namesOf(file).flatMap((path) => mentionsOf(origin, path)),
      ];
      // Of a carried file, only what the change calls and what depends on it is shown: a namesake was paid for once.
      const isWanted = ({ kind, path }: Lead) =>
        kind === 'definition' ||
        kind === 'dropped' ||
        !(investigation.since?.carried.has(path) || investigation.change.isExcluded(path));
      return [...found.filter(isWanted), ...(await dependentsOf(origin))];
    });
  const isListed = groupBy((await Promise.all(leads)).flat(), ({ rank }) => rank >= RANK.listedOnly);
  const inOrder = isListed
    .get(false)
    ?.sort((a, b) => a.rank - b.rank || compareText(a.path, b.path) || a.line - b.line);
  return [...(inOrder ?? []), ...(isListed.get(true) ?? [])];
}
