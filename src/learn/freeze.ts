// Keeps the frozen cases in step with what people have recorded.
import { type Case, nameCase } from '../domain/case.ts';
import { CannotRun } from '../domain/errors.ts';
import { type Mark, type Miss, saysWhatWasMarked } from '../domain/mark.ts';
import type { Receipt } from '../domain/receipt.ts';
import { clip, oneLine } from '../domain/text.ts';
import { lastWriter } from '../git/blame.ts';
import { changesOfEach } from '../git/bulk-diff.ts';
import { shallowEdge } from '../git/fetch.ts';
import { commitsHeld, keepCommits } from '../git/keep.ts';
import { readLog } from '../git/log.ts';
import type { ObjectStore } from '../git/objects.ts';
import { pinTip } from '../git/pin.ts';
import type { Repository } from '../git/repository.ts';
import type { Store } from '../store/store.ts';
import { failureOf } from './judge.ts';
import { casesOfMark } from './marked.ts';

/** Where cases live: their records in the store, and their code in the repository. */
export interface Archive {
  repository: Repository;
  objects: ObjectStore;
  store: Store;
}

/** Every case, after freezing what marks and misses have added and dropping what they took back. */
export async function frozenCases(archive: Archive): Promise<Case[]> {
  const { repository, objects, store } = archive;
  const [before, marks, misses] = await Promise.all([store.learning.cases(), store.marks(), store.misses()]);
  const frozen = new Set(before.map(({ recordId }) => recordId));
  const overruled = new Set(marks.filter(isOverruled).map(({ id }) => id));
  const fresh: Case[] = [];
  for (const mark of marks)
    if (!frozen.has(mark.id) && !overruled.has(mark.id)) fresh.push(...(await casesOfMark(store, mark)));
  for (const miss of misses) if (!frozen.has(miss.id)) fresh.push(...(await casesOfMiss(archive, miss)));

  const standing = [...before.filter(({ recordId }) => !overruled.has(recordId ?? '')), ...fresh];
  const faulty = new Set(standing.filter(({ kind }) => kind === 'regression').map(({ head }) => head));
  const isWithdrawn = ({ kind, head, recordId = '' }: Case) =>
    overruled.has(recordId) || (kind === 'control' && faulty.has(head));
  await store.learning.removeCases(before.filter(isWithdrawn).map(({ id }) => id));
  await store.learning.saveCases([...new Map(fresh.map((one) => [one.id, one])).values()]);
  const cases = await store.learning.cases();
  await keepCommits(
    repository,
    objects,
    cases.map(({ head }) => head),
  );
  return cases;
}

/** Adds the records whose ids are new, such as a pull request's marks, and freezes their cases. */
export async function importOutcomes(
  archive: Archive,
  records: readonly (Mark | Miss)[],
): Promise<{ added: number; cases: Case[] }> {
  let added = 0;
  for (const record of records) added += Number(await archive.store.saveOutcome(record));
  const ids = new Set(records.map(({ id }) => id));
  return { added, cases: (await frozenCases(archive)).filter(({ recordId = '' }) => ids.has(recordId)) };
}

const isOverruled = ({ finding }: Mark, index: number, marks: Mark[]) =>
  marks.some(
    ({ finding: later }, at) =>
      at > index && (later.id === finding.id || (later.key === finding.key && saysWhatWasMarked(finding, later))),
  );

/** The paths that each case's change touches. For a change that this clone lacks, its locations stand in. */
export async function pathsOfEach({ objects }: Archive, cases: readonly Case[]): Promise<string[][]> {
  const changes = await changesOfEach(
    objects,
    cases.map(({ base, head }) => [base, head]),
  );
  return cases.map(
    ({ locations, removed = [] }, index) =>
      changes[index]?.flatMap(({ path, before }) => [path, before?.path ?? path]) ??
      [...locations, ...removed].map(({ path }) => path),
  );
}

async function casesOfMiss(archive: Archive, miss: Miss): Promise<Case[]> {
  const change = await changeWith(archive, miss);
  if (!change) return [];
  const { base, head, place } = change;
  return [
    {
      ...nameCase(head, miss.id),
      kind: 'regression',
      origin: 'miss',
      base,
      title: clip(oneLine(miss.text), 200),
      locations: [place],
      rule: 'named_by_person',
      recordId: miss.id,
      note: miss.text,
    },
  ];
}

/** The change that was under review. For a bug that has already landed, the commit that last wrote its lines. */
async function changeWith({ repository, objects, store }: Archive, miss: Miss) {
  const { head, path, startLine, endLine, receiptId } = miss;
  const place = { path, startLine, endLine };
  if (!(await commitsHeld(objects, [head])).has(head)) return undefined;
  const receipt = receiptId ? await store.findReceipt(receiptId) : undefined;
  if (receipt?.head === head) return { base: receipt.mergeBase, head, place };
  const tip = await pinTip(repository);
  const base = tip && (await repository.git.ask(['merge-base', tip.base, head]));
  if (base && (await objects.changes(base, head)).some((file) => file.path === path)) return { base, head, place };

  const writer = await lastWriter(objects, head, place);
  // Blame gives every older line to the commit at a shallow clone's edge.
  if (!writer || shallowEdge(repository).includes(writer.commit)) return undefined;
  const [commit] = await readLog(repository, [writer.commit], 1);
  return {
    base: commit?.parents[0] ?? repository.emptyTree,
    head: writer.commit,
    place: { path: writer.path, startLine: Math.min(...writer.lines), endLine: Math.max(...writer.lines) },
  };
}

/** Its replay passes once a review of that change finishes. */
export async function freezeFailure({ repository, objects, store }: Archive, receipt: Receipt): Promise<Case> {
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
