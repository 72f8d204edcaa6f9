// Tells the repair from what the base brought in beside it.
import type { Revisions } from '../domain/state.ts';
import type { ObjectStore } from '../git/objects.ts';
import { graft, replay } from '../git/replay.ts';

export interface Repair {
  /** A tree: the approved change as it would be on the head's merge base. The repair is the diff from it to the head. */
  from: string;
  /** The approved patch conflicts with the new base, so in the `rebased` files the base's hunks stand beside the repair's. */
  isMixed: boolean;
  isEmpty: boolean;
  rebased: string[];
}

export async function isolateRepair(objects: ObjectStore, approved: Revisions, now: Revisions): Promise<Repair> {
  const [approvedTree, headTree] = await Promise.all([objects.treeId(approved.head), objects.treeId(now.head)]);
  if (approved.mergeBase === now.mergeBase)
    return { from: approvedTree, isMixed: false, isEmpty: approvedTree === headTree, rebased: [] };

  const pathsIn = async (from: string, to: string) =>
    new Set((await objects.changes(from, to)).flatMap(({ path, before }) => [path, before?.path ?? path]));
  const [byBase, ownBefore, ownNow, replayed] = await Promise.all([
    pathsIn(approved.mergeBase, now.mergeBase),
    pathsIn(approved.mergeBase, approved.head),
    pathsIn(now.mergeBase, now.head),
    replay(objects, approved.mergeBase, approved.head, now.mergeBase),
  ]);
  const rebased = [...byBase].filter((path) => ownBefore.has(path) || ownNow.has(path)).sort();
  const onlyByBase = [...byBase].filter((path) => !ownBefore.has(path));
  const from = replayed ?? (await graft(objects, approved.head, now.mergeBase, onlyByBase));
  return { from, isMixed: replayed === undefined, isEmpty: from === headTree, rebased };
}
