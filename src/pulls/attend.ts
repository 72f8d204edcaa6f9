// Answers a pull request: look, fetch, judge, look again, publish.
import { messageOf } from '../domain/errors.ts';
import type { Override } from '../domain/pull.ts';
import { maskText } from '../secrets/mask.ts';
import { answerCommands } from './answers.ts';
import { setRunning, setUnreviewed, setVerdict } from './check.ts';
import { readConversation } from './conversation.ts';
import { whyHeld } from './hold.ts';
import type { Bench, Host } from './host.ts';
import { type Judged, judge } from './judge.ts';
import { type Orders, ordersOf } from './orders.ts';
import { fetchPull, type MergeGroup, nameOf } from './pinning.ts';
import { findingsOf } from './prior.ts';
import { publish } from './publish.ts';
import { isSummaryCurrent, type Visit, visit } from './visit.ts';

export interface Errand {
  number: number;
  post: boolean;
  full?: boolean;
  /** A fork gets a model only when a maintainer asks. */
  holdsForks?: boolean;
  /** Do nothing where the summary is current and no command is waiting. */
  onlyIfNew?: boolean;
  /** Judge these commits in place of the head, and say so in the check alone. */
  group?: MergeGroup;
}

export type Attended =
  | ({ outcome: 'judged'; url?: string } & Judged)
  /** The head or the base changed under the review. */
  | ({ outcome: 'overtaken'; why: string } & Judged)
  | { outcome: 'skipped'; why: string; override?: Override };

export async function attend(host: Host, errand: Errand): Promise<Attended> {
  const look = await visit(host, errand.number, errand.post);
  const { pull, conversation, commands } = look;
  const { post, group } = errand;
  if (post && pull.state !== 'open') return { outcome: 'skipped', why: `it is ${pull.state}` };
  const isCurrent = isSummaryCurrent(look) && !group;
  if (errand.onlyIfNew && isCurrent && !commands.some(({ isNew }) => isNew))
    return { outcome: 'skipped', why: 'nothing is new since the last review' };

  const commit = group?.head ?? pull.head;
  // Before anything can fail, so that a verdict for another base does not stay up.
  if (post && !isCurrent) await setRunning(look, commit);
  let orders = ordersOf(commands, { pull, conversation });
  let isJudged = false;
  try {
    const revisions = await fetchPull(host.repository, pull, conversation, group);
    return await host.atBench(revisions, group ? `queue/${pull.number}` : nameOf(pull), async (bench) => {
      const { pullRequests } = bench.settings;
      orders = ordersOf(commands, { pull, conversation, ...pullRequests });
      const mayWait = post && !isCurrent && !group && !orders.asked && !errand.full;
      const held = mayWait && whyHeld(pull, pullRequests, errand.holdsForks ?? false);
      if (held) return leaveUnreviewed(look, commit, held, orders);

      const judged = await judge(look, bench, orders, {
        full: errand.full,
        isPosting: post,
        mayRecheck: post && !group,
      });
      isJudged = true;
      if (post && !group) return postUnlessOvertaken(look, bench, orders, judged);
      if (post) await setVerdict(look, judged.judgement);
      return { outcome: 'judged', ...judged };
    });
  } catch (error) {
    if (!post) throw error;
    const why = await maskText(messageOf(error));
    if (!isJudged && orders.override && !hasBlockingFinding(look)) return leaveUnreviewed(look, commit, why, orders);
    // A verdict that is up for this head stays true. The first error is the one to report.
    if (!isCurrent) await setUnreviewed(look, commit, why).catch(() => {});
    throw error;
  }
}

const hasBlockingFinding = ({ conversation }: Visit) =>
  findingsOf(conversation).some(({ closed, finding }) => !closed && finding.status === 'verified' && !finding.mark);

async function leaveUnreviewed(look: Visit, commit: string, why: string, orders: Orders): Promise<Attended> {
  const given = hasBlockingFinding(look) ? undefined : orders.override;
  const override = given && { by: given.by, at: given.at, why: given.why };
  await answerCommands(look, orders, override);
  await setUnreviewed(look, commit, why, override);
  return { outcome: 'skipped', why, override };
}

async function postUnlessOvertaken(first: Visit, bench: Bench, orders: Orders, judged: Judged): Promise<Attended> {
  const { host, pull, logins, seal } = first;
  const [now, conversation] = await Promise.all([
    host.forge.pull(pull.number),
    readConversation(host.forge, pull.number, logins, seal),
  ]);
  const moved = now.head !== pull.head ? 'head' : now.baseBranch !== pull.baseBranch ? 'base' : undefined;
  if (moved) {
    const why = `the ${moved} changed during the review`;
    await setUnreviewed(first, pull.head, why);
    return { outcome: 'overtaken', why, ...judged };
  }
  const [before, after] = [first.conversation, conversation].map(({ summary }) => summary?.record.posting);
  if (before !== after) return { outcome: 'overtaken', why: 'another run posted during the review', ...judged };

  const look = { ...first, conversation };
  await answerCommands(look, orders, judged.judgement.override);
  const { url } = await publish(look, bench, orders, judged);
  return { outcome: 'judged', url, ...judged };
}
