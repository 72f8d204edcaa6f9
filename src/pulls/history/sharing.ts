// What a pull request takes from the rest of the repository, and what it gives to it.
import { randomBytes } from 'node:crypto';
import { distinct, type Fact, type Withdrawal } from '../../domain/facts.ts';
import type { Finding } from '../../domain/finding.ts';
import { dismisses, latestMarkOn, type Mark } from '../../domain/mark.ts';
import type { Revisions } from '../../domain/revisions.ts';
import { ObjectStore } from '../../infra/git/objects.ts';
import { fetchIfServed } from '../../infra/git/remote/fetch-refs.ts';
import { compareText, unique } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import type { PinnedChange, SharedFacts } from '../host.ts';
import { commandIdsIn } from '../read/commands.ts';
import { type Conversation, isSameLogin, readConversation } from '../read/conversation.ts';
import { type Directives, idOf } from '../read/directives.ts';
import type { PullRequestView } from '../read/view.ts';
import { blocks, trackedSoFar } from '../state/tracked.ts';
import { factsIn } from './prior.ts';

const MAX_MARKED_COMMITS = 10;

/** The marks that were made on other pull requests. They count here no further than their writers could have made them here. */
export async function marksFromElsewhere(view: PullRequestView, change: PinnedChange): Promise<Mark[]> {
  const { settings, objects, pin } = change;
  const { host, pull, permissionOf } = view;
  const marks = [...(await view.shared()).marks, ...((await host.adoptMarks?.(change)) ?? [])].filter(
    (mark) => mark.pull !== pull.number && !view.marks.some(({ id }) => id === mark.id),
  );
  const changed = new Set((await objects.changes(pin.mergeBase, pin.head)).map(({ path }) => path));
  // Where the lines do not tell whether a mark fits, the commit that was marked does.
  const commits = unique(marks.filter(({ finding }) => changed.has(finding.path)).map(({ head }) => head));
  await fetchIfServed(host.repository, commits.slice(-MAX_MARKED_COMMITS));

  const isAuthors = (mark: Mark) =>
    (mark.pull !== undefined || mark.isByLogin) && dismisses(mark.outcome) && isSameLogin(mark.by, pull.author);
  if (!marks.some(isAuthors) || settings.pullRequests.authorsMayDismiss) return marks;
  if ((await permissionOf(pull.author)) === 'admin') return marks;
  return marks.map((mark) => (isAuthors(mark) ? { ...mark, minorOnly: true } : mark));
}

/** All that bears on the verdict. `stored` is what this machine adds. */
export async function knownTo(
  view: PullRequestView,
  { marks: own }: Directives,
  stored: SharedFacts,
): Promise<SharedFacts> {
  const facts = distinct([...factsIn(view.conversation), ...(await view.shared()).facts, ...stored.facts]);
  return {
    // On its own pull request, the comment alone says whether a mark stands.
    facts: facts.filter((fact) => fact.kind !== 'withdrawal' || !own.some(({ id }) => id === fact.mark)),
    marks: distinct([...stored.marks, ...(view.marksElsewhere ?? []), ...own]).sort((a, b) => compareText(a.at, b.at)),
  };
}

/** The model findings that are open on the pinned change, whoever found them. */
export async function openAt(
  view: PullRequestView,
  { objects, pin, stored }: PinnedChange,
  directives: Directives,
): Promise<Finding[]> {
  const known = await knownTo(view, directives, { facts: (await stored()).prior.facts, marks: [] });
  const { findingsAt } = await import('../../review/findings/open.ts');
  return findingsAt({ objects, pin, ...known });
}

/** The same from what is shared, for a run that may find the settings or the store broken. */
export async function openBeforePinning(
  view: PullRequestView,
  revisions: Revisions,
  directives: Directives,
): Promise<Finding[]> {
  const known = await knownTo(view, directives, { facts: [], marks: [] });
  const { findingsAt } = await import('../../review/findings/open.ts');
  const objects = new ObjectStore(view.host.repository);
  const pin = { ...revisions, base: revisions.mergeBase };
  return findingsAt({ objects, pin, ...known }).finally(() => objects.close());
}

/** Shares facts as the review learns them. Its blocking findings are also set aside, in case that fails. */
export function sharerOf(view: PullRequestView, marks: Mark[], isGroup: boolean): (facts: Fact[]) => Promise<void> {
  const learned: Fact[] = [];
  const [earlier, review] = [view.unposted?.findings ?? [], randomBytes(6).toString('hex')];
  return async (facts) => {
    const length = learned.push(...facts);
    const open = trackedSoFar(learned).filter(
      (one) => blocks(one) && !dismisses(latestMarkOn(one.finding, marks)?.outcome),
    );
    if (!isGroup && open.length > 0)
      view.unposted = { format: 1, pull: view.pull.number, review, findings: [...earlier, ...open] };
    else if (view.unposted?.review === review) view.unposted = { ...view.unposted, findings: earlier };
    view.hasUnshared = true;
    const isShared = await view.host.shared.add({ facts: [...learned], marks: [] });
    if (learned.length === length) view.hasUnshared = !isShared;
  };
}

export const withdrawalOf = ({ id }: Mark): Withdrawal => ({
  kind: 'withdrawal',
  id: digest('withdrawal', id).slice(0, 16),
  at: new Date().toISOString(),
  mark: id,
});

/** Takes back, for the whole repository, the marks whose commands are no longer on this pull request. */
export async function withdrawDeleted(view: PullRequestView): Promise<void> {
  const { host, pull, logins, signingKey } = view;
  const marks = (await view.shared()).marks.filter((mark) => mark.pull === pull.number);
  const missingFrom = (conversation: Conversation) => {
    const current = new Set(commandIdsIn(conversation).map((id) => idOf({ id }, pull)));
    return marks.filter(({ id }) => !current.has(id));
  };
  if (missingFrom(view.conversation).length === 0) return;
  // Another run may have shared a command that was written since we looked.
  const deleted = missingFrom(await readConversation(host.forge, pull.number, logins, signingKey));
  await host.shared.add({ facts: deleted.map(withdrawalOf), marks: [] });
}
