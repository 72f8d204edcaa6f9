// Tells which test of the head is which test of the base.
import { groupBy, memoize } from '../../util/collections.ts';
import { pairByKey, pairByLikeness } from '../matching.ts';
import { keyOf } from '../terms/term.ts';
import { likeness, wordsIn } from '../terms/values.ts';
import { descendants, lineage, type TestCase } from './model.ts';
import { claimKey } from './strength.ts';

export const MIN_LIKENESS = 0.5;
/** Past this many pairs, tests are compared only within a file, and then not at all. */
export const MAX_COMPARISONS = 250_000;

/** The words by which tests resemble each other, worked out once for each. */
export function vocabulary() {
  const words = memoize((test: TestCase) => {
    const terms = descendants(test).flatMap(({ assertions, steps }) => [
      ...assertions.flatMap(({ subject, expected }) => [subject, expected]),
      ...steps.map(({ call }) => call),
    ]);
    return new Set(terms.flatMap((one) => [...wordsIn(one)]));
  });
  const titleWords = memoize(
    ({ title }: TestCase) =>
      new Set(
        title
          .replace(/([a-z])([A-Z])/g, '$1 $2')
          .toLowerCase()
          .match(/[\p{L}\p{N}]+/gu),
      ),
  );
  return { words, titleWords };
}

/** `pathNow` gives the present name of a file of the base. */
export function pairTests(
  before: TestCase[],
  after: TestCase[],
  pathNow: (path: string) => string,
): Map<TestCase, TestCase> {
  const pairs = new Map<TestCase, TestCase>();
  const taken = new Set<TestCase>();
  const old = new Set(before);
  const fileOf = (test: TestCase) => (old.has(test) ? pathNow(test.path) : test.path);
  const fullTitle = memoize((test: TestCase) =>
    lineage(test)
      .map(({ title }) => title)
      .join('\n'),
  );
  const content = memoize((test: TestCase): string =>
    [
      ...test.assertions.map(claimKey),
      ...test.steps.map(({ call }) => keyOf(call)),
      ...test.children.map(content),
    ].join('\n'),
  );
  const { words, titleWords } = vocabulary();
  const left = (wanted: (test: TestCase) => boolean = () => true): [TestCase[], TestCase[]] => [
    before.filter((test) => !pairs.has(test) && wanted(test)),
    after.filter((test) => !taken.has(test) && wanted(test)),
  ];
  const accept = (found: [TestCase, TestCase][]) => {
    for (const [was, is] of found) {
      pairs.set(was, is);
      taken.add(is);
    }
  };
  const isTest = ({ role }: TestCase) => role === 'test' || role === 'row';
  const alike = (a: TestCase, b: TestCase) => likeness(words(a), words(b));

  accept(
    pairByKey(...left(), (test) =>
      [fileOf(test), test.role, fullTitle(test), test.children.length > 0 || test.node?.text].join('\0'),
    ),
  );
  accept(pairByKey(...left(), (test) => [fileOf(test), test.role, fullTitle(test)].join('\0')));
  accept(pairByKey(...left(isTest), (test) => (content(test) ? `${test.title}\0${content(test)}` : undefined)));
  accept(pairByKey(...left(isTest), (test) => content(test) || undefined));
  accept(
    pairByKey(...left(isTest), (test) => `${fileOf(test)}\0${test.title}`).filter(
      ([a, b]) => a.role === 'test' || alike(a, b) >= MIN_LIKENESS,
    ),
  );
  accept(pairByKey(...left(isTest), ({ title }) => title).filter(([a, b]) => alike(a, b) >= MIN_LIKENESS));

  const score = (a: TestCase, b: TestCase) => {
    const isSameKind = (a.children.length === 0) === (b.children.length === 0);
    if (a.role === 'row' && b.role === 'row' && a.parent && pairs.has(a.parent) && pairs.get(a.parent) !== b.parent)
      return 0;
    const value = 0.75 * alike(a, b) + 0.25 * likeness(titleWords(a), titleWords(b));
    return isSameKind && value >= MIN_LIKENESS ? value + Number(a.parent && pairs.get(a.parent) === b.parent) / 10 : 0;
  };
  const byLikeness = (olds: TestCase[], news: TestCase[] = []) => {
    if (olds.length * news.length <= MAX_COMPARISONS) accept(pairByLikeness(olds, news, score));
  };
  const [olds, news] = left(isTest);
  const newsByFile = groupBy(news, fileOf);
  for (const [file, group] of groupBy(olds, fileOf)) byLikeness(group, newsByFile.get(file));
  byLikeness(...left(isTest));

  // What is left may have turned into a suite, or into a function that nothing runs.
  accept(pairByKey(...left(({ role }) => role !== 'file'), (test) => content(test) || undefined));
  accept(pairByKey(...left(({ role }) => role !== 'file'), ({ node }) => node?.field('body')?.text));
  accept(pairByKey(...left(({ role }) => role !== 'file'), (test) => `${fileOf(test)}\0${test.title}`));
  return pairs;
}
