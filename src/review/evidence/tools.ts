import * as z from 'zod';
import type { ToolResult } from '../../domain/pass.ts';
import { globMatcher, isNamedAsText, isSample, kindOf } from '../../domain/paths.ts';
import type { Tool } from '../../domain/tool.ts';
import type { Hit, Search, SearchResult } from '../../infra/git/objects.ts';
import { MODES } from '../../infra/git/tree.ts';
import { MASK } from '../../secrets/mask.ts';
import { memoize, unique } from '../../util/collections.ts';
import { clip, count, leadingLines, showPath, visible } from '../../util/text.ts';
import type { Change } from './change.ts';
import { locate, tidy } from './citations.ts';
import { numbered } from './diff-rows.ts';
import { renderMatches, type SearchMatch } from './matches.ts';
import { describeNotebook, isNotebook } from './notebook.ts';
import { isRegular } from './revision.ts';
import { type SourceFile, shownRows } from './source-file.ts';

const MAX_LINES = 800;
const MAX_PATHS = 200;
const MAX_MATCHES = 80;

const lineNumber = z.number().int().min(1);
const offset = z.number().int().min(0).optional().describe('Results to skip');
// Each further star in one name multiplies the time that a match can take.
const glob = z
  .string()
  .max(1000)
  .refine((text) => !/(\*+[^*/]+){4}\*/.test(text), 'Use at most four stars in one name');
const refuse = (text: string): ToolResult => ({ ok: false, text });

const tool = <Input>(definition: Tool<Input>): Tool => definition;

/** The read-only tools. They see the pinned revisions and nothing else on the machine. */
export const readingTools = (change: Change): Tool[] => [readFile(change), findFiles(change), grep(change)];

const readFile = (change: Change) =>
  tool({
    name: 'read_file',
    description:
      'Read numbered lines of a file as it is after the change, or before it with side "base". Gives about 600 lines a call, and says how to go on.',
    schema: z.object({
      path: z.string(),
      startLine: lineNumber.optional(),
      endLine: lineNumber.optional(),
      side: z.enum(['head', 'base']).optional(),
      column: lineNumber.optional().describe('Where to go on in a cut line'),
    }),
    async run({ path, startLine = 1, endLine = Infinity, side, column = 1 }, maxBytes) {
      const located = await locate(change, path, side);
      if ('problem' in located) return refuse(located.problem);
      const { lines, mode, pointer, notebook } = located.file;
      const kind = [
        mode === MODES.symlink && ', a link to the path shown',
        pointer && `, only a ${pointer} pointer and not the content`,
        notebook && `, ${describeNotebook(notebook)}`,
      ]
        .filter(Boolean)
        .join('');
      const title = `${showPath(located.file.path)} (${located.side}, ${count(lines.length, 'line')}${kind})`;
      if (startLine > Math.max(1, lines.length)) return refuse(`${title} has no line ${startLine}`);
      if (endLine < startLine) return refuse('endLine is before startLine');

      const wanted = rowsFrom(located.file, startLine, column).filter(({ line }) => line <= endLine);
      const width = Math.min(2000, maxBytes >> 2);
      const goOn = (line: number, column: number) =>
        `[cut; go on with startLine=${line}${column > 1 ? ` column=${column}` : ''}]`;
      const rows = wanted
        .slice(0, MAX_LINES)
        .map(({ line, column, text }) =>
          numbered(line, text.length > width ? `${text.slice(0, width)} ${goOn(line, column + width)}` : text),
        );
      const shown = leadingLines(rows, maxBytes);
      const next = wanted[shown.length];
      const more = next ? [goOn(next.line, next.column)] : [];
      return { ok: true, text: [title, ...shown, ...more].join('\n') };
    },
  });

/** The rows from a place on, each with its column in its line. */
function rowsFrom(file: SourceFile, startLine: number, startColumn: number) {
  let next = { line: 0, column: 1 };
  return shownRows(file).flatMap(({ line, text }) => {
    const column = line === next.line ? next.column : 1;
    next = { line, column: column + text.length + 1 };
    const skipped = line === startLine ? Math.max(0, startColumn - column) : 0;
    return line < startLine || skipped > text.length
      ? []
      : { line, column: column + skipped, text: text.slice(skipped) };
  });
}

const findFiles = ({ head }: Change) =>
  tool({
    name: 'find_files',
    description:
      'List the files after the change that match a glob, such as src/**/*.sql. A bare name matches at any depth.',
    schema: z.object({ pattern: glob.min(1), offset }),
    async run({ pattern, offset = 0 }, maxBytes) {
      const paths = [...head.entries.keys()].filter(globMatcher([tidy(pattern) === '.' ? '**' : pattern]));
      const shown = leadingLines(paths.slice(offset, offset + MAX_PATHS).map(showPath), maxBytes);
      const next = offset + shown.length;
      const more = next < paths.length ? [`[${paths.length - next} more; go on with offset=${next}]`] : [];
      return { ok: true, text: [...shown, ...more].join('\n') || 'No files match.' };
    },
  });

