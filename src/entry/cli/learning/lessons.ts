import { listLessons, promoteLesson, proposeLessons, renewLesson } from '../../../app/learning/lessons.ts';
import type { LessonOptions, ReplayOptions } from '../../../app/options.ts';
import { LESSONS_PATH } from '../../../domain/lesson.ts';
import { renderLessons, renderProposed, renderTrial } from '../../../report/learning/lessons.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, print } from '../output.ts';

type LessonFlags = GlobalOptions & LessonOptions & ReplayOptions;

const TRIAL_EXITS = { promoted: EXIT.ok, rejected: EXIT.changesRequested, undecided: EXIT.noDecision };

export async function list(options: LessonFlags): Promise<number> {
  const listed = await listLessons(asCaller(options));
  return print(options, listed, renderLessons(listed.lessons, listed.proposals));
}

export async function propose(options: LessonFlags, source?: string): Promise<number> {
  const proposed = await proposeLessons({ ...asCaller(options), source });
  return print(options, proposed, renderProposed(proposed));
}

export async function promote(options: LessonFlags, id?: string): Promise<number> {
  const trial = await promoteLesson({ ...asCaller(options), id });
  print(options, trial, renderTrial(trial));
  return TRIAL_EXITS[trial.decision];
}

export async function renew(options: LessonFlags, id = ''): Promise<number> {
  const lesson = await renewLesson({ ...asCaller(options), id });
  return print(options, lesson, `${id} now expires on ${lesson.expires}. Commit ${LESSONS_PATH} for that to count.`);
}
