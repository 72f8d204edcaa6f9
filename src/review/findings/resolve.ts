// Which findings stand on a change: a pure function of the change, the facts and the marks.
import { findQuote, holds, type LineRange, linesIn, overlaps } from '../../domain/citation.ts';
import { type ClosureFact, defectOf, type FindingFact } from '../../domain/facts.ts';
import { digestOfCode, type Finding, frameAround, isFromModel, isSerious } from '../../domain/finding.ts';
import { compareReports } from '../../domain/likeness.ts';
import { dismisses, type Mark, shownMark } from '../../domain/mark.ts';
import { citedCode, copiesOf, surroundingsAt } from '../../domain/place.ts';
import { hasSameNeighbours, isSameScope, scopeOf } from '../../domain/scope.ts';
import { compareText, groupBy, unique } from '../../util/collections.ts';
import { counts } from './closure.ts';
import { type Diff, type FileDiff, fileOf, isNamed, pathOn } from './diff.ts';
import type { Match } from './locate.ts';

/** One reporter's finding, at its lines in this change. One that needs no model has no matches. */
export interface Report {
  finding: Finding;
  matches: Match[];
  closure?: ClosureFact;
}

/** One defect. */
export interface Defect {
  finding: Finding;
  state: 'open' | 'marked' | 'fixed' | 'refuted';
  /** The one that leads comes first. */
  reports: Report[];
}

export interface ScopedMark extends Mark {
  /** The functions around the marked lines, where git still has them. */
  scope?: string[];
  /** The head builds on the marked commit. */
  isAncestor?: boolean;
}

/** The changed files that bring a defect in. */
export function sourcesOf(reports: readonly Report[]): string[] {
  const files = reports.flatMap(({ matches }) => matches).flatMap((match) => [match, ...match.causes]);
  return unique(files.flatMap(({ file }) => (file.hunks.length > 0 ? file.path : [])));
}

/** `matches` come by defect and then by version, and like `marks` and `closures` oldest first. */
export function resolveFindings(
  diff: Diff,
  matches: readonly Match[],
  closures: readonly ClosureFact[],
  marks: readonly ScopedMark[],
  automatic: readonly Finding[],
): Defect[] {
  const closuresOf = groupBy(closures, ({ defect }) => defect);
  const reports = [
    ...automatic.map((finding): Report => ({ finding, matches: [], closure: refutationOf(finding, diff) })),
    ...[...groupBy(matches, ({ fact }) => fact.defect)].flatMap(
      ([defect, all]) => reportOf(diff, all, closuresOf.get(defect) ?? []) ?? [],
    ),
  ];
  const groups: Report[][] = [];
  for (const report of reports) {
    const group = groups.find(
      (others) => others.some((other) => isSame(report, other)) && !others.some((other) => isApart(report, other)),
    );
    if (!group?.push(report)) groups.push([report]);
  }
  return groups.flatMap((group) => knownOf(diff, group, marks) ?? []);
}

/** A check runs again on each tree, so what the verifier said of its finding counts on this one alone. */
function refutationOf(finding: Finding, { tree }: Diff): ClosureFact | undefined {
  const { key: id, verification } = finding;
  const written = { kind: 'closure', id, at: '', defect: defectOf(finding), tree } as const;
  return verification?.outcome === 'refuted' ? { ...written, gone: [], reason: 'refuted', verification } : undefined;
}

/** The versions at the severity that holds: the gravest that was verified on these very lines, or else the latest. */
function asGraded(all: Match[]): Match[] {
  const verified = all.filter(({ fact }) => fact.finding.status === 'verified');
  const severitiesOf = (some: Match[]) => some.map(({ fact }) => fact.finding.severity);
  const onSameCode = verified.filter(({ isSameCode, fact }) => isSameCode && !fact.finding.outdated);
  const severity = severitiesOf(onSameCode).sort()[0] ?? severitiesOf(verified).at(-1);
  return severity ? all.filter(({ fact }) => fact.finding.severity === severity) : all;
}

