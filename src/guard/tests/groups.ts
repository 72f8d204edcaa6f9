// Comparing every old test with every new one takes time in the square of their number, and much memory. So the
// files of a large change are compared in groups, and those between which code moved stay together.
import { groupBy, sum } from '../../util/collections.ts';
import { type FileVersion, type FileVersions, trimmedLines } from '../versions.ts';

/** A group is closed at the first size, and files that belong together may fill it to the second. */
const [USUAL_LENGTH, MAX_LENGTH] = [100_000, 1_500_000];
const MIN_TELLING_LENGTH = 24;
/** A line that more files gained says nothing of where code went. */
const MAX_GAINERS = 3;
/** Fewer may be chance, unless they are all that a file lost. */
const MIN_LINES_SHARED = 2;

const lengthOf = (files: FileVersions[]) =>
  sum(files.map(({ before, after }) => (before?.text.length ?? 0) + (after?.text.length ?? 0)));

export function groupsOf(files: FileVersions[]): FileVersions[][] {
  if (lengthOf(files) <= MAX_LENGTH) return [files];
  const clusters = new Map(files.map((file) => [file, [file]]));
  for (const [from, to] of movesAmong(files)) {
    const [kept = [], joined = []] = [clusters.get(from), clusters.get(to)];
    if (kept === joined || lengthOf(kept) + lengthOf(joined) > MAX_LENGTH) continue;
    kept.push(...joined);
    for (const file of joined) clusters.set(file, kept);
  }
  // New tests that no old one stands beside need not be compared.
  const byAge = groupBy(new Set(clusters.values()), (cluster) => cluster.some(({ code }) => code.before));
  return [...byAge.values()].flatMap(packed);
}

function packed(clusters: FileVersions[][]): FileVersions[][] {
  const groups: FileVersions[][] = [];
  for (const cluster of clusters) {
    const open = groups.at(-1);
    if (open && lengthOf(open) + lengthOf(cluster) <= USUAL_LENGTH) open.push(...cluster);
    else groups.push(cluster);
  }
  return groups;
}

/** Each file that lost lines with each that gained them, those that share most first. */
function movesAmong(files: FileVersions[]): [FileVersions, FileVersions][] {
  const losses = files.map((file) => ({ file, lines: tellingLines(file.before, file.after) }));
  const gainers = new Map(losses.flatMap(({ lines }) => lines.map((line) => [line, [] as FileVersions[]])));
  for (const file of files) for (const line of tellingLines(file.after, file.before)) gainers.get(line)?.push(file);
  const moves = losses.flatMap(({ file, lines }) => {
    const places = lines.map((line) => gainers.get(line) ?? []).filter(({ length }) => length <= MAX_GAINERS);
    return [...groupBy(places.flat(), (to) => to)]
      .map(([to, { length }]) => ({ from: file, to, shared: length }))
      .filter(({ shared }) => shared >= Math.min(MIN_LINES_SHARED, lines.length));
  });
  return moves.sort((a, b) => b.shared - a.shared).map(({ from, to }) => [from, to]);
}

function tellingLines(ours?: FileVersion, theirs?: FileVersion): string[] {
  const kept = new Set(trimmedLines(theirs));
  return [...new Set(trimmedLines(ours))].filter((line) => line.length >= MIN_TELLING_LENGTH && !kept.has(line));
}
