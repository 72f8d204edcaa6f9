// Warns the person of files in the worktree that will not land.
import { posix } from 'node:path';
import { foldersAbove, isNamedAsSource } from '../domain/paths.ts';
import { isSubmodule } from '../infra/git/index-rows.ts';
import { decodePath } from '../infra/git/tree.ts';
import { pathsChanged } from '../recheck/repair.ts';
import { short } from '../report/wording.ts';
import { CannotRun } from '../util/errors.ts';
import { listSome, showPath } from '../util/text.ts';
import type { TaskRun } from './run.ts';

const IMPORTED_BY_FOLDER = /(^|\/)(index|__init__|mod)\.\w+$|\.go$/;

const withoutExtension = (path: string) => path.replace(/\.\w+$/, '');
const wordsIn = (text: string) => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
const listed = (paths: string[]) => listSome(paths.map(showPath), 5);

const unsavedIn = async ({ workspace }: TaskRun) => (await workspace.folder.unsaved()).map(decodePath);

export async function unsavedFiles(run: TaskRun): Promise<string[]> {
  const paths = await unsavedIn(run);
  const sourceFirst = paths.toSorted((a, b) => Number(isNamedAsSource(b)) - Number(isNamedAsSource(a)));
  if (paths.length === 0) return [];
  return [`These files are in the worktree but not in the change, and will not land: ${listed(sourceFirst)}.`];
}

/** The gates run without such a file, but a project may have no gate that would miss it. */
export async function refuseMissingSource(run: TaskRun): Promise<void> {
  const { objects, task, workspace } = run;
  const sources = (await unsavedIn(run)).filter(isNamedAsSource);
  if (sources.length === 0) return;
  const entries = await objects.entries(task.head);
  const tracked = [...entries.keys()].filter(isNamedAsSource);
  const [modules, folders] = [new Set(tracked.map(withoutExtension)), new Set(['.', ...tracked.flatMap(foldersAbove)])];
  const changed: Set<string>[] = [];
  for (const path of await pathsChanged(objects, task.onto, task.head)) {
    const entry = entries.get(path);
    if (entry && isNamedAsSource(path) && !isSubmodule(entry.mode))
      changed.push(new Set(wordsIn((await objects.blob(entry.id)).bytes.toString())));
  }
  /** An import spells the file's name, and its folder's unless code that lands is there too. */
  const isNamed = (path: string) => {
    const folder = posix.dirname(path);
    const words = [
      ...(IMPORTED_BY_FOLDER.test(path) ? [] : wordsIn(posix.basename(withoutExtension(path)))),
      ...(folders.has(folder) ? [] : wordsIn(posix.basename(folder))),
    ];
    return words.length > 0 && changed.some((used) => words.every((word) => used.has(word)));
  };
  // What is compiled beside its source has the same name.
  const missing = sources.filter((path) => !modules.has(withoutExtension(path)) && isNamed(path));
  if (missing.length > 0)
    throw new CannotRun(
      `the change seems to use ${listed(missing)}, which would not land: git takes no file that is ignored or in a submodule. Stage it with git add --force in ${workspace.folder.path}, or return the task with a note. To land without it, give both --overrule and --head ${short(task.head)}`,
    );
}
