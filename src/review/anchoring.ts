// Finds an earlier finding's code in this revision.
import { type LineRange, linesIn, overlaps, spanOf } from '../domain/citation.ts';
import { type Finding, frameAround } from '../domain/finding.ts';
import { likeness } from '../domain/likeness.ts';
import { citedCode, placesOf } from '../domain/place.ts';
import type { Tracked } from '../domain/state.ts';
import { type Change, isAddedLine } from '../evidence/change.ts';
import { type Edit, type FileChange, followLine } from '../git/diff.ts';

/** Shorter code may stand anywhere by chance. */
const LEAST_TELLING_CODE = 12;

const isTelling = (code: string) => code.trim().length >= LEAST_TELLING_CODE;

/** Git sees no rename where a file is split or much rewritten, but the cited code may be in one of those that `moved`. */
export async function newHomeOf(
  finding: Finding,
  change: Change,
  moved: FileChange[],
  mayBeEdited: boolean,
): Promise<string | undefined> {
  const [side, code] = [finding.side ?? 'head', citedCode(finding)];
  if (!isTelling(code)) return undefined;
  const changed = new Set(change.listed.map(({ path, before }) => (side === 'head' ? path : before?.path)));
  let touchedIn: string | undefined;
  for (const { path, before } of moved.filter((file) => changed.has(file.path))) {
    const source = await change[side].read(path);
    if (!source) continue;
    const places = placesOf(finding, source.lines);
    if (places[0]?.isSameCode) return path;
    const alike = places.filter(
      (place) => isTelling(place.quote) || likeness(code, linesIn(source.lines, place).join('\n')) > 0.6,
    );
    if (!mayBeEdited || touchedIn || alike.length === 0) continue;
    // A quote that was there all along is other code.
    const edits = before && (await change.objects.editsBetween(before.id, source.id).catch(() => undefined));
    if (!edits || alike.some(({ startLine }) => isAddedLine({ edits }, startLine))) touchedIn = path;
  }
  return touchedIn;
}

/** The finding as it was reported, if the code that it cited then stands in `path`. */
export async function restored(was: Tracked, path: string, change: Change): Promise<Finding | undefined> {
  if (was.finding.outdated && !was.original) return undefined;
  const { outdated: _, ...current } = was.finding;
  const finding = { ...current, ...was.original?.cited, path };
  const source = await change[finding.side ?? 'head'].read(path);
  if (!placesOf(finding, source?.lines ?? [])[0]?.isSameCode) return undefined;
  const placed = await reanchor(finding, change, (was.original ?? was).blob);
  return placed.outdated ? undefined : placed;
}

export async function reanchor(old: Finding, change: Change, oldBlob: string | undefined): Promise<Finding> {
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
