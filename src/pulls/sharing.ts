// What a pull request takes from the rest of the repository, and what it gives to it.
import { randomBytes } from 'node:crypto';
import { compareText, unique } from '../domain/collections.ts';
import { digest } from '../domain/digest.ts';
import { distinct, type Fact, type Withdrawal } from '../domain/facts.ts';
import type { Finding } from '../domain/finding.ts';
import { dismisses, latestMarkOn, type Mark } from '../domain/mark.ts';
import type { Revisions } from '../domain/revisions.ts';
import { fetchIfServed } from '../git/fetch-refs.ts';
import { ObjectStore } from '../git/objects.ts';
import { commandIdsIn } from './commands.ts';
import { type Conversation, isSameLogin, readConversation } from './conversation.ts';
import type { Bench, Known } from './host.ts';
import { idOf, type Orders } from './orders.ts';
import { factsIn } from './prior.ts';
import { blocks, trackedSoFar } from './tracked.ts';
import type { Visit } from './visit.ts';

const MOST_MARKED_COMMITS = 10;

/** The marks that were made on other pull requests. They count here no further than their writers could have made them here. */
export async function marksFromElsewhere(visit: Visit, bench: Bench): Promise<Mark[]> {
  const { settings, objects, pin } = bench;
  const { host, pull, permissionOf } = visit;
  const marks = [...(await visit.shared()).marks, ...((await host.adoptMarks?.(bench)) ?? [])].filter(
    (mark) => mark.pull !== pull.number && !visit.marks.some(({ id }) => id === mark.id),
  );
  const changed = new Set((await objects.changes(pin.mergeBase, pin.head)).map(({ path }) => path));
  // Where the lines do not tell whether a mark fits, the commit that was marked does.
  const commits = unique(marks.filter(({ finding }) => changed.has(finding.path)).map(({ head }) => head));
  await fetchIfServed(host.repository, commits.slice(-MOST_MARKED_COMMITS));

  const isAuthors = (mark: Mark) =>
    mark.pull !== undefined && dismisses(mark.outcome) && isSameLogin(mark.by, pull.author);
  if (!marks.some(isAuthors) || settings.pullRequests.authorsMayDismiss) return marks;
  if ((await permissionOf(pull.author)) === 'admin') return marks;
  return marks.map((mark) => (isAuthors(mark) ? { ...mark, minorOnly: true } : mark));
}

/** All that bears on the verdict. `stored` is what this machine adds. */
export async function knownTo(visit: Visit, { marks: own }: Orders, stored: Known): Promise<Known> {
  const facts = distinct([...factsIn(visit.conversation), ...(await visit.shared()).facts, ...stored.facts]);
  return {
    // On its own pull request, the comment alone says whether a mark stands.
    facts: facts.filter((fact) => fact.kind !== 'withdrawal' || !own.some(({ id }) => id === fact.mark)),
    marks: distinct([...stored.marks, ...(visit.marksElsewhere ?? []), ...own]).sort((a, b) => compareText(a.at, b.at)),
  };
}

/** The model findings that are open on the pinned change, whoever found them. */
export async function openAt(visit: Visit, { objects, pin, stored }: Bench, orders: Orders): Promise<Finding[]> {
  const known = await knownTo(visit, orders, { facts: (await stored()).prior.facts, marks: [] });
  const { findingsAt } = await import('../review/findings/open.ts');
  return findingsAt({ objects, pin, ...known });
}

/** The same from what is shared, for a run that may find the settings or the store broken. */
export async function openBeforeBench(visit: Visit, revisions: Revisions, orders: Orders): Promise<Finding[]> {
  const known = await knownTo(visit, orders, { facts: [], marks: [] });
  const { findingsAt } = await import('../review/findings/open.ts');
  const objects = new ObjectStore(visit.host.repository);
  const pin = { ...revisions, base: revisions.mergeBase };
  return findingsAt({ objects, pin, ...known }).finally(() => objects.close());
}

/** Shares facts as the review learns them. Its blocking findings are also set aside, in case that fails. */
export function sharerOf(visit: Visit, marks: Mark[], isGroup: boolean): (facts: Fact[]) => Promise<void> {
  const learned: Fact[] = [];
  const [earlier, review] = [visit.aside?.findings ?? [], randomBytes(6).toString('hex')];
  return async (facts) => {
    const length = learned.push(...facts);
    const open = trackedSoFar(learned).filter(
      (one) => blocks(one) && !dismisses(latestMarkOn(one.finding, marks)?.outcome),
    );
    if (!isGroup && open.length > 0)
      visit.aside = { format: 1, pull: visit.pull.number, review, findings: [...earlier, ...open] };
    else if (visit.aside?.review === review) visit.aside = { ...visit.aside, findings: earlier };
    visit.hasUnshared = true;
    const isShared = await visit.host.shared.add({ facts: [...learned], marks: [] });
    if (learned.length === length) visit.hasUnshared = !isShared;
  };
}

export const withdrawalOf = ({ id }: Mark): Withdrawal => ({
  kind: 'withdrawal',
  id: digest('withdrawal', id).slice(0, 16),
  at: new Date().toISOString(),
  mark: id,
});

/** Takes back, for the whole repository, the marks whose commands are no longer on this pull request. */
export async function withdrawDeleted(visit: Visit): Promise<void> {
  const { host, pull, logins, seal } = visit;
  const marks = (await visit.shared()).marks.filter((mark) => mark.pull === pull.number);
  const missingFrom = (conversation: Conversation) => {
    const standing = new Set(commandIdsIn(conversation).map((id) => idOf({ id }, pull)));
    return marks.filter(({ id }) => !standing.has(id));
  };
  if (missingFrom(visit.conversation).length === 0) return;
  // Another run may have shared a command that was written since we looked.
  const deleted = missingFrom(await readConversation(host.forge, pull.number, logins, seal));
  await host.shared.add({ facts: deleted.map(withdrawalOf), marks: [] });
}
