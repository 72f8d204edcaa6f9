// A review is one note, with its discussions before it. GitLab's API can approve, and cannot request changes.
import * as z from 'zod';
import type { Api } from '../api.ts';
import { type Forge, isTurnedDown, Missing, Refused, type Review, Unauthorized } from '../forge.ts';
import { ifMissing, statusOf } from '../replies.ts';
import type { MergeRequestNotes } from './conversation.ts';
import { readMergeRequest } from './merge-requests.ts';
import { reviewHeader } from './notes.ts';
import { openThreads } from './placing.ts';
import { User } from './shapes.ts';

const Approvals = z.object({ approved_by: z.array(z.object({ user: User })).default([]) });

export function reviews(
  api: Api,
  notes: MergeRequestNotes,
  { self, linkTo }: Pick<Forge, 'self' | 'linkTo'>,
): Pick<Forge, 'reviews' | 'postReview' | 'editReview' | 'dismissReview'> {
  async function approvers(pull: number): Promise<string[]> {
    const approvals = await api.get(`merge_requests/${pull}/approvals`, Approvals).catch(ifMissing);
    return approvals?.approved_by.map(({ user }) => user.username) ?? [];
  }

  /** GitLab answers 401 both to a second approval and to an account that may not approve, and 409 if the head moved. */
  async function approve(pull: number, sha: string): Promise<boolean> {
    try {
      await api.set('POST', `merge_requests/${pull}/approve`, { sha });
      return true;
    } catch (error) {
      if (error instanceof Unauthorized) return (await approvers(pull)).includes(await self());
      if (isTurnedDown(error) || statusOf(error) === 409) return false;
      throw error;
    }
  }

  /** From the note as it is now, since the caller's copy may be older than a dismissal. */
  async function rewrite(pull: number, { id }: Review, changes: Partial<Review>): Promise<void> {
    const now = (await notes.read(pull)).reviews.find((review) => review.id === id);
    if (!now) throw new Missing(`note ${id} of !${pull} has been deleted`);
    const wanted = { ...now, ...changes };
    await notes.edit(pull, id, reviewHeader(wanted) + wanted.body);
  }

  return {
    async reviews(pull) {
      const all = (await notes.read(pull)).reviews;
      if (!all.some(({ stance }) => stance === 'approve')) return all;
      // A push or a person can take an approval away.
      const approving = await approvers(pull);
      return all.map((one) =>
        one.stance === 'approve' ? { ...one, isDismissed: !approving.includes(one.author) } : one,
      );
    },
    async postReview(pull, draft) {
      const { commit, stance, body } = draft;
      if (stance !== 'comment' && (await readMergeRequest(api, pull)).author.username === (await self()))
        throw new Refused('an account gives no verdict on its own merge request');
      // The note comes last, because it is what tells a rerun that the threads are there.
      await openThreads({ api, notes, self, linkTo }, pull, draft);
      const verdict = { commit, stance, isDismissed: false };
      const review = { ...(await notes.add(pull, reviewHeader(verdict) + body)), ...verdict, body };
      // Only now, so that there is no approval which a later run would not know to withdraw.
      if (stance !== 'approve' || (await approve(pull, commit))) return review;
      await rewrite(pull, review, { stance: 'comment' });
      return { ...review, stance: 'comment' };
    },
    editReview: (pull, review, body) => rewrite(pull, review, { body }),
    async dismissReview(pull, review) {
      if (review.stance !== 'approve') return rewrite(pull, review, { isDismissed: true });
      await api.set('POST', `merge_requests/${pull}/unapprove`).catch((error) => {
        if (error instanceof Unauthorized) throw new Refused(`${review.author} may no longer withdraw its approval`);
        ifMissing(error);
      });
    },
  };
}
