import { LfsStore, type Pointer } from '../infra/git/worktree/lfs.ts';
import { changedLfsPointers, lfsPointers, pointersAmong } from '../infra/git/worktree/lfs-files.ts';
import { listSome, showPath } from '../util/text.ts';
import { Stop, type TaskRun } from './run.ts';

const listed = (paths: string[]) => listSome(paths.map(showPath), 3);

/** The content that the work brings. A file that only moves brings none. */
export async function newLfsContent({ objects, task }: TaskRun): Promise<Map<string, Pointer>> {
  const changed = await changedLfsPointers(objects, task.onto, task.head);
  if (changed.size === 0) return changed;
  const old = new Set([...(await lfsPointers(objects, task.onto)).values()].map(({ oid, size }) => `${oid} ${size}`));
  return new Map([...changed].filter(([, { oid, size }]) => !old.has(`${oid} ${size}`)));
}

/** Refuses each pointer from which a checkout would not get the content back. Gives the paths that are rightly stored. */
export async function checkLfsFiles(run: TaskRun): Promise<Set<string>> {
  const { host, objects, task } = run;
  const [before, after] = await Promise.all([lfsPointers(objects, task.onto), lfsPointers(objects, task.head)]);
  const store = await LfsStore.of(host.repository);
  const lost: string[] = [];
  for (const [path, pointer] of await newLfsContent(run)) if (!(await store.find(pointer))) lost.push(path);
  if (lost.length > 0)
    throw new Stop(
      `Git LFS has no content here for the pointer in ${listed(lost)}. Return it with a note to write the file itself`,
    );

  const [old, now] = await Promise.all([objects.entries(task.onto), objects.entries(task.head)]);
  const outside = [...now.values()].filter(
    ({ path, id }) => !after.has(path) && (before.has(path) || old.get(path)?.id !== id),
  );
  const stray: string[] = [];
  // Any other pointer is only text, as in a test of LFS.
  for (const [path, pointer] of await pointersAmong(objects, outside))
    if ([...before.values()].some(({ oid }) => oid === pointer.oid) || (await store.find(pointer))) stray.push(path);
  if (stray.length > 0)
    throw new Stop(
      `${listed(stray)} would land as a bare pointer, since no committed attribute gives it to Git LFS. Return it with a note, after git lfs fetch if the content is missing`,
    );
  return new Set(after.keys());
}

export async function unreadLfsContent(run: TaskRun): Promise<string[]> {
  const paths = [...(await newLfsContent(run)).keys()];
  return paths.length > 0 ? [`No reviewer read the new content of ${listed(paths)}, which Git LFS stores.`] : [];
}

/** Nothing is downloaded unasked: a clone may have left the files out for their size. */
export async function missingLfsContent({ host, objects, task }: TaskRun): Promise<string | undefined> {
  const pointers = await lfsPointers(objects, task.onto);
  if (pointers.size === 0) return undefined;
  const store = await LfsStore.of(host.repository);
  const missing: string[] = [];
  for (const [path, pointer] of pointers) if (!(await store.find(pointer))) missing.push(path);
  if (missing.length === 0) return undefined;
  return `Git LFS has not fetched ${listed(missing)}, so commands and gates see only a pointer. git lfs fetch gets the content.`;
}
