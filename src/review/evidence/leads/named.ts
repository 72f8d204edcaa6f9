import type { Claim } from '../../../domain/finding.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { unique } from '../../../util/collections.ts';
import type { Investigation } from '../investigation.ts';
import { searchNames } from '../name-search.ts';
import { isCommon, isDistinctive } from '../names.ts';
import { declarationsOf } from './definitions.ts';
import { areKin, isScaffolding, type Lead, RANK } from './lead.ts';

const MAX_NAMES = 12;
/** With more declarations than this, and none in the cited file, the finding may mean any of them. */
const MAX_NAMESAKES = 2;
/** A word, with the marks around it that show it to be code. */
const WORD = /(`|::)?\b([A-Za-z_]\w+)(`|\(|::)?/g;

/** The declarations that a finding's text names, in its order. */
export async function leadsNamedBy({ change }: Investigation, { title, explanation, path }: Claim): Promise<Lead[]> {
  const names = unique(
    [...`${title}\n${explanation}`.matchAll(WORD)].flatMap(([, before, word = '', after]) =>
      before || after || isDistinctive(word) ? word : [],
    ),
  ).slice(0, MAX_NAMES);
  const index = await searchNames(change, names);
  const isMeant = (other: string) =>
    languageOf(other) && (!languageOf(path) || areKin(other, path)) && (!isScaffolding(other) || isScaffolding(path));
  return names.flatMap((name) => {
    const all = declarationsOf(index, name, path).filter((hit) => isMeant(hit.path));
    const here = all.filter((hit) => hit.path === path);
    // Any type may have a method that one plain word names.
    const elsewhere = all.filter(({ text }) => isDistinctive(name) || /^\S/.test(text));
    const meant = here.length > 0 || isCommon(name) || all.length > MAX_NAMESAKES ? here : elsewhere;
    return meant
      .slice(0, MAX_NAMESAKES)
      .map(({ path, line }) => ({ kind: 'definition', subject: name, path, line, rank: RANK.definition }));
  });
}
