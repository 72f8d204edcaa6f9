// What a conversation takes to be open, with no review.
import { withConcessions } from '../../domain/conversation.ts';
import { type Finding, isFromModel, isRemark } from '../../domain/finding.ts';
import { CannotRun } from '../../util/errors.ts';
import { currentFindings } from '../history/current-findings.ts';
import { findingsOf } from '../history/prior.ts';
import { knownTo, marksFromElsewhere, openAt } from '../history/sharing.ts';
import type { PinnedChange, RepairOrder } from '../host.ts';
import { type Directives, directivesOf } from '../read/directives.ts';
import { fetchPull, nameOf } from '../read/pinning.ts';
import { concessionsIn, isSummaryCurrent, type PullRequestView } from '../read/view.ts';
import { isFindingFact } from '../state/tracked.ts';

export async function withPinnedPull<T>(
  view: PullRequestView,
  work: (change: PinnedChange, directives: Directives) => Promise<T>,
): Promise<T> {
  const { host, pull, conversation, commands, marks } = view;
  const revisions = await fetchPull(host.repository, pull, { conversation });
  return host.withChange(revisions, nameOf(pull), async (change) => {
    view.marksElsewhere = await marksFromElsewhere(view, change);
    const context = { pull, conversation, marks, mergeBase: revisions.mergeBase, ...change.settings.pullRequests };
    return work(change, directivesOf(commands, context));
  });
}

/** Without those that were conceded, and those whose repair recheck has cleared. */
export function stillOpen(view: PullRequestView, findings: Finding[]): Finding[] {
  const round = isSummaryCurrent(view) ? view.conversation.summary?.record.rounds.at(-1) : undefined;
  const cleared = round?.route === 'cleared' ? round.obligations : [];
  return withConcessions({ findings, dismissed: [] }, concessionsIn(view)).findings.filter(
    ({ key }) => !cleared.includes(key),
  );
}

/** For the findings whose keys start so, or else for all that are defects. */
export async function repairOrderFor(
  view: PullRequestView,
  change: PinnedChange,
  directives: Directives,
  keys: string[],
): Promise<RepairOrder> {
  const { conversation, pull, host } = view;
  const posted = currentFindings(view, directives);
  const automatic = isSummaryCurrent(view) ? posted.open.filter((one) => !isFromModel(one)) : [];
  const open = stillOpen(view, [...(await openAt(view, change, directives)), ...automatic]);
  const named = keys.map((start) => {
    const [one, other] = open.filter(({ key }) => key.startsWith(start));
    if (!one || other) throw new CannotRun(`${start} is not the key of one open finding`);
    return one;
  });
  const findings = open.filter((one) => (keys.length > 0 ? named.includes(one) : !isRemark(one)));
  const { prior } = await change.stored();
  const id = conversation.summary?.record.review.id ?? prior.receiptIds[0];
  if (findings.length === 0 || !id)
    throw new CannotRun(`${host.forge.referenceTo(pull.number)} has ${id ? 'no open finding' : 'had no review'}`);

  const isOpen = ({ finding }: { finding: Finding }) => open.some(({ key }) => key === finding.key);
  const known = (await knownTo(view, directives, { facts: [], marks: [] })).facts.filter(isFindingFact);
  const tracked = findingsOf(conversation)
    .filter(isOpen)
    .flatMap(({ facts }) => facts.filter(isFindingFact));
  return {
    findings,
    review: { id, head: conversation.summary?.record.review.head ?? pull.head, findings: open },
    // They may be unsigned, and to be the same as another finding is to share its closures and its marks.
    facts: [...known.filter(isOpen), ...tracked].map((fact) => ({ ...fact, sameAs: undefined })),
    dismissed: posted.marked.map(({ key }) => key),
  };
}
