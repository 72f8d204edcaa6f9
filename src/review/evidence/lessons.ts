import { LESSONS_PATH, type Lesson } from '../../domain/lesson.ts';
import { parseLessons } from '../../infra/config/lessons.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { MODES } from '../../infra/git/tree.ts';
import { CannotRun } from '../../util/errors.ts';
import { oneLine } from '../../util/text.ts';
import type { Guide } from './guidance.ts';
import type { Revision } from './revision.ts';

/** Every lesson that is committed at `base`, expired ones too. */
export async function lessonsAt(objects: ObjectStore, base: string, baseName: string): Promise<Lesson[]> {
  const entries = await objects.entries(base);
  const entry = entries.get(LESSONS_PATH);
  if (entry?.mode === MODES.symlink)
    throw new CannotRun(
      `${LESSONS_PATH} on ${baseName} is a symbolic link, which is not followed: commit the file itself`,
    );
  if (entry) return parseLessons((await objects.blob(entry.id)).bytes, `on ${baseName}, ${LESSONS_PATH}`);
  const misnamed = [...entries.keys()].find((name) => /^\.counterproof\/lessons\.ya?ml$/i.test(name));
  if (misnamed) throw new CannotRun(`${misnamed} on ${baseName} would be ignored: rename it to ${LESSONS_PATH}`);
  return [];
}

export const guideOf = async ({ id, paths, text }: Lesson, base: Revision): Promise<Guide> => ({
  title: `Lesson ${id}, for ${oneLine(paths.join(', '))}`,
  text: await base.mask(text),
});
