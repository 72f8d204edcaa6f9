// A check belongs to a commit, so a pass on one pull request shows on every other with that head.
import { Missing, type PullRequest } from '../infra/forge/forge.ts';
import { remoteRefsAt } from '../infra/git/remote/fetch-refs.ts';
import { isSummaryOfThisDiff } from './read/same-diff.ts';
import { loadPullRequest, type PullRequestView } from './read/view.ts';

/** Git knows each pull request's head too, where the forge will not list them. */
async function openPullsByRef({ host, pull }: PullRequestView): Promise<PullRequest[]> {
  const refs = await remoteRefsAt(host.repository, pull.headRef.replace(/\d+/, '*'), pull.head);
  const pulls = await Promise.all(refs.map((ref) => host.forge.pull(Number(/\d+/.exec(ref)))));
  return pulls.filter(({ state }) => state === 'open');
}

/** An open pull request that brings this head to another base, and so other code, and has not passed there. */
export async function unpassedWithSameHead(view: PullRequestView): Promise<PullRequest | undefined> {
  const { host, pull } = view;
  const open = await host.forge
    .openPulls()
    .catch((error) => (error instanceof Missing ? openPullsByRef(view) : Promise.reject(error)));
  for (const { number, head, baseBranch } of open) {
    if (number === pull.number || head !== pull.head || baseBranch === pull.baseBranch) continue;
    const other = await loadPullRequest(host, number, true);
    if (other.conversation.summary?.record.outcome !== 'passed' || !(await isSummaryOfThisDiff(other)))
      return other.pull;
  }
}
