// Whether a change brings in one version of a finding, and where.
import { type LineRange, linesIn, type Side, spanOf } from '../../domain/citation.ts';
import type { FindingFact } from '../../domain/facts.ts';
import { type Finding, frameLine, isSerious } from '../../domain/finding.ts';
import { citedCode, citedCodeTest, copiesOf, surroundingsAt, wordsOf } from '../../domain/place.ts';
import { cached, dice, unique } from '../../util/collections.ts';
import { type CausingEdit, causesIn } from './causes.ts';
import { type Diff, type FileDiff, fileOf, hunksOn, isAtSamePlace, isNamed, withoutComments } from './diff.ts';

/** The share of their words that two pieces of code have in common. */
const ALIKE = 0.5;
const NEARLY_SAME = 0.75;
/** Shorter code may stand anywhere by chance. */
const MIN_TELLING_CODE = 12;
const MAX_LINES_FOR_A_WORD = 50;

export interface Match {
  fact: FindingFact;
  file: FileDiff;
  range: LineRange;
  /** The cited lines are as they were, apart from their indentation. */
  isSameCode: boolean;
  /** Otherwise only its code is there, in a setting that no verifier has seen. */
  isSure: boolean;
  /** How often the change brings those very lines. */
  copies: number;
  causes: CausingEdit[];
}

const tokensOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+|\S/gu) ?? [];
const codeWordsOf = (lines: readonly string[]) => wordsOf(withoutComments(lines) || lines.join('\n'));
const linesFrom = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, at) => first + at);
const isOwnFile = ({ finding, cause }: FindingFact, file: FileDiff) =>
  [finding, ...(cause?.own ?? [])].some(({ path }) => isNamed(file, path));

function indexOf(file: FileDiff, side: Side): Map<string, number[]> {
  const index = new Map<string, number[]>();
  for (const line of file.hunks.flatMap((hunk) => linesFrom(hunk[side].startLine, hunk[side].endLine)))
    for (const word of new Set(wordsOf(frameLine(file[side][line - 1] ?? ''))))
      if (!index.get(word)?.push(line)) index.set(word, [line]);
  return index;
}

const indexesOf = cached((file: FileDiff) => ({ head: indexOf(file, 'head'), base: indexOf(file, 'base') }));

/** The changed lines of a file that share a word with `words`, the commonest words aside. */
function changedLinesWith(file: FileDiff, side: Side, words: string[]): number[] {
  const found = words.map((word) => indexesOf(file)[side].get(word)).filter((lines) => lines !== undefined);
  const rarestFirst = found.sort((a, b) => a.length - b.length);
  return found.length < words.length * ALIKE
    ? []
    : rarestFirst.filter(({ length }, at) => at === 0 || length <= MAX_LINES_FOR_A_WORD).flat();
}

/** Stretches as long as the cited one: each that an edit to its file touches, and elsewhere those with its words. */
function candidatesFor(fact: FindingFact, diff: Diff, side: Side, isAnywhereInFile: boolean) {
  const [cited, span] = [citedCode(fact.finding).split('\n'), spanOf(fact.finding)];
  const counts = cited.map((line) => wordsOf(line).length);
  const fullest = counts.indexOf(Math.max(...counts));
  const [tokens, probe] = [tokensOf(cited.join('\n')), unique(codeWordsOf([cited[fullest] ?? '']))];
  return diff.files.flatMap((file) => {
    const { length } = file[side];
    const starts = !isOwnFile(fact, file)
      ? changedLinesWith(file, side, probe).map((line) => line - fullest)
      : isAnywhereInFile
        ? linesFrom(1, length)
        : file.hunks.flatMap((hunk) => linesFrom(hunk[side].startLine - span + 1, hunk[side].endLine));
    return unique(length > 0 ? starts.map((line) => Math.max(1, Math.min(line, length))) : []).map((startLine) => {
      const range = { startLine, endLine: Math.min(length, startLine + span - 1) };
      const lines = linesIn(file[side], range).slice(0, cited.length).map(frameLine);
      const nearness = dice(tokens, tokensOf(lines.join('\n')));
      return { file, range, lines, hunks: hunksOn(file, range, side), nearness };
    });
  });
}

/** How often the base has the cited lines in their file. A rise in that number means that they have landed. */
export const copiesInBase = (diff: Diff, finding: Finding): number =>
  copiesOf(finding, fileOf(diff, finding)?.base ?? []).length;

