import * as z from 'zod';
import { sum } from '../../../util/collections.ts';
import { CannotRun } from '../../../util/errors.ts';
import type { Api } from '../api.ts';
import type { ForgeReply } from '../exchange.ts';
import { byId } from '../fields.ts';
import { type Forge, Missing, Refused, type Review, type ReviewVerdict, type Thread, Unsure } from '../forge.ts';
import { clearPending } from '../github-like/common.ts';
import { commentOf, submittedOf, Written, WrittenReview } from '../github-like/shapes.ts';
import { ifMissing } from '../replies.ts';
import { CodeComment, onLineOf, spread, threadsOf } from './conversations.ts';

// Any other word, GitHub's `APPROVE` too, leaves the review pending without a complaint.
const STATES = { comment: 'COMMENT', request_changes: 'REQUEST_CHANGES', approve: 'APPROVED' };
const VERDICTS = new Map(Object.entries(STATES).map(([stance, state]) => [state, stance as ReviewVerdict]));
const PAGE = 50;
/** A server may be set to send less than is asked for. */
const MIN_PAGE_SIZE = 10;

const Stored = WrittenReview.extend({ dismissed: z.boolean().default(false), comments_count: z.number().default(0) });
type Stored = z.infer<typeof Stored>;

type ReviewPart = 'reviews' | 'postReview' | 'editReview' | 'dismissReview' | 'threads' | 'reply';

export function reviews(
  api: Api,
  self: () => Promise<string>,
  isAdmin: () => Promise<boolean>,
): Pick<Forge, ReviewPart> {
  const stored = async (pull: number) => (await api.list(`pulls/${pull}/reviews`, z.array(Stored))).sort(byId);
  const submitted = async (pull: number) => (await stored(pull)).filter(({ state }) => VERDICTS.has(state));

  async function ourPending(pull: number): Promise<Stored | undefined> {
    const login = await self();
    return (await stored(pull)).find(({ state, user }) => state === 'PENDING' && user.login === login);
  }

  async function threads(pull: number): Promise<Thread[]> {
    const all = await submitted(pull);
    const comments = [];
    for (const { id } of all.filter((review) => review.comments_count > 0)) {
      comments.push(...(await api.get(`pulls/${pull}/reviews/${id}/comments`, z.array(CodeComment))));
    }
    // Comments share one series of ids, so a reply comes after the body of the review that holds it.
    const bodies = new Map(all.map((review) => [review.id, bodyIdOf(review.html_url)]));
    const login = await self();
    // A review of ours that has no body holds a reply.
    const opening = new Set(all.filter(({ user, body }) => user.login === login && body).map(({ id }) => id));
    return threadsOf(
      comments,
      (one) => one.id > (bodies.get(one.pull_request_review_id) ?? Infinity),
      (one) => opening.has(one.pull_request_review_id),
    );
  }

  async function submit(pull: number, request: object): Promise<Stored> {
    // Whatever is pending would be published with it.
    const left = await ourPending(pull);
    if (left) await clearPending(api, pull, left);
    try {
      return await api.add(`pulls/${pull}/reviews`, request, Stored);
    } catch (error) {
      // Comments are stored one by one, and a bad one is a 500. After any other failure Gitea may still be at work.
      const hasStopped =
        error instanceof Refused || (error instanceof Unsure && (error.cause as ForgeReply)?.status === 500);
      const half = hasStopped && (await ourPending(pull));
      if (!half) throw error;
      await api.set('DELETE', `pulls/${pull}/reviews/${half.id}`).catch(ifMissing);
      throw new Refused(error.message);
    }
  }

  return {
    threads,
    async reviews(pull) {
      const all = await submitted(pull);
      const bodies = await currentBodies(api, pull, all);
      return all.map((review) => {
        const { body = review.body, isEdited = false } = bodies.get(bodyIdOf(review.html_url)) ?? {};
        return { ...reviewOf(review), body, isEdited };
      });
    },
    async postReview(pull, { commit, stance, body, comments }) {
      if (stance !== 'comment' && !(await isAdmin())) {
        throw new Refused(`${await self()} is no administrator of the repository, and could never withdraw a verdict`);
      }
      const placed = comments.length > 0 ? spread(comments, await threads(pull)) : [];
      return reviewOf(await submit(pull, { commit_id: commit, event: STATES[stance], body, comments: placed }));
    },
    async reply(pull, thread, body) {
      await api.add(`pulls/${pull}/comments/${thread.comments[0].id}/replies`, { body }, z.unknown()).catch((error) => {
        // Gitea 1.25 has no such call yet.
        if (!(error instanceof Missing)) throw error;
        return submit(pull, { event: STATES.comment, body: '', comments: [onLineOf(thread, body)] });
      });
    },
    async editReview(_, { url }, body) {
      const id = bodyIdOf(url);
      if (id === undefined) throw new CannotRun('the body of that review was deleted, and cannot be edited');
      await api.set('PATCH', `issues/comments/${id}`, { body });
    },
    async dismissReview(pull, { id }, message) {
      // Each dismissal adds a line to the page, and a later verdict may have dismissed this one already.
      if ((await api.get(`pulls/${pull}/reviews/${id}`, Stored)).dismissed) return;
      await api.add(`pulls/${pull}/reviews/${id}/dismissals`, { message, priors: false }, z.unknown());
    },
  };
}

/** A review's body is shown from a comment of its own, which only the review's address names. */
function bodyIdOf(url: string): number | undefined {
  return Number(url.match(/#issuecomment-(\d+)$/)?.[1]) || undefined;
}

/** The list of reviews keeps each body as it was first written. Only the timeline shows an edit. */
async function currentBodies(api: Api, pull: number, all: Stored[]) {
  const wanted = new Set(all.flatMap((review) => bodyIdOf(review.html_url) ?? []));
  const bodies = new Map<number | undefined, { body: string; isEdited: boolean }>();
  // Code comments are taken out after the paging, so an empty page need not be the last.
  let spare = sum(all.map((review) => review.comments_count)) / MIN_PAGE_SIZE + 2;
  for (let page = 1; bodies.size < wanted.size && spare > 0; page++) {
    const events = await api.get(`issues/${pull}/timeline?limit=${PAGE}&page=${page}`, z.array(Written).default([]));
    for (const event of events) if (wanted.has(event.id)) bodies.set(event.id, commentOf(event));
    if (events.length === 0) spare--;
  }
  return bodies;
}

const reviewOf = (review: Stored): Review => ({
  ...submittedOf(review),
  stance: VERDICTS.get(review.state) ?? 'comment',
  isDismissed: review.dismissed,
});
