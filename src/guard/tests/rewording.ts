// Signs that an assertion was rewritten, and not given up.
import { isCollection, isSame, NOTHING, part, type Term } from '../terms/term.ts';
import { literalsIn } from '../terms/values.ts';
import type { Claim } from './claims.ts';
import type { Assertion, TestCase } from './model.ts';

export const isMirrored = (old: Claim, now: Claim): boolean =>
  old.relation === 'equals' &&
  now.relation === 'equals' &&
  old.negated === now.negated &&
  isSame(old.subject, now.expected) &&
  isSame(old.expected, now.subject);

/** The value that a chain of fields and methods starts from, with each step on the way. */
const ownersOf = (of: Term): Term[] => {
  const owner =
    of.kind === 'call' ? part(part(of, 0), 0) : of.kind === 'member' || of.kind === 'index' ? part(of, 0) : NOTHING;
  return owner === NOTHING ? [of] : [of, ...ownersOf(owner)];
};

/** `m.containsValue(1)` gave way to `m.values()` being exactly `[1, 2]`. */
export function isAbsorbedBy(old: Claim, now: Claim): boolean {
  const isExact = /^(equals|resembles)$/.test(now.relation) && !now.negated && isCollection(now.expected);
  const [, owner] = ownersOf(old.subject);
  if (!isExact || old.negated || !owner || !/^(truthy|contains)$/.test(old.relation)) return false;
  const [known, listed] = [new Set(literalsIn(owner)), new Set(literalsIn(now.expected))];
  const asked = [old.subject, old.expected].flatMap(literalsIn).filter((one) => !known.has(one));
  return (
    asked.length > 0 && asked.every((one) => listed.has(one)) && ownersOf(now.subject).some((one) => isSame(one, owner))
  );
}

/** The same sample value was replaced in the input and in the expected result. */
export function isRenaming(old: Claim, now: Claim): boolean {
  const [inputs = [], newInputs = [], values = [], newValues = []] = [
    old.subject,
    now.subject,
    old.expected,
    now.expected,
  ].map(literalsIn);
  if (inputs.length !== newInputs.length || values.length !== newValues.length || values.join() === newValues.join())
    return false;
  const swaps = inputs.flatMap((text, at) =>
    text !== newInputs[at] && text !== '' ? [[text.toLowerCase(), newInputs[at]?.toLowerCase() ?? ''] as const] : [],
  );
  const swapped = (text: string) =>
    swaps.reduce((result, [from, to]) => result.replaceAll(from, () => to), text.toLowerCase());
  return (
    swaps.length > 0 &&
    values.every((text, at) => text === newValues[at] || swapped(text) === newValues[at]?.toLowerCase())
  );
}

const wordsOf = (text = ''): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/[a-z]{2,}/g) ?? [];

/** The test gives the code more input, and expects all that it did and that input's words besides. */
export function followsNewInput(old: Assertion, now: Assertion, tests: [old: TestCase, now: TestCase]): boolean {
  const [was = [], is = []] = [old, now].map(({ expected }) => wordsOf(literalsIn(expected).join(' ')));
  const [inputBefore = [], inputNow = []] = tests.map(({ node }, at) =>
    wordsOf(node?.text.replace([old, now][at]?.node?.text ?? '', '')),
  );
  const added = is.filter((word) => !was.includes(word));
  return (
    added.length > 0 &&
    inputNow.length > inputBefore.length &&
    was.every((word) => is.includes(word)) &&
    added.every((word) => inputNow.includes(word))
  );
}
