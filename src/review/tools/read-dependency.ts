import { posix } from 'node:path';
import type { ToolResult } from '../../domain/pass.ts';
import { globMatcher, isSample, isTest, kindOf } from '../../domain/paths.ts';
import { MODES } from '../../infra/git/tree.ts';
import { isCredentialFile } from '../../secrets/credential-files.ts';
import { compareText, groupBy, memoize } from '../../util/collections.ts';
import { decodeText } from '../../util/encoding.ts';
import { clip, count, leadingLines, listSome, showPath, spelledOut, splitLines, visible } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { tidy } from '../evidence/citations.ts';
import { renderMatches, type SearchMatch } from '../evidence/matches.ts';
import { type SourceFile, toSourceFile } from '../evidence/source-file.ts';
import { type Dependency, findDependency } from './find-dependency.ts';
import { asExtended } from './pattern.ts';
import { type LineWindow, showLines } from './read-file.ts';
import { MAX_MATCHES, MAX_PATHS, refuse } from './shapes.ts';

const MAX_SEARCHED_BYTES = 30_000_000;
/** Up to this many matches are shown with the lines around them. */
const FEW_MATCHES = 10;

interface DependencyArguments extends LineWindow {
  name: string;
  path?: string;
  pattern?: string;
  offset?: number;
}

interface OpenPackage {
  change: Change;
  files: Dependency['files'];
  read(path: string): Promise<SourceFile | undefined>;
}

export async function readDependency(
  change: Change,
  input: DependencyArguments,
  maxBytes: number,
): Promise<ToolResult> {
  const found = await findDependency(change, input.name);
  if ('problem' in found) return refuse(await change.mask(found.problem));
  const { label, origin, others, files } = found;
  const heading = await change.mask(
    [
      `${label} (${origin}).`,
      ...(others.length > 0 ? [`Also locked, and read by that name: ${listSome(others, 6)}.`] : []),
      "These files cannot be cited: cite the repository's code that relies on them.",
    ].join('\n'),
  );
  const read = memoize(async (path: string) => {
    const [entry, blob] = [{ path, mode: MODES.file, id: '' }, files.get(path)?.()];
    return blob && change.head.maskFile(await toSourceFile(entry, blob, isCredentialFile(path)));
  });
  const { ok, text } = await answer({ change, files, read }, input, Math.max(200, maxBytes - heading.length));
  return { ok, text: `${heading}\n${text}` };
}

async function answer(source: OpenPackage, input: DependencyArguments, maxBytes: number): Promise<ToolResult> {
  const all = [...source.files.keys()].sort(compareText);
  // A header is a package of one file.
  const scope = tidy(input.path || (all.length === 1 && all[0]) || '.') || '.';
  const isUnder = (path: string) => scope === '.' || path === scope || path.startsWith(`${scope}/`);
  const paths = all.filter(all.some(isUnder) ? isUnder : globMatcher([scope]));
  if (paths.length === 0) {
    const alike = all.filter((path) => posix.basename(path) === posix.basename(scope)).map(showPath);
    const hint = alike.length > 0 ? `The same name is at ${listSome(alike, 3)}.` : 'Leave out path to list its files.';
    return refuse(`It has no file or folder ${showPath(scope)}. ${hint}`);
  }
  if (input.pattern) return search(source, paths, input.pattern, input.offset ?? 0, maxBytes);

  const file = await source.read(scope);
  if (!file) return list(paths, all.some(isUnder) ? scope : undefined, input.offset ?? 0, maxBytes);
  if (file.form !== 'text') return refuse(`${showPath(scope)} is ${file.form}, and cannot be shown`);
  return showLines(`${showPath(scope)} (${count(file.lines.length, 'line')})`, file, input, maxBytes);
}

/** A folder with too many files is shown one level deep. */
function list(paths: string[], folder: string | undefined, offset: number, maxBytes: number): ToolResult {
  const depth =
    folder === undefined || paths.length <= MAX_PATHS ? Infinity : folder === '.' ? 1 : folder.split('/').length + 1;
  const rows = [...groupBy(paths, (path) => path.split('/').slice(0, depth).join('/'))].map(([name, inside]) =>
    inside[0] === name ? showPath(name) : `${showPath(name)}/ (${count(inside.length, 'file')})`,
  );
  const shown = leadingLines(rows.slice(offset, offset + MAX_PATHS), maxBytes);
  const next = offset + shown.length;
  const more = next < rows.length ? [`[${rows.length - next} more; go on with offset=${next}]`] : [];
  return { ok: true, text: [...shown, ...more].join('\n') || 'No further files.' };
}

async function search(
  source: OpenPackage,
  paths: string[],
  pattern: string,
  offset: number,
  maxBytes: number,
): Promise<ToolResult> {
  if (/[\n\0]/.test(pattern)) return refuse('The pattern must be one line.');
  const { rows, isPartial } = searchableRows(source, paths);
  const { lines, cut, error } = await source.change.objects.searchLines(
    rows.map(({ text }) => text),
    asExtended(pattern),
  );
  if (error) return refuse(`The pattern was refused: ${error}. To match ( [ { + ? | literally, put \\ before it.`);

  const matches: SearchMatch[] = [];
  for (const { path, line, text } of lines.flatMap((at) => rows[at - 1] ?? [])) {
    if (matches.length > offset + MAX_MATCHES) break;
    const masked = (await source.read(path))?.lines ?? [];
    // A match on a line that masking altered could spell out the secret.
    if (masked[line - 1] === spelledOut(text)) matches.push({ path, line, lines: masked });
  }
  const page = matches.slice(offset, offset + MAX_MATCHES);
  const rendered = renderMatches(page, matches.length <= FEW_MATCHES ? 3 : 0, maxBytes);
  const next = offset + rendered.shown;
  const more = next < matches.length ? [`[more; go on with offset=${next}, or narrow the search]`] : [];
  const early = (cut || isPartial) && more.length === 0 ? ['[not every file was searched; narrow the path]'] : [];
  const title = `${rendered.shown > 0 ? 'Matches' : 'No matches'} for ${visible(clip(pattern, 80))}`;
  return { ok: true, text: [title, ...rendered.rows, ...more, ...early].join('\n') };
}

/** Unmasked, since masking a whole package takes too long. Source comes first. */
function searchableRows({ files }: OpenPackage, paths: string[]) {
  const isBulk = memoize(
    (path: string) =>
      Number(isSample(path) || isTest(path)) + Number(kindOf(path) !== 'code') + Number(/\.min\.\w+$/.test(path)),
  );
  const wanted = paths.filter((path) => !isCredentialFile(path) && (paths.length === 1 || !path.endsWith('.map')));
  const rows: { path: string; line: number; text: string }[] = [];
  let [room, isPartial] = [MAX_SEARCHED_BYTES, false];
  for (const path of wanted.sort((a, b) => isBulk(a) - isBulk(b))) {
    const blob = room > 0 ? files.get(path)?.() : undefined;
    if (blob?.bytes.subarray(0, 8000).includes(0)) continue;
    if (!blob || blob.bytes.length < blob.size) {
      isPartial = true;
      continue;
    }
    room -= blob.size;
    for (const [index, text] of splitLines(decodeText(blob.bytes)).entries())
      rows.push({ path, line: index + 1, text: text.replace(/\r$/, '') });
  }
  return { rows, isPartial };
}