function reportOf(diff: Diff, all: Match[], closures: ClosureFact[]): Report | undefined {
  const isVerified = ({ fact, isSure }: Match) => isSure && fact.finding.status === 'verified';
  // What was refuted is not followed onto other code.
  const wasRefuted = closures.some(({ reason }) => reason === 'refuted');
  const matches = asGraded(all).filter(
    ({ fact, isSameCode }) => !wasRefuted || isSameCode || fact.finding.status === 'verified',
  );
  const place =
    matches.findLast(({ isSameCode, fact }) => isSameCode && !fact.finding.outdated) ??
    matches.findLast(({ isSameCode }) => isSameCode) ??
    matches.at(-1);
  if (!place) return undefined;

  const judged = matches.findLast(isVerified) ?? matches.findLast(({ isSure }) => isSure);
  const { suggestion: _, outdated, carried, verification, ...said } = (judged ?? place).fact.finding;
  const lines = place.file[said.side ?? 'head'];
  // A verifier that was unsure has something new to see once the file has changed.
  const isCurrent = verification?.outcome !== 'unsure' || judged?.fact.file === digestOfCode(lines);
  const finding: Finding = {
    ...said,
    ...citationAt(place.fact.finding, place),
    ...(judged && verification && isCurrent && { verification }),
    ...(!judged && isSerious(said) && { status: 'unresolved' }),
    ...(!matches.some(({ fact }) => fact.tree === diff.tree && !fact.finding.carried) && { carried: true }),
  };
  return { finding, matches, closure: closures.findLast((closure) => counts(closure, diff, matches)) };
}

function citationAt(
  finding: Finding,
  { file, range: found, isSameCode }: Pick<Match, 'file' | 'range' | 'isSameCode'>,
) {
  const lines = file[finding.side ?? 'head'];
  const below = lines.findIndex((text, at) => at + 1 >= found.startLine && text.trim());
  // A finding has to quote something.
  const first = (below >= 0 ? below : lines.findLastIndex((text) => text.trim())) + 1 || found.startLine;
  const range = holds(found, first) ? found : { startLine: first, endLine: first };
  const cited = linesIn(lines, range);
  const { suggestion, outdated } = finding;
  return {
    path: pathOn(file, finding.side),
    ...range,
    quote: findQuote(cited, finding.quote)[0]?.quote ?? lines[first - 1]?.trim().slice(0, 240) ?? '',
    frame: frameAround(lines, range),
    ...(suggestion !== undefined && cited.join('\n') === citedCode(finding) && { suggestion }),
    ...((outdated || !isSameCode) && { outdated: true as const }),
  };
}

const factsOf = ({ matches }: Report): FindingFact[] => matches.map(({ fact }) => fact);
const isLinkedTo = (report: Report, other: Finding) => factsOf(report).some(({ sameAs }) => sameAs === defectOf(other));
const standsApartFrom = (report: Report, { key }: Finding) =>
  factsOf(report).some(({ apartFrom }) => apartFrom?.includes(key));

const isLinked = (a: Report, b: Report) => isLinkedTo(a, b.finding) || isLinkedTo(b, a.finding);
const isSame = (a: Report, b: Report) => isLinked(a, b) || compareReports(a.finding, b.finding) === 'same';
const isApart = (a: Report, b: Report) =>
  !isLinked(a, b) &&
  (standsApartFrom(a, b.finding) || standsApartFrom(b, a.finding) || a.matches.length + b.matches.length === 0);

/** A signal that joined the finding after the mark was made is not dismissed by it. */
function sawAllOf({ finding: { repeats: seen = [] } }: Mark, { repeats = [] }: Finding): boolean {
  const countIn = (all: string[], one: string) => all.filter((other) => other === one).length;
  return unique(repeats).every((one) => countIn(repeats, one) <= countIn(seen, one));
}

/** Open before closed, what blocks before what may, and then the gravest. */
const weightOf = ({ finding, closure }: Pick<Report, 'finding' | 'closure'>): string =>
  [closure, !isSerious(finding), !finding.certain, finding.status !== 'verified'].map((is) => (is ? 1 : 0)).join('') +
  finding.severity;

