// What a local repair is measured from, and what earlier reviews and rounds say about it.

import type { Miss } from '../../domain/mark.ts';
import type { Receipt } from '../../domain/receipt.ts';
import type { Revisions } from '../../domain/revisions.ts';
import { commitsBetween } from '../../infra/git/history.ts';
import { pin } from '../../infra/git/pin.ts';
import { defaultBranch, isAncestor, resolveCommit } from '../../infra/git/repository.ts';
import {
  type Baseline,
  escalationAfterFindings,
  escalationAfterGate,
  escalationForAnotherChange,
  openFindingsOf,
  redGatesAt,
  unreviewedNotes,
} from '../../recheck/baseline.ts';
import { compareText } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import type { ReviewContext } from '../review/context.ts';

const MAX_ROUNDS_RECALLED = 200;
const MAX_REVIEWS_RECALLED = 8;

/** A review names its base by commit. Where that was the default branch, the change has merged into it or been rebased on it since. */
export async function reviewAndItsBase(
  { repository, store }: Pick<ReviewContext, 'repository' | 'store'>,
  id: string,
  head = 'HEAD',
): Promise<{ review: Receipt; base: string }> {
  const review = await store.findReceipt(id);
  if (!review) throw new CannotRun(`this repository has no receipt "${id}"`);
  const branch = await defaultBranch(repository);
  if (!branch) return { review, base: review.base };
  const [holdsBase, ...holdsTheChange] = await Promise.all(
    [review.base, review.head, head].map((one) => isAncestor(repository, one, branch)),
  );
  return { review, base: holdsBase && !holdsTheChange.includes(true) ? branch : review.base };
}

/** The reviews by a model of this change, newest first: by its name, by its very code, or by one of its commits. */
async function reviewsOf({ store, name, trees }: ReviewContext, heads: string[]): Promise<Receipt[]> {
  const found = await Promise.all(
    [{ changeName: name.changeName }, { trees }, { heads }].map((query) => store.history(query, MAX_REVIEWS_RECALLED)),
  );
  return found.flat().sort((a, b) => compareText(b.createdAt, a.createdAt));
}

/** Under any name. One with no model counts only where no model has read that code. */
async function latestReviewOf(
  { store, objects }: ReviewContext,
  { mergeBase, head }: Revisions,
): Promise<Receipt | undefined> {
  const trees = (await Promise.all([mergeBase, head].map(objects.treeId))).join('..');
  const [byModel] = await store.history({ trees }, 1);
  return byModel ?? (await store.history({ trees }, 1, { needsModel: false }))[0];
}

/** `from` is the approved revision, or the review that asked for changes. */
export async function baselineAt(context: ReviewContext, from: string | Receipt): Promise<Baseline> {
  const { repository, objects, pinned, store, name } = context;
  const [named, commits, marks, misses, allRounds] = await Promise.all([
    typeof from === 'string' ? pin(repository, { base: pinned.base, head: from }) : from,
    commitsBetween(repository, pinned.mergeBase, pinned.head),
    store.marks(),
    store.misses(),
    store.rechecks.list(MAX_ROUNDS_RECALLED),
  ]);
  const reviews = await reviewsOf(context, [named.head, ...commits]);
  // A review from one of the change's own commits saw only its end, and closed the findings in the rest.
  const isPartial = (mergeBase: string) => commits.has(mergeBase);
  const [latest, latestWhole] = [reviews[0], reviews.find(({ mergeBase }) => !isPartial(mergeBase))];
  // An older receipt must not hide what a later review found.
  const supersedes = (older: Receipt) =>
    latest && latest.createdAt > older.createdAt && (latest.head !== pinned.head || latest.verdict !== 'approve');
  const review = typeof from === 'string' ? undefined : supersedes(from) ? latest : from;
  const approved = review ?? named;
  if (!commits.has(approved.head) && !(await resolveCommit(repository, approved.head)))
    throw new CannotRun(`the head of review ${review?.id} is no longer in the repository: run counterproof review`);

  const rounds = allRounds.filter(({ head, changeName }) => commits.has(head) || changeName === name.changeName);
  const findings = review ? openFindingsOf(review, marks) : [];
  const witnesses = review ? [] : [await latestReviewOf(context, approved), latest, latestWhole];
  const [afterGate] = witnesses.flatMap((one) => escalationAfterGate(approved.head, one, marks, rounds) ?? []);
  const escalation =
    (await escalationForAnotherChange(objects, approved, pinned)) ??
    (review && isPartial(review.mergeBase)
      ? { cause: 'first_review' as const, reason: `review ${review.id} covered only the later commits of this change` }
      : review
        ? escalationAfterFindings(review, findings, rounds)
        : afterGate);
  // An amend or a rebase leaves a report on a commit that is no longer among the change's.
  const isOfThisChange = ({ head, receiptId }: Miss) =>
    commits.has(head) || head === named.head || reviews.some(({ id }) => id === receiptId);
  const notes = unreviewedNotes(rounds, misses.filter(isOfThisChange));
  const { told } = rounds.findLast(({ reviewId }) => latest && reviewId === latest.id) ?? {};
  const notesUnderWay = told && !told.isHeard ? told.notes : [];
  const follows = rounds.filter(({ head }) => commits.has(head) || head === approved.head).map(({ id }) => id);
  const redGates = await redGatesAt(objects, pinned.head, rounds);
  const cleared = rounds.flatMap(({ head, route, obligations }) =>
    route === 'cleared' && head === approved.head ? obligations : [],
  );
  const answered = { now: findings.map(({ key }) => key), before: cleared };
  return { approved, review, findings, answered, escalation, follows, redGates, notes, notesUnderWay };
}
