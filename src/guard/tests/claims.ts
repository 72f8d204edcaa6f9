// What an assertion says, whichever framework's words it says it in.
import {
  argumentsOf,
  call,
  chainOf,
  FALSE,
  isConstant,
  isSame,
  lastNameOf,
  NOTHING,
  NULL,
  name,
  number,
  part,
  pathOf,
  type Term,
  TRUE,
  valueAt,
} from '../terms/term.ts';
import { isLiteral, isNamedConstant, numberOf } from '../terms/values.ts';

export type Relation =
  | 'equals'
  | 'resembles' // equal but for order or case
  | 'near'
  | 'subset'
  | 'starts'
  | 'ends'
  | 'contains'
  | 'matches'
  | 'among'
  | '<'
  | '<='
  | '>'
  | '>='
  | 'type'
  | 'truthy'
  | 'throws'
  | 'calledWith'
  | 'either'
  | 'other';

export const STRICTNESS = { coercing: 1, byValue: 2, identical: 3 } as const;

export interface Predicate {
  subject: Term;
  relation: Relation;
  expected: Term;
  negated?: boolean;
  strictness?: number;
  /** The distance that `near` allows, or how much a comparison overlooks. */
  tolerance?: number;
  /** The message that `throws` asks for, or the matcher that `other` stands for. */
  detail?: Term;
  /** Of `either`: the claims, any one of which is enough. */
  options?: Predicate[];
}

export const lengthOf = (subject: Term): Term => call(name('len'), [subject], subject.node);
export const isLength = (subject: Term): boolean => subject.kind === 'call' && part(subject, 0).text === 'len';

export const isSameValue = (old: Predicate, now: Predicate): boolean =>
  old.relation === now.relation && old.negated === now.negated && isSame(old.expected, now.expected);

/** It asks that its subject is falsy or null. */
export const asksForNothing = ({ relation, negated, expected }: Predicate): boolean =>
  relation === 'truthy' ? negated === true : relation === 'equals' && !negated && isConstant(expected, NULL);

export const OPPOSITES: Partial<Record<Relation, Relation>> = { '<': '>=', '<=': '>', '>': '<=', '>=': '<' };
const MIRRORS: Partial<Record<Relation, Relation>> = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

/** Predicates as `subject.name(expected)`, or as `name(subject, expected)`. */
const PREDICATES: [RegExp, Relation][] = [
  [/^(equals?|deepequals?|eq|isequal(to)?|isdeepstrictequal|is|objectsareequal|array_?equal)$/, 'equals'],
  [/^(equalsignorecase|equalfold|eq_ignore_ascii_case)$/, 'resembles'],
  [/^(contains(_?key)?|includes|has|containsall|issuperset)$/, 'contains'],
  [/^(starts_?with|hasprefix)$/, 'starts'],
  [/^(ends_?with|hassuffix)$/, 'ends'],
  [/^(isinstance|as)$/, 'type'],
  [/^(matches!?)$/, 'matches'],
];

