// Links a fix that names no offender to the change that wrote the lines it mends, and a revert to what it undoes.
import pLimit from 'p-limit';
import type { Inference, SkippedLink } from '../../domain/case.ts';
import { writersOf } from '../../infra/git/blame.ts';
import { type Ends, sizesOfEach } from '../../infra/git/bulk-diff.ts';
import type { Commit } from '../../infra/git/log.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { shallowEdge } from '../../infra/git/remote/fetch.ts';
import { inBatches } from '../../util/batches.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { withoutNumber } from '../cases/twins.ts';
import { type CodeLine, type CommittedCode, codeChangesOf } from './code-changes.ts';
import {
  followsALaterChange,
  insertsElsewhere,
  isInherited,
  onlyAddsToARewrite,
  onlyRenames,
  ownLines,
  placesOf,
  restores,
  substanceOf,
} from './fault.ts';
import type { Graph } from './graph.ts';
import {
  givesAReason,
  isFix,
  isForAnotherReason,
  isReshaping,
  isRespelling,
  namesATrigger,
  namesNoFault,
  revertedBy,
  revertsAFault,
  saysWhatFailed,
  speaksOfAFault,
} from './intents.ts';
import type { FixLink } from './links.ts';

/** A larger fix is a redesign, in which no line can be called the fault. */
const MAX_FIX = { files: 4, lines: 30 };
const MAX_REVERT = { files: 10, lines: 200 };
const MAX_OFFENDER = { files: 50, lines: 2500 };
const MAX_OFFENDER_CODE = { files: 30, lines: 1000 };
const MAX_AGE_SECONDS = 2 * 365 * 86_400;
/** A fix that adds far more than it alters is a feature. */
const MAX_GROWTH = { factor: 3, slack: 5 };
/** A fault that is found this soon after a rewrite mostly came with it. */
const SOON_SECONDS = 30 * 86_400;
/** A doubtful link is better than no case, so it serves a history with fewer surer links than this. */
const ENOUGH_LINKS = 5;
/** Of four, for a fix that does not say what failed. Each alone tells little. */
const MIN_SIGNS = 3;
const FIXES_IN_A_BATCH = 40;
const BLAMES_AT_ONCE = 4;

const TOO_OLD = 'its lines are over two years old, or older than this clone';
const NO_FAULT_REVERTED = 'nothing shows that it reverts a fault';
const NO_FAILURE_SHOWN = 'too little shows that something failed';
const ELSEWHERE = 'it mostly adds code among the lines of other changes';
/** The least doubt first. */
const DOUBTS = [undefined, NO_FAILURE_SHOWN, ELSEWHERE, NO_FAULT_REVERTED];
const NOT_TRACED = 'git could not trace its lines';
const TOO_LARGE = 'the change that wrote its lines is too large';

export interface InferenceLimits {
  fixes: number;
  /** On the clock of `performance.now`. */
  deadline?: number;
  signal?: AbortSignal;
}

interface InferredLink extends FixLink {
  doubt?: string;
}

type WrittenLine = CodeLine & { commit?: string };

interface Suspicion {
  fix: Commit;
  code: CommittedCode;
  suspect: Commit;
  /** The lines that the fix mends, by the suspect's numbers. A revert has none, since it names its offender. */
  mended?: CodeLine[];
  /** The suspect also wrote the code beside each of the fix's edits. */
  wroteAround?: boolean;
}

