// Keeps the record, the branch and the worktree in step. The record leads, and each step here can be taken twice.
import fs from 'node:fs';
import type { Settings } from '../config/settings.ts';
import { digest } from '../domain/digest.ts';
import { pinsIn, runSetup } from '../gates/setup.ts';
import { addWorktree, commitTree, moveRef, resetWorktreeIndex } from '../git/branches.ts';
import { listCopy, writeCopy } from '../git/checkout.ts';
import { resolveCommit } from '../git/repository.ts';
import { tellingPart } from '../recheck/failure-log.ts';
import { WorkArea } from '../sandbox/folders.ts';
import { lock } from '../store/lock.ts';
import { type Run, Stop } from './run.ts';
import { lockFile } from './workspace.ts';

const refOf = ({ task }: Run) => `refs/heads/${task.branch}`;

const setupKey = async ({ objects, task }: Run, { setup }: Settings) =>
  digest(setup, pinsIn((await objects.entries(task.head)).values()));

export const hasWorktree = ({ task, workspace }: Run): boolean => task.preparedFor !== undefined && workspace.exists;

/** Makes the branch and the worktree, and runs the setup. */
export async function prepare(run: Run, settings: Settings): Promise<void> {
  const { host, objects, workspace, task } = run;
  const { repository } = host;
  const command = settings.setup?.trim();
  await run.save({ preparedFor: undefined }, `Making a worktree${command ? ', and running the setup' : ''}`);
  workspace.remove();
  fs.mkdirSync(workspace.root, { recursive: true });
  await moveBranch(run);

  const entries = await listCopy(objects, task.head);
  const copy = { folder: workspace.folder.path, home: workspace.home };
  // Git fails on a worktree that another git has half made.
  const release = await lock(lockFile(repository, 'worktrees'), Infinity);
  const link = await addWorktree(repository, copy.folder, task.branch).finally(release);
  if (command) {
    const area = new WorkArea();
    const request = { repository, objects, settings, command, entries, copy, area, noSandbox: task.options.noSandbox };
    const result = await runSetup(request).finally(() => area.remove());
    if (typeof result === 'object') throw new Stop(`the setup ${result.failure}`, { log: tellingPart(result.output) });
  } else {
    for (const folder of Object.values(copy)) fs.mkdirSync(folder);
    await writeCopy(objects, entries, copy.folder);
  }
  link();
  await workspace.folder.init(task.head);
  await dropSetupTraces(run);
  await resetWorktreeIndex(repository, copy.folder, task.head);
  await run.save({ preparedFor: await setupKey(run, settings), synced: task.head });
}

/** What a setup makes or rewrites is no part of the work. */
async function dropSetupTraces({ workspace: { folder }, task }: Run): Promise<void> {
  await folder.ignoreUntracked();
  await folder.git.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
  await folder.checkout(task.head);
}

/** Runs the setup again where a lock file has changed. If it fails, the gates will say so. All work is committed. */
export async function refreshSetup(run: Run, settings: Settings): Promise<void> {
  const [command, key] = [settings.setup?.trim(), await setupKey(run, settings)];
  if (!command || key === run.task.preparedFor) return;
  await run.save({}, 'Running the setup again');
  await run.workspace.run('setup', command, settings, run.task.options.noSandbox);
  await dropSetupTraces(run);
  await run.save({ preparedFor: key });
}

/** A branch that somebody else has moved stays where it is. Gives its tip. */
export async function moveBranch(run: Run): Promise<string> {
  const { head, synced } = run.task;
  const tip = await resolveCommit(run.host.repository, refOf(run));
  if (tip !== undefined && (tip === head || tip !== synced)) return tip;
  await moveRef(run.host.repository, refOf(run), head, tip);
  return head;
}

/** Brings the branch and the worktree to the record's head. Gives the branch's tip. */
export async function catchUp(run: Run): Promise<string> {
  const { host, workspace, task } = run;
  const tip = await moveBranch(run);
  if (task.synced === task.head) return tip;
  if (tip === task.head) await workspace.folder.checkout(task.head);
  await resetWorktreeIndex(host.repository, workspace.folder.path, tip);
  await run.save({ synced: task.head });
  return tip;
}

/**
 * Takes in what somebody else has committed to the branch or left in the worktree. No verdict covers that, so the task
 * goes back to its gates. During a round the files are the implementer's, and stay uncommitted unless `isLast`.
 */
export async function takeInEdits(run: Run, isLast = false): Promise<void> {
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

  const onto = (task.target && (await host.repository.git.ask(['merge-base', task.target, head]))) || task.onto;
  const state = isMidRound || task.notesAnswered < task.notes.length ? 'implementing' : 'checking';
  await run.save(
    { head, synced: tip === head ? undefined : tip, onto, state, isEdited: true, approval: undefined, stop: undefined },
    isLast ? undefined : 'The branch or its worktree was edited, so it is checked and reviewed again',
  );
  await catchUp(run);
}
