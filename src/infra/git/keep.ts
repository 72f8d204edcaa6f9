import { unique } from '../../util/collections.ts';
import { splitLines } from '../../util/text.ts';
import type { ObjectStore } from './objects.ts';
import type { Repository } from './repository.ts';

const KEPT = 'refs/counterproof/cases';

/** Those of the names, such as `ID` or `ID:PATH`, that name an object here. A partial clone is not made to fetch them. */
export async function objectsHeld(objects: ObjectStore, names: readonly string[], type?: string): Promise<Set<string>> {
  const asked = names.filter((name) => !/[\r\n]/.test(name));
  const input = asked.map((name) => `${name}\n`).join('');
  const types = splitLines(await objects.withEmptyIndex().text(['cat-file', '--batch-check=%(objecttype)'], { input }));
  return new Set(asked.filter((_, index) => (type ? types[index] === type : !types[index]?.includes(' '))));
}

export const commitsHeld = (objects: ObjectStore, ids: readonly string[]): Promise<Set<string>> =>
  objectsHeld(objects, ids, 'commit');

/** Gives each commit a ref, so that it outlasts its branch. One that this clone lacks is passed over. */
export async function keepCommits({ git }: Repository, objects: ObjectStore, ids: readonly string[]): Promise<void> {
  const kept = new Set(splitLines(await git.text(['for-each-ref', '--format=%(objectname)', KEPT])));
  const wanted = unique(ids).filter((id) => !kept.has(id));
  if (wanted.length === 0) return;
  const input = [...(await commitsHeld(objects, wanted))].map((id) => `update ${KEPT}/${id} ${id}\n`).join('');
  await git.text(['update-ref', '--stdin'], { input });
}
