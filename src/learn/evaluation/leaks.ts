// Keeps from a replay what was written with its bug already known.

import { type Case, withTwins } from '../../domain/case.ts';
import { isDrawnFrom, type Lesson, wasPromoted } from '../../domain/lesson.ts';
import { BUILT_IN_LENSES } from '../../infra/config/lenses.ts';
import { parseConfig } from '../../infra/config/parse.ts';
import { repositoryConfig } from '../../infra/config/schema.ts';
import { CONFIG_PATH } from '../../infra/config/settings.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { lessonsAt } from '../../review/evidence/lessons.ts';
import { CannotRun } from '../../util/errors.ts';
import { holdsChange, shareAnEdit } from '../cases/changed-lines.ts';
import type { Configuration } from './configuration.ts';

/** The texts of the rules, lenses and lessons that a commit holds. */
export async function instructionsAt(objects: ObjectStore, commit: string): Promise<Set<string>> {
  try {
    const entry = (await objects.entries(commit)).get(CONFIG_PATH);
    const config = entry && parseConfig(repositoryConfig, (await objects.blob(entry.id)).bytes, CONFIG_PATH);
    const { rules = [], lenses = {} } = config?.values ?? {};
    return new Set([
      ...[...rules, ...(await lessonsAt(objects, commit, commit))].map(({ text }) => text),
      ...Object.values(lenses).flatMap(({ prompt }) => prompt ?? []),
    ]);
  } catch (error) {
    // Files that no review could read instructed none.
    if (error instanceof CannotRun) return new Set();
    throw error;
  }
}

/**
 * A lesson that is known to come from another change counts. Any other text that was committed or promoted may
 * have come from this one, so it counts only where the case's base had it already. `all` is every frozen case.
 */
export async function withoutLeaks(
  objects: ObjectStore,
  one: Case,
  all: readonly Case[],
  configuration: Configuration,
) {
  const { committed, settings, onTrial } = configuration;
  const then = committed.size > 0 ? await instructionsAt(objects, one.base) : committed;
  const isFair = (text = '') => !committed.has(text) || then.has(text);
  const counts = async (lesson: Lesson) => {
    const sources = all.filter((other) => isDrawnFrom(lesson, other));
    let isFromElsewhere = sources.length > 0;
    for (const source of sources) {
      if (withTwins(source).some(({ head }) => head === one.head)) return false;
      if (!(await holdsChange(objects, source))) isFromElsewhere = false;
      else if (await shareAnEdit(objects, one, source)) return false;
    }
    if (isFromElsewhere) return true;
    return sources.length > 0 || wasPromoted(lesson) ? then.has(lesson.text) : isFair(lesson.text);
  };
  const lessons: Lesson[] = [];
  for (const lesson of configuration.lessons) if (await counts(lesson)) lessons.push(lesson);
  const lenses = settings.lenses.flatMap((lens) => {
    if (isFair(lens.prompt)) return lens;
    return Object.hasOwn(BUILT_IN_LENSES, lens.name) ? { ...lens, prompt: undefined } : [];
  });
  return {
    settings: { ...settings, lenses, rules: settings.rules.filter(({ text }) => isFair(text)) },
    lessons: onTrial ? [...lessons, onTrial] : lessons,
  };
}
