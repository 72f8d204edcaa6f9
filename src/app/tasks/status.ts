import { isUnderWay, type Task } from '../../domain/task.ts';
import { type TaskView, viewOf } from '../../domain/task-view.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { decodePath } from '../../infra/git/tree.ts';
import { isLocked } from '../../infra/store/lock.ts';
import { lockFile, Workspace } from '../../tasks/workspace.ts';
import type { CommonOptions, ShowOptions } from '../options.ts';
import { withRepository } from '../repository.ts';
import type { TaskStatus } from '../results.ts';

export function viewTask(repository: Repository, task: Task): TaskView {
  const { exists, folder, kept } = new Workspace(repository, task.id);
  const isDriven = isUnderWay(task.state) && isLocked(lockFile(repository, task.id));
  const files = kept.first(3).map(decodePath);
  return viewOf(task, {
    isDriven,
    worktree: exists ? folder.path : undefined,
    kept: files.length > 0 ? { folder: kept.path, files } : undefined,
  });
}

export const taskStatus = (options: ShowOptions): Promise<TaskStatus> =>
  withRepository(options, async ({ repository, store }) => {
    if (options.id === undefined)
      return { tasks: (await store.tasks.list()).map((task) => viewTask(repository, task)) };
    const view = viewTask(repository, await store.tasks.get(options.id));
    return { ...view, transcripts: options.transcripts ? await store.passLogs(view.id) : undefined };
  });

export const taskDiff = (options: CommonOptions & { id: string }): Promise<TaskView & { diff: string }> =>
  withRepository(options, async ({ repository, objects, store }) => {
    const task = await store.tasks.get(options.id);
    const { maskedPatch } = await import('../../tasks/patch.ts');
    return { ...viewTask(repository, task), diff: await maskedPatch(objects, task.onto, task.head) };
  });
