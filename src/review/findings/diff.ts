// A change as the rules about findings see it: lines and edits, with no git behind them.
import { posix } from 'node:path';
import { type LineRange, overlaps, type Side } from '../../domain/citation.ts';
import type { Footprint } from '../../domain/facts.ts';
import type { Claim } from '../../domain/finding.ts';
import { kindOf } from '../../domain/paths.ts';
import { citedCode, wordsOf } from '../../domain/place.ts';
import type { Revisions } from '../../domain/revisions.ts';
import { scopeOf } from '../../domain/scope.ts';
import type { Edit } from '../../infra/git/diff.ts';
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
  footprint: Footprint;
  added: readonly string[];
  removed: readonly string[];
}

const MAX_DIGESTS = 8;
const MAX_CAUSES = 300;
const COMMENT = /(^|\s)(#|\/\/|--\s|\/\*|<!--).*|^\s*\*[\s/].*/;

export const withoutComments = (lines: readonly string[]): string =>
  lines.flatMap((line) => line.replace(COMMENT, '').trimEnd() || []).join('\n');
export const pathOn = (file: FileDiff, side: Side = 'head'): string => (side === 'head' ? file.path : file.oldPath);
export const isNamed = (file: FileDiff, path: string): boolean => file.path === path || file.oldPath === path;
export const fileOf = ({ files }: Diff, { path, side }: Pick<Claim, 'path' | 'side'>): FileDiff | undefined =>
  files.find((file) => pathOn(file, side) === path) ?? files.find((file) => isNamed(file, path));

const short = (...values: unknown[]) => digest(...values).slice(0, 8);
const ends = <T>(all: T[]) =>
  all.length > MAX_DIGESTS ? all.toSpliced(MAX_DIGESTS / 2, all.length - MAX_DIGESTS) : all;
const filled = (lines: readonly string[]) => lines.flatMap((line) => line.trim() || []);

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
    const parted = [above, ...filled(removed), below];
    const pairs = ends(parted.slice(1).map((line, at) => [parted[at], line]));
    const gaps = [...pairs, ...(parted.length > 2 ? [filled(removed).join('\n')] : [])].map((gap) => short(gap));
    const footprint = { path: oldPath, gaps, added: ends(filled(added)).map((line) => short(line)) };
    return { base: range(oldStart, oldCount), head: range(newStart, newCount), footprint, added, removed };
  });
  if (edits && (edits.length === 0 || path !== oldPath)) {
    const footprint = { path: oldPath, gaps: [short(oldPath, path)], added: [] };
    hunks.push({ base: range(0, 0), head: range(0, 0), footprint, added: [oldPath, path], removed: [] });
  }
  return { ...file, hunks };
}

/** Neighbouring edits share one gap, so an edit that replaces a line has to share two. */
export const isAtSamePlace = (file: FileDiff, { footprint }: Hunk, { path, gaps }: Footprint): boolean =>
  isNamed(file, path) && gaps.filter((gap) => footprint.gaps.includes(gap)).length >= Math.min(2, gaps.length);

/** It is at the same place, or one adds all that the other does: a diff joins edits that come to be neighbours. */
function continues(file: FileDiff, hunk: Hunk, cause: Footprint): boolean {
  const within = (a: Footprint, b: Footprint) => a.added.length > 0 && a.added.every((line) => b.added.includes(line));
  const isInFile = isNamed(file, cause.path) || file.base.length === 0;
  return (
    isAtSamePlace(file, hunk, cause) || (isInFile && (within(cause, hunk.footprint) || within(hunk.footprint, cause)))
  );
}

/** An edit that stands for some of a finding's causes. It adds just what the `kept` ones did. */
export interface Cause {
  file: FileDiff;
  hunk: Hunk;
  kept: Footprint[];
}

export const causesIn = (diff: Diff, footprints: readonly Footprint[]): Cause[] =>
  diff.files.flatMap((file) =>
    file.hunks.flatMap((hunk) => {
      const continued = footprints.filter((one) => continues(file, hunk, one));
      const kept = continued.filter(({ added }) => added.join() === hunk.footprint.added.join());
      return continued.length > 0 ? { file, hunk, kept } : [];
    }),
  );

/** Those that change a cited line. To stand just below an edit is not to be changed. */
export const hunksOn = (file: FileDiff | undefined, cited: LineRange, side: Side = 'head'): Hunk[] =>
  file?.hunks.filter((hunk) => overlaps(hunk[side], cited) && hunk[side === 'head' ? 'added' : 'removed'].length) ?? [];

const altersCode = ({ added, removed }: Hunk) => withoutComments(added) !== withoutComments(removed);
const DECLARED = /^\W*(?:[\w$]+ +)*?([\w$]+)["']?\s*[:=](?!=)|\b(?:function|def|fn|func|class) +([\w$]+)/;

/**
 * A model does not say which edit causes a defect, so this errs towards too many. On lines whose code the change
 * alters, it is those edits and any that the finding names. Elsewhere it is any edit to code in `files`.
 */
export function causeOf(diff: Diff, claim: Claim, files: readonly FileDiff[]): Record<'own' | 'others', Footprint[]> {
  const own = hunksOn(fileOf(diff, claim), claim, claim.side);
  const text = `${claim.title} ${claim.explanation}`;
  const names = new Set(wordsOf([citedCode(claim), ...(text.match(/`[^`]+`/g) ?? [])].join(' ')));
  const all = files.flatMap((file) => file.hunks.flatMap((hunk) => (own.includes(hunk) ? [] : { file, hunk })));
  const inCode = all.filter(({ file, hunk }) => kindOf(file.path) !== 'prose' && altersCode(hunk));
  const mentioned = inCode.filter(({ file, hunk }) => {
    const declared = [...hunk.added, ...hunk.removed].flatMap((line) => DECLARED.exec(line.slice(0, 200))?.slice(1));
    return (
      [...declared, scopeOf(file.head, hunk.head.startLine)[0]].some((name) => name && names.has(name)) ||
      (!isNamed(file, claim.path) && text.includes(posix.basename(file.path)))
    );
  });
  const moved = files.flatMap(({ hunks }) =>
    hunks.flatMap((hunk) => (claim.side === 'base' ? hunk.added : hunk.removed)),
  );
  const isAltered =
    own.some(altersCode) && !withoutComments(moved).includes(withoutComments(citedCode(claim).split('\n')));
  const unmentioned = isAltered ? [] : inCode.length > 0 || own.length > 0 ? inCode : all;
  const others = [...new Set([...mentioned, ...unmentioned])].slice(0, MAX_CAUSES);
  return { own: own.map(({ footprint }) => footprint), others: others.map(({ hunk }) => hunk.footprint) };
}
