import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CannotRun } from '../domain/errors.ts';
import { isFinished, isUnderWay, type Task } from '../domain/task.ts';
import { oneLine } from '../domain/text.ts';
import { Busy, type Steering, steer } from '../loop/drive.ts';
import type { Host } from '../loop/host.ts';
import { approve, type Consent, changeOptions, refuseIfFinished, resume } from '../loop/orders.ts';
import type { Run } from '../loop/run.ts';
import { lockFile } from '../loop/workspace.ts';
import type { TaskView } from '../report/task.ts';
import { runOwnCommand, startDetached } from '../sandbox/trusted.ts';
import { isLocked } from '../store/lock.ts';
import { EXIT, type GlobalOptions, notice } from './output.ts';
import { hostFor } from './task-host.ts';
import { checkOptions, cleanText, type TaskFlags, withFlags } from './task-options.ts';
import { lookAt, printTask, withStore } from './task-status.ts';
import { readUserConfig } from './user-config.ts';

const CANCEL_PATIENCE_MS = 60_000;

export const withHost = (flags: TaskFlags, work: (host: Host) => Promise<number>): Promise<number> =>
  withStore(flags, (repository, store) => work(hostFor(repository, store, flags)));

const onTask = (flags: TaskFlags, id: string, work: (host: Host, task: Task) => Promise<number>) =>
  withHost(flags, async (host) => work(host, await host.store.tasks.get(id.trim())));

/** Drives the task, here or in the background, and prints where it stands. */
export async function follow(host: Host, before: Task, flags: TaskFlags, order?: Steering['order']): Promise<number> {
  const task = await steer(host, before.id, { order, holdsBack: flags.detach });
  if (isUnderWay(task.state)) await driveInBackground(host, task.id, flags);
  const view = lookAt(host.repository, task);
  const code = printTask(view, flags);
  const needsPerson = task.state === 'awaiting_human' || task.state === 'stopped';
  if (needsPerson && task.events.length > before.events.length) await callPerson(view);
  return task.state === 'cancelled' ? EXIT.noDecision : code;
}

export async function driveInBackground({ repository }: Host, id: string, { C = '.' }: GlobalOptions): Promise<void> {
  const log = path.join(repository.commonDir, 'counterproof', 'logs', `${id}.log`);
  fs.mkdirSync(path.dirname(log), { recursive: true });
  const hasEnded = await startDetached(['-C', path.resolve(C), 'resume', id], log);
  while (!hasEnded() && !isLocked(lockFile(repository, id))) await sleep(50);
  notice(`[${id}] Going on in the background, with its log in ${log}`);
}

async function callPerson({ id, state, title, waitsFor }: TaskView): Promise<void> {
  if (process.stderr.isTTY) process.stderr.write('\u0007');
  const { notify } = readUserConfig().values;
  const message = oneLine(`${title}: waits for ${waitsFor}`);
  const variables = { COUNTERPROOF_TASK: id, COUNTERPROOF_STATE: state, COUNTERPROOF_MESSAGE: message };
  if (notify && !(await runOwnCommand(notify, variables))) notice('Note: the notify command failed.');
}

async function applyFlags(run: Run, flags: TaskFlags): Promise<void> {
  const options = withFlags(run.task.options, flags);
  if (isFinished(run.task.state) || JSON.stringify(options) === JSON.stringify(run.task.options)) return;
  await checkOptions(options, await run.host.settingsFor(run.task), [...options.implementers, ...options.reviewers]);
  await changeOptions(run, options);
}

export const approveTask = (flags: TaskFlags & Consent, id = ''): Promise<number> =>
  onTask(flags, id, (host, task) => follow(host, task, flags, (run) => approve(run, flags, task)));

export const resumeTask = (flags: TaskFlags, id = ''): Promise<number> =>
  onTask(flags, id, (host, task) =>
    follow(host, task, flags, async (run) => {
      await applyFlags(run, flags);
      await resume(run);
    }),
  );

export const returnTask = (flags: TaskFlags & { note: string }, id = ''): Promise<number> =>
  onTask(flags, id, async (host, task) => {
    refuseIfFinished(task);
    withFlags(task.options, flags);
    await host.store.tasks.addOrder(task.id, 'note', await cleanText('--note', flags.note));
    try {
      return await follow(host, task, flags, async (run) => {
        refuseIfFinished(run.task);
        await applyFlags(run, flags);
      });
    } catch (error) {
      if (!(error instanceof Busy)) throw error;
      const now = await host.store.tasks.get(task.id);
      refuseIfFinished(now);
      notice(`[${task.id}] The note is saved. The process that is driving the task takes it up after this step.`);
      return printTask(lookAt(host.repository, now), flags);
    }
  });

export const cancelTask = (flags: TaskFlags, id = ''): Promise<number> =>
  onTask(flags, id, async (host, { id, state }) => {
    if (!isFinished(state)) await host.store.tasks.addOrder(id, 'cancel');
    const task = await steer(host, id, { holdsBack: true, patienceMs: CANCEL_PATIENCE_MS });
    if (task.state === 'landed') throw new CannotRun(`task ${id} has landed, and cannot be cancelled`);
    return printTask(lookAt(host.repository, task), flags);
  });
