import pLimit from 'p-limit';
import { groupBy } from '../domain/collections.ts';
import { isLockFile } from '../domain/paths.ts';
import { escapeRegExp } from '../domain/text.ts';
import type { Hit } from '../git/objects.ts';
import type { Change } from './change.ts';

const MOST_NAMES = 3000;
// Git's regular expressions slow down sharply past a few hundred alternatives.
const NAMES_PER_SEARCH = 250;
/** Longer lines are minified or generated. */
const MOST_LINE_LENGTH = 500;
const WORD = /[\p{L}\p{N}_]+/gu;

export interface NameIndex {
  hits(name: string): Hit[];
  /** At most so many, from the files that sort nearest to `path`. */
  hitsAround(name: string, path: string, most: number): Hit[];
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
      if (isLockFile(path) || change.head.isWithheld(path)) continue;
      for (const hit of inFile.filter(({ text }) => text.length <= MOST_LINE_LENGTH)) {
        const candidates = [...new Set(hit.text.match(WORD))].flatMap((word) => byFirstWord.get(word) ?? []);
        for (const name of candidates) if (hit.text.includes(name)) hitsByName.get(name)?.push(hit);
      }
    }
  });
  const hits = (name: string) => hitsByName.get(name) ?? [];
  return {
    hits,
    hitsAround: (name, path, most) => around(hits(name), path, most),
    isComplete: (name) => !unfinished.has(name),
  };
}

/** Git lists hits in path order. */
function around(hits: Hit[], path: string, most: number): Hit[] {
  if (hits.length <= most) return hits;
  const middle = hits.findLastIndex((hit) => hit.path < path);
  const start = Math.max(0, Math.min(middle - (most >> 1), hits.length - most));
  return hits.slice(start, start + most);
}
