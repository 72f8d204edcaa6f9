// Finds where a message blames an earlier change for a bug.
import { type IsKnown, type Reference, replaceReferences } from './references.ts';

export interface Accusation {
  reference: Reference;
  /** The words that say so. */
  declared: string;
  isNegated: boolean;
}

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;

const ADVERBS = `(?:${anyOf('\\w+ly also just first then later itself somehow has had have not never')} ){0,3}`;
const WAS = `(?:${anyOf('that which')} )?(?:${anyOf("was were is got has_been had_been i we wasn't isn't")} )?${ADVERBS}`;
const BROUGHT = `${anyOf('introduced caused brought(?:_in)? crept_in')} ${ADVERBS}${anyOf('in by with via from as_part_of')}`;
const FAULT = anyOf(`issue problem error crash leak typo mistake failure segfault deadlock hang race(?:_condition)? flaw
  defect overflow panic use-after-free vulnerability warning oversight`);
const NAMED_AS = anyOf(
  'commits? changes? changeset patch prs? mr pull_requests? revision rev merge refactor(?:ing)? fix',
);
const LEAD = `:? ?(?:${anyOf('the my our')} )?(?:${anyOf('recent previous earlier git')} )?(?:${NAMED_AS}(?: in| from)?:? )?[(\\[<"'\`]*$`;

/** Each ends where a reference starts. */
const BEFORE = {
  any: [
    'fixes-regression-of',
    anyOf('regressed-by regression-of regression-from broken-by introduced-by introduced-in caused-by'),
    `regressions?[,:]? (?:\\(|(?:in|since|from) v?\\d[\\w.]*,? \\(?)?${anyOf('from in since of by with after due_to')}`,
    `${anyOf('regressions? bugs? breakage')}(?! ${anyOf('tests? suite fix(?:es)? reports?')}\\b)[,:]? (?:[^ \\0]+ ){0,8}?\\(?${BROUGHT}`,
    `${anyOf('regressions? bugs?')},? ${WAS}added ${anyOf('in by with')}`,
    `${FAULT}s?,? \\(?${WAS}${BROUGHT}`,
    `${anyOf('broken broke regressed')} (?:${anyOf('it this that again')} )?${ADVERBS}${anyOf('by in since with after as_of')}`,
  ],
  /** `Fixes #123` closes an issue. */
  commit: ['fixes', '^fix(?:ed)?'],
  /** With no noun, only a message that mends something makes it an accusation. */
  inAFix: [`^(?:${anyOf('this it')} )?${WAS}${BROUGHT}`],
};
const endingIn = (phrases: string[]) => new RegExp(`(?<![\\w-])(?:${phrases.join('|')})${LEAD}`, 'i');
const [ANY, COMMIT, IN_A_FIX] = [endingIn(BEFORE.any), endingIn(BEFORE.commit), endingIn(BEFORE.inAFix)];

const AFTER = new RegExp(
  `^[)\\]>"'\`]*,? (?:${anyOf('which that')} )?${ADVERBS}(?:${anyOf('broke regressed')}(?! ${anyOf('up out down apart off into nothing no')}\\b)` +
    `|${anyOf('introduced caused')} (?!no )(?:[\\w-]+ ){0,3}?${anyOf('regressions? bugs?')}(?! ${anyOf('tests? fix(?:es)?')}\\b))\\b`,
  'i',
);

const HEDGE = anyOf(`a an the any this that it it's is was be been to like as if whether think believe sure seems? look
  appear \\w+ly even quite real new true fix(?:es|ing)? for related commit pr`);
const DENIAL = `(?:\\b${anyOf('not no never neither nor cannot unrelated rather_than instead_of doubt')}|n't)`;
const DENIED_BEFORE = new RegExp(`${DENIAL} (?:${HEDGE} )*$`, 'i');
const DENIED_WITHIN = new RegExp(
  `${DENIAL} (?:${HEDGE} )*${anyOf('introduced caused brought added broke regressed')}`,
  'i',
);

