import type { TaskFlags } from '../../../app/options.ts';
import * as actions from '../../../app/tasks/actions.ts';
import { fix as startFix } from '../../../app/tasks/fix.ts';
import { runTask } from '../../../app/tasks/run.ts';
import type { TaskView } from '../../../domain/task-view.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, printTask } from '../output.ts';

type Flags = GlobalOptions & TaskFlags;

/** A task that was cancelled under its driver has come to no decision. */
function printDriven(task: TaskView, flags: Flags): number {
  const code = printTask(task, flags);
  return task.state === 'cancelled' ? EXIT.noDecision : code;
}

export const run = async (flags: Flags, task = ''): Promise<number> =>
  printDriven(await runTask({ ...asCaller(flags), task }), flags);

export const fix = async (flags: Flags, ...keys: string[]): Promise<number> =>
  printDriven(await startFix({ ...asCaller(flags), keys }), flags);

export const approveTask = async (flags: Flags, id = ''): Promise<number> =>
  printDriven(await actions.approveTask({ ...asCaller(flags), id }), flags);

export const resumeTask = async (flags: Flags, id = ''): Promise<number> =>
  printDriven(await actions.resumeTask({ ...asCaller(flags), id }), flags);

export const returnTask = async (flags: Flags & { note: string }, id = ''): Promise<number> =>
  printDriven(await actions.returnTask({ ...asCaller(flags), id }), flags);

export const cancelTask = async (flags: Flags, id = ''): Promise<number> =>
  printTask(await actions.cancelTask({ ...asCaller(flags), id }), flags);
