import { holds, type LineRange, linesIn, spanOf } from '../../../domain/citation.ts';
import type { Claim } from '../../../domain/finding.ts';
import { groupBy, unique } from '../../../util/collections.ts';
import { byteLength, clip, count, listSome, showPath } from '../../../util/text.ts';
import { numbered } from '../diff-rows.ts';
import type { Investigation } from '../investigation.ts';
import { TYPE_HEADER } from '../names.ts';
import { linesShownIn, type Unit } from '../units.ts';
import { blockAt, commentAbove, exitsIn, headerAbove, signatureAt } from './blocks.ts';
import { rankLeads } from './index.ts';
import { type Lead, RANK } from './lead.ts';
import { leadsNamedBy } from './named.ts';
import { surroundingsOf } from './surroundings.ts';

const MAX_FILES = 24;
const MAX_LINE_LENGTH = 200;
/** Once this many leads have not fitted, the room is as good as full. */
const MAX_MISFITS = 4;
const MAX_CUTS_LISTED = 8;
const MAX_WHOLE_DEFINITION = 40;
const MAX_COMMENT_LINES = 12;
const MAX_EXIT_LINES = 24;
const CONSTRUCTOR = /^\s*(\w+ )*(constructor|__init__|__construct|initialize)\(/;

const RELATION: Record<Lead['kind'], string> = {
  caller: 'uses',
  test: 'tests',
  definition: 'defines',
  dropped: 'defines what a removed line called:',
  override: 'a related type also defines',
  writer: 'writes',
  reader: 'reads',
  rest: 'more of',
  condition: 'conditions for compiling',
  mention: 'names',
  dependent: 'reviewed earlier; depends on',
};
const PLURAL: Record<Lead['kind'], string> = {
  caller: 'uses of',
  test: 'tests of',
  definition: 'definitions of',
  dropped: 'definitions of',
  override: 'other definitions of',
  writer: 'writes to',
  reader: 'reads of',
  rest: 'more of',
  condition: 'conditions for compiling',
  mention: 'mentions of',
  dependent: 'files reviewed earlier that depend on',
};

export interface Excerpts {
  text: string;
  /** What was found and did not fit, one subject a line. */
  cuts: string[];
}

interface ShownFile {
  path: string;
  side?: 'base';
  lines: Map<number, string>;
  leads: Lead[];
}

export interface ExcerptBytes {
  /** For all that is shown. */
  total: number;
  /** For the rest of the altered functions, which is served first. */
  surroundings: number;
  /** For what the search for names found. */
  leads: number;
}

/** Shows the source around the edits and the best leads, until `bytes` are spent. What `finding` names comes first. */
export async function relatedCode(
  investigation: Investigation,
  unit: Unit,
  bytes: ExcerptBytes,
  finding?: Claim,
): Promise<Excerpts> {
  const isInDiff = linesShownIn(unit);
  const files = new Map<string, ShownFile>();
  const keyOf = ({ side, path }: Lead) => `${side ?? 'head'} ${path}`;
  let used = 0;

  /** False where the lines would take the total past `limit`. */
  const show = (lead: Lead, source: string[], ranges: LineRange[], limit: number): boolean => {
    const { path, side } = lead;
    const wanted = [...linesOf(source, ranges)].filter(([line]) => side || !isInDiff(path, line));
    if (wanted.length === 0) return true;
    const shown: ShownFile = files.get(keyOf(lead)) ?? { path, side, lines: new Map(), leads: [] };
    const fresh = wanted.filter(([line]) => !shown.lines.has(line));
    const label = shown.leads.length === 0 ? 80 : shown.leads.some((one) => one.subject === lead.subject) ? 0 : 30;
    const bytes = fresh.reduce((total, [, text]) => total + byteLength(text) + 7, label);
    if (used + bytes > limit) return false;
    used += bytes;
    for (const [line, text] of fresh) shown.lines.set(line, text);
    shown.leads.push(lead);
    files.set(keyOf(lead), shown);
    return true;
  };

  const sources = new Map(unit.map(({ file }) => [file.path, file.after?.lines ?? []]));
  const surroundings = unit.flatMap((part) => surroundingsOf(investigation, part)).sort((a, b) => a.rank - b.rank);
  for (const lead of surroundings)
    if (!show(lead, sources.get(lead.path) ?? [], [only(lead.line)], Math.min(bytes.surroundings, bytes.total))) break;

  const [limit, maxFiles] = [Math.min(bytes.total, used + bytes.leads), files.size + MAX_FILES];
  const cut: Lead[] = [];
  let misfits = 0;
  const named = finding ? await leadsNamedBy(investigation, finding) : [];
  for (const lead of [...named, ...(await rankLeads(investigation, unit, isInDiff))]) {
    const shown = files.get(keyOf(lead));
    if (lead.rank >= RANK.listedOnly || misfits >= MAX_MISFITS || (!shown && files.size >= maxFiles)) {
      if (!shown?.lines.has(lead.line)) cut.push(lead);
      continue;
    }
    const source = (await investigation.change[lead.side ?? 'head'].read(lead.path))?.lines ?? [];
    if (show(lead, source, rangesFor(lead, source), limit)) continue;
    misfits++;
    cut.push(lead);
  }
  return { text: [...files.values()].map(render).join('\n\n'), cuts: describeCuts(cut.filter(({ side }) => !side)) };
}

const linesOf = (lines: string[], ranges: LineRange[]): Map<number, string> =>
  new Map(
    ranges.flatMap(({ startLine, endLine }) => {
      const from = Math.max(1, startLine);
      return lines
        .slice(from - 1, endLine)
        .map((text, offset) => [from + offset, clip(text, MAX_LINE_LENGTH)] as const);
    }),
  );

function rangesFor({ kind, line }: Lead, lines: string[]): LineRange[] {
  const around = (reach: number) => ({ startLine: line - reach, endLine: line + reach });
  // What a manifest leaves out matters as much as what it says, so a short one is shown whole.
  if (kind === 'mention') return [lines.length <= 50 ? { startLine: 1, endLine: lines.length } : around(7)];
  if (kind === 'definition' || kind === 'dropped' || kind === 'override') return contractAt(lines, line);
  const header = headerAbove(lines, line);
  if (kind === 'reader' || kind === 'writer') return [only(header ?? line), { startLine: line - 1, endLine: line + 2 }];
  // Outside a function, the neighbours are other rows of a table.
  if (header === undefined) return [around(2)];
  const holder = blockAt(lines, header);
  return spanOf(holder) <= 14 && holds(holder, line) ? [holder] : [only(header), around(4)];
}

const only = (line: number): LineRange => ({ startLine: line, endLine: line });

/** A definition with its comment. Of a long one, the start and the ways in which it returns or fails. */
function contractAt(lines: string[], line: number): LineRange[] {
  const block = blockAt(lines, line);
  const start = commentAbove(lines, line);
  const comment = { startLine: start, endLine: Math.min(line - 1, start + MAX_COMMENT_LINES - 1) };
  if (spanOf(block) <= MAX_WHOLE_DEFINITION) return [comment, block];
  if (TYPE_HEADER.test(lines[line - 1] ?? '')) {
    // To call a type is to call its constructor.
    const at = linesIn(lines, block).findIndex((text, offset) => offset > 0 && CONSTRUCTOR.test(text));
    return [comment, { startLine: line, endLine: line + 4 }, ...(at > 0 ? contractAt(lines, line + at) : [])];
  }
  const exits = exitsIn(lines, block);
  const some = exits.length > MAX_EXIT_LINES ? [...exits.slice(0, MAX_EXIT_LINES - 4), ...exits.slice(-4)] : exits;
  return [comment, { startLine: line, endLine: (signatureAt(lines, line).at(-1) ?? line) + 4 }, ...some.map(only)];
}

const subjectOf = ({ kind, subject }: Lead) =>
  kind === 'definition' || kind === 'dropped' ? `\`${subject}\`` : subject;

function render({ path, side, lines, leads }: ShownFile): string {
  const reasons = [...groupBy(leads, ({ kind }) => kind)].map(
    ([kind, group]) => `${RELATION[kind]} ${listSome(unique(group.map(subjectOf)), 5)}`,
  );
  const rows = [...lines]
    .sort(([a], [b]) => a - b)
    .flatMap(([line, text], index) => [
      ...(index > 0 && !lines.has(line - 1) ? ['@@'] : []),
      `${side ? '-' : ' '}${numbered(line, text)}`,
    ]);
  return [`### ${showPath(path)} (${side ? 'in the base; ' : ''}${reasons.join('; ')})`, ...rows].join('\n');
}

function describeCuts(leads: Lead[]): string[] {
  const testsLast = [...leads.filter(({ kind }) => kind !== 'test'), ...leads.filter(({ kind }) => kind === 'test')];
  const groups = [...groupBy(testsLast, (lead) => `${PLURAL[lead.kind]} ${subjectOf(lead)}`)];
  const cuts = groups
    .slice(0, MAX_CUTS_LISTED)
    .map(
      ([what, group]) => `${what}: ${listSome(unique(group.map(({ path, line }) => `${showPath(path)}:${line}`)), 2)}`,
    );
  const rest = groups.length - cuts.length;
  return rest > 0 ? [...cuts, `the like for ${count(rest, 'other name')}`] : cuts;
}
