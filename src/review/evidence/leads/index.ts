// Matching is by name, so nearness stands in for types.
import { compareText, groupBy, memoize } from '../../../util/collections.ts';
import { type Investigation, symbolsIn } from '../investigation.ts';
import { namesOf } from '../names.ts';
import type { Unit } from '../units.ts';
import { usesByAlias } from './aliases.ts';
import { definitionsOf } from './definitions.ts';
import { dependentsOf } from './dependents.ts';
import { type Lead, type LeadOrigin, RANK } from './lead.ts';
import { mentionsOf } from './mentions.ts';
import { nearnessTo } from './nearness.ts';
import { usesOf } from './uses.ts';

/** Shared between the changed files, so that a name that all of them use does not cost the square of their number. */
const MAX_HITS_WEIGHED = 100_000;

export async function rankLeads(
  investigation: Investigation,
  unit: Unit,
  isInDiff: LeadOrigin['isInDiff'],
): Promise<Lead[]> {
  const maxHits = Math.max(50, Math.floor(MAX_HITS_WEIGHED / investigation.files.size));
  const leads = unit
    .filter(({ file }) => !file.skipped)
    .map(async (part) => {
      const { file, isWhole } = part;
      const hits = memoize((name: string) => investigation.index.hitsAround(name, file.path, maxHits));
      const importsOf = (name: string) => investigation.index.importsAround(name, file.path, maxHits);
      const nearness = nearnessTo(investigation, file, importsOf);
      const origin: LeadOrigin = { investigation, file, isInDiff, hits, importsOf, nearness };
      const symbols = symbolsIn(investigation, part);
      const calls =
        investigation.files.get(file)?.calls.filter(({ line }) => isWhole || isInDiff(file.path, line)) ?? [];
      const found = [
        ...symbols.flatMap((symbol) => usesOf(origin, symbol)),
        ...(await usesByAlias(origin, symbols)),
        ...[...groupBy(calls, ({ name }) => name)].flatMap(([name, each]) => definitionsOf(origin, name, each)),
        ...namesOf(file).flatMap((path) => mentionsOf(origin, path)),
      ];
      // Of a carried file, only what the change calls and what depends on it is shown: a namesake was paid for once.
      const isWanted = ({ kind, path }: Lead) =>
        kind === 'definition' || !(investigation.since?.carried.has(path) || investigation.change.isExcluded(path));
      return [...found.filter(isWanted), ...(await dependentsOf(origin))];
    });
  const isListed = groupBy((await Promise.all(leads)).flat(), ({ rank }) => rank >= RANK.listedOnly);
  const inOrder = isListed
    .get(false)
    ?.sort((a, b) => a.rank - b.rank || compareText(a.path, b.path) || a.line - b.line);
  return [...(inOrder ?? []), ...(isListed.get(true) ?? [])];
}
