// Which earlier reviews a local review builds on.

import { findQuote } from '../domain/citation.ts';
import { compareText, unique } from '../domain/collections.ts';
import { digest } from '../domain/digest.ts';
import { isSameTracked, latestState, type ReviewState, type Tracked, withFindingsOf } from '../domain/state.ts';
import { splitLines } from '../domain/text.ts';
import { branchNamed, commitsBetween } from '../git/history.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Pin } from '../git/pin.ts';
import type { Repository } from '../git/repository.ts';
import { MODES } from '../git/tree.ts';
import type { HistoryEntry, Store } from '../store/store.ts';

/** As many reviews of one change as may run at once without one losing another's findings. */
const MOST_STATES = 8;

export interface ChangeName {
  changeName: string;
  isBranch: boolean;
}

/** Uncommitted work has a history of its own, so that nothing of it reaches a review of the branch. */
export async function nameChange(
  repository: Repository,
  { headName, head }: Pin,
  snapshot?: string,
): Promise<ChangeName> {
  if (snapshot) return { changeName: headName, isBranch: true };
  const branch = await branchNamed(repository, headName);
  return { changeName: branch ?? `commit ${head}`, isBranch: branch !== undefined };
}

export async function priorState(
  store: Store,
  repository: Repository,
  objects: ObjectStore,
  pin: Pin,
  { changeName, isBranch }: ChangeName,
  trees: string,
): Promise<ReviewState> {
  const [named, ancestors] = await Promise.all([
    store.history({ changeName }, MOST_STATES),
    ancestry(store, repository, pin),
  ]);
  const history = named.length === 0 && (!isBranch || changeName.includes(' ')) ? ancestors : named;
  const own = await withNewsFrom(ancestors, history, objects, pin.head);

  // The very same code may have been reviewed under another name: as a commit, a snapshot, or a branch since renamed.
  const twins = await store.history({ trees, exceptOf: changeName }, MOST_STATES);
  const takenIn = new Set([...own.receiptIds, ...[...history, ...twins].flatMap(idsTakenIn)]);
  const findings = twins
    .filter(({ id }) => !takenIn.has(id))
    .reduce((all, { state }) => withFindingsOf(all, state.findings, trees.split('..')[1]), own.findings);
  const ofTheseTrees = history.filter(({ state: { ledger } }) => `${ledger?.baseTree}..${ledger?.headTree}` === trees);
  const start = [...twins, ...ofTheseTrees]
    .sort((a, b) => compareText(b.createdAt, a.createdAt))
    .find((twin) => twin === history[0] || isBetterStart(twin, history[0], own));
  return {
    ledger: (start?.state ?? own).ledger,
    findings,
    receiptIds: unique([...own.receiptIds, ...twins.map(({ id }) => id)]),
  };
}

/** What has since been found in one of the change's commits, under another name, is open here too if its code still stands. */
async function withNewsFrom(
  ancestors: HistoryEntry[],
  history: HistoryEntry[],
  objects: ObjectStore,
  head: string,
): Promise<ReviewState> {
  const own = latestState(history);
  const news =
    history === ancestors ? [] : ancestors.filter(({ createdAt }) => createdAt > (history[0]?.createdAt ?? ''));
  const open: Tracked[] = [];
  for (const one of latestState(news).findings.filter(({ closed }) => !closed)) {
    const { path, quote, side } = one.finding;
    const entry = (await objects.entries(head)).get(path);
    const lines =
      entry && entry.mode !== MODES.submodule ? splitLines((await objects.blob(entry.id)).bytes.toString()) : [];
    if (side === 'base' || entry?.id === one.blob || findQuote(lines, quote).length > 0) open.push(one);
  }
  return { ...own, findings: withFindingsOf(own.findings, open) };
}

const idsTakenIn = ({ id, state }: HistoryEntry) => state.receiptIds.filter((other) => other !== id);

/** A bare commit or a first snapshot goes on from the reviews of the commits that it builds on, nearest first. */
async function ancestry(store: Store, repository: Repository, { mergeBase, head }: Pin): Promise<HistoryEntry[]> {
  const entries: HistoryEntry[] = [];
  for (const commit of await store.reviewedAmong([...(await commitsBetween(repository, mergeBase, head))])) {
    entries.push(...(await store.history({ heads: [commit] }, MOST_STATES - entries.length)));
    // A review of the first release has no ledger, and replaced those before it.
    if (entries.length === MOST_STATES || !entries.at(-1)?.state.ledger) break;
  }
  return entries;
}

/** A finding that the twin never had open needs a model to say whether it is fixed, and so a reading. */
function isBetterStart(twin: HistoryEntry, latest: HistoryEntry | undefined, own: ReviewState): boolean {
  if (!latest) return true;
  const { ledger, findings } = twin.state;
  const isAsGood =
    ledger && digest(ledger.setup) === digest(own.ledger?.setup ?? {}) && !ledger.files.some(({ owed }) => owed);
  return (
    (twin.createdAt > latest.createdAt || isAsGood === true) &&
    own.findings.every((one) => one.closed || findings.some((other) => !other.closed && isSameTracked(one, other)))
  );
}
