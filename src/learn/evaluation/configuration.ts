import type { Lesson } from '../../domain/lesson.ts';
import type { Settings } from '../../infra/config/settings.ts';
import type { Model } from '../../llm/model.ts';
import type { Prompts } from '../../llm/prompts.ts';

/** Everything about a reviewer that can be put on trial. */
export interface Configuration {
  settings: Settings;
  prompts: Prompts;
  lessons: readonly Lesson[];
  /** Those of the working copy's file. They instruct no replay, but their source cases are not scored. */
  drafts: readonly Lesson[];
  /** A proposal, which even the case that it was drawn from is given. */
  onTrial?: Lesson;
  /** The texts of the rules, lenses and lessons at the tip of the base. */
  committed: ReadonlySet<string>;
  /** Where a `compatible` model is served. */
  address?: string;
  connect(): Promise<ReadonlyMap<string, Model>>;
}
