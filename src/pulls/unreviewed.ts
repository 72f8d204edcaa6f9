// What is left on a head that gets no review.
import { allowOverride, type Override } from '../domain/pull.ts';
import { answerCommands, refuse } from './answers.ts';
import { setUnreviewed } from './check.ts';
import type { Orders } from './orders.ts';
import { dismissAll } from './retire.ts';
import { standingFindings } from './standing.ts';
import type { Visit } from './visit.ts';

export const overrideWithoutReview = (visit: Visit, orders: Orders): Override | undefined =>
  allowOverride(standingFindings(visit, orders).open) ? orders.override?.given : undefined;

/** Returns the override that passes it, if one does. */
export async function leaveUnreviewed(visit: Visit, commit: string, why: string, orders: Orders) {
  const override = overrideWithoutReview(visit, orders);
  await answerCommands(visit, orders, override);
  await setUnreviewed(visit, commit, why, override);
  if (commit === visit.pull.head) await dismissAll(visit, 'approve');
  return override;
}

/** A maintainer who let a fork have a model has not seen its new head. */
export async function leaveOvertaken(visit: Visit, why: string, holdsForks = false): Promise<void> {
  const isHeld = holdsForks && visit.pull.isFork;
  await setUnreviewed(visit, visit.pull.head, why);
  const requests = visit.commands.filter(
    ({ verb, isNew }) => isHeld && isNew && (verb === 'review' || verb === 'full'),
  );
  for (const command of requests)
    await refuse(visit, command, 'The pull request changed during the review. Ask again.');
}
