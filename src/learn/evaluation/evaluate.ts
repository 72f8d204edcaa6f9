import { type Case, isInferred, type Split, whyUnscored, withTwins } from '../../domain/case.ts';
import { CAVEATS, type Described, type Evaluation } from '../../domain/evaluation.ts';
import { isSourceOf, liveLessons } from '../../domain/lesson.ts';
import type { Mark } from '../../domain/mark.ts';
import { GENERAL_PASS } from '../../domain/receipt.ts';
import { CannotRun } from '../../util/errors.ts';
import { frozenCases } from '../cases/freeze.ts';
import type { OpenRepository } from '../open-repository.ts';
import type { Configuration } from './configuration.ts';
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

/** The cases to score, and those of the selection that cannot be. None that taught a lesson is scored. */
export async function selectCases(
  opened: OpenRepository,
  { split, only, limit }: Selection,
  configurations: readonly Configuration[],
) {
  const lessons = configurations.flatMap((one) => [...one.lessons, ...one.drafts]);
  const all = await frozenCases(opened);
  if (all.length === 0) throw new CannotRun('there is no frozen case yet: run counterproof mine, or mark a finding');
  const marks = only ? await opened.store.marks() : [];
  const named = only?.map((typed) => caseNamed(all, marks, typed));
  const selected = { all, cases: [] as Case[], unscored: [] as Evaluation['unscored'] };
  const taken = { learning: 0, held_out: 0 };
  for (const one of all) {
    if ((split !== 'all' && one.split !== split) || named?.includes(one) === false) continue;
    const taught = lessons.find((lesson) => isSourceOf(lesson, one));
    const reason = taught ? `the lesson ${taught.id} was drawn from it` : whyUnscored(one);
    if (reason) selected.unscored.push({ id: one.id, reason });
    else if (taken[one.split]++ < (limit ?? Infinity)) selected.cases.push(one);
  }
  return selected;
}

export const describe = ({ settings, prompts, lessons }: Configuration): Described => ({
  model: settings.models.get(GENERAL_PASS) ?? '',
  prompts: Object.keys(prompts),
  lessons: settings.isBaseline ? [] : liveLessons(lessons, new Date()).map(({ id }) => id),
  isBaseline: settings.isBaseline,
});

export const caveatsFor = ({ committed }: Configuration, cases: readonly Case[], { judge }: ReplayPolicy): string[] => [
  judge
    ? `${judge.model.name} judged which findings describe each fault, and a judge can be wrong.`
    : 'A finding on the expected lines does not prove that the reviewer understood the bug. --judge asks a model.',
  ...CAVEATS,
  ...(cases.some((one) => isInferred(one) && !one.confirmation)
    ? ['An inferred case may blame the wrong change. mine --confirm asks a model about each.']
    : []),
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
  const { all, cases, unscored } = await selectCases(opened, options, [configuration]);
  const replayer = new Replayer(opened, all, options);
  const results = await replayer.replay(cases.map((one) => [one, configuration]));
  return {
    configuration: describe(configuration),
    split: options.split,
    ...scoresOf(results),
    spent: replayer.spent,
    cases: results,
    unscored,
    judge: options.judge?.model.name,
    caveats: caveatsFor(configuration, cases, options),
  };
}