/**
 * Changed lines are the finding's where two of three things agree: their code, the lines around them, and their place
 * in the base. Code agrees only if it has more of the faulty code than what the change takes away, so a defect
 * that has landed, or its fix, draws in nobody. Where one of its other causes is there, its lines need not be changed.
 */
export function locate(fact: FindingFact, diff: Diff): Match | undefined {
  const { finding, cause, lookAlikes = 0 } = fact;
  const { own = [], others = [] } = cause ?? {};
  const side = finding.side ?? 'head';
  const cited = citedCode(finding).split('\n');
  const [words, codeWords, isCitedCode] = [wordsOf(cited.join('\n')), codeWordsOf(cited), citedCodeTest(finding)];
  const isSameBase = fact.mergeBase === diff.mergeBase;
  const causes = causesIn(diff, others, isSameBase);
  const hasLanded =
    !isSameBase && side === 'head' && causes.length === 0 && copiesInBase(diff, finding) > (fact.copiesInBase ?? 0);
  const isUnaltered = own.length === 0 && others.every((one) => causes.some(({ kept }) => kept.includes(one)));

  const candidates = candidatesFor(fact, diff, side, causes.length > 0);
  const takenAway = candidates.length > 0 ? candidatesFor(fact, diff, side === 'head' ? 'base' : 'head', false) : [];
  const [gone] = takenAway.filter(({ hunks }) => hunks.length > 0).sort((a, b) => b.nearness - a.nearness);
  const goneWords = wordsOf(gone?.lines.join('\n') ?? '');
  const isNewWord = (word: string) => words.includes(word) && !goneWords.includes(word);

  const found = candidates.flatMap(({ file, range, lines, hunks, nearness }) => {
    const isOwn = isOwnFile(fact, file);
    const isSameCode = isCitedCode(file[side], range);
    const code = isSameCode ? 1 : dice(codeWords, codeWordsOf(lines));
    const isNearer = nearness > (gone?.nearness ?? 0) || wordsOf(lines.join('\n')).some(isNewWord);
    const isBrought = hunks.length > 0 && isNearer && (!cause || own.length > 0);
    const { share: around = Number(isOwn), isInStep = true } = surroundingsAt(finding, file[side], range) ?? {};
    const isAround = around >= 0.49;
    const isInPlace = own.some(
      (one) => isNamed(file, one.path) && hunks.some(({ footprint }) => isAtSamePlace(footprint.gaps, one)),
    );
    const twoAgree = [isBrought && code >= ALIKE, isAround, isInPlace].filter(Boolean).length >= 2;
    const isCopy = isBrought && code >= NEARLY_SAME && (isOwn || cited.join('').trim().length >= MIN_TELLING_CODE);
    const isReplacement = isOwn && isAround && hunks.length > 0;
    const isCaused = causes.length > 0 && (isReplacement || code >= (isOwn ? ALIKE : NEARLY_SAME));
    const fits = isCaused || (isOwn ? twoAgree : isCopy && isAround);
    // A doubt about a minor finding is not worth a verifier's call.
    const mayFit = isSerious(finding)
      ? twoAgree || isCopy || (isReplacement && isSameBase && isInStep && wordsOf(withoutComments(lines)).length > 0)
      : isCopy && isOwn && isSameCode;
    // The base may have gained a mere look-alike, so the lines are still known in their old setting.
    if (hasLanded ? !(isCopy && isReplacement) : !fits && !mayFit) return [];
    // On another base the defect may have landed, so what only resembles it is for the verifier.
    const isSure = fits && (isSameBase || !isSerious(finding) || (isSameCode && (isBrought || isUnaltered)));
    const score = Number(isOwn) + Number(isInPlace) + 3 * around + code + nearness;
    return { file, range, isSameCode, isSure, rank: 10 * Number(fits) + score };
  });

  // One copy more than there were look-alikes is the finding's own, wherever it went.
  const copies = found.filter(({ isSameCode }) => isSameCode);
  const distance = ({ range }: Pick<Match, 'range'>) => Math.abs(range.startLine - finding.startLine);
  const [best] = (copies.length > lookAlikes ? copies : found).sort(
    (a, b) => b.rank - a.rank || distance(a) - distance(b),
  );
  // Its lines may have gone to a file that the change leaves alone.
  const [at] = isSerious(finding) ? causes.filter(({ file }) => file[side].length > 0) : [];
  const place = best ?? (at && { file: at.file, range: at.hunk[side], isSameCode: false });
  const isSure = !hasLanded && found.some((one) => one.isSure);
  return place && { ...place, fact, isSure, copies: copies.length, causes };
}
