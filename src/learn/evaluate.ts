import { type Case, isScorable, type Split, withTwins } from '../domain/case.ts';
import { CAVEATS, type Described, type Evaluation } from '../domain/evaluation.ts';
import { isSourceOf, type Lesson, liveLessons } from '../domain/lesson.ts';
import type { Mark } from '../domain/mark.ts';
import { GENERAL_PASS } from '../domain/receipt.ts';
import { CannotRun } from '../util/errors.ts';
import type { Configuration } from './configuration.ts';
import { frozenCases } from './freeze.ts';
import type { OpenRepository } from './open-repository.ts';
import { Replayer, type ReplayPolicy } from './replay.ts';
import { scoresOf } from './score.ts';

export interface Selection {
  split: Split | 'all';
  /** Cases' ids or marked findings' keys, or their starts. */
  only?: string[];
  /** The most cases of each split. */
  limit?: number;
}

/** A case holds no key, so that comes from the mark that made it. */
export function caseNamed(cases: readonly Case[], marks: readonly Mark[], typed: string): Case {
  const keys = new Map(marks.map(({ id, finding }) => [id, finding.key]));
  const start = typed.trim().toLowerCase();
  const [found, other] = cases.filter((one) =>
    withTwins(one)
      .flatMap(({ id, finding, recordId }) => [id, finding?.id, recordId, keys.get(recordId ?? '')])
      .some((name) => start && name?.startsWith(start)),
  );
  if (!found) throw new CannotRun(`there is no case "${typed}": counterproof cases lists them`);
  if (other) throw new CannotRun(`"${typed}" starts several cases, such as ${found.id} and ${other.id}`);
  return found;
}

/** The cases to score, and those of the selection that cannot be. `lessons` are all that may have been drawn from one. */
export async function selectCases(
  opened: OpenRepository,
  { split, only, limit }: Selection,
  lessons: readonly Lesson[],
) {
  const all = await frozenCases(opened);
  if (all.length === 0) throw new CannotRun('there is no frozen case yet: run counterproof mine, or mark a finding');
  const marks = only ? await opened.store.marks() : [];
  const named = only?.map((typed) => caseNamed(all, marks, typed));
  const selected = { all, cases: [] as Case[], unscored: [] as Evaluation['unscored'] };
  const taken = { learning: 0, held_out: 0 };
  for (const one of all) {
    if ((split !== 'all' && one.split !== split) || named?.includes(one) === false) continue;
    const taught = lessons.find((lesson) => isSourceOf(lesson, one));
    if (taught) selected.unscored.push({ id: one.id, reason: `the lesson ${taught.id} was drawn from it` });
    else if (!isScorable(one)) selected.unscored.push({ id: one.id, reason: 'it has no expected location' });
    else if (taken[one.split]++ < (limit ?? Infinity)) selected.cases.push(one);
  }
  return selected;
}

export const describe = ({ settings, prompts, lessons }: Configuration): Described => ({
  model: settings.models.get(GENERAL_PASS) ?? '',
  prompts: Object.keys(prompts),
  lessons: liveLessons(lessons, new Date()).map(({ id }) => id),
});

export const caveatsFor = ({ committed }: Configuration): string[] => [
  ...CAVEATS,
  ...(committed.size > 0
    ? [
        'Committed rules, lenses, and lessons whose source case is not in this clone were kept from the cases that are older than they are.',
      ]
    : []),
];

export async function evaluate(
  opened: OpenRepository,
  configuration: Configuration,
  options: Selection & ReplayPolicy,
): Promise<Evaluation> {
  const { all, cases, unscored } = await selectCases(opened, options, [
    ...configuration.lessons,
    ...configuration.drafts,
  ]);
  const replayer = new Replayer(opened, all, options);
  const results = await replayer.replay(cases.map((one) => [one, configuration]));
  return {
    configuration: describe(configuration),
    split: options.split,
    ...scoresOf(results),
    spent: replayer.spent,
    cases: results,
    unscored,
    caveats: caveatsFor(configuration),
  };
}
