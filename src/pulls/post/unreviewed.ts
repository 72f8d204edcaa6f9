// What is left on a head that gets no review.
import { allowOverride, type Override } from '../../domain/pull.ts';
import { emptiedNote } from '../../report/pulls/summary.ts';
import { currentFindings } from '../history/current-findings.ts';
import { queuedFindingsOf } from '../history/prior.ts';
import type { Directives } from '../read/directives.ts';
import type { PullRequestView } from '../read/view.ts';
import { amendSummary } from './amend.ts';
import { answerCommands, refuse } from './answers.ts';
import { setUnreviewed } from './check.ts';
import { dismissAll } from './retire.ts';
import { closeThreads } from './threads.ts';
import { commentOnUnshared } from './unposted.ts';

export function overrideWithoutReview(
  view: PullRequestView,
  commit: string,
  directives: Directives,
): Override | undefined {
  const { pull, conversation, unposted, alsoOpen = [] } = view;
  const also = commit === pull.head ? unposted?.findings : queuedFindingsOf(conversation, pull.head);
  const { open } = currentFindings(view, directives, also);
  return allowOverride([...open, ...alsoOpen]) ? directives.override?.given : undefined;
}

/** Returns the override that passes it, if one does. */
export async function leaveUnreviewed(view: PullRequestView, commit: string, why: string, directives: Directives) {
  const override = overrideWithoutReview(view, commit, directives);
  // Whichever write fails, the check passes on no override that is not on record.
  if (!override) await setUnreviewed(view, commit, why);
  await answerCommands(view, directives, override);
  if (override) await setUnreviewed(view, commit, why, override);
  if (commit === view.pull.head) await dismissAll(view, 'approve');
  if (view.isAdvisory) await dismissAll(view, 'request_changes');
  return override;
}

/** For a head that changes nothing. It does not pass, since another pull request may have the same head. */
export async function withdrawFindings(view: PullRequestView): Promise<void> {
  await dismissAll(view, 'request_changes');
  await closeThreads(view);
  await amendSummary(view, { stance: 'comment' }, emptiedNote(view.pull.head));
}

/** A maintainer who let a fork have a model has not seen its new head. */
export async function leaveOvertaken(view: PullRequestView, why: string, holdsForks = false): Promise<void> {
  const isHeld = holdsForks && view.pull.isFork;
  await commentOnUnshared(view);
  await setUnreviewed(view, view.pull.head, why);
  const requests = view.commands.filter(({ verb, isNew }) => isHeld && isNew && (verb === 'review' || verb === 'full'));
  for (const command of requests) await refuse(view, command, 'The pull request changed during the review. Ask again.');
}
