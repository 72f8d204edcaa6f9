// The loop. Each turn reads the record and git, takes one step and saves it, so it can be killed anywhere.

import { isFinished, isUnderWay, type Task, targetName } from '../domain/task.ts';
import { unlockBranch } from '../infra/git/worktree/branches.ts';
import { expandLanded } from '../infra/git/worktree/land.ts';
import { isLocked, lock } from '../infra/store/lock.ts';
import { openFindingsOf } from '../recheck/baseline.ts';
import { short } from '../report/wording.ts';
import { CannotRun, messageOf } from '../util/errors.ts';
import { cancel, isCancelled } from './cancel.ts';
import { check } from './check.ts';
import type { TaskHost } from './host.ts';
import { implement } from './implement.ts';
import { hasLanded, integrate } from './integrate.ts';
import { deleteLandedBranches } from './landed-branches.ts';
import { hasWorktree, prepare } from './prepare.ts';
import { review } from './review.ts';
import { grantRound } from './rules.ts';
import { Stop, TaskRun } from './run.ts';
import { catchUp, moveBranch, takeInEdits } from './sync.ts';
import { lockFile } from './workspace.ts';

const STEPS = { implementing: implement, checking: check, reviewing: review, integrating: integrate };
const CANCEL_POLL_MS = 250;
/** Long enough to outwait a `status`, which tries the lock to see whether it is held. */
const LOCK_WAIT_MS = 1000;

export class Busy extends CannotRun {}

export interface DriveOptions {
  /** What a person asked for. It runs with the lock held. */
  action?(run: TaskRun): Promise<void>;
  /** Take no step, because another process is about to. */
  holdsBack?: boolean;
  waitMs?: number;
}

/** Drives a task until it waits, lands or stops. Throws `Busy` where another process is driving it. */
export async function driveTask(host: TaskHost, id: string, driveOptions: DriveOptions = {}): Promise<Task> {
  const { tasks } = host.store;
  const file = lockFile(host.repository, id);
  const release = await lock(file, driveOptions.waitMs ?? LOCK_WAIT_MS);
  if (!release) throw new Busy(`another process is driving task ${id}: follow it with counterproof status ${id}`);
  let run: TaskRun | undefined;
  const watch = setInterval(async () => {
    const mustEnd = await isCancelled(host, id).catch(() => false);
    if (mustEnd && run?.isStepping && !run.isLanding) host.abandon(run.task);
  }, CANCEL_POLL_MS);
  try {
    run = new TaskRun(host, await tasks.get(id));
    run.workspace.folder.unlock();
    unlockBranch(host.repository, run.task.branch);
    await settle(run);
    await driveOptions.action?.(run);
    while ((await settle(run)) && !driveOptions.holdsBack) await step(run);
  } finally {
    clearInterval(watch);
    run?.objects.close();
    release();
  }
  // Whoever left a note while the lock was held counts on us.
  const hasNewNote =
    !isFinished(run.task.state) && (await tasks.instructions(id, 'note')).length > run.task.notes.length;
  return hasNewNote && !isLocked(file) ? driveTask(host, id, { holdsBack: driveOptions.holdsBack }) : run.task;
}

/** Takes in what has happened outside the record. Says whether there is a step to take. */
async function settle(run: TaskRun): Promise<boolean> {
  const { tasks } = run.host.store;
  const { id, state, landing, pullRequest, target, onto } = run.task;
  if (isFinished(state)) {
    if (await run.otherCheckout()) return false;
    if (state === 'landed' && run.workspace.exists) await moveBranch(run);
    await run.workspace.remove();
    if (state === 'landed') await deleteLandedBranches(run.host);
    return false;
  }
  const notes = await tasks.instructions(id, 'note');
  if (landing && (await hasLanded(run))) {
    if (target && !pullRequest) await expandLanded(run.objects, { ref: target, from: onto, to: landing });
    const late = notes.slice(run.task.notes.length).map((note) => `This note came too late to stop it: ${note}`);
    const event = pullRequest ? `Opened ${pullRequest}` : `Landed on ${targetName(run.task)} as ${short(landing)}`;
    await run.save(
      { state: 'landed', head: landing, stop: undefined, notes, cautions: [...run.task.cautions, ...late] },
      event,
    );
    return settle(run);
  }
  if (await isCancelled(run.host, id)) {
    await cancel(run);
    return settle(run);
  }
  if (notes.length > run.task.notes.length) await applyNotes(run, notes);
  if (!isUnderWay(run.task.state) && hasWorktree(run) && !(await run.otherCheckout())) await catchUp(run);
  return isUnderWay(run.task.state);
}

/** To return the work is also to side with the findings that the verifier did not refute. */
async function applyNotes(run: TaskRun, notes: string[]): Promise<void> {
  const { disputes, open, state } = run.task;
  const upheld = disputes.filter(
    ({ verification }) => state === 'awaiting_human' && verification.outcome !== 'refuted',
  );
  const reopened = openFindingsOf({ findings: upheld.map(({ finding }) => finding) }, await run.host.store.marks());
  await run.save(
    {
      ...{ notes, state: 'implementing', approval: undefined, stop: undefined, trees: [] },
      ...grantRound(run.task),
      open: [...open, ...reopened],
      disputes: disputes.filter((one) => !reopened.includes(one.finding)),
    },
    'Returned with a note',
  );
}

async function step(run: TaskRun): Promise<void> {
  run.isStepping = true;
  try {
    const settings = await run.host.settingsFor(run.task);
    await run.requireOwnBranch();
    if (!hasWorktree(run)) await prepare(run, settings);
    await takeInEdits(run);
    if (isUnderWay(run.task.state)) await STEPS[run.task.state](run, settings);
  } catch (error) {
    const { state } = run.task;
    if (!isUnderWay(state)) throw error;
    const reason = error instanceof CannotRun ? error.message : `unexpected error: ${messageOf(error)}`;
    const stop = { reason, resumeAt: state, ...(error instanceof Stop && error.more) };
    await run.save({ state: 'stopped', stop }, `Stopped: ${reason}`);
  } finally {
    run.isStepping = false;
  }
}
