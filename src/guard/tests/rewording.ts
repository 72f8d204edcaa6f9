// Signs that an assertion was rewritten, and not given up.
import {
  argumentsOf,
  chainOf,
  isCollection,
  isConstant,
  isSame,
  keyOf,
  lastNameOf,
  NOTHING,
  NULL,
  part,
  pathOf,
  string,
  type Term,
} from '../terms/term.ts';
import { isLiteral, isNamedConstant, literalsIn } from '../terms/values.ts';
import { asBoolean, lengthOf, type Predicate } from './claims.ts';
import { type Assertion, lineage, type TestCase } from './model.ts';
import { claimKey, consequences } from './strength.ts';

export const isMirrored = (old: Predicate, now: Predicate): boolean =>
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
export function isAbsorbedBy(old: Predicate, now: Predicate): boolean {
  const isExact = /^(equals|resembles)$/.test(now.relation) && !now.negated && isCollection(now.expected);
  const [, owner] = ownersOf(old.subject);
  if (!isExact || old.negated || !owner || !/^(truthy|contains)$/.test(old.relation)) return false;
  const listed = new Set(literalsIn(now.expected));
  const asked = (old.relation === 'truthy' ? argumentsOf(old.subject) : [old.expected]).flatMap(literalsIn);
  return (
    asked.length > 0 && asked.every((one) => listed.has(one)) && ownersOf(now.subject).some((one) => isSame(one, owner))
  );
}

export function keepsInputs(old: Predicate, now: Predicate): boolean {
  const inputs = new Set(literalsIn(now.subject));
  return literalsIn(old.subject).every((one) => inputs.has(one));
}

/** The function lost a parameter, so the calls that differed only in that option are one call now. */
export function lostAnOption(old: Predicate, now: Predicate): boolean {
  const [was, is] = [argumentsOf(old.subject), argumentsOf(now.subject)];
  const isSameCall = old.subject.kind === 'call' && isSame(part(old.subject, 0), part(now.subject, 0));
  return (
    isSameCall &&
    was.length === is.length + 1 &&
    isNamedConstant(was.at(-1) ?? NOTHING) &&
    is.every((one, at) => isSame(one, was[at] ?? NOTHING)) &&
    claimKey({ ...old, subject: now.subject }) === claimKey(now)
  );
}

/** The empty string gave way to a length of 0. */
export const isEmptinessOf = (old: Predicate, now: Predicate): boolean =>
  [old, now].every(({ relation, negated }) => relation === 'equals' && !negated) &&
  isSame(old.expected, string('')) &&
  now.expected.text === '0' &&
  isSame(lengthOf(old.subject), now.subject);

/** `map.get(key).is_none()` and `!map.contains_key(key)`, either way round. */
export function isSameLookup(old: Predicate, now: Predicate): boolean {
  const [lookup, test] = old.relation === 'contains' ? [now, old] : [old, now];
  const [key, fallback] = argumentsOf(lookup.subject);
  return (
    lookup.relation === 'equals' &&
    isConstant(lookup.expected, NULL) &&
    lastNameOf(lookup.subject) === 'get' &&
    test.relation === 'contains' &&
    lookup.negated !== test.negated &&
    // Elsewhere a key that is there may hold a null.
    old.subject.node?.source.path.endsWith('.rs') === true &&
    !fallback &&
    isSame(key ?? NOTHING, test.expected) &&
    isSame(part(part(lookup.subject, 0), 0), test.subject)
  );
}

/** To look into `result.unwrap_err()` asks for an error too. */
export const isImpliedByUnwrapping = (old: Predicate, now: Predicate): boolean =>
  old.relation === 'type' &&
  old.expected.text === 'Err' &&
  ownersOf(now.subject).some(
    (one) => /^(unwrap|expect)_err$/.test(lastNameOf(one)) && isSame(part(part(one, 0), 0), old.subject),
  );

/** The test's own variable is only ever set to true or false, so to be truthy is to be true. */
export function isSameFlag(old: Predicate, now: Predicate): boolean {
  const { kind, text, node } = now.subject;
  if (kind !== 'name' || !/^\w+$/.test(text) || claimKey(asBoolean(old)) !== claimKey(asBoolean(now))) return false;
  const values = [...(node?.source.text.matchAll(new RegExp(`\\b${text}\\s*=(?![=>])\\s*(.*)`, 'g')) ?? [])];
  return values.length > 0 && values.every(([, value = '']) => /^(true|false)\s*([;,}]|$)/i.test(value));
}