/** Newest first. `suspects` are all that a fix was traced to, whether or not the link held. */
export async function inferLinks(
  objects: ObjectStore,
  graph: Graph,
  passedOver: ReadonlySet<string>,
  limits: InferenceLimits,
): Promise<{ links: FixLink[]; suspects: Commit[]; inference: Inference }> {
  const { deadline } = limits;
  const isLate = () => performance.now() > (deadline ?? Infinity);
  const reverts = revertsIn(graph);
  const undone = new Set(reverts.values());
  const fixes = graph.commits.filter(
    (one) =>
      one.parents.length === 1 && !passedOver.has(one.id) && !undone.has(one) && (reverts.has(one) || isFix(one)),
  );
  const endsOf = ({ id, parents }: Commit): Ends => [parents[0] ?? objects.repository.emptyTree, id];
  const [links, suspects, leftOut]: [InferredLink[], Commit[], SkippedLink[]] = [[], [], []];
  const leaveOut = ({ id }: Commit, reason: string) => {
    leftOut.push({ fix: id, reason });
    return [];
  };

  for (const batch of inBatches(fixes.slice(0, limits.fixes), FIXES_IN_A_BATCH)) {
    limits.signal?.throwIfAborted();
    if (isLate()) break;
    const codes = await codeChangesOf(objects, batch.map(endsOf), MAX_REVERT.files);
    const traced = await pLimit(BLAMES_AT_ONCE).map(batch, async (fix, at) => {
      if (isLate()) return [];
      const found = await suspicionOf(objects, graph, fix, codes[at], reverts.get(fix), deadline);
      if (typeof found !== 'string') return [found];
      return isLate() ? [] : leaveOut(fix, found);
    });
    suspects.push(...traced.flat().map(({ suspect }) => suspect));

    const sizes = await sizesOfEach(
      objects,
      traced.flat().map(({ suspect }) => endsOf(suspect)),
    );
    const small = traced.flat().flatMap((one, at) => {
      const { lines = Infinity, paths = [] } = sizes[at] ?? {};
      return lines <= MAX_OFFENDER.lines && paths.length <= MAX_OFFENDER.files ? one : leaveOut(one.fix, TOO_LARGE);
    });
    const offences = await codeChangesOf(
      objects,
      small.map(({ suspect }) => endsOf(suspect)),
      MAX_OFFENDER.files,
    );
    for (const [at, one] of small.entries()) {
      const link = linkOf(one, offences[at]);
      if (typeof link === 'string') leaveOut(one.fix, link);
      else links.push({ fix: one.fix, before: endsOf(one.fix)[0], offender: graph.proposedBy(one.suspect), ...link });
    }
  }
  const ranks = links.map(({ doubt }) => DOUBTS.indexOf(doubt));
  const maxRank = ranks.toSorted()[ENOUGH_LINKS - 1] ?? Infinity;
  const kept = links.flatMap(({ doubt, ...one }) =>
    doubt && DOUBTS.indexOf(doubt) > maxRank ? leaveOut(one.fix, doubt) : one,
  );
  const inference = { fixes: fixes.length, examined: kept.length + leftOut.length, leftOut };
  return { links: kept, suspects, inference };
}

/** By revert, what it undoes. */
function revertsIn(graph: Graph): Map<Commit, Commit> {
  const bySubject = groupBy(graph.commits, ({ subject }) => subject);
  return new Map(
    graph.commits.flatMap((revert) => {
      const { prefix, subject } = revertedBy(revert) ?? {};
      const named = [...(prefix ? graph.startingWith(prefix) : []), ...((subject && bySubject.get(subject)) || [])];
      const undone = named.find((one) => graph.precedes(one, revert));
      return undone ? [[revert, undone]] : [];
    }),
  );
}

function landsAgain(graph: Graph, reverted: Commit, revert: Commit): boolean {
  const title = withoutNumber(reverted.subject);
  return graph.commits.slice(0, graph.positionOf(revert)).some(({ subject }) => withoutNumber(subject) === title);
}

