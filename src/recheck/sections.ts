// The parts of a packet. All text that comes in is masked already.
import { linesIn } from '../domain/citation.ts';
import type { Finding } from '../domain/finding.ts';
import { citedCode } from '../domain/place.ts';
import type { GateRun } from '../domain/recheck.ts';
import { followLine } from '../infra/git/diff.ts';
import { MODES } from '../infra/git/tree.ts';
import type { Change, ChangedFile } from '../review/evidence/change.ts';
import { describeFile, diffRows, numbered, renderRow } from '../review/evidence/diff-rows.ts';
import { clip, oneLine, quoted, showPath } from '../util/text.ts';
import { failureExcerpt } from './failure-log.ts';
import type { Section } from './packet.ts';
import type { Repair } from './repair.ts';

const LINES_AROUND_A_FINDING = 25;
const MAX_RESPONSE_LENGTH = 8000;
const RANKS = { baseChanges: 1, source: 2, response: 3, log: 4 };

export interface Evidence {
  approved: string;
  head: string;
  repair: Repair;
  /** The repair's own files. */
  change: Change;
  /** What the base changed in the files where it could not be told from the repair. */
  byBase: ChangedFile[];
  failure?: { check: string; log?: string };
  findings: Finding[];
  response?: string;
  gate?: GateRun;
  approvedTests?: GateRun;
  isTypesOnly: boolean;
}

const resultOf = ({ outcome, exitCode }: GateRun) =>
  outcome === 'passed'
    ? 'passed'
    : outcome === 'failed'
      ? `FAILED${exitCode === null ? '' : ` (exit ${exitCode})`}`
      : 'could not run';

function summary({ approved, head, repair, failure, gate, approvedTests, isTypesOnly }: Evidence): string {
  const rebased = repair.rebased.map(showPath).join(', ');
  const hunks = repair.isMixed
    ? "The approved patch conflicted there, so the diff holds the base's hunks beside the repair's."
    : "The base's own hunks are left out of the diff.";
  const facts = [
    `${failure ? 'Approved' : 'Reviewed'} revision: ${approved}`,
    `Repair revision: ${head}`,
    failure && `Failed check: ${oneLine(failure.check)}`,
    gate ? `The gate was run again on the repair, and ${resultOf(gate)}.` : 'No rerun of the gate was seen.',
    approvedTests &&
      `The repair touches both tests and code. The approved tests, run against the repaired code, ${resultOf(approvedTests)}.`,
    isTypesOnly && 'The repair changes only types: the code that runs is provably the same.',
    rebased && `A rebase brought the base's changes into: ${clip(rebased, 2000)}. ${hunks}`,
  ];
  return `## The repair\n${facts.filter(Boolean).join('\n')}`;
}

function diffOf(file: ChangedFile, whose: string): Section {
  const path = showPath(file.path);
  const isSameContent = file.before?.id === file.after?.id;
  const hidden = [file.before, file.after].find((side) => side && side.form !== 'text' && !isSameContent);
  if (file.after?.mode === MODES.submodule && !isSameContent) return { name: `the code of the submodule ${path}` };
  const pointer = !isSameContent && (file.after ?? file.before)?.pointer;
  if (pointer) return { name: `the content behind the ${pointer} pointer ${path}` };
  if (hidden) return { name: `${whose} diff of ${path} (${hidden.form})` };
  const heading = `## ${whose.replace(/^t/, 'T')} diff of ${path} (${describeFile(file)})`;
  return { name: `${whose} diff of ${path}`, text: [heading, ...diffRows(file).map(renderRow)].join('\n') };
}

async function findingSections(finding: Finding, { change }: Evidence): Promise<Section[]> {
  const { key, severity, title, explanation, path, startLine, endLine, side } = finding;
  const place = `${showPath(path)}:${startLine}`;
  const text = `## Open finding ${key} (${severity}) at ${place}\n${quoted(`${oneLine(title)}\n${explanation}`)}\nIt cited:\n${quoted(citedCode(finding))}`;
  const repaired = change.files.find(({ before }) => before?.path === path);
  const source = await change.head.read(repaired?.path ?? path);
  if (!source?.lines.length || side === 'base') return [{ name: `finding ${key}`, text }];
  const [from = 1, to = 1] = [startLine, endLine].map((line) => followLine(repaired?.edits ?? [], line).line);
  const range = { startLine: Math.max(1, from - LINES_AROUND_A_FINDING), endLine: to + LINES_AROUND_A_FINDING };
  const rows = linesIn(source.lines, range).map((line, at) => ` ${numbered(range.startLine + at, line)}`);
  const context = [`## ${showPath(source.path)} after the repair, around finding ${key}`, ...rows].join('\n');
  return [
    { name: `finding ${key}`, text },
    { name: `the source around ${place}`, text: context, rank: RANKS.source },
  ];
}

export async function sectionsOf(evidence: Evidence): Promise<Section[]> {
  const { failure, findings, response, change, byBase } = evidence;
  const log = failure?.log?.trim() && `## From the failed check's log\n${quoted(failureExcerpt(failure.log))}`;
  const claim =
    response?.trim() &&
    `## The implementer's response (an unverified claim)\n${quoted(clip(response.trim(), MAX_RESPONSE_LENGTH))}`;
  return [
    { name: 'the summary', text: summary(evidence) },
    ...(log ? [{ name: 'the failure log', text: log, rank: RANKS.log }] : []),
    ...(await Promise.all(findings.map((finding) => findingSections(finding, evidence)))).flat(),
    ...change.files.map((file) => diffOf(file, "the repair's")),
    ...byBase.map((file) => ({ ...diffOf(file, "the base's"), rank: RANKS.baseChanges })),
    ...(claim ? [{ name: "the implementer's response", text: claim, rank: RANKS.response }] : []),
    ...((response?.trim().length ?? 0) > MAX_RESPONSE_LENGTH
      ? [{ name: "the end of the implementer's response", rank: RANKS.response }]
      : []),
  ];
}
