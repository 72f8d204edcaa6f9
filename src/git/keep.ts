import { unique } from '../domain/collections.ts';
import { splitLines } from '../domain/text.ts';
import type { ObjectStore } from './objects.ts';
import type { Repository } from './repository.ts';

const KEPT = 'refs/counterproof/cases';

/** Those of the ids that name a commit here. A partial clone is not made to fetch them. */
export async function commitsHeld(objects: ObjectStore, ids: readonly string[]): Promise<Set<string>> {
  const input = ids.map((id) => `${id}\n`).join('');
  const rows = await objects.withEmptyIndex().text(['cat-file', '--batch-check'], { input });
  return new Set(splitLines(rows).flatMap((row) => /^(\w+) commit /.exec(row)?.[1] ?? []));
}

/** Gives each commit a ref, so that it outlasts its branch. One that this clone lacks is passed over. */
export async function keepCommits({ git }: Repository, objects: ObjectStore, ids: readonly string[]): Promise<void> {
  const kept = new Set(splitLines(await git.text(['for-each-ref', '--format=%(objectname)', KEPT])));
  const wanted = unique(ids).filter((id) => !kept.has(id));
  if (wanted.length === 0) return;
  const input = [...(await commitsHeld(objects, wanted))].map((id) => `update ${KEPT}/${id} ${id}\n`).join('');
  await git.text(['update-ref', '--stdin'], { input });
}
