import * as z from 'zod';
import { globMatcher, isNamedAsText, isSample, kindOf } from '../../domain/paths.ts';
import type { Hit, Search, SearchResult } from '../../infra/git/objects.ts';
import { MASK } from '../../secrets/mask.ts';
import { memoize, unique } from '../../util/collections.ts';
import { clip, showPath, visible } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { tidy } from '../evidence/citations.ts';
import { renderMatches, type SearchMatch } from '../evidence/matches.ts';
import { isNotebook } from '../evidence/notebook.ts';
import { isRegular, type Revision } from '../evidence/revision.ts';
import { type SourceFile, shownRows } from '../evidence/source-file.ts';
import { asExtended } from './pattern.ts';
import { glob, MAX_MATCHES, offset, refuse, side, tool } from './shapes.ts';

const MAX_CONTEXT = 40;

export const grep = (change: Change, searchIn = rememberingSearch(change)) =>
  tool({
    name: 'grep',
    description:
      'Search the files after the change, or before it with side "base", line by line, with a POSIX extended regular expression. Gives up to 80 matches a call, source files first.',
    schema: z.object({
      pattern: z.string().min(1).max(1000),
      path: glob.optional().describe('A file, folder or glob'),
      context: z.number().int().min(0).optional().describe('Lines to show around each match, up to 40'),
      side,
      offset,
    }),
    async run({ pattern, path = '.', context = 0, side = 'head', offset = 0 }, maxBytes) {
      if (/[\n\0]/.test(pattern)) return refuse('The pattern must be one line.');
      const revision = change[side];
      const scope = tidy(path) || '.';
      const isExact = revision.hasFile(scope) || revision.hasFolder(scope);
      const isUnder = (path: string) => scope === '.' || path === scope || path.startsWith(`${scope}/`);
      const inScope = isExact ? isUnder : globMatcher([scope]);
      if (![...revision.entries.keys()].some(inScope)) return refuse(`No file or folder matches ${showPath(path)}.`);

      const search = {
        ...asExtended(pattern),
        under: isExact && scope !== '.' && !scope.includes('\\x') ? scope : undefined,
      };
      const [{ hits, cut, error }, converted] = await Promise.all([
        searchIn(revision, search),
        convertedFiles(change, revision, inScope),
      ]);
      if (error) return refuse(`The pattern was refused: ${error}. To match ( [ { + ? | literally, put \\ before it.`);
      if (cut && hits.length === 0)
        return refuse('The search took too long. Use a simpler pattern or a narrower path.');

      const isBulk = memoize((path: string) => Number(isSample(path)) + Number(kindOf(path) !== 'code'));
      const allowed = hits
        .filter((hit) => inScope(hit.path) && !isNotebook(hit.path) && !revision.isWithheld(hit.path))
        .sort((a, b) => isBulk(a.path) - isBulk(b.path));
      const found = await Promise.all([
        maskedMatches(change, revision, allowed, search, offset + MAX_MATCHES + 1),
        matchesAsShown(change, converted, search),
      ]);
      const matches = found
        .flat()
        .sort((a, b) => isBulk(a.path) - isBulk(b.path))
        .slice(offset);
      const { rows, shown } = renderMatches(matches.slice(0, MAX_MATCHES), Math.min(context, MAX_CONTEXT), maxBytes);
      const next = offset + shown;
      const more = shown < matches.length ? [`[more; go on with offset=${next}, or narrow the search]`] : [];
      const early = cut && more.length === 0 ? ['[the search stopped early; narrow it]'] : [];
      // Results of several calls arrive together, so each says what it answers.
      const title = `${shown > 0 ? 'Matches' : 'No matches'} for ${visible(clip(pattern, 80))}${side === 'base' ? ' (base)' : ''}`;
      return { ok: true, text: [title, ...rows, ...more, ...early].join('\n') };
    },
  });

/** The text files that git would pass over, or would search in another form than the one that is shown. */
async function convertedFiles(
  { objects, listed }: Change,
  revision: Revision,
  inScope: (path: string) => boolean,
): Promise<SourceFile[]> {
  const changed = new Set(listed.flatMap(({ path, before }) => [path, before?.path]));
  const unsearched = (await objects.unsearched(revision.id)).filter((path) => isNamedAsText(path) || changed.has(path));
  const paths = unique([...unsearched, ...[...revision.entries.keys()].filter(isNotebook)]).filter(inScope);
  const files = await Promise.all(paths.map(revision.read));
  return files.flatMap((file) => (file?.form === 'text' && isRegular(file) ? file : []));
}

/** Their masked rows are searched, so a match tells nothing of a secret. */
async function matchesAsShown({ objects }: Change, files: SourceFile[], search: Search): Promise<SearchMatch[]> {
  const candidates = files.flatMap((file) => {
    const rows = shownRows(file);
    const [lines, numbers] = [rows.map(({ text }) => text), rows.map(({ line }) => line)];
    return lines.map((_, index) => ({ path: file.path, line: index + 1, lines, numbers }));
  });
  if (candidates.length === 0) return [];
  const verdicts = await objects.matchLines(
    candidates.map(({ lines, line }) => lines[line - 1] ?? ''),
    search,
  );
  return candidates.filter((_, index) => verdicts[index]);
}

/** The passes over one change often ask the same thing. Large results are not kept. */
function rememberingSearch({ objects }: Change): (revision: Revision, search: Search) => Promise<SearchResult> {
  const known = new Map<string, Promise<SearchResult>>();
  return async (revision, search) => {
    const key = JSON.stringify([revision.id, search]);
    const pending = known.get(key) ?? objects.search(revision.id, search);
    known.set(key, pending);
    const result = await pending;
    if (result.cut || result.hits.length > 1000) known.delete(key);
    return result;
  };
}

/**
 * Git searched the raw text, so whether it hit a masked line could spell out the secret. Such a line is shown only
 * where a piece outside the masks matches, since git would then have hit it whatever the secret is.
 */
async function maskedMatches(
  change: Change,
  revision: Revision,
  hits: Hit[],
  search: Search,
  limit: number,
): Promise<SearchMatch[]> {
  // One branch of such a pattern could match at a piece's edge while another probes the secret.
  const isAnchoredChoice = /\|/.test(search.pattern) && /(?<![[\\])[$^]|\\[B<>`']/.test(search.pattern);
  const matches: SearchMatch[] = [];
  for (let from = 0; from < hits.length && matches.length < limit; from += MAX_MATCHES) {
    const batch = await Promise.all(
      hits
        .slice(from, from + MAX_MATCHES)
        .map(async ({ path, line }) => ({ path, line, lines: (await revision.read(path))?.lines ?? [] })),
    );
    const readable = batch.filter(({ line, lines }) => line <= lines.length);
    const pieces = readable.flatMap((match) => {
      const parts = match.lines[match.line - 1]?.split(MASK) ?? [];
      return parts.length > 1 ? parts.map((text) => ({ match, text })) : [];
    });
    const verdicts =
      pieces.length > 0 && !isAnchoredChoice
        ? await change.objects.matchLines(
            pieces.map(({ text }) => text),
            search,
          )
        : [];
    const isShown = (match: SearchMatch) =>
      !pieces.some((piece) => piece.match === match) ||
      pieces.some((piece, index) => piece.match === match && verdicts[index]);
    matches.push(...readable.filter(isShown));
  }
  return matches;
}
