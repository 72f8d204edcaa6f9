import pLimit from 'p-limit';
import { groupBy } from '../domain/collections.ts';
import { isLockFile } from '../domain/paths.ts';
import { escapeRegExp } from '../domain/text.ts';
import type { Hit } from '../git/objects.ts';
import { type Change, isWithheld } from './change.ts';

const MOST_NAMES = 3000;
// Git's regular expressions slow down sharply past a few hundred alternatives.
const NAMES_PER_SEARCH = 250;
/** Longer lines are minified or generated. */
const MOST_LINE_LENGTH = 500;
const WORD = /[\p{L}\p{N}_]+/gu;

export interface NameIndex {
  hits(name: string): Hit[];
  /** False where a limit kept the search for this name from finishing. */
  isComplete(name: string): boolean;
}

/** Finds where the head spells each name. Names come most important first, since only so many are searched. */
export async function searchNames(change: Change, wanted: readonly string[]): Promise<NameIndex> {
  const names = [...new Set(wanted)].filter((name) => name.match(WORD) && !name.includes('\n'));
  const unfinished = new Set(names.slice(MOST_NAMES));
  const hitsByName = new Map<string, Hit[]>(names.map((name) => [name, []]));
  const batches = groupBy(names.slice(0, MOST_NAMES).entries(), ([index]) => Math.floor(index / NAMES_PER_SEARCH));

  await pLimit(2).map(batches.values(), async (entries) => {
    const batch = entries.map(([, name]) => name);
    const pattern = batch.map(escapeRegExp).join('|');
    const { hits, cut, error } = await change.objects.search(change.head.id, { pattern, wholeWords: true });
    if (cut || error) for (const name of batch) unfinished.add(name);

    const byFirstWord = groupBy(batch, (name) => name.match(WORD)?.[0]);
    for (const [path, inFile] of groupBy(hits, (hit) => hit.path)) {
      if (isLockFile(path) || isWithheld(change, path)) continue;
      for (const hit of inFile.filter(({ text }) => text.length <= MOST_LINE_LENGTH)) {
        const candidates = [...new Set(hit.text.match(WORD))].flatMap((word) => byFirstWord.get(word) ?? []);
        for (const name of candidates) if (hit.text.includes(name)) hitsByName.get(name)?.push(hit);
      }
    }
  });
  return { hits: (name) => hitsByName.get(name) ?? [], isComplete: (name) => !unfinished.has(name) };
}
