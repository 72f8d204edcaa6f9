import type { TaskHost } from './host.ts';
import { hasWorktree } from './prepare.ts';
import type { TaskRun } from './run.ts';
import { takeInEdits } from './sync.ts';

/** Instructions are only ever added, so this one takes back those before it. */
const REFUSED = 'refused';

export async function isCancelled({ store }: TaskHost, id: string): Promise<boolean> {
  const last = (await store.tasks.instructions(id, 'cancel')).at(-1);
  return last !== undefined && last !== REFUSED;
}

/** Where the worktree's files cannot be kept, the order lapses, so that it does not end the task at a later command. */
export async function cancel(run: TaskRun): Promise<void> {
  const { id, branch } = run.task;
  try {
    await run.requireOwnBranch();
    if (hasWorktree(run)) await takeInEdits(run, true);
  } catch (error) {
    if (await run.otherCheckout()) await run.host.store.tasks.addInstruction(id, 'cancel', REFUSED);
    throw error;
  }
  await run.save({ state: 'cancelled', stop: undefined }, `Cancelled. The work stays on ${branch}`);
}
