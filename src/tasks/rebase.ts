import { branchOf, remoteOf, type Task, targetName } from '../domain/task.ts';
import { fetchMissingObjects, promisorOf } from '../infra/git/remote/fetch.ts';
import { type Repository, resolveCommit } from '../infra/git/repository.ts';
import { commitTree, fetchBranch } from '../infra/git/worktree/branches.ts';
import { mergeTrees } from '../infra/git/worktree/merge.ts';
import { commitMessage } from './rules.ts';
import { Stop, type TaskRun } from './run.ts';
import { takeInEdits } from './sync.ts';

/** The latest commit of a target, with all its files at hand. */
export async function tipOf(repository: Repository, target: string): Promise<string> {
  const remote = remoteOf(target);
  if (remote) await fetchBranch(repository, remote, branchOf(target));
  const [tip, promisor] = await Promise.all([resolveCommit(repository, target), promisorOf(repository)]);
  if (!tip) throw new Stop(`there is no branch ${branchOf(target)}`);
  if (promisor) await fetchMissingObjects(repository, promisor, [tip]);
  return tip;
}

/**
 * Puts the work on the target's tip, as one commit. False where it is there already. A clean rebase carries the
 * verdicts to the new head; a conflict goes to the implementer.
 */
export async function rebase(run: TaskRun): Promise<boolean> {
  const { host, objects, task } = run;
  const onto = task.target ? await tipOf(host.repository, task.target) : task.onto;
  if (onto === task.onto) return false;
  // Bringing the worktree to a new head would wipe out what a person has edited there meanwhile.
  await takeInEdits(run);
  if (run.task.head !== task.head) return true;
  const target = targetName(task);
  const sides = [
    { commit: onto, name: target },
    { commit: task.head, name: task.branch },
  ] as const;
  const { tree, conflicts, unmarked } = await mergeTrees(host.repository, task.onto, ...sides);
  if (conflicts.length === 0 && tree === (await objects.treeId(onto)))
    throw new Stop(`${target} already holds all of this change: cancel the task`);
  const head = await commitTree(host.repository, { tree, parent: onto, message: commitMessage(task, task.notes) });

  const log = conflicts.join('\n');
  const returned: Partial<Task> = {
    state: 'implementing',
    approval: undefined,
    cautions: [...task.cautions, ...unmarked],
    failure: { check: `rebase onto ${target}`, log, head: task.failure?.head ?? task.head },
    returned: {
      by: 'conflict',
      reason: `the work conflicts with ${target}, onto which it has been rebased`,
      log,
      mayStand: unmarked.length === conflicts.length,
    },
  };
  const carried: Partial<Task> = {
    checked: task.checked === task.head ? head : undefined,
    approval: task.approval?.head === task.head ? { ...task.approval, head } : undefined,
  };
  if (conflicts.length > 0) await run.save({ head, onto, ...returned }, `Returned: it conflicts with ${target}`);
  else await run.save({ head, onto, ...carried }, `Rebased onto ${target}`);
  return true;
}