const grep = (change: Change, searchHead = rememberingSearch(change)) =>
  tool({
    name: 'grep',
    description:
      'Search the files after the change, line by line, with a POSIX extended regular expression. Gives up to 80 matches a call, source files first.',
    schema: z.object({
      pattern: z.string().min(1).max(1000),
      path: glob.optional().describe('A file, folder or glob'),
      context: z.number().int().min(0).max(40).optional().describe('Lines to show around each match, up to 40'),
      offset,
    }),
    async run({ pattern, path = '.', context = 0, offset = 0 }, maxBytes) {
      if (/[\n\0]/.test(pattern)) return refuse('The pattern must be one line.');
      const scope = tidy(path) || '.';
      const isExact = change.head.hasFile(scope) || change.head.hasFolder(scope);
      const isUnder = (path: string) => scope === '.' || path === scope || path.startsWith(`${scope}/`);
      const inScope = isExact ? isUnder : globMatcher([scope]);
      if (![...change.head.entries.keys()].some(inScope)) return refuse(`No file or folder matches ${showPath(path)}.`);

      const search = {
        ...asExtended(pattern),
        under: isExact && scope !== '.' && !scope.includes('\\x') ? scope : undefined,
      };
      const [{ hits, cut, error }, converted] = await Promise.all([
        searchHead(search),
        convertedFiles(change, inScope),
      ]);
      if (error) return refuse(`The pattern was refused: ${error}. To match ( [ { + ? | literally, put \\ before it.`);
      if (cut && hits.length === 0)
        return refuse('The search took too long. Use a simpler pattern or a narrower path.');

      const isBulk = memoize((path: string) => Number(isSample(path)) + Number(kindOf(path) !== 'code'));
      const allowed = hits
        .filter((hit) => inScope(hit.path) && !isNotebook(hit.path) && !change.head.isWithheld(hit.path))
        .sort((a, b) => isBulk(a.path) - isBulk(b.path));
      const found = await Promise.all([
        maskedMatches(change, allowed, search, offset + MAX_MATCHES + 1),
        matchesAsShown(change, converted, search),
      ]);
      const matches = found
        .flat()
        .sort((a, b) => isBulk(a.path) - isBulk(b.path))
        .slice(offset);
      const { rows, shown } = renderMatches(matches.slice(0, MAX_MATCHES), context, maxBytes);
      const next = offset + shown;
      const more = shown < matches.length ? [`[more; go on with offset=${next}, or narrow the search]`] : [];
      const early = cut && more.length === 0 ? ['[the search stopped early; narrow it]'] : [];
      // Results of several calls arrive together, so each says what it answers.
      const title = `${shown > 0 ? 'Matches' : 'No matches'} for ${visible(clip(pattern, 80))}`;
      return { ok: true, text: [title, ...rows, ...more, ...early].join('\n') };
    },
  });

/** The text files that git would pass over, or would search in another form than the one that is shown. */
async function convertedFiles(
  { objects, head, listed }: Change,
  inScope: (path: string) => boolean,
): Promise<SourceFile[]> {
  const changed = new Set(listed.map(({ path }) => path));
  const unsearched = (await objects.unsearched(head.id)).filter((path) => isNamedAsText(path) || changed.has(path));
  const paths = unique([...unsearched, ...[...head.entries.keys()].filter(isNotebook)]).filter(inScope);
  const files = await Promise.all(paths.map(head.read));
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
function rememberingSearch({ objects, head }: Change): (search: Search) => Promise<SearchResult> {
  const known = new Map<string, Promise<SearchResult>>();
  return async (search) => {
    const key = JSON.stringify(search);
    const pending = known.get(key) ?? objects.search(head.id, search);
    known.set(key, pending);
    const result = await pending;
    if (result.cut || result.hits.length > 1000) known.delete(key);
    return result;
  };
}

/** Models write Perl's shorthands by habit, and an extended expression would read `\d` as the letter. */
function asExtended(pattern: string): Search {
  const translated = pattern
    .replace(/^\(\?i\)/, '')
    .replace(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|\(\?:|\$/g, (token) => {
      if (token.startsWith('[')) return token.replace(/\\([dsw])/g, (_, name: 'd' | 's' | 'w') => CLASSES[name]);
      return SHORTHANDS[token] ?? token;
    });
  return { pattern: translated, ignoreCase: pattern.startsWith('(?i)') };
}

// Lines are shown without the CR that git sees at their end.
const SHORTHANDS: Record<string, string> = { '\\d': '[0-9]', '(?:': '(', $: '\r?$' };
const CLASSES = { d: '0-9', s: '[:space:]', w: '[:alnum:]_' };

/**
 * Git searched the raw text, so whether it hit a masked line could spell out the secret. Such a line is shown only
 * where a piece outside the masks matches, since git would then have hit it whatever the secret is.
 */
async function maskedMatches(change: Change, hits: Hit[], search: Search, most: number): Promise<SearchMatch[]> {
  // One branch of such a pattern could match at a piece's edge while another probes the secret.
  const isAnchoredChoice = /\|/.test(search.pattern) && /(?<![[\\])[$^]|\\[B<>`']/.test(search.pattern);
  const matches: SearchMatch[] = [];
  for (let from = 0; from < hits.length && matches.length < most; from += MAX_MATCHES) {
    const batch = await Promise.all(
      hits
        .slice(from, from + MAX_MATCHES)
        .map(async ({ path, line }) => ({ path, line, lines: (await change.head.read(path))?.lines ?? [] })),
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
