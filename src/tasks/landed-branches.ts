import { inMainCheckout } from '../infra/git/repository.ts';
import { branchTips, deleteBranch } from '../infra/git/worktree/branches.ts';
import type { TaskHost } from './host.ts';
import { hasLanded } from './integrate.ts';

/** Of every landed task, so also those that a kill left. One that holds anything but what landed stays. */
export async function deleteLandedBranches(given: TaskHost): Promise<void> {
  const host = { ...given, repository: inMainCheckout(given.repository) };
  const tips = await branchTips(host.repository);
  for (const task of await host.store.tasks.list()) {
    const isSpent = task.state === 'landed' && tips.get(task.branch) === task.head;
    if (isSpent && (await hasLanded({ host, task }))) await deleteBranch(host.repository, task.branch);
  }
}
