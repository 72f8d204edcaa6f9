// Tries a proposal on the frozen cases before anyone is asked to commit it.
import { type Case, isScorable, withTwins } from '../../domain/case.ts';
import { type CaseDifference, type CaseResult, isPass, type LessonTrial } from '../../domain/evaluation.ts';
import { dayAfter, isDrawnFrom, type Lesson, type Proposal } from '../../domain/lesson.ts';
import { globMatcher } from '../../domain/paths.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import { count, listSome } from '../../util/text.ts';
import { frozenCases, pathsOfEach } from '../cases/freeze.ts';
import { replayPairs } from '../evaluation/compare.ts';
import type { Configuration } from '../evaluation/configuration.ts';
import { Replayer, type ReplayPolicy } from '../evaluation/replay.ts';
import { worthOf } from '../evaluation/score.ts';
import type { OpenRepository } from '../open-repository.ts';

/** A lesson that harms one change in four passes ten by luck about one time in twenty. Only a control shows a new alarm. */
const ENOUGH = { changes: 10, controls: 3 };

export const lessonOf = ({ id, paths, days, text, source }: Proposal, now: Date): Lesson => ({
  ...{ id, paths },
  expires: dayAfter(now, days),
  ...{ text, source },
});

/** It writes nothing. The source goes first, since a lesson that does not mend it is worth no further review. */
export async function tryLesson(
  opened: OpenRepository,
  proposal: Proposal,
  configuration: Configuration,
  options: ReplayPolicy & { limit?: number },
): Promise<LessonTrial> {
  const all = await frozenCases(opened);
  const source = all.find((one) => withTwins(one).some(({ id }) => id === proposal.caseId));
  if (!source) throw new CannotRun(`a later mark took back the case that ${proposal.id} was drawn from`);
  const lesson = lessonOf(proposal, new Date());
  const replayer = new Replayer(opened, all, options);
  const replay = (cases: Case[]) =>
    replayPairs(replayer, cases, [configuration, { ...configuration, onTrial: lesson }]);

  const cases = await replay([source]);
  if (decide(cases).decision === 'promoted') {
    const others = all.filter((one) => one !== source && one.split === 'learning' && isScorable(one));
    const [touched, isCovered] = [await pathsOfEach(opened, others), globMatcher(lesson.paths)];
    const inScope = others.filter((_, index) => touched[index]?.some(isCovered));
    const byKind = [...groupBy(inScope, ({ kind }) => kind).values()];
    cases.push(...(await replay(byKind.flatMap((some) => some.slice(0, options.limit)))));
  }
  const taught = new Set(all.filter((one) => isDrawnFrom(lesson, one)).map(({ head }) => head));
  const tried = triedIn(cases.filter(({ baseline }) => !taught.has(baseline.head)));
  const { decision, reason } = decide(cases);
  return {
    decision,
    reason: decision === 'promoted' ? `${reason}${harmText(tried)}` : reason,
    lesson,
    cases,
    tried,
    spent: replayer.spent,
  };
}

const isOpen = ({ outcome }: CaseResult) => outcome === 'failed' || outcome === 'not_run';

/** Where one review served both sides, the lesson met only excluded files and was not tried. */
function triedIn(pairs: CaseDifference[]): LessonTrial['tried'] {
  const results = pairs.flatMap(({ baseline, candidate }) =>
    isOpen(baseline) || isOpen(candidate) || baseline.receiptId === candidate.receiptId ? [] : baseline,
  );
  const changes = (some: CaseResult[]) => unique(some.map(({ head }) => head)).length;
  const controls = changes(results.filter(({ kind }) => kind === 'control'));
  const cases = changes(results) - controls;
  return { cases, controls, isTooFew: cases + controls < ENOUGH.changes || controls < ENOUGH.controls };
}

function harmText({ cases, controls, isTooFew }: LessonTrial['tried']): string {
  const others = `${count(cases, 'other case')} and ${count(controls, 'control')} in its paths`;
  return isTooFew ? `, but ${others} are too few to tell whether it does harm` : `, and worsens none of ${others}`;
}

/** The source is first. */
function decide(cases: CaseDifference[]): Pick<LessonTrial, 'decision' | 'reason'> {
  const say = (decision: LessonTrial['decision'], reason: string) => ({ decision, reason });
  const [source, ...others] = cases;
  const worsened = others
    .filter(
      ({ baseline, candidate }) => !isOpen(baseline) && !isOpen(candidate) && worthOf(candidate) < worthOf(baseline),
    )
    .map(({ baseline }) => `case ${baseline.id}`);
  if (worsened.length > 0) return say('rejected', `it worsens ${listSome(worsened, 3)}`);
  if (source && isPass(source.baseline.outcome))
    return say('rejected', 'its source case passes without it, so it mends nothing');
  // A `failed_review` case is known to fail. One review serves both sides where the lesson meets only excluded files.
  const isSettled = ({ baseline, candidate }: CaseDifference) =>
    (baseline.kind === 'failed_review' && baseline.outcome === 'failed' && candidate.outcome !== 'not_run') ||
    (baseline.receiptId !== undefined && baseline.receiptId === candidate.receiptId);
  const open = cases.flatMap((pair) => (isSettled(pair) ? [] : [pair.baseline, pair.candidate])).find(isOpen);
  if (open) return say('undecided', `case ${open.id} has no result (${open.reason}); run it again to go on`);
  if (!source || !isPass(source.candidate.outcome)) return say('rejected', 'it does not mend its source case');
  return say('promoted', 'it mends its source case');
}
