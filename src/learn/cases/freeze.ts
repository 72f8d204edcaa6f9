// Keeps the frozen cases in step with what people have recorded.

import { type Case, nameCase, placesIn, withTwins } from '../../domain/case.ts';
import { isDrawnFrom } from '../../domain/lesson.ts';
import type { Mark, Miss } from '../../domain/mark.ts';
import type { Receipt } from '../../domain/receipt.ts';
import { changesOfEach } from '../../infra/git/bulk-diff.ts';
import { keepCommits } from '../../infra/git/keep.ts';
import { compareText } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import { failureOf } from '../evaluation/score-case.ts';
import type { OpenRepository } from '../open-repository.ts';
import { casesOfMark, isOverruled } from './marked.ts';
import { casesOfMiss } from './missed.ts';
import { oneOfEachBug, sortIntoBugs } from './twins.ts';

/** A case for each bug, after freezing what marks and misses have added and dropping what they took back. */
export async function frozenCases(opened: OpenRepository): Promise<Case[]> {
  const { repository, objects, store } = opened;
  const [before, marks, misses] = await Promise.all([store.learning.cases(), store.marks(), store.misses()]);
  const frozen = new Set(before.map(({ recordId }) => recordId));
  const overruled = new Set(marks.filter(isOverruled).map(({ id }) => id));
  const records = [...marks, ...misses].sort((a, b) => compareText(a.at, b.at));
  const fresh: Case[] = [];
  for (const record of records.filter(({ id }) => !frozen.has(id) && !overruled.has(id)))
    fresh.push(
      ...(await (record.outcome === 'missed' ? casesOfMiss(opened, record) : casesOfMark(store, record, marks))),
    );

  const label = [...before.filter(({ recordId }) => !overruled.has(recordId ?? '')), ...fresh];
  const faulty = new Set(label.filter(({ kind }) => kind === 'regression').map(({ head }) => head));
  const isWithdrawn = ({ kind, head, recordId = '' }: Case) =>
    overruled.has(recordId) || (kind === 'control' && faulty.has(head));
  await store.learning.removeCases(before.filter(isWithdrawn).map(({ id }) => id));
  const kept = label.filter((one) => !isWithdrawn(one));
  await store.learning.saveCases(await sortIntoBugs(objects, kept));
  const cases = await store.learning.cases();
  await keepCommits(
    repository,
    objects,
    cases.map(({ head }) => head),
  );
  const proposals = await store.learning.proposals();
  return oneOfEachBug(cases, records).map((one) =>
    proposals.some((lesson) => isDrawnFrom(lesson, one)) ? inLearningSet(one) : one,
  );
}

/** A change that a lesson was drawn from can no longer test one, so it leaves the held-out set with all its cases. */
const inLearningSet = (one: Case): Case => ({
  ...one,
  split: 'learning',
  ...(one.twins && { twins: one.twins.map(inLearningSet) }),
});

/** Adds the records whose ids are new, such as a pull request's marks, and freezes their cases. */
export async function importOutcomes(
  opened: OpenRepository,
  records: readonly (Mark | Miss)[],
): Promise<{ added: number; cases: Case[] }> {
  let added = 0;
  for (const record of records) added += Number(await opened.store.saveOutcome(record));
  const ids = new Set(records.map(({ id }) => id));
  const isOfRecords = (one: Case) => withTwins(one).some(({ recordId = '' }) => ids.has(recordId));
  return { added, cases: (await frozenCases(opened)).filter(isOfRecords) };
}

/** The paths that each case's change touches. For a change that this clone lacks, its locations stand in. */
export async function pathsOfEach({ objects }: OpenRepository, cases: readonly Case[]): Promise<string[][]> {
  const changes = await changesOfEach(
    objects,
    cases.map(({ base, head }) => [base, head]),
  );
  return cases.map(
    (one, index) =>
      changes[index]?.flatMap(({ path, before }) => [path, before?.path ?? path]) ??
      placesIn(one).map(({ path }) => path),
  );
}

/** Its replay passes once a review of that change finishes. */
export async function freezeFailure({ repository, objects, store }: OpenRepository, receipt: Receipt): Promise<Case> {
  const { id, mergeBase, head, model } = receipt;
  const failure = model === null ? undefined : failureOf(receipt);
  if (!failure) throw new CannotRun(`no model failed in review ${id}. To freeze what it got wrong, use mark or missed`);
  if (!(await objects.holds(head))) throw new CannotRun(`git no longer has the head of review ${id}`);
  const frozen: Case = {
    ...nameCase(head, `failure from ${mergeBase}`),
    kind: 'failed_review',
    origin: 'receipt',
    base: mergeBase,
    title: clip(oneLine(failure), 200),
    locations: [],
    recordId: id,
  };
  await keepCommits(repository, objects, [head]);
  await store.learning.saveCases([frozen]);
  return frozen;
}
