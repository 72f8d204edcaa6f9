import type { PullDiscussion } from '../../domain/conversation.ts';
import type { Claim } from '../../domain/finding.ts';
import { lessonsFor } from '../../domain/lesson.ts';
import type { FileRecord } from '../../domain/state.ts';
import type { Settings } from '../../infra/config/settings.ts';
import { prompt } from '../../llm/prompts.ts';
import { memoize, unique } from '../../util/collections.ts';
import { clip, listSome, oneLine, quoted, showPath } from '../../util/text.ts';
import { buildFilesFor } from '../evidence/build-files.ts';
import { mapOf } from '../evidence/change-map.ts';
import { type Guide, guidanceFor } from '../evidence/guidance.ts';
import { type IntentFor, intentOf } from '../evidence/intent.ts';
import type { Investigation } from '../evidence/investigation.ts';
import { relatedCode } from '../evidence/leads/excerpts.ts';
import { guideOf } from '../evidence/lessons.ts';
import { linterLines } from '../evidence/linter-results.ts';
import { namesOf } from '../evidence/names.ts';
import { pathsOf, renderDiff, type Unit, unitBytes } from '../evidence/units.ts';
import type { PreparedWork } from '../plan/prepare.ts';
import {
  bullets,
  declarations,
  declarationsSince,
  fitContacts,
  fitGuides,
  historyNotes,
  testNotes,
} from './briefing-sections.ts';
import type { Capacity } from './capacity.ts';

export interface StatedIntent {
  intent?: string;
  handover?: string;
  /** The text of each issue that the description links. Untrusted. */
  issues?: string[];
  wantsWalkthrough?: boolean;
  discussion?: PullDiscussion;
}

export interface Background {
  investigation: Investigation;
  intentFor: IntentFor;
  /** Masked. */
  handover: string;
  issues: string[];
  wantsWalkthrough: boolean;
  staticClaims: readonly Claim[];
  guidanceFor(unit: Unit): Promise<Guide[]>;
  map(maxBytes: number): string;
  fileCount: number;
  isBaseline?: true;
  /** Masked. */
  linterLines(unit: Unit): Promise<string[]>;
  /** What a unit's tests do on both sides, where the review runs them unasked. */
  testResults?(unit: Unit, maxBytes: number): Promise<string>;
}

export async function backgroundOf(
  work: PreparedWork,
  { rules, isBaseline }: Settings,
  { intent = '', handover = '', issues = [], wantsWalkthrough = false }: StatedIntent,
): Promise<Background> {
  const { investigation, staticClaims, records, lessons } = work;
  const { change } = investigation;
  const fateOf = ({ skipped, owed }: FileRecord) => skipped?.status ?? (owed ? undefined : 'reviewed earlier');
  const entries = records.map((record) => ({ path: record.path, kind: record.change, fate: fateOf(record) }));
  return {
    investigation,
    staticClaims,
    isBaseline,
    intentFor: await intentOf(change, intent, investigation.commits()),
    handover: await change.mask(handover),
    issues: await Promise.all(issues.map((issue) => change.mask(issue))),
    wantsWalkthrough,
    async guidanceFor(unit) {
      const learnt = lessonsFor(
        lessons,
        unit.flatMap(({ file }) => namesOf(file)),
      );
      return [
        ...(await Promise.all(learnt.map((lesson) => guideOf(lesson, change.baseTip)))),
        ...(await guidanceFor(change.baseTip, rules, pathsOf(unit))),
      ];
    },
    map: memoize((maxBytes: number) => bullets(mapOf(entries, maxBytes), maxBytes)),
    fileCount: records.length,
    linterLines: (unit) =>
      Promise.all(linterLines(work.linted, unit).map(async (line) => clip(await change.mask(line), 400))),
  };
}

/** Everything that a pass is told about one unit. Every pass over the unit gets the same text. */
export interface Briefing {
  unit: Unit;
  text: string;
  /** Files that the investigation could not cover, so that the model has to look for itself. */
  gaps: string[];
  cuts: string[];
}

export const section = (title: string, ...blocks: string[]) => {
  const body = blocks.filter(Boolean).join('\n\n');
  return body && `## ${title}\n\n${body}`;
};

const listCuts = (cuts: string[], capacity: Capacity) =>
  cuts.length > 0 ? `Also found, but not shown:\n${bullets(cuts, capacity.list)}` : '';

function issueBlocks(issues: string[], capacity: Capacity): string[] {
  const each = Math.floor((2 * capacity.intent) / issues.length);
  return issues.length > 0 ? [prompt('linked-issues'), ...issues.map((issue) => quoted(clip(issue, each)))] : [];
}

