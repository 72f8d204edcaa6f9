// What is left on a head that gets no review.
import { allowOverride, type Override } from '../domain/pull.ts';
import { emptiedNote } from '../report/pull-summary.ts';
import { amendSummary } from './amend.ts';
import { answerCommands, refuse } from './answers.ts';
import { tellUnshared } from './asides.ts';
import { setUnreviewed } from './check.ts';
import type { Orders } from './orders.ts';
import { queuedFindingsOf } from './prior.ts';
import { dismissAll } from './retire.ts';
import { standingFindings } from './standing.ts';
import { closeThreads } from './threads.ts';
import type { Visit } from './visit.ts';

export function overrideWithoutReview(visit: Visit, commit: string, orders: Orders): Override | undefined {
  const { pull, conversation, aside, alsoOpen = [] } = visit;
  const also = commit === pull.head ? aside?.findings : queuedFindingsOf(conversation, pull.head);
  const { open } = standingFindings(visit, orders, also);
  return allowOverride([...open, ...alsoOpen]) ? orders.override?.given : undefined;
}

/** Returns the override that passes it, if one does. */
export async function leaveUnreviewed(visit: Visit, commit: string, why: string, orders: Orders) {
  const override = overrideWithoutReview(visit, commit, orders);
  // Whichever write fails, the check passes on no override that is not on record.
  if (!override) await setUnreviewed(visit, commit, why);
  await answerCommands(visit, orders, override);
  if (override) await setUnreviewed(visit, commit, why, override);
  if (commit === visit.pull.head) await dismissAll(visit, 'approve');
  return override;
}

/** For a head that changes nothing. It does not pass, since another pull request may have the same head. */
export async function withdrawFindings(visit: Visit): Promise<void> {
  await dismissAll(visit, 'request_changes');
  await closeThreads(visit);
  await amendSummary(visit, { stance: 'comment' }, emptiedNote(visit.pull.head));
}

/** A maintainer who let a fork have a model has not seen its new head. */
export async function leaveOvertaken(visit: Visit, why: string, holdsForks = false): Promise<void> {
  const isHeld = holdsForks && visit.pull.isFork;
  await tellUnshared(visit);
  await setUnreviewed(visit, visit.pull.head, why);
  const requests = visit.commands.filter(
    ({ verb, isNew }) => isHeld && isNew && (verb === 'review' || verb === 'full'),
  );
  for (const command of requests)
    await refuse(visit, command, 'The pull request changed during the review. Ask again.');
}
