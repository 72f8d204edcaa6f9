// Whether two reports are of the same defect, judged by their place and their words.

import { dice, sum, unique } from '../util/collections.ts';
import { overlaps } from './citation.ts';
import { type Claim, isRemark, isSerious } from './finding.ts';
import { citedCode } from './place.ts';

interface Wording {
  title: string;
  explanation: string;
}

const FILLER = new Set('the an of to in on is are be it its and or for with by from that this when so as'.split(' '));

/** `drop`, `drops` and `dropped` come to one stem, as do `divide` and `division`. */
const stemOf = (word: string) =>
  word
    .replace(/(?<=...)(ing|ed|es|s|ion|or|ly)$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/(.)\1$/, '$1')
    .replace(/(?<=...)[ds]$/, '');

const stemmedWords = (text: string): string[] =>
  (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLER.has(word)).map(stemOf);

/** With each name in camel case taken apart. */
const stemsOf = (text: string) => stemmedWords(text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'));

const isWordedAlike = (a: string, b: string) => dice(unique(stemmedWords(a)), unique(stemmedWords(b))) > 0.8;

/** Any finding may use these, so sharing one shows nothing. */
const COMMONPLACE = new Set(
  stemsOf(`a at but can could may might will would does do has have was not no never always any all each every if
  because instead than then there here which where into out up only still now also bug defect issue problem error wrong
  incorrect missing lacks without check handle function method code line call caller value result return gives causes
  leads makes uses possible potential silently`),
);

const SYNONYMS = new Map(
  [
    'drop skip omit ignore exclude discard',
    'crash throw panic exception raise',
    'null undefined nil none',
    'element item entry',
    'first initial leading',
    'last final trailing',
    'twice double duplicate',
    'validate sanitize sanitise unvalidated unsanitized unsanitised escape unescaped',
  ].flatMap((group) => stemsOf(group).map((stem) => [stem, group] as const)),
);

const telling = (text: string) =>
  new Set(stemsOf(text).flatMap((stem) => (COMMONPLACE.has(stem) ? [] : (SYNONYMS.get(stem) ?? stem))));

const saidBy = ({ title, explanation }: Wording) => telling(`${title} ${explanation}`);

/**
 * How surely one report rewords the other, from 0 to 1: the share of each title that the other report says anywhere.
 * Any report about `code` may spell its names, so those count for little.
 */
function rewording(a: Wording, b: Wording, code: string): number {
  if (a.title === b.title) return 1;
  const inCode = telling(code);
  const weigh = (words: Iterable<string>) => sum([...words].map((word) => (inCode.has(word) ? 0.4 : 1)));
  const shareSaid = (text: string, other: Wording) => {
    const [words, said] = [telling(text), saidBy(other)];
    return weigh([...words].filter((word) => said.has(word))) / Math.max(1, weigh(words));
  };
  const titles = Math.sqrt(shareSaid(a.title, b) * shareSaid(b.title, a));
  const explanations = Math.sqrt(shareSaid(a.explanation, b) * shareSaid(b.explanation, a));
  return Math.max(titles, 0.7 * titles + 0.3 * explanations);
}

/** These may stand for any name in the code. */
const STAND_INS = telling('element input argument parameter variable data string');
const ELEMENT = telling('element');
const CALLS_AND_KEYWORDS = /(?<![\w$])(?:[\w$]+(?=\()|(?:await|async|new|const|let|var|throw|null|undefined)\b)/g;

/** What is left of each title once the opening and the ending that they share are taken off. */
function swappedWords(a: string, b: string): [string[], string[]] | undefined {
  const [ours, theirs] = [[...telling(a)], [...telling(b)]];
  const length = ours.length;
  while (ours.length > 0 && ours[0] === theirs[0]) for (const words of [ours, theirs]) words.shift();
  while (ours.length > 0 && ours.at(-1) === theirs.at(-1)) for (const words of [ours, theirs]) words.pop();
  const isSwap = [ours, theirs].every((words) => words.length > 0 && words.length <= 2);
  return isSwap && ours.length < length && !ours.some((word) => theirs.includes(word)) ? [ours, theirs] : undefined;
}

/** "Injection through sort" and "Injection through name" share most of their words, and blame different values. */
function blameDifferentValues(a: Wording, b: Wording, code: string): boolean {
  const values = telling(code.replace(CALLS_AND_KEYWORDS, ''));
  const isValue = (word: string) => values.has(word);
  const [saidByA, saidByB] = [saidBy(a), saidBy(b)];
  const blamesAlone = ({ title }: Wording, said: Set<string>) =>
    [...telling(title)].some((word) => isValue(word) && !said.has(word));
  const isVague = [...telling(`${a.title} ${b.title}`)].some((word) => ELEMENT.has(word));
  if (!isVague && blamesAlone(a, saidByB) && blamesAlone(b, saidByA)) return true;

  const [ours = [], theirs = []] = swappedWords(a.title, b.title) ?? [];
  const isOther = (words: string[], said: Set<string>) =>
    words.some((word) => isValue(word) || !(said.has(word) || STAND_INS.has(word)));
  return (ours.some(isValue) && isOther(theirs, saidByA)) || (theirs.some(isValue) && isOther(ours, saidByB));
}

/** Shorter explanations may agree by chance. */
const MIN_TELLING_WORDS = 4;

/** The one judge of likeness. It settles the plain cases, and what is `unclear` is for the verifier. */
export function compareReports(known: Claim, other: Claim): 'same' | 'unclear' | 'different' {
  if (known.path !== other.path || (known.side ?? 'head') !== (other.side ?? 'head')) return 'different';
  if (isRemark(known) !== isRemark(other)) return 'different';
  if (!overlaps(known, other)) return 'unclear';
  const isExplainedAlike =
    new Set(stemmedWords(known.explanation)).size >= MIN_TELLING_WORDS && known.explanation === other.explanation;
  if (known.title === other.title || (isExplainedAlike && known.quote === other.quote)) return 'same';
  const code = citedCode(known);
  // Whoever judged a minor finding did not judge a serious one, unless the titles alone say the same.
  const isAsGrave =
    isSerious(known) === isSerious(other) ||
    rewording({ ...known, explanation: '' }, { ...other, explanation: '' }, code) > 0.6;
  return isAsGrave && rewording(known, other, code) > 0.42 && !blameDifferentValues(known, other, code)
    ? 'same'
    : 'unclear';
}

/** By their words alone, wherever each stands. */
export const saysTheSame = (known: Claim, { severity, title, explanation, quote }: Claim): boolean =>
  compareReports(known, { ...known, severity, title, explanation, quote }) === 'same';

/** It says nothing that the other does not, so one verification serves both. */
export const isRepeat = (a: Claim, b: Claim): boolean =>
  compareReports(a, b) === 'same' && isWordedAlike(a.title, b.title) && isWordedAlike(a.explanation, b.explanation);
