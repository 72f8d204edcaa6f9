// Tells, from tokens alone, what a fix found wrong and whether an earlier change brought it.
import type { Expected } from '../../domain/case.ts';
import { holds } from '../../domain/citation.ts';
import { wordsOf } from '../../domain/place.ts';
import { groupBy, surplus, unique } from '../../util/collections.ts';
import type { CodeChange, CodeLine, CommittedCode } from './code-changes.ts';
import { rangesOf } from './locations.ts';

/** A line with this share of its token pairs in a line that was there before is an edit of that line. */
const MIN_LIKENESS = 0.5;
const NEARBY_LINES = 6;

const tokensOf = (lines: readonly CodeLine[]) => lines.flatMap(({ tokens }) => tokens);
/** Neighbouring tokens. A pair is small enough to survive rewrapping, and large enough to show an insertion. */
const pairsIn = (tokens: readonly string[]) => tokens.slice(1).map((token, at) => `${tokens[at]} ${token}`);
const pairsOf = (lines: readonly CodeLine[]) => new Set(pairsIn(tokensOf(lines)));
const textOf = (lines: readonly CodeLine[]) => ` ${lines.map(({ tokens }) => tokens.join(' ')).join(' ')} `;

/** Those of `lines` that `others` do not hold, wherever they were moved and however they were wrapped. */
function absentFrom(others: readonly CodeLine[], lines: readonly CodeLine[]): CodeLine[] {
  const text = textOf(others);
  return lines.filter((line) => !text.includes(textOf([line])));
}

/** What is left of a change without its moves and formatting. A line that was extended did not just move. */
export function substanceOf({ removed, added }: CodeChange): CodeChange {
  const fresh = absentFrom(removed, added);
  const isFresh = new Set(fresh);
  const carried = added.filter((line) => !isFresh.has(line));
  return { removed: absentFrom(carried, removed), added: fresh };
}

const isName = (token: string) => /^[\p{L}_]/u.test(token);

/** How often each word is in these files. */
function wordCounts(files: ReadonlyMap<string, string[]>, lines: readonly CodeLine[]): (word: string) => number {
  const text = unique(lines.map(({ path }) => path)).flatMap((path) => files.get(path) ?? []);
  const words = groupBy(wordsOf(text.join('\n')), String);
  return (word) => words.get(word)?.length ?? 0;
}

/** The tokens that a change takes out, and those that it puts in. */
function tokensSwappedBy({ removed, added }: CodeChange): [lost: string[], gained: string[]] {
  return [surplus(tokensOf(removed), tokensOf(added), String), surplus(tokensOf(added), tokensOf(removed), String)];
}

/** It only swaps names, each in several places, for new ones. */
export function onlyRenames(fix: CommittedCode): boolean {
  const [lost, gained] = tokensSwappedBy(fix);
  const timesBefore = wordCounts(fix.before, fix.removed);
  return (
    lost.length > 0 &&
    lost.length === gained.length &&
    lost.every((name) => isName(name) && lost.indexOf(name) !== lost.lastIndexOf(name)) &&
    gained.every((name) => isName(name) && timesBefore(name) === 0)
  );
}

/** A change since the suspect began to drop a name that the fix drops, so the suspect's use of it was right then. */
export function followsALaterChange(fix: CommittedCode, suspect: CommittedCode, mended: readonly CodeLine[]): boolean {
  const [lost] = tokensSwappedBy(fix);
  const [timesThen, timesNow] = [wordCounts(suspect.after, mended), wordCounts(fix.before, substanceOf(fix).removed)];
  return lost.some((name) => isName(name) && timesNow(name) < timesThen(name));
}

/** Most of its new code is away from the lines that it alters, so the fault may be there. */
export function insertsElsewhere({ added }: CodeChange): boolean {
  const altered = added.filter(({ replaces }) => replaces);
  const isNear = ({ path, line }: CodeLine) =>
    altered.some((one) => one.path === path && Math.abs(one.line - line) <= NEARBY_LINES);
  return 2 * added.filter(isNear).length < added.length;
}

/** The pairs with a word in them that only the first side has. */
function onlyIn(side: readonly CodeLine[], other: readonly CodeLine[]): string[] {
  const theirs = pairsOf(other);
  return [...pairsOf(side)].filter((pair) => !theirs.has(pair) && /\w/.test(pair));
}

/** Most of what the fix adds is what the suspect took away. */
export function restores(fix: CodeChange, suspect: CodeChange): boolean {
  const [gained, lost] = [onlyIn(fix.added, fix.removed), new Set(onlyIn(suspect.removed, suspect.added))];
  return 2 * gained.filter((pair) => lost.has(pair)).length > gained.length;
}

/** Whether the part of `line` that the fix took out was there before the suspect touched the line. */
export function isInherited(line: CodeLine, fix: CodeChange, suspect: CodeChange): boolean {
  if (absentFrom(suspect.removed, [line]).length === 0) return true;
  const [own, kept] = [pairsIn(line.tokens), pairsOf(fix.added)];
  const lost = onlyIn([line], fix.added);
  const old = pairsOf(suspect.removed);
  if (2 * lost.filter((pair) => old.has(pair)).length > lost.length) return true;
  return suspect.removed.some(({ tokens }) => {
    const earlier = new Set(pairsIn(tokens));
    const shared = own.filter((pair) => earlier.has(pair));
    return shared.length >= MIN_LIKENESS * own.length && shared.some((pair) => !kept.has(pair));
  });
}

/** The suspect's own lines that the fix mends. `mended` have the paths and numbers that the suspect gave them. */
export const ownLines = (mended: readonly CodeLine[], suspect: CodeChange): CodeLine[] =>
  suspect.added.filter((own) => mended.some((one) => one.line === own.line && one.path === own.path));

/** A fix that only adds to rewritten lines mostly supplies what the older lines lacked too. */
export function onlyAddsToARewrite(lines: readonly CodeLine[], fix: CodeChange, suspect: CodeChange): boolean {
  const replacedBy = ({ replaces }: CodeLine) =>
    suspect.removed.filter(({ path, line }) => replaces?.path === path && holds(replaces, line));
  if (2 * lines.filter((line) => replacedBy(line).length > 0).length <= lines.length) return false;
  const old = new Set(tokensOf(lines.flatMap(replacedBy)));
  return surplus(tokensOf(lines), tokensOf(fix.added), String).every((token) => old.has(token));
}

export function placesOf(lines: readonly CodeLine[]): Expected {
  return {
    locations: [...groupBy(lines, ({ path }) => path)].flatMap(([path, some]) =>
      rangesOf(some.map(({ line }) => line)).map((range) => ({ path, ...range })),
    ),
    removed: unique(lines.flatMap(({ replaces }) => replaces ?? [])),
    rule: 'removed_by_fix',
  };
}
