// What a run that fails leaves on the pull request.
import { type Override, outcomeOf } from '../domain/pull.ts';
import { answerCommands, putOff } from './answers.ts';
import { tellUnposted, tellUnshared } from './asides.ts';
import { setUnreviewed } from './check.ts';
import type { Judged } from './judge.ts';
import type { Orders } from './orders.ts';
import { leaveUnreviewed, overrideWithoutReview } from './unreviewed.ts';
import type { Visit } from './visit.ts';

/** How far a run has come. */
export interface Attempt {
  /** The head, or a merge group's. */
  commit: string;
  /** The verdict that is up for it stays true without this run. */
  isSettled: boolean;
  orders: Orders;
  judged?: Judged;
}

/** The first error is the one to report. */
const ignore = () => {};

/** Returns the override that passes the commit all the same, if one does. */
export async function leaveFailed(visit: Visit, attempt: Attempt, why: string): Promise<Override | undefined> {
  const { commit, isSettled, orders, judged } = attempt;
  if (judged) return leaveUnposted(visit, attempt, judged, why).then(() => undefined);
  await tellUnshared(visit).catch(ignore);
  const override = overrideWithoutReview(visit, commit, orders);
  if (override) await leaveUnreviewed(visit, commit, why, orders);
  else await (isSettled ? answerCommands(visit, orders) : leaveUnreviewed(visit, commit, why, orders)).catch(ignore);
  await putOff(visit, waitingIn(visit, orders), why).catch(ignore);
  return override;
}

const waitingIn = ({ commands }: Visit, { refused }: Orders) =>
  commands.filter((one) => one.verb !== 'override' && !refused.some(({ command }) => command === one));

async function leaveUnposted(visit: Visit, { commit, isSettled, orders }: Attempt, judged: Judged, why: string) {
  const { pull, conversation } = visit;
  const isAsItWas = isSettled && outcomeOf(judged.judgement) === conversation.summary?.record.outcome;
  if (!isAsItWas && !visit.hasSetVerdict) await setUnreviewed(visit, commit, why).catch(ignore);
  if (visit.hasPosted || commit !== pull.head) return;
  await tellUnposted(visit).catch(ignore);
  // The answer ties a request to this head.
  if (pull.isFork) await putOff(visit, waitingIn(visit, orders), why).catch(ignore);
}
