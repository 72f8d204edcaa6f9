import { isDeepStrictEqual } from 'node:util';
import { parseLessons, withExpiry, withLesson } from '../config/lessons.ts';
import { CannotRun } from '../domain/errors.ts';
import { dayAfter, LESSONS_PATH, lifeOf, type Proposal, USUAL_DAYS } from '../domain/lesson.ts';
import { listSome } from '../domain/text.ts';
import { openRepository } from '../git/repository.ts';
import { lessonOf, tryLesson } from '../learn/promote.ts';
import { type Draft, propose as draftLessons } from '../learn/propose.ts';
import { workingCopy } from '../learn/working-copy.ts';
import { renderLessons, renderProposed, renderTrial } from '../report/lessons.ts';
import { inArchive, print } from './archive.ts';
import { writeWhole } from './named-files.ts';
import { EXIT } from './output.ts';
import { configurationOf, lessonsInForce, replayOptionsOf, type TrialFlags } from './trial.ts';

type Options = TrialFlags & Draft;

const TRIAL_EXITS = { promoted: EXIT.ok, rejected: EXIT.changesRequested, undecided: EXIT.noDecision };

export const list = (options: Options): Promise<number> =>
  inArchive(options, async (archive) => {
    const inForce = await lessonsInForce(archive, options.base);
    const { bytes } = archive.repository.workTree ? workingCopy(archive.repository) : {};
    const drafts = (bytes ? parseLessons(bytes, LESSONS_PATH) : []).filter(
      (draft) => !inForce.some((one) => isDeepStrictEqual(one, draft)),
    );
    const lessons = [
      ...inForce.map((lesson) => ({ ...lesson, status: lifeOf(lesson, new Date()) })),
      ...drafts.map((lesson) => ({ ...lesson, status: 'not_on_base' })),
    ];
    const proposals = (await archive.store.learning.proposals()).filter(
      ({ id }) => !lessons.some((one) => one.id === id),
    );
    print(options, { lessons, proposals }, renderLessons(lessons, proposals));
    return EXIT.ok;
  });

export const propose = (options: Options, source?: string): Promise<number> =>
  inArchive(options, async (archive) => {
    const proposed = await draftLessons(archive, await lessonsInForce(archive, options.base), source, options);
    print(options, proposed, renderProposed(proposed));
    return EXIT.ok;
  });

export const promote = (options: Options, id?: string): Promise<number> =>
  inArchive(options, async (archive) => {
    const { repository, store } = archive;
    const proposal = proposalNamed(await store.learning.proposals(), id);
    const configuration = await configurationOf(archive, options);
    if (configuration.lessons.some((lesson) => lesson.id === proposal.id))
      throw new CannotRun(`the lesson ${proposal.id} is on the base already`);
    const extended = () => withLesson(workingCopy(repository).bytes, lessonOf(proposal, new Date()), LESSONS_PATH);
    // A file that cannot take it should cost no review.
    extended();

    const trial = await tryLesson(archive, proposal, configuration, replayOptionsOf(options, configuration));
    if (trial.decision === 'promoted') writeWhole(workingCopy(repository).file, extended());
    if (trial.decision !== 'undecided') await store.learning.saveProposal({ ...proposal, status: trial.decision });
    print(options, trial, renderTrial(trial));
    return TRIAL_EXITS[trial.decision];
  });

export async function renew(options: Options, id = ''): Promise<number> {
  const { file, bytes = Buffer.alloc(0) } = workingCopy(await openRepository(options.C ?? process.cwd()));
  const lessons = parseLessons(bytes, LESSONS_PATH);
  const lesson = lessons.find((one) => one.id === id);
  if (!lesson) throw new CannotRun(`${LESSONS_PATH} in the working copy has no lesson "${id}"`);
  const expires = dayAfter(new Date(), options.days ?? USUAL_DAYS);
  if (expires < lesson.expires) throw new CannotRun(`${id} already lives until ${lesson.expires}: give more --days`);
  writeWhole(file, withExpiry(bytes, lessons.indexOf(lesson), expires));
  print(options, { ...lesson, expires }, `${id} now expires on ${expires}. Commit ${LESSONS_PATH} for that to count.`);
  return EXIT.ok;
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
