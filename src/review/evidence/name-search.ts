import pLimit from 'p-limit';
import { isLockFile } from '../../domain/paths.ts';
import type { Hit } from '../../infra/git/objects.ts';
import { countLeading, groupBy, memoize } from '../../util/collections.ts';
import { escapeRegExp } from '../../util/text.ts';
import type { Change } from './change.ts';
import { IMPORT_LINE, mayDeclare, spells } from './names.ts';
import { isRegular } from './revision.ts';

// Git's regular expressions slow down sharply past a few hundred alternatives.
const NAMES_PER_SEARCH = 250;
/** Past this many names, reading every file once is quicker than a search for each batch. */
const MAX_NAMES_FOR_GIT = 1000;
const MAX_HITS_A_NAME = 20_000;
const MAX_HITS = 4_000_000;
const FILES_AT_ONCE = 200;
/** Longer lines are minified or generated. */
const MAX_LINE_LENGTH = 500;
/** They quote the source's paths and words, once for each language. */
const TRANSLATIONS = /\.pot?$/;
const WORD = /[\p{L}\p{N}_]+/gu;
const NOT_ASCII = /[\x80-\uffff]/;
const NONE = [] as const;

export interface NameIndex {
  hits(name: string): Hit[];
  /** At most so many, from the files that sort nearest to `path`. */
  hitsAround(name: string, path: string, limit: number): Hit[];
  /** The same, of the hits that look as if they declare the name. */
  declarationsAround(name: string, path: string, limit: number): Hit[];
  /** The same, of the hits that look like imports. */
  importsAround(name: string, path: string, limit: number): Hit[];
  /** False where a limit kept the search for this name from finishing. */
  isComplete(name: string): boolean;
}

/** Finds where the head spells each name. */
export async function searchNames(change: Change, wanted: readonly string[]): Promise<NameIndex> {
  const { objects, head } = change;
  const names = [...new Set(wanted)].filter((name) => name.match(WORD) && !name.includes('\n'));
  const unfinished = new Set<string>();
  const hitsByName = new Map<string, Hit[]>(names.map((name) => [name, []]));
  const isSearched = memoize((path: string) => !isLockFile(path) && !TRANSLATIONS.test(path) && !head.isWithheld(path));

  let hitsLeft = MAX_HITS;
  const collectorFor = (batch: string[]) => {
    const byFirstWord = groupBy(
      batch.map((name) => [name, hitsByName.get(name) ?? []] as const),
      ([name]) => name.match(WORD)?.[0],
    );
    return (hit: Hit) => {
      if (hit.text.length > MAX_LINE_LENGTH) return;
      let isKept = false;
      for (const word of hit.text.match(NOT_ASCII.test(hit.text) ? WORD : /\w+/g) ?? NONE) {
        for (const [name, hits] of byFirstWord.get(word) ?? NONE) {
          if (hits.at(-1) === hit || (name !== word && !spells(hit.text, name))) continue;
          if (hits.length < MAX_HITS_A_NAME && hitsLeft-- > 0) hits.push(hit);
          else unfinished.add(name);
          isKept = true;
        }
      }
      // A slice would keep its whole file in memory.
      if (isKept) hit.text = ` ${hit.text}`.slice(1);
    };
  };

  if (names.length > MAX_NAMES_FOR_GIT) {
    if (!(await readEveryLine(change, isSearched, collectorFor(names)))) for (const name of names) unfinished.add(name);
  } else {
    const batches = groupBy(names.entries(), ([index]) => Math.floor(index / NAMES_PER_SEARCH));
    await pLimit(2).map(batches.values(), async (entries) => {
      const batch = entries.map(([, name]) => name);
      const pattern = batch.map(escapeRegExp).join('|');
      const collect = collectorFor(batch);
      const onHit = (hit: Hit) => isSearched(hit.path) && collect(hit);
      const { cut, error } = await objects.searchEach(head.id, { pattern, wholeWords: true }, onHit);
      if (cut || error) for (const name of batch) unfinished.add(name);
    });
  }
  const hits = (name: string) => hitsByName.get(name) ?? [];
  // In C, the return type may have a line of its own.
  const opensBody = (name: string, { path, text }: Hit) =>
    path.endsWith('.c') && text.startsWith(`${name}(`) && !text.includes(';');
  const declarations = memoize((name: string) =>
    hits(name).filter((hit) => mayDeclare(name, hit.text) || opensBody(name, hit)),
  );
  const imports = memoize((name: string) => hits(name).filter(({ text }) => IMPORT_LINE.test(text)));
  return {
    hits,
    hitsAround: (name, path, limit) => around(hits(name), path, limit),
    declarationsAround: (name, path, limit) => around(declarations(name), path, limit),
    importsAround: (name, path, limit) => around(imports(name), path, limit),
    isComplete: (name) => !unfinished.has(name),
  };
}

/** In path order, and only the files that git would search. False where the repository lacks one. */
async function readEveryLine(
  { objects, head }: Change,
  isSearched: (path: string) => boolean,
  collect: (hit: Hit) => void,
) {
  const entries = [...head.entries.values()].filter((entry) => isRegular(entry) && isSearched(entry.path));
  let isComplete = true;
  for (let from = 0; from < entries.length; from += FILES_AT_ONCE) {
    await Promise.all(
      entries.slice(from, from + FILES_AT_ONCE).map(async ({ path, id }) => {
        const { size = 0, bytes } = (await objects.blob(id).catch(() => undefined)) ?? {};
        isComplete &&= bytes !== undefined;
        if (!bytes || size > bytes.length || bytes.subarray(0, 8000).includes(0)) return;
        for (const [index, text] of bytes.toString().split('\n').entries()) collect({ path, line: index + 1, text });
      }),
    );
  }
  return isComplete;
}

/** Git lists hits in path order. */
function around(hits: Hit[], path: string, limit: number): Hit[] {
  if (hits.length <= limit) return hits;
  const middle = countLeading(hits, (hit) => hit.path < path) - 1;
  const start = Math.max(0, Math.min(middle - (limit >> 1), hits.length - limit));
  return hits.slice(start, start + limit);
}