/** The claims that hold exactly when the condition is true. */
export function claimsOf(condition: Term, negated = false): Predicate[] {
  const [left, right] = [part(condition, 0), part(condition, 1)];
  const claim = (subject: Term, relation: Relation, expected = NOTHING, more?: Partial<Predicate>) =>
    canonical({ subject, relation, expected, negated, ...more });

  if (condition.kind === 'not') return claimsOf(left, !negated);
  if (condition.kind === 'binary') {
    const operator = condition.text;
    if (operator === '&&' || operator === '||') {
      const both = [left, right].flatMap((side) => claimsOf(side, negated));
      if ((operator === '&&') !== negated) return both;
      const options = both.flatMap((one) => one.options ?? one);
      return [{ subject: condition, relation: 'either', expected: NOTHING, negated, options }];
    }
    if (/^[!=]==?$/.test(operator)) {
      const strictness = operator.length === 3 ? STRICTNESS.identical : STRICTNESS.byValue;
      return claim(left, 'equals', right, { strictness, negated: negated !== operator.startsWith('!') });
    }
    if (operator in MIRRORS) return claim(left, operator as Relation, right);
    if (operator === 'instanceof') return claim(left, 'type', right);
    if (operator === 'matches') return claim(left, 'matches', right);
    if (operator.endsWith('in')) {
      const more = { negated: negated !== (operator === 'not in') };
      return isLiteral(right) && !isLiteral(left)
        ? claim(left, 'among', right, more)
        : claim(right, 'contains', left, more);
    }
  }
  if (condition.kind !== 'call') return claim(condition, 'truthy');

  const [method, args, owner] = [lastNameOf(condition).toLowerCase(), argumentsOf(condition), part(left, 0)];
  const [first = NOTHING, second = NOTHING] = args;
  if (/^(is_?empty)$/.test(method) && args.length === 0) return claim(lengthOf(owner), 'equals', number(0));
  if (method === 'is_none' || method === 'is_some')
    return claim(owner, 'equals', NULL, { negated: negated !== (method === 'is_some') });
  if (method === 'is_ok' || method === 'is_err')
    return claim(owner, 'type', name((method === 'is_ok') !== negated ? 'Ok' : 'Err'), { negated: false });
  if (/^(is|all)close$/.test(method))
    return claim(first, 'near', second, { tolerance: toleranceIn(args, second, 1e-9) });
  if (/^(test|matchstring|is_match)$/.test(method) && args.length === 1) return claim(first, 'matches', owner);
  if (/^(search|match|fullmatch)$/.test(method) && owner.text === 're') return claim(second, 'matches', first);
  const relation = PREDICATES.find(([pattern]) => pattern.test(method))?.[1];
  if (relation && args.length === 2) return claim(first, relation, second);
  return relation && args.length === 1 && owner !== NOTHING
    ? claim(owner, relation, first)
    : claim(condition, 'truthy');
}

/** The distance from `expected` that named tolerances allow. */
export function toleranceIn(args: Term[], expected: Term, relativeByDefault: number): number {
  const given = (...keys: string[]) => keys.flatMap((key) => numberOf(valueAt(args, key) ?? NOTHING) ?? [])[0];
  const absolute = given('abs', 'abs_tol', 'atol', 'delta', 'epsilon');
  const relative = given('rel', 'rel_tol', 'rtol', 'max_relative') ?? (absolute === undefined ? relativeByDefault : 0);
  return Math.max(absolute ?? 0, relative * Math.abs(numberOf(expected) ?? 1));
}

/** How much a side of a comparison looks like the expected one. */
const expectedness = (side: Term): number =>
  isLiteral(side) || lastNameOf(side) === 'approx'
    ? 3
    : isNamedConstant(side)
      ? 2
      : Number(/^(want|expect)/i.test(side.text));

const PARTIAL_VALUES: [RegExp, Relation][] = [
  [/^(object|array)Containing$/, 'subset'],
  [/^stringContaining$/, 'contains'],
  [/^stringMatching$/, 'matches'],
  [/^any$/, 'type'],
];

