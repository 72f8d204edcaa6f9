// Writes that come through a 5xx or a lost answer with no twin.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Forbidden,
  type Forge,
  type ForgeComment,
  isTurnedDown,
  Refused,
  type Review,
  type ReviewDraft,
  type ReviewVerdict,
  Unsure,
} from '../../infra/forge/forge.ts';
import { messageOf } from '../../util/errors.ts';

const PAUSES_MS = [500, 3000];
/** Up to this many comments, each is left out in turn to find the one that is refused. */
const MAX_LEFT_OUT_IN_TURN = 8;

/** `find` looks whether an unanswered write was stored. One that may safely be repeated needs none. */
export async function persist<T>(write: () => Promise<T>, find?: () => Promise<T | undefined>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      const pause = PAUSES_MS[attempt];
      if (!(error instanceof Unsure)) throw error;
      await sleep(pause ?? 0);
      const found = await find?.();
      if (found !== undefined) return found;
      if (pause === undefined) throw error;
    }
  }
}

/** A plain comment. `hidden` is its marker, which tells it from any other. */
export const sendComment = (forge: Forge, pull: number, words: string, hidden: string): Promise<ForgeComment> =>
  persist(
    () => forge.comment(pull, `${words}\n\n${hidden}`),
    async () => (await forge.comments(pull)).find(({ body }) => body.includes(hidden)),
  );

/** A refusal does not say whether it is for the stance, or for which comment. The last try gives up both. */
function triesOf<T>(stance: ReviewVerdict, comments: T[]): [ReviewVerdict, T[]][] {
  const half = Math.ceil(comments.length / 2);
  const fewer =
    comments.length <= MAX_LEFT_OUT_IN_TURN
      ? comments.map((_, at) => comments.toSpliced(at, 1)).reverse()
      : [comments.slice(0, half), comments.slice(half)];
  const subsets = [...fewer.filter(({ length }) => length > 0), ...(comments.length > 0 ? [[]] : [])];
  const tries = subsets.map((some): [ReviewVerdict, T[]] => [stance, some]);
  if (stance === 'comment') return [[stance, comments], ...tries];
  return [[stance, comments], ['comment', comments], ...tries, ['comment', []]];
}

/** Posts one review with as much as the forge takes. `draftOf` puts what is left out into the body. */
export async function sendReview<T>(
  forge: Forge,
  pull: number,
  wanted: { stance: ReviewVerdict; comments: T[] },
  draftOf: (stance: ReviewVerdict, comments: T[]) => ReviewDraft,
  isIt: (review: Review) => boolean,
): Promise<Review> {
  let refusal: unknown;
  for (const [stance, comments] of triesOf(wanted.stance, wanted.comments)) {
    try {
      return await persist(
        () => forge.postReview(pull, draftOf(stance, comments)),
        async () => (await forge.reviews(pull)).findLast(isIt),
      );
    } catch (error) {
      if (!(error instanceof Refused || (error instanceof Forbidden && stance === 'approve'))) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

/** For tidying, which the verdict does not depend on. Returns why the forge would not. */
export async function ifAllowed(write: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await persist(write);
    return undefined;
  } catch (error) {
    if (isTurnedDown(error)) return messageOf(error);
    throw error;
  }
}