/** A mark that has lapsed takes its reports with it, apart from what was found on code that it never covered. */
function outlives(report: Report, marked: Finding): boolean {
  const { key, frame, outdated } = report.finding;
  if (!outdated) return key !== marked.key || frame?.digest !== marked.frame?.digest;
  const versions = factsOf(report).map(({ finding }) => finding);
  const wasCovered = versions.some((one) => one.frame?.lines.join('\n') === marked.frame?.lines.join('\n'));
  return key !== marked.key && !wasCovered && versions.some(({ status }) => status === 'verified');
}

/** `group` is oldest first, and the oldest gives the key. */
function knownOf(diff: Diff, group: Report[], marks: readonly ScopedMark[]): Defect | undefined {
  const reports = group.toSorted((a, b) => compareText(weightOf(a), weightOf(b)));
  const [lead] = reports;
  if (!lead) return undefined;
  const own = marks.filter((mark) => !(mark.minorOnly && isSerious(lead.finding)) && sawAllOf(mark, lead.finding));
  const isOnIt = ({ finding: { key, title } }: Mark) =>
    group.some(({ finding }) => finding.key === key) && group.some(({ finding }) => finding.title === title);
  const file = fileOf(diff, lead.finding);
  const mark = own.findLast((one) => {
    if (isOnIt(one) && !dismisses(one.outcome)) return true;
    const marked = file && isNamed(file, one.finding.path) && markedIn(file, one, lead.finding);
    if (!marked || group.some((report) => isLinkedTo(report, one.finding))) return marked;
    if (isOnIt(one)) return overlaps(marked, lead.finding);
    const wasBeside = (report: Report) => one.apartFrom.includes(report.finding.key) || standsApartFrom(report, marked);
    return !group.some(wasBeside) && compareReports(marked, lead.finding) === 'same';
  });

  const lapsed = !mark && own.findLast(isOnIt);
  const isNew = (report: Report) => !lapsed || !isFromModel(report.finding) || outlives(report, lapsed.finding);
  if (!group.every(isNew)) return knownOf(diff, group.filter(isNew), marks);

  const passes = group.flatMap(({ finding }) => [finding.pass, ...(finding.alsoFoundBy ?? [])]);
  const alsoFoundBy = unique(passes).filter((pass) => pass !== lead.finding.pass);
  const oldest = group.find(({ closure }) => closure?.reason !== 'refuted') ?? lead;
  const { key } = (isFromModel(lead.finding) && mark ? mark : oldest).finding;
  const finding = {
    ...lead.finding,
    key,
    ...(alsoFoundBy.length > 0 && { alsoFoundBy }),
    ...(mark && { mark: shownMark(mark) }),
  };
  return { finding, reports, state: lead.closure?.reason ?? (dismisses(mark?.outcome) ? 'marked' : 'open') };
}

/** The marked finding at its lines in `file`, if they are there. The same line in another function is other code. */
export function markedIn(file: FileDiff, mark: ScopedMark, near: Finding): Finding | undefined {
  const { finding: marked, scope, isAncestor } = mark;
  // A credential file has no lines.
  if (!marked.frame) return { ...marked, path: pathOn(file, marked.side) };
  const lines = file[marked.side ?? 'head'];
  const around = (range: LineRange) => surroundingsAt(marked, lines, range)?.share ?? 0;
  const distance = (range: LineRange) =>
    Math.abs(range.startLine - (marked.key === near.key ? near : marked).startLine);
  const [range] = copiesOf(marked, lines).sort((a, b) => around(b) - around(a) || distance(a) - distance(b));
  if (!range) return undefined;
  const found = { ...marked, ...citationAt(marked, { file, range, isSameCode: true }) };
  const now = scopeOf(lines, range.startLine);
  if (!scope) return marked.key === near.key || hasSameNeighbours(marked, found, []) ? found : undefined;
  const longestFirst = [...scope, ...now].sort((a, b) => b.length - a.length);
  const isRenamed = isAncestor && hasSameNeighbours(marked, found, longestFirst);
  return isSameScope(scope, now) || isRenamed ? found : undefined;
}
