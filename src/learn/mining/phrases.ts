// The words in which people blame a change. Each pattern is tried on what stands before or after a reference.

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;

const ADVERBS = `(?:${anyOf('\\w+ly also just first then later itself somehow has had have not never')} ){0,3}`;
const WAS = `(?:${anyOf('that which')} )?(?:${anyOf("was were is got has_been had_been i we wasn't isn't")} )?${ADVERBS}`;
const BROUGHT = `${anyOf('introduced caused brought(?:_in)? crept_in')} ${ADVERBS}${anyOf('in by with via from as_part_of')}`;
const FAULT = anyOf(`issue problem error crash leak typo mistake failure segfault deadlock hang race(?:_condition)? flaw
  defect overflow panic use-after-free vulnerability oversight`);
const NAMED_AS = anyOf(
  'commits? changes? changeset patch prs? mr pull_requests? revision rev merge refactor(?:ing)? fix',
);
const LEAD = `:? ?(?:${anyOf('the my our')} )?(?:${anyOf('recent previous earlier git')} )?(?:${NAMED_AS}(?: in| from)?:? )?[(\\[<"'\`]*$`;
const WORD = '[^ \\0]+ ';

const endingIn = (...phrases: string[]) => new RegExp(`(?<!\\w)(?:${phrases.join('|')})${LEAD}`, 'i');

export const BLAMES = endingIn(
  anyOf('(?:fixes-)?regression-of regression-from (?:regress(?:ed|ion)|broken|introduced|caused)-(?:by|in)'),
  `regressions?[,:]? (?:\\(|(?:in|since|from) v?\\d[\\w.]*,? \\(?)?${ADVERBS}${anyOf('from in since of by with after due_to')}`,
  `regressions? in (?:${WORD}){1,4}${anyOf('from since')}`,
  `${anyOf('regressions? bugs? breakage')}(?! ${anyOf('tests? suite fix(?:es)? reports?')}\\b)[,:]? (?:${WORD}){0,8}?\\(?${BROUGHT}`,
  `${anyOf('regressions? bugs?')},? ${WAS}added ${anyOf('in by with')}`,
  `${FAULT}s?,? \\(?${WAS}${BROUGHT}`,
  `${anyOf('broken broke regressed')} (?:${anyOf('it this that again')} )?${ADVERBS}${anyOf('by in since with after as_of')}`,
  'regressed from',
);

/** Only for a commit, since `Fixes #123` closes an issue. */
export const FIXES = endingIn('fixes', '^fix(?:ed)?');

/** With no noun, it blames only in a message whose subject `MENDS`. */
export const INTRODUCED = endingIn(`^(?:${anyOf('this it')} )?${WAS}${BROUGHT}`);
export const MENDS = /\b(fix\w*|regress\w*|bugs?|unbreak|broken?)\b/i;

/** A body that opens "In commit 1a2b3c4 we…", under a subject that `FIXES_REGRESSION`, tells where it came from. */
export const OPENS_WITH_COMMIT = /^(?:(?:in|since) )?commit $/i;
export const FIXES_REGRESSION = /\bfix.*\bregression\b(?! test)/i;

export const BROKE = new RegExp(
  `^[)\\]>"'\`]*,? (?:${anyOf('which that i we')} )?${ADVERBS}(?:` +
    `${anyOf('broke broken regressed')}(?! ${anyOf('up out down apart off into nothing none no by in since')}(?![\\w-]))|` +
    `${anyOf('introduced introduces caused causes')} (?:(?!no |fix|test)[\\w-]+ ){0,3}?${anyOf('regressions? bugs?')}` +
    `(?! ${anyOf('tests? fix(?:es)?')}\\b))\\b`,
  'i',
);

/** In "Fixes #12, which broke the build" the number is an issue's. */
export const NAMES_AN_ISSUE = /\b(fix(e[sd])?|close[sd]?|resolve[sd]?|issue|bug|see):? $/i;

const HEDGE =
  anyOf(`a an the any this that it it's is was were be been has have to like as if whether think believe sure
  seems? look appear (?!only)\\w+ly even quite real new true fix(?:es|ing)? for related commit pr introduce cause
  consider(?:ed)? evidence signs? of`);
const DENIAL = `(?:\\b${anyOf(`not no non never neither nor nothing none without cannot unrelated unlikely rather_than
  instead_of doubt whether (?:is|was|does|did|do)nt`)}|n't)`;
const ASIDE = '(?:, [^,\\0]{1,20},| \\([^()\\0]{1,30}\\))?';
/** As in "not a performance regression" and "no tests were broken". */
const QUALIFIED = `(?:(?<=\\b(?:an?|no) )[\\w-]+ (?:${anyOf('is are was were got')} )?)?`;
export const DENIED_BEFORE = new RegExp(`${DENIAL}${ASIDE}[ -](?:${HEDGE} )*${QUALIFIED}$`, 'i');
export const DENIED_WITHIN = new RegExp(
  `${DENIAL} (?:${HEDGE} )*${anyOf('introduced caused brought added broken? regressed from in since by')}\\b`,
  'i',
);
