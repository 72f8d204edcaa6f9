// Brings the findings of earlier reviews to this revision.
import { type LineRange, linesIn, overlaps, spanOf } from '../domain/citation.ts';
import { memoize, unique } from '../domain/collections.ts';
import { type Finding, frameAround, isFromModel } from '../domain/finding.ts';
import { citedCode, placesOf } from '../domain/place.ts';
import type { Tracked } from '../domain/state.ts';
import { type Change, isAddedLine } from '../evidence/change.ts';
import { type Edit, followLine } from '../git/diff.ts';
import type { Marks } from './marks.ts';

/** Shorter code may stand anywhere by chance. */
const LEAST_TELLING_CODE = 12;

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
  const renames = memoize(async (from: string) => {
    const moved = (await change.objects.holds(from)) ? await change.objects.changes(from, change.head.id) : [];
    return new Map(moved.map(({ path, before }) => [before?.path ?? path, path]));
  });
  const follow = async (path: string, from: string) =>
    change.head.hasFile(path) ? path : ((await renames(from)).get(path) ?? newNames.get(path) ?? path);

  const result: CarriedFindings = { open: [], left: [], dormant: [] };
  for (const was of earlier) {
    const { finding, closed } = was;
    const side = finding.side ?? 'head';
    const named = side === 'head' ? await follow(finding.path, was.head) : finding.path;
    const isGone = !closed && side === 'head' && !change.head.hasFile(named);
    const path = (isGone && (await newHomeOf(finding, change, [...(await renames(was.head)).values()]))) || named;
    const sources =
      path === named ? unique(await Promise.all(was.sources.map((one) => follow(one, was.head)))) : [path];
    const blob = change[side].entries.get(path)?.id;
    const isInChange = blob !== undefined && [path, ...sources].some((one) => changed.has(one));

    if (closed && !(isInChange && (was.reportedIn === headTree || (blob && closed.blob === blob)))) {
      result.dormant.push(was);
    } else if (!isInChange && isFromModel(finding)) {
      result.left.push(was);
    } else {
      const oldBlob = was.blob ?? (await blobIn(change, side === 'head' ? was.head : was.mergeBase, finding.path));
      const hasMoved = blob !== oldBlob;
      const moved = hasMoved
        ? await reanchor({ ...finding, path }, change, path === named ? oldBlob : undefined)
        : { ...finding, path };
      const isMarked = await marks.dismiss(moved);
      // It was dismissed for code that is now gone. The new code is read afresh.
      if (!isMarked && hasMoved && marks.dismissedBefore(finding) && (moved.outdated || !isFromModel(finding)))
        continue;
      const revisions = { mergeBase: change.base.id, head: change.head.id };
      const reportedIn = was.reportedIn ?? (await treeOf(change, was.head));
      result.open.push({ finding: moved, ...revisions, blob, sources, reportedIn, was, isMarked, hasMoved });
    }
  }
  return result;
}

/** Git sees no rename where a file is split or much rewritten, but the cited code may be in one of those that `moved`. */
async function newHomeOf(finding: Finding, { head, listed }: Change, moved: string[]): Promise<string | undefined> {
  if (citedCode(finding).trim().length < LEAST_TELLING_CODE) return undefined;
  const candidates = new Set(moved);
  for (const { path } of listed.filter((file) => candidates.has(file.path))) {
    if (placesOf(finding, (await head.read(path))?.lines ?? [])[0]?.isSameCode) return path;
  }
  return undefined;
}

const blobIn = ({ objects }: Change, revision: string, path: string) =>
  objects.entries(revision).then(
    (entries) => entries.get(path)?.id,
    () => undefined,
  );

const treeOf = ({ objects }: Change, revision: string) => objects.treeId(revision).catch(() => undefined);

async function reanchor(old: Finding, change: Change, oldBlob: string | undefined): Promise<Finding> {
  const { suggestion, ...finding } = old;
  const source = await change[finding.side ?? 'head'].read(finding.path);
  if (!source?.lines.some((line) => line.trim())) return { ...finding, outdated: true };
  const { lines } = source;
  const edits = oldBlob ? await change.objects.editsBetween(oldBlob, source.id).catch(() => undefined) : undefined;
  const [start, end] = [finding.startLine, finding.endLine].map((line) => followLine(edits ?? [], line).line);
  const startLine = Math.min(start ?? 1, lines.length);
  const expected = { startLine, endLine: Math.max(startLine, Math.min(end ?? 1, lines.length)) };

  const place = choosePlace(finding, lines, expected, edits);
  const { isSameCode, ...citation } = place ?? { ...whatStandsAt(lines, expected), isSameCode: false };
  const frame = frameAround(lines, citation);
  const isVerbatim = isSameCode && citedCode({ ...finding, ...citation, frame }) === citedCode(old);
  return {
    ...finding,
    ...citation,
    frame,
    ...(isVerbatim && suggestion !== undefined && { suggestion }),
    ...(!isSameCode && { outdated: true }),
  };
}

/** With the edits known, a line that only looks like the cited one, and was there all along, is not taken for it. */
function choosePlace(finding: Finding, lines: string[], expected: LineRange, edits: Edit[] | undefined) {
  const places = placesOf(finding, lines, expected.startLine);
  if (!edits) return places[0];
  const isKept = followLine(edits, finding.startLine).isKept;
  return (
    places.find((place) => isKept && overlaps(place, expected)) ??
    places.find((place) => overlaps(place, expected) || isAddedLine({ edits }, place.startLine))
  );
}

/** The nearest lines that hold something to quote. */
function whatStandsAt(lines: string[], range: LineRange): LineRange & { quote: string } {
  const quoteOf = (text: string) => text.trim().slice(0, 240);
  const first = linesIn(lines, range).find((line) => line.trim());
  if (first && spanOf(range) <= 30) return { ...range, quote: quoteOf(first) };
  const below = lines.findIndex((line, index) => index + 1 >= range.startLine && line.trim());
  const at = below >= 0 ? below : lines.findLastIndex((line) => line.trim());
  return { startLine: at + 1, endLine: at + 1, quote: quoteOf(lines[at] ?? '') };
}
