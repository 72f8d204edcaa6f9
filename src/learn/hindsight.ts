// Keeps from a replay what was written with its bug already known.
import { parseConfig } from '../config/parse.ts';
import { repositoryConfig } from '../config/schema.ts';
import { CONFIG_PATH } from '../config/settings.ts';
import type { Case } from '../domain/case.ts';
import { CannotRun } from '../domain/errors.ts';
import { isDrawnFrom } from '../domain/lesson.ts';
import { lessonsAt } from '../evidence/lessons.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Configuration } from './replay.ts';

/** Without the lessons that any case of the same change gave rise to. `all` is every frozen case. */
export function blindTo(configuration: Configuration, one: Case, all: readonly Case[]): Configuration {
  const siblings = all.filter(({ head }) => head === one.head);
  const lessons = configuration.lessons.filter((lesson) => !siblings.some((other) => isDrawnFrom(lesson, other)));
  return { ...configuration, lessons };
}

/** The texts of the rules, and of the lessons with no source, that a commit holds. Nothing says what taught them. */
export async function unsourcedAt(objects: ObjectStore, commit: string): Promise<Set<string>> {
  try {
    const entry = (await objects.entries(commit)).get(CONFIG_PATH);
    const config = entry && parseConfig(repositoryConfig, (await objects.blob(entry.id)).bytes, CONFIG_PATH);
    const lessons = (await lessonsAt(objects, commit, commit)).filter(({ source }) => !source);
    return new Set([...(config?.values.rules ?? []), ...lessons].map(({ text }) => text));
  } catch (error) {
    // Files that no review could read instructed none.
    if (error instanceof CannotRun) return new Set();
    throw error;
  }
}

/** Such a text counts only for the cases whose base had it already. */
export async function asOf(objects: ObjectStore, base: string, configuration: Configuration): Promise<Configuration> {
  const { unsourced, settings, lessons } = configuration;
  if (unsourced.size === 0) return configuration;
  const then = await unsourcedAt(objects, base);
  const isFair = ({ text }: { text: string }) => !unsourced.has(text) || then.has(text);
  return {
    ...configuration,
    settings: { ...settings, rules: settings.rules.filter(isFair) },
    lessons: lessons.filter((lesson) => lesson.source || isFair(lesson)),
  };
}