const MENDS = /\b(fix\w*|regress\w*|bugs?|unbreak|broken?)\b/i;
const STARTS_A_STATEMENT =
  /\n(?=\s*(?:[*-] |[A-Z][\w-]*: |(?:Fix|Clos|Regress|Broke|Follow|Resolv|Introduc|Caus)\w*\b))/;
const MOST_CONTEXT = 160;

/** In the text that is searched, a reference is its number between two NULs. */
const SLOT = '\\0\\d+\\0';
const REMARK = /(\0(\d+)\0[`>]?) ?(\((?:[^()]|\([^()]*\))*\)|"[^"]*"(?=[ .,]|$))/g;
const LIST = new RegExp(`${SLOT}(?:[\`>]?(?:,|,? and|,? &| \\+) (?:commit |PR )?[\`<]?${SLOT})*`, 'g');

export function accusationsIn(message: string, isKnown: IsKnown): Accusation[] {
  if (!/fix|regress|broke|introduc|cause|brought|crept|bug/i.test(message)) return [];
  const references: Reference[] = [];
  const slotted = replaceReferences(ownWords(message), isKnown, (reference) =>
    reference ? `\0${references.push(reference) - 1}\0` : 'URL',
  );
  const inSlots = (text: string) => [...text.matchAll(/\0(\d+)\0/g)].flatMap(([, at]) => references[Number(at)] ?? []);
  const spelled = (text: string) => text.replace(/\0(\d+)\0/g, (slot) => inSlots(slot)[0]?.written ?? '');
  const isFix = MENDS.test(message.split('\n', 1)[0] ?? '');

  // What follows a reference in brackets is its subject, which may itself blame a commit, or else its other name.
  const withoutRemarks = (text: string) =>
    text.replace(REMARK, (_, slot: string, at: string, remark: string) => {
      const alias = /^\((?:commit )?(\0\d+\0)\)$/.exec(remark)?.[1];
      return alias && references[Number(at)]?.type === 'pull' ? alias : slot;
    });

  return statementsOf(slotted)
    .flatMap((statement) => withoutRemarks(statement).split(/(?<=[.!?;]) /))
    .flatMap((sentence) =>
      [...sentence.matchAll(LIST)].flatMap(({ 0: list, index }) => {
        const listed = inSlots(list);
        const type = listed[0]?.type;
        const before = sentence.slice(Math.max(0, index - MOST_CONTEXT), index);
        const after = sentence.slice(index + list.length);
        const lead =
          ANY.exec(before) ??
          (type === 'commit' ? COMMIT.exec(before) : null) ??
          (isFix ? IN_A_FIX.exec(before) : null);
        // In "Fixes #12, which broke the build" it is the issue that broke it.
        const isIssue = type === 'pull' && /\b(fix(e[sd])?|close[sd]?|resolve[sd]?|issue|bug|see):? $/i.test(before);
        const tail = lead || isIssue ? null : AFTER.exec(after);
        if (!lead && !tail) return [];
        const words = `${lead?.[0] ?? ''}${list}${tail?.[0] ?? ''}`;
        const isNegated =
          DENIED_BEFORE.test(before.slice(0, lead?.index)) || DENIED_WITHIN.test(words) || after.startsWith('?');
        return listed
          .filter((reference) => reference.type === type)
          .map((reference) => ({ reference, declared: spelled(words), isNegated }));
      }),
    );
}

/** Without what a revert quotes, a template's comments and the marks of Markdown. */
const ownWords = (message: string) =>
  message
    .replace(/\r\n?/g, '\n')
    .replace(/^(Revert|Reapply) ".*/, '')
    .replace(/<!--.*?(-->|$)|\0|\*\*/gs, '')
    .replace(/\[[^[\]\n]{0,200}\]\((https?:[^\s()]+)\)/g, '$1')
    .replaceAll('’', "'");

/** Wrapped lines are joined, except where a line opens a trailer or an item. */
const statementsOf = (text: string) =>
  text
    .split(/\n[ \t]*\n/)
    .flatMap((paragraph) => paragraph.split(STARTS_A_STATEMENT))
    .filter((statement) => statement.includes('\0'))
    .map((statement) => statement.replace(/\s+/g, ' ').replace(/^ ?(?:[*-] )?| $/g, ''));
