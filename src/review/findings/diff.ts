// A change as the rules about findings see it: lines and edits, with no git behind them.
import { type LineRange, overlaps, type Side } from '../../domain/citation.ts';
import type { Footprint } from '../../domain/facts.ts';
import type { Claim } from '../../domain/finding.ts';
import type { Revisions } from '../../domain/revisions.ts';
import type { Edit } from '../../infra/git/diff.ts';
import { cached, once } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';

/** A changed file, or an unchanged one that a fact names. A side that lacks it has no lines. */
export interface FileDiff {
  path: string;
  oldPath: string;
  base: readonly string[];
  head: readonly string[];
  hunks: Hunk[];
}

export interface Diff extends Revisions {
  /** The head's. */
  tree: string;
  files: FileDiff[];
}

/** An empty side is the line that follows it. */
export interface Hunk extends Record<Side, LineRange> {
  /** Of a long edit, it has only the ends. */
  footprint: Footprint;
  whole(): Footprint;
  added: readonly string[];
  removed: readonly string[];
}

const MAX_DIGESTS = 8;
const COMMENT = /(^|\s)(#|\/\/|--\s|\/\*|<!--).*|^\s*\*[\s/].*/;

export const withoutComments = (lines: readonly string[], comment = COMMENT): string =>
  lines.flatMap((line) => line.replace(comment, '').trimEnd() || []).join('\n');
export const pathOn = (file: FileDiff, side: Side = 'head'): string => (side === 'head' ? file.path : file.oldPath);
export const isNamed = (file: FileDiff, path: string): boolean => file.path === path || file.oldPath === path;
export const fileOf = ({ files }: Diff, { path, side }: Pick<Claim, 'path' | 'side'>): FileDiff | undefined =>
  files.find((file) => pathOn(file, side) === path) ?? files.find((file) => isNamed(file, path));

const short = (...values: unknown[]) => digest(...values).slice(0, 8);
const ends = <T>(all: T[]) =>
  all.length > MAX_DIGESTS ? all.toSpliced(MAX_DIGESTS / 2, all.length - MAX_DIGESTS) : all;
const filled = (lines: readonly string[]) => lines.flatMap((line) => line.trim() || []);
const pairsOf = (lines: string[]) => lines.slice(1).map((line, at) => [lines[at], line]);

/** `edits` are missing where the file did not change. A rename or a new mode is a hunk with no lines. */
export function fileDiff(file: Omit<FileDiff, 'hunks'>, edits?: readonly Edit[]): FileDiff {
  const { path, oldPath, base, head } = file;
  const range = (startLine: number, count: number) => ({ startLine, endLine: startLine + Math.max(0, count - 1) });
  const hunks = (edits ?? []).map(({ oldStart, oldCount, newStart, newCount }): Hunk => {
    const [from, until] = [oldStart - 1, oldStart - 1 + oldCount];
    const [removed, added] = [base.slice(from, until), head.slice(newStart - 1, newStart - 1 + newCount)];
    const [above = '', below = ''] = [
      filled(base.slice(Math.max(0, from - 9), from)).at(-1),
      filled(base.slice(until, until + 9))[0],
    ];
    const [out, into] = [filled(removed), filled(added)];
    const footprintOf = (cut: <T>(all: T[]) => T[]): Footprint => {
      const gaps = [...cut(pairsOf([above, ...out, below])), ...(out.length > 0 ? [out.join('\n')] : [])];
      return { path: oldPath, gaps: gaps.map((gap) => short(gap)), added: cut(into).map((line) => short(line)) };
    };
    const [footprint, whole] = [footprintOf(ends), once(() => footprintOf((all) => all))];
    return { base: range(oldStart, oldCount), head: range(newStart, newCount), footprint, whole, added, removed };
  });
  if (edits && (edits.length === 0 || path !== oldPath)) {
    const footprint = { path: oldPath, gaps: [short(oldPath, path)], added: [] };
    const [base, head] = [range(0, 0), range(0, 0)];
    hunks.push({ base, head, footprint, whole: () => footprint, added: [oldPath, path], removed: [] });
  }
  return { ...file, hunks };
}

/** Neighbouring edits share one gap, so an edit that replaces a line has to share two. */
export const isAtSamePlace = (others: readonly string[], { gaps }: Footprint): boolean =>
  gaps.filter((gap) => others.includes(gap)).length >= Math.min(2, gaps.length);

const gapsOfBase = cached(({ base }: FileDiff) => `${pairsOf(['', ...filled(base), '']).map((pair) => short(pair))}`);
const linesOfBase = cached(({ base }: FileDiff) => new Set(filled(base).map((line) => short(line))));

/** The gaps that a long edit's footprint leaves out, where the base still has both its ends. */
export function gapsWithin(file: FileDiff, { gaps }: Footprint): Set<string> | undefined {
  if (gaps.length <= MAX_DIGESTS) return undefined;
  const [, rest = ''] = gapsOfBase(file).split(gaps.slice(0, MAX_DIGESTS / 2).join());
  const end = rest.indexOf(gaps.slice(MAX_DIGESTS / 2, MAX_DIGESTS).join());
  return new Set(rest.slice(0, Math.max(0, end)).split(','));
}

export const baseHolds = (file: FileDiff, { added }: Footprint): boolean =>
  added.length > 0 && added.every((line) => linesOfBase(file).has(line));

/** Those that change a cited line. To stand just below an edit is not to be changed. */
export const hunksOn = (file: FileDiff | undefined, cited: LineRange, side: Side = 'head'): Hunk[] =>
  file?.hunks.filter((hunk) => overlaps(hunk[side], cited) && hunk[side === 'head' ? 'added' : 'removed'].length) ?? [];
