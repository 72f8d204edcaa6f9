// Keeps from a replay what was written with its bug already known.
import { BUILT_IN_LENSES } from '../config/lenses.ts';
import { parseConfig } from '../config/parse.ts';
import { repositoryConfig } from '../config/schema.ts';
import { CONFIG_PATH } from '../config/settings.ts';
import type { Case } from '../domain/case.ts';
import { linesIn } from '../domain/citation.ts';
import { CannotRun } from '../domain/errors.ts';
import { isDrawnFrom, type Lesson, wasPromoted } from '../domain/lesson.ts';
import { lessonsAt } from '../evidence/lessons.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Entry } from '../git/tree.ts';
import type { Configuration } from './replay.ts';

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
 * A lesson that is known to come from another change counts. Any other committed text may have come from this one, so
 * it counts only where the case's base had it already. `all` is every frozen case.
 */
export async function blindTo(objects: ObjectStore, one: Case, all: readonly Case[], configuration: Configuration) {
  const { committed, settings, onTrial } = configuration;
  const then = committed.size > 0 ? await instructionsAt(objects, one.base) : committed;
  const isFair = (text = '') => !committed.has(text) || then.has(text);
  const counts = async (lesson: Lesson) => {
    const sources = all.filter((other) => isDrawnFrom(lesson, other));
    for (const source of sources)
      if (source.head === one.head || (await bringsLinesOf(objects, one, source))) return false;
    return sources.length > 0 || wasPromoted(lesson) || isFair(lesson.text);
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

/** One bug has many heads: each push of its pull request, and the commit that it was squashed or rebased into. */
async function bringsLinesOf(objects: ObjectStore, one: Case, source: Case): Promise<boolean> {
  const linesOf = async (entry?: Entry) =>
    entry
      ? (await objects.blob(entry.id)).bytes
          .toString()
          .split('\n')
          .map((line) => line.trim())
      : [];
  for (const place of source.locations) {
    const file = (await objects.changes(one.base, one.head)).find(({ path }) => path === place.path);
    if (!file || !(await objects.holds(source.head))) continue;
    const cited = linesIn(await linesOf((await objects.entries(source.head)).get(place.path)), place);
    const [before, after] = [await linesOf(file.before), await linesOf(file.after)];
    if (cited.every((line) => after.includes(line)) && cited.some((line) => !before.includes(line))) return true;
  }
  return false;
}
