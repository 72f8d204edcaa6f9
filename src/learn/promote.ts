// Tries a proposal on the frozen cases before anyone is asked to commit it.
import type { Case } from '../domain/case.ts';
import { isScorable } from '../domain/case.ts';
import { CannotRun } from '../domain/errors.ts';
import { type Difference, isPass, type Trial } from '../domain/evaluation.ts';
import { dayAfter, type Lesson, type Proposal } from '../domain/lesson.ts';
import { globMatcher } from '../domain/paths.ts';
import { count, listSome } from '../domain/text.ts';
import { changesOfEach } from '../git/bulk-diff.ts';
import { replayPairs } from './compare.ts';
import { type Archive, frozenCases } from './freeze.ts';
import { blindTo } from './hindsight.ts';
import { type Configuration, Replayer, type ReplayOptions } from './replay.ts';

export const lessonOf = ({ id, paths, days, text, source }: Proposal, now: Date): Lesson => ({
  ...{ id, paths },
  expires: dayAfter(now, days),
  ...{ text, source },
});

/** It writes nothing. The source goes first, since a lesson that does not mend it is worth no further review. */
export async function tryLesson(
  archive: Archive,
  proposal: Proposal,
  configuration: Configuration,
  options: ReplayOptions,
): Promise<Trial> {
  const all = await frozenCases(archive);
  const source = all.find(({ id }) => id === proposal.caseId);
  if (!source) throw new CannotRun(`a later mark took back the case that ${proposal.id} was drawn from`);
  const lesson = lessonOf(proposal, new Date());
  const replayer = new Replayer(archive, options);
  const replay = (cases: Case[]) =>
    replayPairs(replayer, cases, (one) => {
      const without = blindTo(configuration, one, all);
      return [without, { ...without, lessons: [...without.lessons, lesson] }];
    });

  const cases = await replay([source]);
  if (decide(cases).decision === 'promoted') {
    const others = all.filter((one) => one !== source && one.split === 'learning' && isScorable(one));
    cases.push(...(await replay(await inScope(archive, lesson, others))));
  }
  return { ...decide(cases), lesson, cases, spent: replayer.spent };
}

/** Those whose change touches the lesson's paths. A change that this clone lacks is judged by its locations. */
async function inScope({ objects }: Archive, { paths }: Lesson, cases: Case[]): Promise<Case[]> {
  const isCovered = globMatcher(paths);
  const changes = await changesOfEach(
    objects,
    cases.map(({ base, head }) => [base, head]),
  );
  return cases.filter(({ locations }, index) => {
    const touched = changes[index]?.flatMap(({ path, before }) => [path, before?.path ?? path]);
    return (touched ?? locations.map(({ path }) => path)).some(isCovered);
  });
}

/** The source is first. */
function decide(cases: Difference[]): Pick<Trial, 'decision' | 'reason'> {
  const [source, ...others] = cases;
  const isOpen = ({ outcome }: Difference['baseline']) => outcome === 'failed' || outcome === 'not_run';
  const worsened = others.filter(
    ({ baseline, candidate }) => isPass(baseline.outcome) && !isPass(candidate.outcome) && !isOpen(candidate),
  );
  if (worsened.length > 0)
    return {
      decision: 'rejected',
      reason: `it worsens ${listSome(
        worsened.map(({ baseline }) => `case ${baseline.id}`),
        3,
      )}`,
    };
  if (source && isPass(source.baseline.outcome))
    return { decision: 'rejected', reason: 'its source case passes without it, so it mends nothing' };
  // A review that fails to finish is what a `failed_review` case is known to do.
  const open = cases
    .filter(
      ({ baseline, candidate }) =>
        !(baseline.kind === 'failed_review' && baseline.outcome === 'failed' && candidate.outcome !== 'not_run'),
    )
    .flatMap(({ baseline, candidate }) => [baseline, candidate])
    .find(isOpen);
  if (open)
    return { decision: 'undecided', reason: `case ${open.id} has no result (${open.reason}); run it again to go on` };
  if (!source || !isPass(source.candidate.outcome))
    return { decision: 'rejected', reason: 'it does not mend its source case' };
  return {
    decision: 'promoted',
    reason: `it mends its source case and worsens none of ${count(others.length, 'other case')} in its scope`,
  };
}