/** A string is the reason why there is none. */
async function suspicionOf(
  objects: ObjectStore,
  graph: Graph,
  fix: Commit,
  code: CommittedCode | undefined,
  reverted: Commit | undefined,
  deadline: number | undefined,
): Promise<Suspicion | string> {
  if (!code) return 'it changes too many files, or files that this clone lacks';
  const { removed, added } = substanceOf(code);
  const files = groupBy(removed, ({ path }) => path);
  const max = reverted && givesAReason(fix) ? MAX_REVERT : MAX_FIX;
  if (removed.length + added.length === 0) return 'it changes only tests, docs, settings, wording, comments or layout';
  if (removed.length + added.length > max.lines || files.size > max.files)
    return 'it changes too much to place a fault';
  const since = fix.committedAt - MAX_AGE_SECONDS;
  if (reverted) {
    if (revertedBy(reverted)) return 'it brings back a change that was reverted';
    if (isForAnotherReason(fix) || (!givesAReason(fix) && (isFix(reverted) || landsAgain(graph, reverted, fix))))
      return NO_FAULT_REVERTED;
    // A shallow clone's first commit only seems to write every file.
    const isTooOld = reverted.committedAt < since || shallowEdge(objects.repository).includes(reverted.id);
    return isTooOld ? TOO_OLD : { fix, code, suspect: reverted };
  }
  if (removed.length === 0 || added.length > MAX_GROWTH.factor * removed.length + MAX_GROWTH.slack)
    return 'it mostly adds code, as a feature does';
  if (onlyRenames(code)) return 'it only renames';
  if (!speaksOfAFault(fix) && !code.changesTests) return 'neither its message nor a test shows a fault';

  const mended = await traceLines(objects, fix, removed, since, deadline);
  if (!mended) return NOT_TRACED;
  const writers = unique(mended.map(({ commit }) => commit));
  if (!writers.some(Boolean)) return TOO_OLD;
  const suspect = writers.length === 1 ? graph.get(writers[0]) : undefined;
  if (!suspect || suspect.parents.length > 1) return 'no one change wrote all of its lines';
  // Apart, so that git need not look further back than the suspect.
  const around = await traceLines(objects, fix, code.around, suspect.committedAt - 1, deadline);
  if (!around) return NOT_TRACED;
  return { fix, code, suspect, mended, wroteAround: around.every(({ commit }) => commit === suspect.id) };
}

/** Lines as the fix found them, each with the commit that wrote it and its place then. */
async function traceLines(
  objects: ObjectStore,
  fix: Commit,
  lines: readonly CodeLine[],
  since: number,
  deadline: number | undefined,
): Promise<WrittenLine[] | undefined> {
  const written: WrittenLine[] = [];
  for (const [path, some] of groupBy(lines, ({ path }) => path)) {
    const numbers = some.map(({ line }) => line);
    const timeoutMs = deadline && Math.max(1, deadline - performance.now());
    const blamed = await writersOf(objects, `${fix.id}^`, path, numbers, { since, timeoutMs });
    if (!blamed) return undefined;
    written.push(...some.map((one) => ({ ...one, ...blamed.get(one.line) })));
  }
  return written;
}

/** A string is the reason why there is none. */
function linkOf(
  { fix, code, suspect, mended, wroteAround }: Suspicion,
  offence?: CommittedCode,
): Pick<InferredLink, 'link' | 'expected' | 'doubt'> | string {
  const changed = offence ? [...offence.removed, ...offence.added] : [];
  const files = unique(changed.map(({ path }) => path));
  if (changed.length > MAX_OFFENDER_CODE.lines || files.length > MAX_OFFENDER_CODE.files) return TOO_LARGE;
  if (!mended) return { link: 'reverted', doubt: revertsAFault(fix) ? undefined : NO_FAULT_REVERTED };
  if (!offence) return 'this clone lacks files of the change that wrote its lines';
  const lines = ownLines(mended, offence);
  const expected = placesOf(lines);
  const link = { link: 'traced', expected } as const;
  if (followsALaterChange(code, offence, mended)) return 'it follows up a later change';
  if (expected.locations.length === 1 && restores(code, offence)) return link;
  if (namesNoFault(fix) && !namesATrigger(fix)) return 'its subject names an edit, and no fault';
  const isSoon = fix.committedAt - suspect.committedAt <= SOON_SECONDS;
  const inherited = mended.filter((line) => isInherited(line, code, offence));
  const isOlder =
    isRespelling(suspect) ||
    (!isSoon && (isReshaping(suspect) || onlyAddsToARewrite(lines, code, offence))) ||
    2 * inherited.length >= mended.length;
  if (isOlder) return 'the last change to its lines only reshaped them';
  if (!wroteAround && insertsElsewhere(substanceOf(code))) return { ...link, doubt: ELSEWHERE };
  const isNewCode = !isReshaping(suspect) && lines.every(({ replaces }) => !replaces);
  const signs = [wroteAround, isNewCode, code.changesTests, namesATrigger(fix)].filter(Boolean);
  return saysWhatFailed(fix) || signs.length >= MIN_SIGNS ? link : { ...link, doubt: NO_FAILURE_SHOWN };
}
