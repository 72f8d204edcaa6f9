// Which earlier reviews a local review builds on.
import { latestState, type ReviewState } from '../domain/state.ts';
import { branchNamed, commitsBetween } from '../git/history.ts';
import type { Pin } from '../git/pin.ts';
import type { Repository } from '../git/repository.ts';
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
  pin: Pin,
  { changeName, isBranch }: ChangeName,
  trees: string,
): Promise<ReviewState> {
  let history = await store.history({ changeName }, MOST_STATES);
  // A bare commit or a first snapshot goes on from the latest review of a commit that it builds on.
  if (history.length === 0 && (!isBranch || changeName.includes(' '))) {
    history = await store.history({ heads: [...(await commitsBetween(repository, pin.mergeBase, pin.head))] }, 1);
  }
  const own = latestState(history);
  const [twin] = await store.history({ trees }, 1);
  return twin && isBetterStart(twin, history[0], own)
    ? { ...twin.state, receiptIds: [twin.id, ...own.receiptIds] }
    : own;
}

/** The very same code may have been reviewed since, under another name: as a snapshot, or before a branch was renamed. */
const isBetterStart = (twin: HistoryEntry, latest: HistoryEntry | undefined, own: ReviewState) =>
  !latest || (twin.createdAt > latest.createdAt && own.findings.every(({ closed }) => closed));
