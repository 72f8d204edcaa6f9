import type { Task } from '../domain/task.ts';
import { isAncestor, resolveCommit } from '../infra/git/repository.ts';
import { commitTree, moveRef } from '../infra/git/worktree/branches.ts';
import { mergeTrees } from '../infra/git/worktree/merge.ts';
import { resetWorktreeIndex } from '../infra/git/worktree/worktree-record.ts';
import type { TaskRun } from './run.ts';

const EDITED = 'The branch or its worktree was edited, so it is checked and reviewed again';

const refOf = ({ task }: TaskRun) => `refs/heads/${task.branch}`;

/** A branch that somebody else has moved stays where it is. Gives its tip. */
export async function moveBranch(run: TaskRun): Promise<string> {
  const { head, synced } = run.task;
  const tip = await resolveCommit(run.host.repository, refOf(run));
  if (tip !== undefined && (tip === head || tip !== synced)) return tip;
  await moveRef(run.host.repository, refOf(run), head, tip);
  return head;
}

/** Brings the branch and the worktree to the record's head. Gives the branch's tip. */
export async function catchUp(run: TaskRun): Promise<string> {
  const { host, workspace, task } = run;
  await run.requireOwnBranch();
  const tip = await moveBranch(run);
  if (task.synced === task.head) return tip;
  if (tip !== task.head && task.synced) {
    await mergeIn(run, task.synced, tip);
    return catchUp(run);
  }
  if (tip === task.head) await workspace.checkout(task.head);
  await resetWorktreeIndex(host.repository, workspace.folder.path, tip);
  await run.save({ synced: task.head });
  return tip;
}

/** No verdict covers what somebody else has changed, so the task goes back to its gates. */
function afterEdit({ roundFrom, notes, notesAnswered }: Task): Partial<Task> {
  const state = roundFrom !== undefined || notesAnswered < notes.length ? 'implementing' : 'checking';
  return { state, isEdited: true, approval: undefined, stop: undefined };
}

/** Somebody committed to the branch while the record moved on from `from` too. A conflict keeps its markers. */
async function mergeIn(run: TaskRun, from: string, tip: string): Promise<void> {
  const { host, task } = run;
  const ours = { commit: task.head, name: 'implementer' };
  const { tree } = await mergeTrees(host.repository, from, ours, { commit: tip, name: task.branch });
  const message = 'Keep what was committed to the branch meanwhile';
  const head = await commitTree(host.repository, { tree, parent: task.head, message });
  await run.save({ head, synced: tip, ...afterEdit(task) }, EDITED);
}

/** A person may have rebased the branch. A target that was only wound back must not add to the work. */
async function standsOn({ host: { repository }, task: { target, onto } }: TaskRun, head: string): Promise<string> {
  const shared = target && (await repository.git.ask(['merge-base', target, head]));
  if (!shared || shared === onto) return onto;
  return (await isAncestor(repository, onto, head)) && !(await isAncestor(repository, onto, shared)) ? onto : shared;
}

/**
 * Takes in what somebody else has committed to the branch or left in the worktree. During a round the files are the
 * implementer's, and stay uncommitted unless `isLast`.
 */
export async function takeInEdits(run: TaskRun, isLast = false): Promise<void> {
  const { host, objects, workspace } = run;
  const tip = await catchUp(run);
  const { task } = run;
  const isMidRound = task.roundFrom !== undefined;
  if (isMidRound && !isLast && tip === task.head) return;
  const [tree, ours, theirs] = await Promise.all([
    workspace.folder.snapshot(),
    ...[task.head, tip].map((commit) => objects.treeId(commit)),
  ]);
  const message = isMidRound ? 'Keep unfinished work' : 'Keep edits made in the worktree';
  const head =
    tree === ours || tree === theirs ? tip : await commitTree(host.repository, { tree, parent: tip, message });
  if (head === task.head) return;

  const changes = { head, synced: tip === head ? undefined : tip, onto: await standsOn(run, head) };
  await run.save({ ...changes, ...afterEdit(task) }, isLast ? undefined : EDITED);
  await catchUp(run);
}
