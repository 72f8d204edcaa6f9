import * as z from 'zod';
import { memoize } from '../domain/collections.ts';
import type { Tool, ToolResult } from '../domain/pass.ts';
import { globMatcher, isSample, kindOf } from '../domain/paths.ts';
import { byteLength, clip, count, showPath, visible } from '../domain/text.ts';
import type { Hit, Search } from '../git/objects.ts';
import { MODES } from '../git/tree.ts';
import { MASK } from '../secrets/mask.ts';
import { type Change, isWithheld } from './change.ts';
import { locate, tidy } from './citations.ts';
import { numbered } from './diff-rows.ts';

const MOST_LINES = 800;
const MOST_PATHS = 200;
const MOST_MATCHES = 80;

const lineNumber = z.number().int().min(1);
const offset = z.number().int().min(0).optional().describe('Results to skip');
const refuse = (text: string): ToolResult => ({ ok: false, text });

/** As many leading rows as fit, and never none. */
function page(rows: readonly string[], mostBytes: number): string[] {
  let used = 0;
  return rows.filter((row, index) => {
    used += byteLength(row) + 1;
    return index === 0 || used <= mostBytes;
  });
}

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
    async run({ path, startLine = 1, endLine = Infinity, side, column = 1 }, mostBytes) {
      const located = await locate(change, path, side);
      if ('problem' in located) return refuse(located.problem);
      const { lines, mode } = located.file;
      const kind = mode === MODES.symlink ? ', a link to the path shown' : '';
      const title = `${showPath(located.file.path)} (${located.side}, ${count(lines.length, 'line')}${kind})`;
      if (startLine > Math.max(1, lines.length)) return refuse(`${title} has no line ${startLine}`);
      if (endLine < startLine) return refuse('endLine is before startLine');

      const wanted = lines.slice(startLine - 1, endLine);
      const width = Math.min(2000, mostBytes >> 2);
      const rows = wanted.slice(0, MOST_LINES).map((line, index) => {
        const from = index === 0 ? column - 1 : 0;
        const more =
          line.length > from + width
            ? ` [cut; go on with startLine=${startLine + index} column=${from + width + 1}]`
            : '';
        return numbered(startLine + index, line.slice(from, from + width) + more);
      });
      const shown = page(rows, mostBytes);
      const more = shown.length < wanted.length ? [`[cut; go on with startLine=${startLine + shown.length}]`] : [];
      return { ok: true, text: [title, ...shown, ...more].join('\n') };
    },
  });

const findFiles = ({ head }: Change) =>
  tool({
    name: 'find_files',
    description:
      'List the files after the change that match a glob, such as src/**/*.sql. A bare name matches at any depth.',
    schema: z.object({ pattern: z.string().min(1).max(500), offset }),
    async run({ pattern, offset = 0 }, mostBytes) {
      const paths = [...head.entries.keys()].filter(globMatcher([tidy(pattern) === '.' ? '**' : pattern]));
      const shown = page(paths.slice(offset, offset + MOST_PATHS).map(showPath), mostBytes);
      const next = offset + shown.length;
      const more = next < paths.length ? [`[${paths.length - next} more; go on with offset=${next}]`] : [];
      return { ok: true, text: [...shown, ...more].join('\n') || 'No files match.' };
    },
  });