/** A flag that a handler set gave way to an assertion that the call throws. */
export const isFlagOfThrow = (old: Predicate, now: Predicate): boolean =>
  /^(was_?|has_?|did_?)?(thr[eo]w|raise|caught|exception)/i.test(old.subject.node?.text ?? '') &&
  asBoolean(old).relation === 'truthy' &&
  !asBoolean(old).negated &&
  now.relation === 'throws' &&
  !now.negated;

const isNothing = ({ kind, text }: Term) => kind === 'constant' && /^(null|undefined)$/.test(text);

/** That a value is there follows from what one of its fields holds. */
export const isImpliedByField = (old: Predicate, now: Predicate): boolean =>
  old.relation === 'equals' &&
  old.negated === true &&
  isNothing(old.expected) &&
  !now.negated &&
  /^(equals|subset|contains)$/.test(now.relation) &&
  !isNothing(now.expected) &&
  ownersOf(now.subject)
    .slice(1)
    .some((owner) => isSame(owner, old.subject));

/** Pieces that a text had to hold gave way to the whole text, made by the same call from the same input. */
export function isSpelledOutBy(old: Predicate, now: Predicate): boolean {
  const isOfText = [old, now].every(({ expected, negated }) => expected.kind === 'string' && !negated);
  if (!isOfText || old.relation !== 'contains' || now.relation !== 'equals') return false;
  return (
    now.expected.text.includes(old.expected.text) &&
    pathOf(old.subject) === pathOf(now.subject) &&
    keepsInputs(old, now)
  );
}

/** `get("f").unwrap()` being true gave way to `get("f")` being `Some(true)`, whatever became of the set-up. */
export function isUnwrappedBy(old: Predicate, now: Predicate): boolean {
  const ending = (claim: Predicate) => {
    const { subject, relation, expected, negated } = asBoolean(claim);
    const links = chainOf(subject)
      .slice(-2)
      .map(({ name, args = [] }) => [name, ...args.map(keyOf)]);
    return [links, relation, keyOf(expected), Boolean(negated)].join();
  };
  return lastNameOf(old.subject) === 'unwrap' && consequences(now).some((one) => ending(one) === ending(old));
}

function saysItSucceeded({ subject, relation, expected, negated }: Predicate): boolean {
  if (subject.kind !== 'member') return false;
  if (/^(exit_?code|return_?code)$/i.test(subject.text))
    return relation === 'equals' && !negated && expected.text === '0';
  const isAbsent = relation === 'truthy' ? negated : relation === 'equals' && !negated && isConstant(expected, NULL);
  return subject.text === 'exception' && isAbsent === true;
}

/** A command's result says that it succeeded by its exit code, or by holding no exception. */
export const isSameSuccess = (old: Predicate, now: Predicate): boolean =>
  [old, now].every(saysItSucceeded) &&
  old.subject.text !== now.subject.text &&
  lastNameOf(part(old.subject, 0)) === lastNameOf(part(now.subject, 0));

/** The same sample value was replaced in the input and in the expected result. */
export function isRenaming(old: Predicate, now: Predicate): boolean {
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

/** One variable is both the input and the expected value, as in a round trip, and it has another value now. */
export function sharesItsInput(old: Assertion, now: Assertion): boolean {
  const isShared = ({ subject, expected }: Assertion) =>
    !isLiteral(expected) && literalsIn(expected).every((one) => literalsIn(subject).includes(one));
  return old.node?.text === now.node?.text && !isSame(old.subject, now.subject) && isShared(old) && isShared(now);
}

/** The test gives the code more input, and expects all that it did and that input's words besides. */
export function followsNewInput(old: Assertion, now: Assertion, tests: [old: TestCase, now: TestCase]): boolean {
  const [was = [], is = []] = [old, now].map(({ expected }) => wordsOf(literalsIn(expected).join(' ')));
  const [inputBefore = [], inputNow = []] = tests.map(({ node }, at) =>
    wordsOf(node?.text.replace([old, now][at]?.node?.text ?? '', '')),
  );
  const added = is.filter((word) => !was.includes(word));
  if (added.length === 0 || !was.every((word) => is.includes(word))) return false;
  if (inputNow.length > inputBefore.length && added.every((word) => inputNow.includes(word))) return true;
  // The input may be a class beside the test, which gained a field.
  const [namedBefore, namedNow] = tests.map((test) => {
    const fields =
      lineage(test)
        .at(-1)
        ?.node?.findAll(({ type }) => type === 'field_declaration') ?? [];
    return new Set(
      fields.flatMap((field) =>
        field.findAll(({ type }) => type.endsWith('identifier')).flatMap(({ text }) => wordsOf(text)),
      ),
    );
  });
  return added.every((word) => namedNow?.has(word) && !namedBefore?.has(word));
}
