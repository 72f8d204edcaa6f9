// What a commit's message says that it is for.
import type { Commit } from '../../infra/git/log.ts';

const anyOf = (words: string) =>
  new RegExp(`\\b(?:${words.trim().split(/\s+/).join('|').replaceAll('_', '[ -]')})\\b`, 'i');

const MENDS = anyOf('(?:bug|hot)?fix(?:e[sd]|ing)? bugs? regression broken');
/** A subject that says what went wrong may say with any verb what was done about it. */
const SYMPTOM = anyOf(
  'crash(?:es)? leaks? overflow segfault deadlock panic off_by_one use_after_free incorrect(?:ly)? wrong(?:ly)?',
);
/** As in `add()` or `split`, a name says nothing of what a commit is for. */
const NAME_IN_CODE = /``.*?``|`[^`]*`|[\w.]+\(\)/g;
const WITH_A_TEST = /(,| and| \+| &) add(s|ed)? (a )?tests?\b.*/i;
/** After labels such as `fix(client):` and `[2.x]`. */
const opensWith = (verbs: string) => new RegExp(`^(?:\\[[^\\]]*\\] *|\\S+: +)*${anyOf(verbs).source}`, 'i');
const REPAIRS = opensWith('prevent correct(?:s|ed|ly)? properly repair(?:s|ed)?');
const FORBIDS = opensWith("restore preserve don'?t do_not");
const PRESCRIBES =
  opensWith(`use replace switch remove drop delete change update make pass return require import exports?
  define specify`);
const REPORTS_A_FAULT = /\b(regression|crash|reported-by)/i;
const CLOSES_AN_ISSUE = /\bfix(e[sd])?:? \S*\d/i;

const OTHER_TYPE = /^(\[[^\]]*\] *)*(feat(ure)?|docs?|style|tests?|chore|ci|build|perf|refactor|deps)\b/i;
/** Conventional Commits' mark of a change that breaks its users on purpose. */
const BREAKING = /^\w+(\(.*?\))?!/;
const NO_BEHAVIOUR =
  anyOf(`typos? (?:mis)?spell\\w* grammar wording docs? documentation docblocks? docstrings? [a-z]+doc readme
  changelog comments? \\w*lint\\w* clippy flake8 ruff mypy pyright phpstan rubocop checkstyle sonar\\w* staticcheck styleci style cs whitespace indentation
  warnings? deprecat\\w+ typings? types (?<=\\()type infer\\w* type_(?:hint|annotation|check|error|definition|incompat)\\w* annotations?
  tests? ci builds? compil\\w+ coverage benchmarks? examples? merge conflicts? bump upgrade review unused unnecessary
  performance (?:code|bundle)_size`);
/** Not the bare word, as in "release the lock". */
const RELEASE = /\b((bug|hot)?fix release\s*$|release:? v?\d+\.\d|version (number|string)s?\b)/i;
const WARNING_FLAG = /(^|\W)-W[a-z]{3}/;
/** Mostly for a compiler's or a reader's sake, unless the subject names a symptom. */
const COSMETIC = anyOf('cast(?:s|ing)? messages? logs? logging versions? spacing cosmetic copyright specs? imports?');
const MENDS_A_BUG = opensWith('fix(?:e[sd])?_(?:a_)?(?:bug|regression)');
const FEATURE = anyOf(
  'supports? accepts? allows? adds? added implement\\w* introduce\\w* expose export enable improve\\w*',
);
const RESHAPES = anyOf(`refactor\\w* renam\\w+ mov(?:e[sd]?|ing) extract\\w* split reorgani[sz]\\w+ restructur\\w+
  rewrit\\w+ rework\\w* simplif\\w+ clean\\w* tidy (?:re)?format\\w* style \\w*lint\\w* typing types perf optimi[sz]\\w+
  port(?:ed)? convert\\w* migrat\\w+ moderni[sz]\\w+ chore dedup\\w* consolidat\\w+ revert\\w*`);

/** "Don't cache it" and "Fixes #12" do not: they are as often a change of mind, or a wish that was granted. */
export const speaksOfAFault = ({ subject, message }: Commit): boolean =>
  [MENDS, SYMPTOM, REPAIRS].some((words) => words.test(subject)) || REPORTS_A_FAULT.test(message);

export function isFix(commit: Commit): boolean {
  const { subject, message } = commit;
  if (OTHER_TYPE.test(subject) || BREAKING.test(subject) || /^(revert|reapply)\b/i.test(subject)) return false;
  if (MENDS_A_BUG.test(subject)) return true;
  const words = subject.replace(NAME_IN_CODE, '').replace(WITH_A_TEST, '');
  if (NO_BEHAVIOUR.test(words) || RELEASE.test(words) || WARNING_FLAG.test(message)) return false;
  if (MENDS.test(subject) && SYMPTOM.test(words)) return true;
  if ([RESHAPES, FEATURE, COSMETIC].some((kind) => kind.test(words))) return false;
  return speaksOfAFault(commit) || FORBIDS.test(subject) || CLOSES_AN_ISSUE.test(message);
}

const NO_FAULT = anyOf(`accident\\w* by_mistake wrong_branch premature\\w* postpone\\w* next_(?:major|minor|release)
  no_longer_needed not_needed unnecessary in_favou?r_of`);

/** Of a revert, whose subject is another commit's. */
export const isForAnotherReason = ({ subject, message }: Commit): boolean =>
  NO_FAULT.test(message.slice(subject.length));

/** "fix: use atob" says what to write and not what went wrong, and is as often a preference as a repair. */
export const namesNoFault = ({ subject }: Commit): boolean =>
  PRESCRIBES.test(subject) && !SYMPTOM.test(subject) && !/\b(correct|right)\b/i.test(subject);

const BOILERPLATE = /^(This reverts commit|\* Revert "|changes made to \w+\.|Reverts \S*\d\s*$|[\w-]+-(by|id):).*/gim;

const HARM =
  anyOf(`breaks? broken? regress\\w+ bug(?:s|fix|gy|ged)? fail\\w* caus(?:e[sd]?|ing) hangs? los(?:es|t) corrupt\\w*
  (?:not|\\w+n't|no_longer)_work\\w* race infinite npe null nil undefined missing mistake\\w* erroneous\\w* twice double
  duplicat\\w+ syntax_error \\w+(?:error|exception)`);
const ANY_ERROR = anyOf('breaking errors? exceptions?');
const WAS_WRONG = anyOf('correct(?:s|ed|ly)? properly prevent avoid');

/** A bare "fix" is as often tidying or a change of mind. */
export const saysWhatFailed = ({ subject, message }: Commit): boolean =>
  HARM.test(message) || SYMPTOM.test(message) || WAS_WRONG.test(subject);

const TRIGGER = anyOf('when if with without empty invalid multiple nested');

export const namesATrigger = ({ subject }: Commit): boolean => TRIGGER.test(subject);

/** What a revert says beyond what git or a forge wrote for it. */
const reasonOf = ({ subject, message }: Commit) => message.slice(subject.length).replace(BOILERPLATE, '');

export const givesAReason = (revert: Commit): boolean => /\w/.test(reasonOf(revert));

export const revertsAFault = (revert: Commit): boolean =>
  [HARM, ANY_ERROR, SYMPTOM, CLOSES_AN_ISSUE].some((words) => words.test(reasonOf(revert)));

const RESPELLS = anyOf('renam\\w+ reformat\\w* (?:go|rust)fmt \\w*lint(?:s|ers?|ing)? clippy rubocop warnings');

/** Such a change rewrites lines without a thought for what they do. */
export const isRespelling = ({ subject }: Commit): boolean => RESPELLS.test(subject) || WARNING_FLAG.test(subject);

/** Such a change mostly carries over the faults that were there. */
export const isReshaping = ({ subject }: Commit): boolean => RESHAPES.test(subject);

/** The start of the reverted commit's id, or else its subject. */
export function revertedBy({ subject, message }: Commit): { prefix?: string; subject?: string } | undefined {
  const prefix = /^This reverts commit ([0-9a-f]{7,64})\b/m.exec(message)?.[1];
  const quoted = /\brevert:? "(.+)"/i.exec(subject)?.[1];
  return prefix || quoted ? { prefix, subject: quoted } : undefined;
}
