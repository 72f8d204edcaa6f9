import { isDeepStrictEqual } from 'node:util';
import type { LessonTrial } from '../../domain/evaluation.ts';
import { dayAfter, LESSONS_PATH, type Lesson, lifeOf, type Proposal, USUAL_DAYS } from '../../domain/lesson.ts';
import { parseLessons, withExpiry, withLesson } from '../../infra/config/lessons.ts';
import { ReplayBudget } from '../../learn/budget.ts';
import { lessonOf, tryLesson } from '../../learn/lessons/promote.ts';
import { propose } from '../../learn/lessons/propose.ts';
import { workingCopy } from '../../learn/lessons/working-copy.ts';
import { CannotRun } from '../../util/errors.ts';
import { listSome } from '../../util/text.ts';
import { writeWhole } from '../files.ts';
import type { BaseOptions, LessonOptions, ReplayOptions } from '../options.ts';
import { repositoryOf, withRepository } from '../repository.ts';
import type { LessonListing, ProposedLessons } from '../results.ts';
import { configurationOf, consultantOf, lessonsInForce, policyOf, replayOptionsOf } from './configuration.ts';

export const listLessons = (options: BaseOptions): Promise<LessonListing> =>
  withRepository(options, async (opened) => {
    const inForce = await lessonsInForce(opened, options.base);
    const { bytes } = opened.repository.workTree ? workingCopy(opened.repository) : {};
    const drafts = (bytes ? parseLessons(bytes, LESSONS_PATH) : []).filter(
      (draft) => !inForce.some((one) => isDeepStrictEqual(one, draft)),
    );
    const lessons = [
      ...inForce.map((lesson) => ({ ...lesson, status: lifeOf(lesson, new Date()) })),
      ...drafts.map((lesson) => ({ ...lesson, status: 'not_on_base' })),
    ];
    const proposals = (await opened.store.learning.proposals()).filter(
      ({ id }) => !lessons.some((one) => one.id === id),
    );
    return { lessons, proposals };
  });

export const proposeLessons = (options: LessonOptions): Promise<ProposedLessons> =>
  withRepository(options, async (opened) => {
    const { source, id, text, paths, days } = options;
    const drafter = options.draft || options.model ? await consultantOf(opened, options, '--draft') : undefined;
    const drafting = drafter && { drafter, spending: new ReplayBudget(policyOf(options, drafter.limits).budget) };
    const lessons = await lessonsInForce(opened, options.base);
    const proposed = await propose(opened, { source, id, text, paths, days, lessons, drafting });
    return { ...proposed, spent: drafting?.spending.spent };
  });

export const promoteLesson = (options: ReplayOptions & { id?: string }): Promise<LessonTrial> =>
  withRepository(options, async (opened) => {
    const { repository, store } = opened;
    const proposal = proposalNamed(await store.learning.proposals(), options.id);
    const configuration = await configurationOf(opened, options);
    if (configuration.lessons.some((lesson) => lesson.id === proposal.id))
      throw new CannotRun(`the lesson ${proposal.id} is on the base already`);
    const extended = () => withLesson(workingCopy(repository).bytes, lessonOf(proposal, new Date()), LESSONS_PATH);
    // A file that cannot take it should cost no review.
    extended();

    const run = { limit: options.limit, ...(await replayOptionsOf(opened, options, configuration)) };
    const trial = await tryLesson(opened, proposal, configuration, run);
    if (trial.decision === 'promoted') writeWhole(workingCopy(repository).file, extended());
    if (trial.decision !== 'undecided') await store.learning.saveProposal({ ...proposal, status: trial.decision });
    return trial;
  });

export async function renewLesson(options: LessonOptions & { id: string }): Promise<Lesson> {
  const { id } = options;
  const { file, bytes = Buffer.alloc(0) } = workingCopy(await repositoryOf(options));
  const lessons = parseLessons(bytes, LESSONS_PATH);
  const lesson = lessons.find((one) => one.id === id);
  if (!lesson) throw new CannotRun(`${LESSONS_PATH} in the working copy has no lesson "${id}"`);
  const expires = dayAfter(new Date(), options.days ?? USUAL_DAYS);
  if (expires < lesson.expires) throw new CannotRun(`${id} already lives until ${lesson.expires}: give more --days`);
  writeWhole(file, withExpiry(bytes, lessons.indexOf(lesson), expires));
  return { ...lesson, expires };
}

function proposalNamed(proposals: Proposal[], id: string | undefined): Proposal {
  const open = proposals.filter(({ status }) => status === 'proposed');
  const found = id === undefined ? open.length === 1 && open[0] : proposals.find((one) => one.id === id);
  if (found) return found;
  const choice = listSome(
    open.map((one) => one.id),
    5,
  );
  const advice = choice ? `name one of ${choice}` : 'counterproof lessons propose drafts one';
  throw new CannotRun(
    `${id === undefined ? `there are ${open.length} open proposals` : `there is no proposal "${id}"`}: ${advice}`,
  );
}
