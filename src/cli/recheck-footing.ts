// What a local repair is measured from, and what earlier reviews and rounds say about it.
import { CannotRun } from '../domain/errors.ts';
import type { Finding } from '../domain/finding.ts';
import type { Receipt } from '../domain/receipt.ts';
import type { Revisions } from '../domain/state.ts';
import { commitsBetween } from '../git/history.ts';
import { pin } from '../git/pin.ts';
import { defaultBranch, isAncestor, openRepository, resolveCommit } from '../git/repository.ts';
import { barAfterFindings, barAfterGate, openFindingsOf } from '../recheck/footing.ts';
import { afterTwoReturns, type Bar } from '../recheck/ladder.ts';
import { openLocalStore } from '../store/sqlite.ts';
import type { Desk } from './desk.ts';

const MOST_ROUNDS_RECALLED = 200;

export interface Footing {
  approved: Revisions;
  /** The review whose findings the repair answers. */
  review?: Receipt;
  findings: Finding[];
  bar?: Bar;
  /** The earlier rounds that the head builds on. */
  follows: string[];
}

/** A review names its base by commit. Where that was the default branch, the change has merged into it or been rebased on it since. */
export async function reviewAndItsBase(
  folder: string,
  id: string,
  head = 'HEAD',
): Promise<{ review: Receipt; base: string }> {
  const repository = await openRepository(folder);
  const store = await openLocalStore(repository.commonDir);
  const review = await store.findReceipt(id).finally(() => store.close());
  if (!review) throw new CannotRun(`this repository has no receipt "${id}"`);
  const branch = await defaultBranch(repository);
  if (!branch) return { review, base: review.base };
  const [holdsBase, ...holdsTheChange] = await Promise.all(
    [review.base, review.head, head].map((one) => isAncestor(repository, one, branch)),
  );
  return { review, base: holdsBase && !holdsTheChange.includes(true) ? branch : review.base };
}

/** The latest review by a model of one of the change's commits. */
async function latestReviewAmong({ store }: Desk, heads: string[]): Promise<Receipt | undefined> {
  const [entry] = await store.history({ heads }, 1);
  return entry && store.findReceipt(entry.id);
}

/** `from` is the approved revision, or the review that asked for changes. */
export async function footingAt(desk: Desk, from: string | Receipt): Promise<Footing> {
  const { repository, pinned, store, name } = desk;
  const [commits, marks, rounds] = await Promise.all([
    commitsBetween(repository, pinned.mergeBase, pinned.head),
    store.marks(),
    store.rechecks.list(MOST_ROUNDS_RECALLED),
  ]);
  const following = (approved: string) =>
    rounds
      .filter(({ head, changeName }) => commits.has(head) || (head === approved && changeName === name.changeName))
      .map(({ id }) => id);

  if (typeof from === 'string') {
    const { head, mergeBase } = await pin(repository, { base: pinned.base, head: from });
    const latest = await latestReviewAmong(desk, [head, ...commits]);
    // The findings of a review before the approved head are settled by the caller's word.
    const isSince = latest && (latest.head === head || !(await isAncestor(repository, latest.head, head)));
    const bar = isSince ? barAfterGate(latest, openFindingsOf(latest, marks)) : undefined;
    return { approved: { head, mergeBase }, findings: [], bar, follows: following(head) };
  }

  // An older receipt must not hide what a later review found.
  const latest = await latestReviewAmong(desk, [from.head, ...commits]);
  const isSuperseded =
    latest && latest.createdAt > from.createdAt && (latest.head !== pinned.head || latest.verdict !== 'approve');
  const review = isSuperseded ? latest : from;
  if (!(await resolveCommit(repository, review.head)))
    throw new CannotRun(`the head of review ${review.id} is no longer in the repository: run counterproof review`);
  const findings = openFindingsOf(review, marks);
  const bar =
    barAfterFindings(review, findings) ??
    afterTwoReturns(rounds.filter(({ standsOn }) => standsOn === review.id).reverse());
  return { approved: review, review, findings, bar, follows: following(review.head) };
}
