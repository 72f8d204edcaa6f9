import { kindOf } from '../../domain/paths.ts';
import type { Revisions } from '../../domain/revisions.ts';
import type { Ledger } from '../../domain/state.ts';
import { replay } from '../../infra/git/replay.ts';
import { startEarly } from '../../util/errors.ts';
import { LISTED, type Listing, listChange } from '../evidence/listing.ts';
import type { Update } from './mode.ts';

export type Trees = Pick<Ledger, 'baseTree' | 'headTree'>;

/** What differs between an earlier head and this one. `undefined` where git no longer has the earlier revisions. */
export async function listMoved(listing: Listing, earlier: Revisions): Promise<Listing | undefined> {
  const { objects, base, mergeBase, head, exclude } = listing;
  const old = [earlier.head, earlier.mergeBase].filter((revision) => revision !== head && revision !== mergeBase);
  startEarly(objects.changes(earlier.head, head), objects.entries(earlier.head));
  const held = await Promise.all(old.map((revision) => objects.holds(revision)));
  if (!held.every(Boolean)) return undefined;
  const moved = await listChange(objects, { base, mergeBase: earlier.head, head }, exclude);
  // Generated and vendored code is not reviewed, but code that calls it has to meet what it became.
  const isKept = (path: string) => moved.exclusionOf(path) !== LISTED && kindOf(path) === 'code';
  return { ...moved, exclusionOf: (path) => (isKept(path) ? undefined : moved.exclusionOf(path)) };
}

export async function describeUpdate(listing: Listing, trees: Trees, ledger: Ledger, moved: Listing): Promise<Update> {
  const { objects, files, mergeBase, head } = listing;
  const paths = new Set(files.flatMap(({ path, before }) => [path, before?.path]));
  const [isDescendant, replayed] = await Promise.all([
    objects.isAncestor(ledger.head, head),
    trees.baseTree === ledger.baseTree ? undefined : replay(objects, ledger.mergeBase, ledger.head, mergeBase),
  ]);
  const renamed = new Set(moved.files.flatMap(({ path, before }) => (paths.has(path) && before?.path) || []));
  return {
    movedOutside: moved.files.filter(({ path }) => !paths.has(path)).length,
    isDescendant,
    sharesFiles: ledger.files.some(({ path }) => paths.has(path) || renamed.has(path)),
    isSamePatchOnNewBase: replayed === trees.headTree,
  };
}
