import { groupBy, unique } from '../domain/collections.ts';
import type { Claim } from '../domain/finding.ts';
import { BYTES_PER_TOKEN } from '../domain/pass.ts';
import { byteLength, clip, leadingLines, listSome, oneLine, quoted, showPath } from '../domain/text.ts';
import { buildFilesFor } from '../evidence/build-files.ts';
import type { Guide } from '../evidence/guidance.ts';
import { type Investigation, symbolsIn } from '../evidence/investigation.ts';
import { relatedCode } from '../evidence/leads/excerpts.ts';

import { qualifiedName } from '../evidence/symbols.ts';
import { pathsOf, renderDiff, type Unit, unitBytes } from '../evidence/units.ts';

/** Reviews get worse as a prompt grows, so a larger context buys room for tools and not a larger diff. */
const MOST_DIFF_TOKENS = 30_000;
/** The instructions and the tools' descriptions. */
const FIXED_TOKENS = 2000;

/** Bytes for each part of a briefing. What they leave of the context is for tool results and the answer. */
export interface Room {
  diff: number;
  related: number;
  guidance: number;
  intent: number;
  list: number;
}

export function roomIn(contextTokens: number): Room {
  const bytes = (contextTokens - FIXED_TOKENS) * BYTES_PER_TOKEN;
  const share = (fraction: number, most: number) => Math.min(most, Math.floor(bytes * fraction));
  return {
    diff: share(0.33, MOST_DIFF_TOKENS * BYTES_PER_TOKEN),
    related: share(0.11, 20_000),
    guidance: share(0.08, 20_000),
    intent: share(0.02, 3000),
    list: share(0.015, 2000),
  };
}

export interface Background {
  investigation: Investigation;
  /** Masked. */
  intent: string;
  staticClaims: readonly Claim[];
  guidanceFor(paths: string[]): Promise<Guide[]>;
}

/** Everything that a pass is told about one unit. Every pass over the unit gets the same text. */
export interface Briefing {
  unit: Unit;
  text: string;
  /** Files that the investigation could not cover, so that the model has to look for itself. */
  gaps: string[];
  cuts: string[];
}

const section = (title: string, ...blocks: string[]) => {
  const body = blocks.filter(Boolean).join('\n\n');
  return body && `## ${title}\n\n${body}`;
};

function bullets(items: string[], mostBytes: number): string {
  const shown = leadingLines(items, mostBytes);
  const rest = items.length - shown.length;
  return [...shown, ...(rest > 0 ? [`and ${rest} more`] : [])].map((item) => `- ${item}`).join('\n');
}

export async function brief(unit: Unit, background: Background, room: Room): Promise<Briefing> {
  const { investigation, intent } = background;
  const relatedBytes = Math.min(room.related, Math.max(8000, unitBytes(unit) / 4));
  const related = await relatedCode(investigation, unit, relatedBytes);
  const guidance = fitGuides(await background.guidanceFor(pathsOf(unit)), room.guidance);
  const gaps = gapsIn(investigation, unit);

  const sections = [
    section("Maintainers' guidance", guidance.text),
    section("The author's stated intent (unverified; commits oldest first)", quoted(clip(intent, room.intent))),
    section('Also in this change, but not in your diff', bullets(otherFiles(investigation, unit), room.list)),
    section('The diff', renderDiff(unit)),
    section('Declarations that it touches', bullets(declarations(investigation, unit), room.list)),
    section(
      'Related code after the change (matched by name, so some may be namesakes)',
      related.text,
      related.cuts.length > 0 ? `Also found, but not shown:\n${bullets(related.cuts, room.list)}` : '',
    ),
    section(
      'Build and test settings that you can read',
      listSome(buildFilesFor(investigation.change.head, pathsOf(unit)).map(showPath), 8),
    ),
    section('Already reported by automatic checks', bullets(alreadyReported(background, unit), room.list)),
    section(
      'Not investigated',
      gaps.length > 0
        ? 'Related code may be missing for these files. Use `read_file` or `grep` to look for it: until you have, a review is not accepted.'
        : '',
      bullets(gaps, room.list),
    ),
  ];
  return { unit, text: sections.filter(Boolean).join('\n\n'), gaps, cuts: [...guidance.cuts, ...related.cuts] };
}

export const gapsIn = ({ files }: Investigation, unit: Unit): string[] =>
  unique(unit.map(({ file }) => file)).flatMap((file) => {
    const gap = files.get(file)?.gap;
    return gap ? `${showPath(file.path)}: ${gap}` : [];
  });

/** Short guides are kept whole, and the long ones share what is left. */
function fitGuides(guides: Guide[], mostBytes: number): { text: string; cuts: string[] } {
  let room = mostBytes;
  const fitted = new Map<Guide, string>();
  for (const guide of guides.toSorted((a, b) => a.text.length - b.text.length)) {
    const text = clip(guide.text, Math.max(0, Math.floor(room / (guides.length - fitted.size))));
    fitted.set(guide, text);
    room -= byteLength(text);
  }
  const isCut = (guide: Guide) => fitted.get(guide) !== guide.text;
  const blocks = guides.map(
    (guide) => `### ${guide.title}${isCut(guide) ? ' (its start only)' : ''}\n${quoted(fitted.get(guide) ?? '')}`,
  );
  return { text: blocks.join('\n\n'), cuts: guides.filter(isCut).map(({ title }) => `the end of ${title}`) };
}

function otherFiles({ change }: Investigation, unit: Unit): string[] {
  const shown = new Set(unit.map(({ file }) => file));
  return change.files
    .filter((file) => !shown.has(file))
    .map(({ path, kind, skipped }) => `${showPath(path)} (${kind}; ${skipped?.status ?? 'reviewed separately'})`);
}

function declarations(investigation: Investigation, unit: Unit): string[] {
  return unit.flatMap((part) => {
    const symbols = symbolsIn(investigation, part);
    const groups = [...groupBy(symbols, ({ change }) => change)].map(
      ([change, group]) =>
        `${change} ${listSome(
          group.map((symbol) => `\`${oneLine(qualifiedName(symbol))}\``),
          12,
        )}`,
    );
    return symbols.length > 0 ? `${showPath(part.file.path)}: ${groups.join('; ')}` : [];
  });
}

function alreadyReported({ staticClaims }: Background, unit: Unit): string[] {
  const paths = pathsOf(unit);
  const isHere = ({ path }: Claim) => Number(paths.includes(path));
  return staticClaims
    .toSorted((a, b) => isHere(b) - isHere(a))
    .map(({ path, startLine, title, certain }) => {
      const advice = certain ? 'do not repeat it' : 'unconfirmed; report it yourself if it is real and P0 or P1';
      return `${showPath(path)}:${startLine}: ${oneLine(title)} (${advice})`;
    });
}
