// Tells which test of the head is which test of the base.
import { cached, groupBy } from '../../util/collections.ts';
import { pairByKey, pairByLikeness } from '../matching.ts';
import { keyOf } from '../terms/term.ts';
import { likeness, wordsAmong } from '../terms/values.ts';
import { descendants, isTest, type TestCase, termsOf } from './model.ts';
import { claimKey } from './strength.ts';

export const MIN_LIKENESS = 0.5;
/** Past this many pairs, tests are compared only within a file, and then not at all. */
export const MAX_COMPARISONS = 250_000;

/** Tests resemble each other by the words in them and in their titles. */
export const wordsOf = cached((test: TestCase) => wordsAmong(descendants(test).flatMap(termsOf)));

export const titleWordsOf = cached(({ title }: TestCase) => {
  const spaced = title.replace(/([a-z])([A-Z])/g, '$1 $2');
  return new Set(spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu));
});

export const likenessOfBodies = (a: TestCase, b: TestCase): number => likeness(wordsOf(a), wordsOf(b));
export const likenessOfTitles = (a: TestCase, b: TestCase): number => likeness(titleWordsOf(a), titleWordsOf(b));

const fullTitleOf = ({ title, parent }: TestCase): string => (parent ? `${title}\n${fullTitleOf(parent)}` : title);

const contentOf = cached(({ assertions, steps, children }: TestCase): string =>
  [...assertions.map(claimKey), ...steps.map(({ call }) => keyOf(call)), ...children.map(contentOf)].join('\n'),
);

function score(old: TestCase, now: TestCase): number {
  const parentNow = old.parent?.counterpart;
  const isOfOtherTable = old.role === 'row' && now.role === 'row' && parentNow && parentNow !== now.parent;
  if (isOfOtherTable || (old.children.length === 0) !== (now.children.length === 0)) return 0;
  const value = 0.75 * likenessOfBodies(old, now) + 0.25 * likenessOfTitles(old, now);
  return value >= MIN_LIKENESS ? value + Number(parentNow === now.parent) / 10 : 0;
}

function link(pairs: [TestCase, TestCase][]): void {
  for (const [old, now] of pairs) [old.counterpart, now.counterpart] = [now, old];
}

function linkByLikeness(olds: TestCase[], news: TestCase[] = []): void {
  if (olds.length * news.length <= MAX_COMPARISONS) link(pairByLikeness(olds, news, score));
}

/** Sets each test's `counterpart`. `pathNow` gives the present name of a file of the base. */
export function pairTests(before: TestCase[], after: TestCase[], pathNow: (path: string) => string): void {
  const old = new Set(before);
  const fileOf = (test: TestCase) => (old.has(test) ? pathNow(test.path) : test.path);
  const placeOf = (test: TestCase) => [fileOf(test), test.role, fullTitleOf(test)].join('\0');
  const titleInFile = (test: TestCase) => `${fileOf(test)}\0${test.title}`;
  const content = (test: TestCase) => contentOf(test) || undefined;
  const left = (wanted: (test: TestCase) => boolean = () => true): [TestCase[], TestCase[]] => [
    before.filter((test) => !test.counterpart && wanted(test)),
    after.filter((test) => !test.counterpart && wanted(test)),
  ];
  const areAlike = (pair: [TestCase, TestCase]) => likenessOfBodies(...pair) >= MIN_LIKENESS;

  link(pairByKey(...left(), (test) => `${placeOf(test)}\0${test.children.length > 0 || test.node?.text}`));
  link(pairByKey(...left(), placeOf));
  link(pairByKey(...left(isTest), (test) => content(test) && `${test.title}\0${content(test)}`));
  link(pairByKey(...left(isTest), content));
  link(pairByKey(...left(isTest), titleInFile).filter((pair) => pair[0].role === 'test' || areAlike(pair)));
  link(pairByKey(...left(isTest), ({ title }) => title).filter(areAlike));

  const [olds, news] = left(isTest);
  const newsByFile = groupBy(news, fileOf);
  for (const [file, group] of groupBy(olds, fileOf)) linkByLikeness(group, newsByFile.get(file));
  linkByLikeness(...left(isTest));

  // What is left may have turned into a suite, or into a function that nothing runs.
  for (const key of [content, ({ node }: TestCase) => node?.field('body')?.text, titleInFile])
    link(pairByKey(...left(({ role }) => role !== 'file'), key));
}