const grep = (change: Change) =>
  tool({
    name: 'grep',
    description:
      'Search the files after the change, line by line, with a POSIX extended regular expression. Gives up to 80 matches a call, source files first.',
    schema: z.object({
      pattern: z.string().min(1).max(1000),
      path: z.string().optional().describe('A file, folder or glob'),
      context: z.number().int().min(0).max(40).optional().describe('Lines to show around each match, up to 40'),
      offset,
    }),
    async run({ pattern, path = '.', context = 0, offset = 0 }, mostBytes) {
      if (/[\n\0]/.test(pattern)) return refuse('The pattern must be one line.');
      const scope = tidy(path) || '.';
      const isExact = change.head.hasFile(scope) || change.head.hasFolder(scope);
      const inScope = isExact ? () => true : globMatcher([scope]);
      if (![...change.head.entries.keys()].some(inScope)) return refuse(`No file or folder matches ${showPath(path)}.`);

      const search = { ...asExtended(pattern), under: isExact && scope !== '.' ? scope : undefined };
      const { hits, cut, error } = await change.objects.search(change.head.id, search);
      if (error) return refuse(`The pattern was refused: ${error}. To match ( [ { + ? | literally, put \\ before it.`);
      if (cut && hits.length === 0)
        return refuse('The search took too long. Use a simpler pattern or a narrower path.');

      const isBulk = memoize((path: string) => Number(isSample(path)) + Number(kindOf(path) !== 'code'));
      const allowed = hits
        .filter((hit) => inScope(hit.path) && !isWithheld(change, hit.path))
        .sort((a, b) => isBulk(a.path) - isBulk(b.path));
      const matches = (await maskedMatches(change, allowed, search, offset + MOST_MATCHES + 1)).slice(offset);
      const rows = matches.slice(0, MOST_MATCHES).map((match) => renderMatch(match, context, mostBytes));
      const shown = page(rows, mostBytes);
      const next = offset + shown.length;
      const more = shown.length < matches.length ? [`[more; go on with offset=${next}, or narrow the search]`] : [];
      const early = cut && more.length === 0 ? ['[the search stopped early; narrow it]'] : [];
      // Results of several calls arrive together, so each says what it answers.
      const title = `${shown.length > 0 ? 'Matches' : 'No matches'} for ${visible(clip(pattern, 80))}`;
      return { ok: true, text: [title, ...shown, ...more, ...early].join('\n') };
    },
  });

interface Match {
  path: string;
  line: number;
  lines: string[];
}

function renderMatch({ path, line, lines }: Match, context: number, mostBytes: number): string {
  const row = (at: number) => numbered(at, clip(lines[at - 1] ?? '', 240));
  if (context === 0) return `${showPath(path)}:${row(line)}`;
  const [from, to] = [Math.max(1, line - context), Math.min(lines.length, line + context)];
  const rows = Array.from({ length: to - from + 1 }, (_, index) => ` ${row(from + index)}`);
  return page([`${showPath(path)}:${line}`, ...rows], mostBytes).join('\n');
}

/** Models write Perl's shorthands by habit, and an extended expression would read `\d` as the letter. */
function asExtended(pattern: string): Search {
  const translated = pattern.replace(/^\(\?i\)/, '').replace(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|\(\?:/g, (token) => {
    if (token.startsWith('[')) return token.replace(/\\([dsw])/g, (_, name: 'd' | 's' | 'w') => CLASSES[name]);
    return token === '\\d' ? '[0-9]' : token === '(?:' ? '(' : token;
  });
  return { pattern: translated, ignoreCase: pattern.startsWith('(?i)') };
}

const CLASSES = { d: '0-9', s: '[:space:]', w: '[:alnum:]_' };

/** Git searched the raw text. A masked line must match as masked, or a secret could be guessed letter by letter. */
async function maskedMatches(change: Change, hits: Hit[], search: Search, most: number): Promise<Match[]> {
  const matches: Match[] = [];
  for (let from = 0; from < hits.length && matches.length < most; from += MOST_MATCHES) {
    const batch = await Promise.all(
      hits
        .slice(from, from + MOST_MATCHES)
        .map(async ({ path, line }) => ({ path, line, lines: (await change.head.read(path))?.lines ?? [] })),
    );
    const readable = batch.filter(({ line, lines }) => line <= lines.length);
    const texts = readable.map(({ line, lines }) => lines[line - 1] ?? '');
    const stillMatch = texts.some((text) => text.includes(MASK)) ? await change.objects.matchLines(texts, search) : [];
    matches.push(...readable.filter((_, index) => !texts[index]?.includes(MASK) || stillMatch[index]));
  }
  return matches;
}
