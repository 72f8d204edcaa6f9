import { holds, type LineRange, spanOf } from '../../../domain/citation.ts';
import type { Claim } from '../../../domain/finding.ts';
import { groupBy, unique } from '../../../util/collections.ts';
import { byteLength, clip, count, listSome, showPath } from '../../../util/text.ts';
import { numbered } from '../diff-rows.ts';
import type { Investigation } from '../investigation.ts';
import type { Revision } from '../revision.ts';
import { linesShownIn, type Unit } from '../units.ts';
import { blockAt, headerAbove } from './blocks.ts';
import { rankLeads } from './index.ts';
import { type Lead, RANK } from './lead.ts';
import { leadsNamedBy } from './named.ts';

const MAX_FILES = 24;
const MAX_LINE_LENGTH = 200;
/** Once this many leads have not fitted, the room is as good as full. */
const MAX_MISFITS = 4;
const MAX_CUTS_LISTED = 12;

const RELATION: Record<Lead['kind'], string> = {
  caller: 'uses',
  test: 'tests',
  definition: 'defines',
  mention: 'names',
  dependent: 'reviewed earlier; depends on',
};
const PLURAL: Record<Lead['kind'], string> = {
  caller: 'uses of',
  test: 'tests of',
  definition: 'definitions of',
  mention: 'mentions of',
  dependent: 'files reviewed earlier that depend on',
};

export interface Excerpts {
  text: string;
  /** What was found and did not fit, one subject a line. */
  cuts: string[];
}

interface Shown {
  lines: Map<number, string>;
  leads: Lead[];
}

/** Shows the source around the best leads until `mostBytes` is spent. What `finding` names comes first. */
export async function relatedCode(
  investigation: Investigation,
  unit: Unit,
  maxBytes: number,
  finding?: Claim,
): Promise<Excerpts> {
  const { head } = investigation.change;
  const isInDiff = linesShownIn(unit);
  const files = new Map<string, Shown>();
  const cut: Lead[] = [];
  let [capacity, misfits] = [maxBytes, 0];

  const named = finding ? await leadsNamedBy(investigation, finding) : [];
  for (const lead of [...named, ...(await rankLeads(investigation, unit, isInDiff))]) {
    const shown: Shown = files.get(lead.path) ?? { lines: new Map(), leads: [] };
    const isFull =
      lead.rank >= RANK.listedOnly || misfits >= MAX_MISFITS || (!files.has(lead.path) && files.size >= MAX_FILES);
    if (isFull) {
      if (!shown.lines.has(lead.line)) cut.push(lead);
      continue;
    }
    const wanted = (await linesFor(head, lead)).filter(([line]) => !isInDiff(lead.path, line));
    if (wanted.length === 0) continue;
    const fresh = wanted.filter(([line]) => !shown.lines.has(line));
    const bytes = fresh.reduce((total, [, text]) => total + byteLength(text) + 6, files.has(lead.path) ? 20 : 80);
    if (bytes > capacity) {
      misfits++;
      cut.push(lead);
      continue;
    }
    capacity -= bytes;
    for (const [line, text] of fresh) shown.lines.set(line, text);
    shown.leads.push(lead);
    files.set(lead.path, shown);
  }
  return { text: [...files].map(([path, shown]) => render(path, shown)).join('\n\n'), cuts: describeCuts(cut) };
}

async function linesFor(head: Revision, lead: Lead): Promise<[line: number, text: string][]> {
  const lines = (await head.read(lead.path))?.lines ?? [];
  const ranges = rangesFor(lead, lines);
  return ranges.flatMap(({ startLine, endLine }) => {
    const from = Math.max(1, startLine);
    return lines
      .slice(from - 1, endLine)
      .map((text, offset): [number, string] => [from + offset, clip(text, MAX_LINE_LENGTH)]);
  });
}

function rangesFor({ kind, line }: Lead, lines: string[]): LineRange[] {
  const around = (reach: number) => ({ startLine: line - reach, endLine: line + reach });
  // What a manifest leaves out matters as much as what it says, so a short one is shown whole.
  if (kind === 'mention') return [lines.length <= 50 ? { startLine: 1, endLine: lines.length } : around(7)];
  if (kind === 'definition') {
    const block = blockAt(lines, line);
    // Half a body settles nothing, so a long one gives only its signature.
    return [spanOf(block) <= 50 ? block : { startLine: line, endLine: line + 6 }];
  }
  const header = headerAbove(lines, line);
  if (header === undefined) return [around(4)];
  const holder = blockAt(lines, header);
  return spanOf(holder) <= 14 && holds(holder, line) ? [holder] : [{ startLine: header, endLine: header }, around(4)];
}

const subjectOf = ({ kind, subject }: Lead) => (kind === 'definition' ? `\`${subject}\`` : subject);

function render(path: string, { lines, leads }: Shown): string {
  const reasons = [...groupBy(leads, ({ kind }) => kind)].map(
    ([kind, group]) => `${RELATION[kind]} ${listSome(unique(group.map(subjectOf)), 5)}`,
  );
  const rows = [...lines]
    .sort(([a], [b]) => a - b)
    .flatMap(([line, text], index) => [
      ...(index > 0 && !lines.has(line - 1) ? ['@@'] : []),
      ` ${numbered(line, text)}`,
    ]);
  return [`### ${showPath(path)} (${reasons.join('; ')})`, ...rows].join('\n');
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
