// Which edits may cause a finding, and which edits of another change stand for them.
import { posix } from 'node:path';
import type { Footprint } from '../../domain/facts.ts';
import type { Claim } from '../../domain/finding.ts';
import { kindOf } from '../../domain/paths.ts';
import { citedCode, wordsOf } from '../../domain/place.ts';
import { scopeOf } from '../../domain/scope.ts';
import { groupBy } from '../../util/collections.ts';
import {
  baseHolds,
  type Diff,
  type FileDiff,
  fileOf,
  gapsWithin,
  type Hunk,
  hunksOn,
  isAtSamePlace,
  isNamed,
  withoutComments,
} from './diff.ts';

const MAX_CAUSES = 300;
/** Fewer lines may stand anywhere by chance. */
const MIN_TELLING_LINES = 3;
const MIN_TELLING_WORD = 4;
const DECLARED = /^\W*(?:[\w$]+ +)*?([\w$]+)["']?\s*[:=](?!=)|\b(?:function|def|fn|func|class) +([\w$]+)/;
/** What is surely a comment, unlike `#define` or Python's `a // 2`. */
const PLAIN_COMMENT = /^\s*(\/\/|\*[\s/]).*|(^|\s)(#+|\/\/+(?! \d)|--|\/\*+|<!--)(\s.*|$)/;

const declaredIn = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => DECLARED.exec(line.slice(0, 200))?.slice(1).filter(Boolean) ?? []);

const altersCode = ({ added, removed }: Hunk, comment?: RegExp) =>
  withoutComments(added, comment) !== withoutComments(removed, comment);

/**
 * A model does not say which edit causes a defect, so this errs towards too many. On lines whose code the change
 * alters, it is those edits and any that the finding names. Elsewhere it is any edit to code in `files`.
 */
export function causeOf(diff: Diff, claim: Claim, files: readonly FileDiff[]): Record<'own' | 'others', Footprint[]> {
  const own = hunksOn(fileOf(diff, claim), claim, claim.side);
  const code = withoutComments(citedCode(claim).split('\n'));
  const text = `${claim.title} ${claim.explanation}`;
  const cited = new Set(wordsOf([citedCode(claim), ...(text.match(/`[^`]+`/g) ?? [])].join(' ')));
  const said = new Set(wordsOf(text.toLowerCase()).filter(({ length }) => length >= MIN_TELLING_WORD));
  // Where only a comment is cited, the fault is in what the same edit did to code.
  const all = files.flatMap((file) => file.hunks.flatMap((hunk) => (code && own.includes(hunk) ? [] : { file, hunk })));
  const inCode = all.filter(({ file, hunk }) => kindOf(file.path) !== 'prose' && altersCode(hunk, PLAIN_COMMENT));
  const inNamedFiles = all.filter(({ file }) => !isNamed(file, claim.path) && text.includes(posix.basename(file.path)));
  const ofNames = inCode.filter(({ file, hunk }) => {
    const names = [...declaredIn([...hunk.added, ...hunk.removed]), scopeOf(file.head, hunk.head.startLine)[0] ?? ''];
    // A setting or a constant that another file alters is often spoken of as a plain word.
    const altered = isNamed(file, claim.path) ? [] : declaredIn(hunk.removed);
    return names.some((name) => cited.has(name)) || altered.some((name) => said.has(name.toLowerCase()));
  });
  const moved = files.flatMap(({ hunks }) =>
    hunks.flatMap((hunk) => (claim.side === 'base' ? hunk.added : hunk.removed)),
  );
  const isAltered = own.some((hunk) => altersCode(hunk)) && !withoutComments(moved).includes(code);
  const unnamed = isAltered ? [] : inCode.length > 0 || own.length > 0 ? inCode : all;
  const others = [...new Set([...ofNames, ...inNamedFiles, ...unnamed])].slice(0, MAX_CAUSES);
  return { own: own.map(({ footprint }) => footprint), others: others.map(({ hunk }) => hunk.footprint) };
}

const isWithin = (some: string[], all: string[]) => some.length > 0 && some.every((line) => all.includes(line));

/**
 * In its own file, an edit stands for a cause if it is at the same place or adds the same lines, however a diff has
 * joined or split them. A new file has to add those lines. Where its file is gone, the same edit in any other does.
 */
function editsFor(diff: Diff, cause: Footprint, isSameBase: boolean) {
  const home = fileOf(diff, { path: cause.path, side: 'base' });
  const isGone = !home?.base.length && !home?.head.length;
  const hasLanded = !isSameBase && home !== undefined && baseHolds(home, cause);
  const removes = cause.gaps.length > 1;
  return diff.files.flatMap((file) => {
    const [isHome, isNew] = [isNamed(file, cause.path), file.base.length === 0];
    const isSearched = !hasLanded && (isHome || (isNew && cause.added.length >= MIN_TELLING_LINES));
    const within = isHome ? gapsWithin(file, cause) : undefined;
    const standsFor = ({ footprint, whole }: Hunk) => {
      const { gaps, added } = isSearched ? whole() : footprint;
      const isInPlace = isAtSamePlace(gaps, cause) || gaps.some((gap) => within?.has(gap));
      const isAlike = isWithin(cause.added, added) || isWithin(footprint.added, cause.added);
      // An insertion that has landed leaves its place to the next one.
      if (isHome) return isAlike || (isInPlace && (removes || !hasLanded));
      const isSameEdit = isInPlace && (isAlike || (removes && gaps.at(-1) === cause.gaps.at(-1)));
      return (isNew && isAlike && !hasLanded) || (isGone && isSameEdit);
    };
    return (isHome || isNew || isGone ? file.hunks.filter(standsFor) : []).map((hunk) => ({ hunk, cause }));
  });
}

/** An edit that stands for some of a finding's causes. It adds just what the `kept` ones did. */
export interface CausingEdit {
  file: FileDiff;
  hunk: Hunk;
  kept: Footprint[];
}

export function causesIn(diff: Diff, footprints: readonly Footprint[], isSameBase: boolean): CausingEdit[] {
  const found = footprints.flatMap((cause) => editsFor(diff, cause, isSameBase));
  const byHunk = groupBy(found, ({ hunk }) => hunk);
  return diff.files.flatMap((file) =>
    file.hunks.flatMap((hunk) => {
      const causes = byHunk.get(hunk)?.map(({ cause }) => cause);
      const kept = causes?.filter(({ added }) => added.join() === hunk.footprint.added.join());
      return kept ? { file, hunk, kept } : [];
    }),
  );
}