/** One spelling for claims that say the same. */
export function canonical(claim: Predicate): Predicate[] {
  const { relation, expected, negated = false } = claim;
  const subject = withPlainLength(claim.subject);
  const as = (changes: Partial<Predicate>) => canonical({ ...claim, subject, ...changes });
  const [opposite, mirror] = [OPPOSITES[relation], MIRRORS[relation]];
  if (opposite && negated) return as({ relation: opposite, negated: false });
  if ((mirror || relation === 'equals' || relation === 'near') && expectedness(subject) > expectedness(expected))
    return as({ subject: expected, expected: subject, relation: mirror ?? relation });

  const [maker, [inner = NOTHING, ...rest]] = [lastNameOf(expected), argumentsOf(expected)];
  const amount = numberOf(expected);
  if (relation === 'contains' && subject.kind === 'list' && isLiteral(subject) && !isLiteral(expected))
    return as({ subject: expected, relation: 'among', expected: subject });
  if (relation === 'equals' && expected.kind === 'regex') return as({ relation: 'matches' });
  if (relation === 'matches' && isExactPattern(expected)) return as({ relation: 'equals' });
  if (relation === 'equals') {
    const isTrue = isConstant(expected, TRUE);
    if (isTrue || isConstant(expected, FALSE)) {
      const parsed = claimsOf(subject, negated === isTrue);
      if (parsed.some((one) => one.relation !== 'truthy' || subject.kind === 'not')) return parsed;
    }
    if (maker === 'approx') {
      const relative = rest[0]?.kind === 'pair' ? undefined : numberOf(rest[0] ?? NOTHING);
      return as({ relation: 'near', expected: inner, tolerance: toleranceIn(rest, inner, relative ?? 1e-6) });
    }
    const partial = expected.kind === 'call' && PARTIAL_VALUES.find(([pattern]) => pattern.test(maker))?.[1];
    if (partial) return as({ relation: partial, expected: inner });
    if (/^(list|record)$/.test(expected.kind) && expected.parts.length === 0)
      return as({ subject: lengthOf(subject), expected: number(0, expected.node) });
    if (isLength(subject) && amount === 0 && negated) return as({ relation: '>', negated: false });
    const [a, b] = argumentsOf(subject);
    if (lastNameOf(subject) === 'Diff' && a && b && expected.text === '') return as({ subject: b, expected: a });
  }
  if (relation === 'matches' && expected.kind === 'call' && isVariable(inner)) {
    if (maker === 'Some') return as({ relation: 'equals', expected: NULL, negated: !negated });
    if (maker === 'Ok' || maker === 'Err')
      return as({ relation: 'type', expected: name((maker === 'Ok') !== negated ? 'Ok' : 'Err'), negated: false });
  }
  if (isLength(subject) && relation === '>=' && amount === 1)
    return as({ relation: '>', expected: number(0, expected.node) });
  if (relation.startsWith('<') && /^f?abs$/i.test(lastNameOf(subject)) && amount !== undefined) {
    const gap = argumentsOf(subject)[0] ?? part(part(subject, 0), 0);
    if (gap.text === '-')
      return as({ subject: part(gap, 0), relation: 'near', expected: part(gap, 1), tolerance: amount });
  }
  return [{ ...claim, subject, expected: withPlainLength(expected), negated }];
}

const isVariable = ({ kind, text, parts }: Term) =>
  /^(name|other)$/.test(kind) && !parts.length && !/^[A-Z]/.test(text);

/** A Rust pattern that leaves nothing open. */
const isExactPattern = (of: Term): boolean =>
  of.kind === 'call' && /^[A-Z]/.test(lastNameOf(of))
    ? argumentsOf(of).every((one) => isLiteral(one) || isExactPattern(one)) && !/Pattern|Regex/.test(pathOf(of))
    : of.kind === 'member' && isNamedConstant(of) && /[a-z]/.test(of.text);

function withPlainLength(of: Term): Term {
  const last = chainOf(of).at(-1);
  if (!last || !/^(length|size|len|Len)$/.test(last.name) || last.args?.length || of.kind === 'name') return of;
  const owner = part(of.kind === 'call' ? part(of, 0) : of, 0);
  return owner === NOTHING ? of : lengthOf(owner).at(of.node);
}

/** For languages where a condition can only be a boolean, so that "truthy" is "equals true". */
export function asBoolean(claim: Predicate): Predicate {
  const isTrue = isConstant(claim.expected, TRUE);
  if (claim.relation !== 'equals' || !(isTrue || isConstant(claim.expected, FALSE))) return claim;
  return { subject: claim.subject, relation: 'truthy', expected: NOTHING, negated: Boolean(claim.negated) === isTrue };
}
