import type { ReviewJob } from '../../../domain/job.ts';
import type { PullRequest } from '../forge.ts';

const QUEUE_BRANCH = /^refs\/heads\/gh-readonly-queue\/.+\/pr-(\d+)-([0-9a-f]+)$/;

/**
 * A queue's branch names its pull request and its base. A name could be made up to get a narrow review's check onto a
 * head, so it counts only where the base is the target's tip or another group, and the commit is no pull request's.
 */
export function groupsAmong(branches: Map<string, string>, open: PullRequest[]): Pick<ReviewJob, 'number' | 'group'>[] {
  const queued = [...branches].filter(([ref]) => QUEUE_BRANCH.test(ref));
  return queued.flatMap(([headRef, head]) => {
    const [, number, base = ''] = QUEUE_BRANCH.exec(headRef) ?? [];
    const pull = open.find((one) => one.number === Number(number));
    if (!pull || open.some((one) => one.head === head)) return [];
    const bases = [branches.get(`refs/heads/${pull.baseBranch}`), ...queued.map(([, commit]) => commit)];
    return bases.includes(base) ? [{ number: pull.number, group: { base, head, headRef } }] : [];
  });
}
