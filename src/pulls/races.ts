// A review takes minutes, in which the pull request may move and another run may post.
import type { Review } from '../infra/forge/forge.ts';
import type { Pin } from '../infra/git/pin.ts';
import { isOwn, readConversation } from './read/conversation.ts';
import { fetchPull } from './read/pinning.ts';
import type { PullRequestView } from './read/view.ts';

export async function lookAgain(
  view: PullRequestView,
  pinned: Pin,
): Promise<{ moved?: 'head' | 'base'; isRaced?: boolean }> {
  const { host, pull, logins, signingKey } = view;
  const [now, conversation] = await Promise.all([
    host.forge.pull(pull.number),
    readConversation(host.forge, pull.number, logins, signingKey),
  ]);
  if (now.head !== pull.head) return { moved: 'head' };
  if (now.baseBranch !== pull.baseBranch) return { moved: 'base' };
  // A base that was pushed over can put more into the diff.
  const { mergeBase } = await fetchPull(host.repository, pull, { pinned });
  if (mergeBase !== pinned.mergeBase) return { moved: 'base' };
  return { isRaced: conversation.summary?.record.posting !== view.conversation.summary?.record.posting };
}

/** Two runs can both find the way clear. Afterwards each sees the other's review. */
export async function sawAnotherRun(
  { host, pull, logins, conversation }: PullRequestView,
  posted: Review,
): Promise<boolean> {
  const known = new Set([posted, ...conversation.reviews].map(({ id }) => id));
  return (await host.forge.reviews(pull.number)).some((review) => isOwn(review, logins) && !known.has(review.id));
}
