// The lessons file of the working copy, where a promoted lesson waits to be committed.
import fs from 'node:fs';
import path from 'node:path';
import { LESSONS_PATH, type Lesson } from '../../domain/lesson.ts';
import { parseLessons } from '../../infra/config/lessons.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { CannotRun } from '../../util/errors.ts';

/** A checked-out change could make it a link to any file of the user's. */
export function workingCopy({ workTree }: Repository): { file: string; bytes?: Buffer } {
  if (!workTree) throw new CannotRun(`${LESSONS_PATH} needs a work tree, and this repository has none here`);
  const file = path.join(workTree, LESSONS_PATH);
  const link = [path.dirname(file), file].find((name) =>
    fs.lstatSync(name, { throwIfNoEntry: false })?.isSymbolicLink(),
  );
  if (link) throw new CannotRun(`${link} is a link, which a review does not follow: replace it with what it points to`);
  return { file, bytes: fs.existsSync(file) ? fs.readFileSync(file) : undefined };
}

/** None where the file cannot be read, since a draft should hold up no replay. `lessons list` says what is wrong. */
export function draftsIn(repository: Repository): Lesson[] {
  try {
    const { bytes } = workingCopy(repository);
    return bytes ? parseLessons(bytes, LESSONS_PATH) : [];
  } catch (error) {
    if (error instanceof CannotRun) return [];
    throw error;
  }
}
