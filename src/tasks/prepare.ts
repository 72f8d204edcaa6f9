import fs from 'node:fs';
import { pinsIn, runSetup } from '../gates/setup.ts';
import type { Settings } from '../infra/config/settings.ts';
import { listCopy, writeCopy } from '../infra/git/worktree/checkout.ts';
import { addWorktree, resetWorktreeIndex } from '../infra/git/worktree/worktree-record.ts';
import { WorkArea } from '../infra/sandbox/folders.ts';
import { lock } from '../infra/store/lock.ts';
import { failureExcerpt } from '../recheck/failure-log.ts';
import { digest } from '../util/digest.ts';
import { missingLfsContent } from './lfs.ts';
import { Stop, type TaskRun } from './run.ts';
import { moveBranch } from './sync.ts';
import { lockFile } from './workspace.ts';

const setupKey = async ({ objects, task }: TaskRun, { setup }: Settings) =>
  digest(setup, pinsIn((await objects.entries(task.head)).values()));

export const hasWorktree = ({ task, workspace }: TaskRun): boolean =>
  task.preparedFor !== undefined && workspace.exists;

/** Makes the branch and the worktree, and runs the setup. */
export async function prepare(run: TaskRun, settings: Settings): Promise<void> {
  const { host, objects, workspace, task } = run;
  const { repository } = host;
  const command = settings.setup?.trim();
  await run.save({ preparedFor: undefined }, `Making a worktree${command ? ', and running the setup' : ''}`);
  await workspace.remove();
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
    const refusals: string[] = [];
    const result = await runSetup({ ...request, onRefusal: (refusal) => refusals.push(refusal) }).finally(() =>
      area.remove(),
    );
    workspace.folder.recordSetup();
    if (typeof result === 'object')
      throw new Stop(`the setup ${result.failure}`, { log: failureExcerpt(result.output) });
    for (const refusal of refusals) await run.save({}, refusal);
  } else {
    for (const folder of Object.values(copy)) fs.mkdirSync(folder);
    await writeCopy(objects, entries, copy.folder);
  }
  link();
  await workspace.folder.init(task.head);
  await dropSetupTraces(run);
  await resetWorktreeIndex(repository, copy.folder, task.head);
  await run.save({ preparedFor: await setupKey(run, settings), synced: task.head }, await missingLfsContent(run));
}

/** What a setup makes or rewrites is no part of the work. */
async function dropSetupTraces({ workspace: { folder }, task }: TaskRun): Promise<void> {
  await folder.ignoreUntracked();
  await folder.git.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
  await folder.checkout(task.head);
  await folder.expandPointers();
}

/** Runs the setup again where a lock file has changed. If it fails, the gates will say so. All work is committed. */
export async function refreshSetup(run: TaskRun, settings: Settings): Promise<void> {
  const [command, key] = [settings.setup?.trim(), await setupKey(run, settings)];
  if (!command || key === run.task.preparedFor) return;
  // After a kill the worktree is then made anew, so that nothing of half a setup is taken for work.
  await run.save({ preparedFor: undefined }, 'Running the setup again');
  const { refusal } = await run.workspace.withoutUnsaved(async () => {
    const result = await run.workspace.run('setup', command, settings, run.task.options.noSandbox);
    run.workspace.folder.recordSetup();
    await dropSetupTraces(run);
    return result;
  });
  await run.save({ preparedFor: key }, refusal);
}
