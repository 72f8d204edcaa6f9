import { branchOf, remoteOf, targetName } from '../domain/task.ts';
import { landingMessage } from '../domain/task-message.ts';
import type { Gate, Settings } from '../infra/config/settings.ts';
import { isAncestor } from '../infra/git/repository.ts';
import { commitTree, pushBranch } from '../infra/git/worktree/branches.ts';
import { land } from '../infra/git/worktree/land.ts';
import { pushLfsObjects } from '../infra/git/worktree/lfs.ts';
import { lock } from '../infra/store/lock.ts';
import { isCancelled } from './cancel.ts';
import { gatesOf, passGates, refuseUnfiltered } from './check.ts';
import { newLfsContent } from './lfs.ts';
import { rebase } from './rebase.ts';
import { Stop, type TaskRun } from './run.ts';
import { takeInEdits } from './sync.ts';
import { lockFile } from './workspace.ts';

/** One task at a time, from its rebase to its landing, so that the gates test just what lands. */
export async function integrate(run: TaskRun): Promise<void> {
  const { host } = run;
  const file = lockFile(host.repository, 'landing');
  let release = await lock(file, 0);
  if (!release) await run.save({}, 'Waiting for another task to land');
  release ??= await lock(file, Infinity);
  try {
    await rebase(run);
    if (!(await isStillApproved(run))) return;
    // Only now, as the task that landed before may have changed the attributes and the settings.
    await refuseUnfiltered(run);
    const settings = await host.settingsFor(run.task);
    if (!(await passGates(run, settings, await landingGates(run, settings)))) return;
    if (await isStillApproved(run)) await deliver(run);
  } finally {
    run.isLanding = false;
    release?.();
  }
}

/** Two changes can merge cleanly and still break each other, so rebased work never lands with no gate run on it. */
async function landingGates(run: TaskRun, settings: Settings): Promise<Gate[]> {
  const gates = await gatesOf(run, settings, 'integration');
  return gates.length > 0 || run.task.cleared === run.task.head ? gates : gatesOf(run, settings, 'handoff');
}

/** Whether the gates' and the person's verdicts are of the branch as it is now, and nobody has spoken since. */
async function isStillApproved(run: TaskRun): Promise<boolean> {
  if (run.task.state !== 'integrating') return false;
  await takeInEdits(run);
  const { id, state, head, checked, approval, notes } = run.task;
  if (state !== 'integrating') return false;
  if (checked !== head || approval?.head !== head) {
    await run.save({ state: 'checking', approval: undefined });
    return false;
  }
  const { tasks } = run.host.store;
  return (await tasks.instructions(id, 'note')).length === notes.length && !(await isCancelled(run.host, id));
}

async function deliver(run: TaskRun): Promise<void> {
  const { host, objects, task } = run;
  const { target, onto, branch } = task;
  if (!target) throw new Stop(`the work has no branch to land on: take it from ${branch}`);
  const message = landingMessage(task);
  const tree = await objects.treeId(task.head);
  if (tree === (await objects.treeId(onto))) throw new Stop('there is no change to land: cancel the task');
  const landing = await commitTree(host.repository, { tree, parent: onto, message, isFinal: true });
  run.isLanding = true;
  await run.save({ landing });

  const remote = remoteOf(target);
  if (remote) {
    await pushLfsObjects(host.repository, remote, [...(await newLfsContent(run)).values()]);
    await pushBranch(host.repository, remote, landing, branch);
    const [title = '', ...body] = message.split('\n');
    const draft = { remote, base: branchOf(target), head: branch, title, body: body.join('\n').trim() };
    await run.save({ pullRequest: await host.openPullRequest(draft) });
  } else if (!(await land(host.repository, { ref: target, from: onto, to: landing })))
    await run.save({}, `${targetName(task)} moved meanwhile`);
}

/** Asks git, since the process that moved the ref may not have lived to say so. */
export async function hasLanded({ host, task }: Pick<TaskRun, 'host' | 'task'>): Promise<boolean> {
  const { landing, target, pullRequest } = task;
  if (!landing || !target) return false;
  return pullRequest !== undefined || isAncestor(host.repository, landing, target);
}
