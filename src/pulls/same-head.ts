// A check belongs to a commit, so a pass on one pull request shows on every other with that head.
import { Missing, type PullRequest } from '../infra/forge/forge.ts';
import { isSummaryCurrent, loadPullRequest, type PullRequestView } from './read/view.ts';

/** An open pull request that brings this head to another base, and so other code, and has not passed there. */
export async function unpassedWithSameHead({ host, pull }: PullRequestView): Promise<PullRequest | undefined> {
  // This pull request was just read, so "missing" means a forge that cannot list them.
  const open = await host.forge.openPulls().catch((error) => (error instanceof Missing ? [] : Promise.reject(error)));
  for (const { number, head, baseBranch } of open) {
    if (number === pull.number || head !== pull.head || baseBranch === pull.baseBranch) continue;
    const other = await loadPullRequest(host, number, true);
    if (!isSummaryCurrent(other) || other.conversation.summary?.record.outcome !== 'passed') return other.pull;
  }
}
