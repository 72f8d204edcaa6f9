// Brings the findings of earlier reviews to this revision.
import type { Side } from '../domain/citation.ts';
import { memoize, unique } from '../domain/collections.ts';
import { isFromModel } from '../domain/finding.ts';
import type { Tracked } from '../domain/state.ts';
import type { Change } from '../evidence/change.ts';
import { newHomeOf, reanchor, restored } from './anchoring.ts';
import { closedByMark, isBack } from './closing.ts';
import type { Marks } from './marks.ts';

export interface Carried extends Tracked {
  /** As the earlier review left it. */
  was: Tracked;
  /** A mark dismisses it. */
  isMarked: boolean;
  /** The cited file is not as it was. */
  hasMoved: boolean;
}

export interface CarriedFindings {
  open: Carried[];
  /** Closed now, because their files left the change or were deleted. */
  left: Tracked[];
  /** Closed earlier. */
  dormant: Tracked[];
}

export async function carryFindings(
  earlier: readonly Tracked[],
  change: Change,
  headTree: string,
  marks: Marks,
): Promise<CarriedFindings> {
  const changed = new Set(change.listed.map(({ path }) => path));
  const newNames = new Map(change.listed.map(({ path, before }) => [before?.path, path]));
  const movesOn = memoize((side: Side) =>
    memoize(async (from: string) => {
      const moved = (await change.objects.holds(from)) ? await change.objects.changes(from, change[side].id) : [];
      return new Map(moved.map((file) => [file.before?.path ?? file.path, file]));
    }),
  );

  const result: CarriedFindings = { open: [], left: [], dormant: [] };
  for (const was of earlier) {
    const { finding, closed } = was;
    const side = finding.side ?? 'head';
    const revisionOn = (on: Side) => (on === 'head' ? was.head : was.mergeBase);
    const moves = (on: Side) => movesOn(on)(revisionOn(on));
    const follow = async (path: string, on: Side = 'head') =>
      change[on].hasFile(path)
        ? path
        : ((await moves(on)).get(path)?.path ?? (on === 'head' ? newNames.get(path) : undefined) ?? path);

    const named = await follow(finding.path, side);
    const isGone = !closed && !change[side].hasFile(named);
    // A file that is as the base has it again may have handed the cited code to another.
    const hasLeft = !closed && side === 'head' && was.sources.includes(finding.path) && !changed.has(named);
    const path =
      ((isGone || hasLeft) && (await newHomeOf(finding, change, [...(await moves(side)).values()], isGone))) || named;
    const inChange = side === 'base' ? (newNames.get(path) ?? path) : path;
    const followed = await Promise.all(was.sources.map((one) => follow(one)));
    const isRenamedOnBase = side === 'base' && path !== finding.path && changed.has(inChange);
    const sources = path === named && !isRenamedOnBase ? unique(followed) : [inChange];
    const blob = change[side].entries.get(path)?.id;
    const isInChange = blob !== undefined && [inChange, ...sources].some((one) => changed.has(one));
    const reopens = async () =>
      was.reportedIn === headTree ||
      (closed?.cause === 'marked' && !marks.dismissedBefore(finding)) ||
      isBack(was, path, change, follow);

    if (closed && !(isInChange && (await reopens()))) {
      result.dormant.push(was);
    } else if (!isInChange && isFromModel(finding)) {
      result.left.push(was);
    } else {
      const oldBlob = was.blob ?? (await blobIn(change, revisionOn(side), finding.path));
      const hasMoved = blob !== oldBlob;
      const moved = hasMoved
        ? ((was.original && (await restored(was, path, change))) ??
          (await reanchor({ ...finding, path }, change, path === named ? oldBlob : undefined)))
        : { ...finding, path };
      const isMarked = await marks.dismiss(moved);
      // It was dismissed for code that is now gone. The new code is read afresh.
      if (!isMarked && hasMoved && marks.dismissedBefore(finding) && (moved.outdated || !isFromModel(finding))) {
        if (isFromModel(finding)) result.dormant.push(closedByMark(was));
        continue;
      }
      const revisions = { mergeBase: change.base.id, head: change.head.id };
      const reportedIn = was.reportedIn ?? (await treeOf(change, was.head));
      const original = moved.outdated && originalOf(was, oldBlob);
      result.open.push({ finding: moved, ...revisions, blob, sources, reportedIn, original, was, isMarked, hasMoved });
    }
  }
  return result;
}

function originalOf({ finding, original }: Tracked, blob: string | undefined): Tracked['original'] {
  const { startLine, endLine, quote, frame, suggestion, outdated } = finding;
  return outdated ? original : { cited: { startLine, endLine, quote, frame, suggestion }, blob };
}

const blobIn = ({ objects }: Change, revision: string, path: string) =>
  objects.entries(revision).then(
    (entries) => entries.get(path)?.id,
    () => undefined,
  );

const treeOf = ({ objects }: Change, revision: string) => objects.treeId(revision).catch(() => undefined);
