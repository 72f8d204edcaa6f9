import { isUnderWay, type Task } from '../domain/task.ts';
import { ObjectStore } from '../git/objects.ts';
import { openRepository, type Repository } from '../git/repository.ts';
import { decodePath } from '../git/tree.ts';
import { lockFile, Workspace } from '../loop/workspace.ts';
import { renderTask, renderTasks, type TaskView, viewOf } from '../report/task.ts';
import { inert } from '../report/terminal-text.ts';
import { renderTranscripts } from '../report/transcripts.ts';
import { isLocked } from '../store/lock.ts';
import { openLocalStore } from '../store/sqlite.ts';
import type { Store } from '../store/store.ts';
import { EXIT, type GlobalOptions, printJson, screenOf } from './output.ts';

export async function withStore<T>(
  options: GlobalOptions,
  work: (repository: Repository, store: Store) => Promise<T>,
): Promise<T> {
  const repository = await openRepository(options.C ?? process.cwd());
  const store = await openLocalStore(repository.commonDir);
  return work(repository, store).finally(() => store.close());
}

export function lookAt(repository: Repository, task: Task): TaskView {
  const { exists, folder, kept } = new Workspace(repository, task.id);
  const isDriven = isUnderWay(task.state) && isLocked(lockFile(repository, task.id));
  const files = kept.first(3).map(decodePath);
  return viewOf(task, {
    isDriven,
    worktree: exists ? folder.path : undefined,
    kept: files.length > 0 ? { folder: kept.path, files } : undefined,
  });
}

/** Gives the exit code. */
export function printTask(view: TaskView, { json }: GlobalOptions): number {
  if (json) printJson(view);
  else process.stdout.write(renderTask(view, screenOf(process.stdout)));
  return view.state === 'stopped' ? EXIT.noDecision : EXIT.ok;
}

export const status = (options: GlobalOptions & { transcripts?: boolean }, id?: string): Promise<number> =>
  withStore(options, async (repository, store) => {
    if (id === undefined) {
      const tasks = (await store.tasks.list()).map((task) => lookAt(repository, task));
      if (options.json) printJson({ tasks });
      else process.stdout.write(renderTasks(tasks));
      return EXIT.ok;
    }
    const view = lookAt(repository, await store.tasks.get(id));
    const transcripts = options.transcripts ? await store.passLogs(view.id) : undefined;
    if (transcripts && !options.json) process.stdout.write(`${inert(renderTranscripts(transcripts))}\n\n`);
    return printTask(Object.assign(view, { transcripts }), options);
  });

export const diff = (options: GlobalOptions, id = ''): Promise<number> =>
  withStore(options, async (repository, store) => {
    const task = await store.tasks.get(id);
    const objects = new ObjectStore(repository);
    const { maskedPatch } = await import('../loop/patch.ts');
    const patch = await maskedPatch(objects, task.onto, task.head).finally(() => objects.close());
    if (options.json) printJson({ ...lookAt(repository, task), diff: patch });
    else process.stdout.write(inert(patch));
    return EXIT.ok;
  });