/** For a pass that examines one `finding`, it shows what that names, and demands no reading. */
export async function brief(
  unit: Unit,
  background: Background,
  capacity: Capacity,
  finding?: Claim,
): Promise<Briefing> {
  const { investigation } = background;
  const paths = pathsOf(unit);
  const stated = section(
    "The author's stated intent (unverified; commits oldest first)",
    quoted(await background.intentFor(paths, capacity.intent)),
  );
  const diff = section('The diff', renderDiff(unit));
  if (background.isBaseline) return { unit, text: `${stated}\n\n${diff}`.trim(), gaps: [], cuts: [] };

  // After a push, a small diff may have many dependents.
  const relatedBytes = investigation.since?.movement
    ? capacity.related
    : Math.min(capacity.related, Math.max(8000, unitBytes(unit) / 4));
  const bytes = { total: capacity.related, surroundings: capacity.related * 0.4, leads: relatedBytes };
  const related = await relatedCode(investigation, unit, bytes, finding);
  const guidance = fitGuides(await background.guidanceFor(unit), capacity.guidance);
  const moved = fitContacts(investigation, unit, capacity.moved);
  const gaps = finding ? [] : gapsIn(investigation, unit);

  const sections = [
    section("Maintainers' guidance", guidance.text),
    stated,
    section('Issues that the description links (unverified)', ...issueBlocks(background.issues, capacity)),
    section(
      'The whole change (what is not in your diff is dealt with separately)',
      paths.length < background.fileCount ? background.map(capacity.map) : '',
    ),
    section('Why this review was asked for', clip(background.handover, 2 * capacity.intent)),
    diff,
    section('Declarations that it touches', bullets(declarations(investigation, unit), capacity.list)),
    section(
      'Declarations touched since the last review',
      bullets(declarationsSince(investigation, unit), capacity.list),
    ),
    section(
      'What moved around the change since the last review',
      moved.text || moved.cuts.length > 0 ? prompt('moved') : '',
      moved.text,
      listCuts(moved.cuts, capacity),
    ),
    section(
      'Related code after the change (matched by name, so some may be namesakes)',
      related.text,
      listCuts(related.cuts, capacity),
    ),
    section('What the history suggests checking', bullets(await historyNotes(investigation, unit), capacity.list)),
    section(
      'Tests that name the changed code (any command is inferred, and has not been tried)',
      bullets(await testNotes(investigation, unit), capacity.list),
    ),
    section(
      'Build and test settings that you can read',
      listSome(buildFilesFor(investigation.change.head, paths).map(showPath), 8),
    ),
    section('What those tests do on both sides', (await background.testResults?.(unit, capacity.findings / 2)) ?? ''),
    section(
      "A linter's results on changed lines (unverified; report only what you confirm)",
      quoted(bullets(await background.linterLines(unit), 2 * capacity.list)),
    ),
    section('Already reported by automatic checks', bullets(alreadyReported(background, paths), capacity.list)),
    section(
      'Not investigated',
      gaps.length > 0
        ? 'Related code may be missing for these files, so look for it. `submit_review` is refused until you have seen the result of one successful `read_file` or `grep`, on any file. A search that finds nothing counts.'
        : '',
      bullets(gaps, capacity.list),
    ),
  ];
  const cuts = [...guidance.cuts, ...moved.cuts, ...related.cuts];
  return { unit, text: sections.filter(Boolean).join('\n\n'), gaps, cuts };
}

const gapsIn = ({ files }: Investigation, unit: Unit): string[] =>
  unique(unit.map(({ file }) => file)).flatMap((file) => {
    const gap = files.get(file)?.gap;
    return gap ? `${showPath(file.path)}: ${gap}` : [];
  });

/** The guard's signals go only to the units that have their files. */
function alreadyReported({ staticClaims }: Background, paths: string[]): string[] {
  const isHere = ({ path }: Claim) => Number(paths.includes(path));
  return staticClaims
    .filter(({ path, signal, alsoIn = [] }) => !signal || [path, ...alsoIn].some((one) => paths.includes(one)))
    .toSorted((a, b) => isHere(b) - isHere(a))
    .map(({ path, startLine, side, title, explanation, certain, signal }) => {
      const advice = certain ? 'do not repeat it' : 'unconfirmed; report it yourself if it is real and P0 or P1';
      const lead = signal ? `${signal}: ${oneLine(title)}. ${oneLine(explanation)}` : oneLine(title);
      return `${showPath(path)}:${startLine}${side === 'base' ? ' (base)' : ''}: ${lead} (${advice})`;
    });
}
