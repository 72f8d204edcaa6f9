// What can be told of a term's value without running anything.

import { cached } from '../../util/collections.ts';
import { argumentsOf, chainOf, everyTerm, everyTermIn, isScalar, lastNameOf, part, type Term } from './term.ts';

const MILLISECONDS: [unit: RegExp, size: number][] = [
  [/^nano(s|seconds?)?$/, 1e-6],
  [/^micro(s|seconds?)?$/, 1e-3],
  [/^milli(s|seconds?)?$/, 1],
  [/^sec(s|onds?)(_f\d+)?$/, 1000],
  [/^min(s|utes?)$/, 60_000],
  [/^hours?$/, 3_600_000],
];

/** The milliseconds in a unit of time, from a name such as `Second`, `from_secs` or `ofMillis`. */
export function unitOf(text: string): number | undefined {
  const unit = text.toLowerCase().replace(/^(from_|of)/, '');
  return MILLISECONDS.find(([pattern]) => pattern.test(unit))?.[1];
}

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '**': (a, b) => a ** b,
  '<<': (a, b) => a * 2 ** b,
};
const CONVERSION = /^(Duration|(u?int|float)\d*|within|offset|byLessThan|Number|valueOf)$/;

/** A duration counts in milliseconds. Of two branches, the larger. */
export function numberOf(of: Term): number | undefined {
  if (of.kind === 'number') return Number.isNaN(Number(of.text)) ? undefined : Number(of.text);
  if (of.kind === 'name' || of.kind === 'member') {
    if (/^(Infinity|inf|MAX(_VALUE|_SAFE_INTEGER)?)$/.test(of.text)) return Infinity;
    if (of.text === 'EPSILON') return Number.EPSILON;
    return of.kind === 'member' && part(of, 0).text === 'time' ? unitOf(of.text) : undefined;
  }
  if (of.kind === 'if') return largest([part(of, 1), part(of, 2)]);
  if (of.kind === 'binary') {
    if (of.text === '??' || of.text === '||') return largest(of.parts);
    const [left, right] = of.parts.map(numberOf);
    return left === undefined || right === undefined ? undefined : ARITHMETIC[of.text]?.(left, right);
  }
  const [first] = argumentsOf(of);
  if (!first) return undefined;
  const amount = numberOf(first.kind === 'pair' ? part(first, 1) : first);
  const unit = CONVERSION.test(lastNameOf(of)) ? 1 : unitOf(first.kind === 'pair' ? first.text : lastNameOf(of));
  return amount === undefined || unit === undefined ? undefined : amount * unit;
}

function largest(terms: Term[]): number | undefined {
  const known = terms.flatMap((one) => numberOf(one) ?? []);
  return known.length > 0 ? Math.max(...known) : undefined;
}

export function truthOf(of: Term): boolean | undefined {
  if (of.kind === 'constant') return of.text === 'true';
  if (of.kind === 'number') return Number(of.text) !== 0;
  if (of.kind === 'string') return of.text !== '';
  const [left, right] = of.kind === 'not' || of.kind === 'binary' ? of.parts : [];
  if (!left) return undefined;
  if (!right) return opposite(truthOf(left));
  if (of.text === '&&' || of.text === '||') {
    const [decisive, truths] = [of.text === '||', [truthOf(left), truthOf(right)]];
    return truths.includes(decisive) ? decisive : truths.includes(undefined) ? undefined : !decisive;
  }
  if (of.text === 'matches')
    return left.kind === 'string' && right.kind === 'string' ? left.text === right.text : undefined;
  const isKnown = (side: Term) => isScalar(side) || /^(list|record|function)$/.test(side.kind);
  if (!/^[!=]==?$/.test(of.text) || !isKnown(left) || !isKnown(right) || !(isScalar(left) || isScalar(right)))
    return undefined;
  const isEqual =
    left.kind === right.kind && left.text.replace('undefined', 'null') === right.text.replace('undefined', 'null');
  return isEqual === of.text.startsWith('=');
}

const opposite = (truth?: boolean) => (truth === undefined ? undefined : !truth);

const BUILDS_A_VALUE =
  /^(Some|Ok|Err|of|asList|from|new|listOf|singletonList|empty\w*|valueOf|Decimal|BigDecimal|Fraction|Set|Map|dict|set|date|datetime|approx|to_string|to_owned|into|\w+Containing|(u?int|float)\d*)$/;

/** Spelled out in the test, as opposed to worked out by running something. */
export function isLiteral(of: Term): boolean {
  if (isScalar(of) || numberOf(of) !== undefined) return true;
  if (/^(list|record|pair|template)$/.test(of.kind)) return of.parts.every(isLiteral);
  if (of.kind !== 'call' || !BUILDS_A_VALUE.test(lastNameOf(of))) return false;
  const owner = part(part(of, 0), 0);
  return argumentsOf(of).every(isLiteral) && (owner.kind !== 'call' || isLiteral(owner));
}

/** `Status.OPEN` or `ErrNotFound`. */
export const isNamedConstant = (of: Term): boolean =>
  /^[A-Z]/.test(lastNameOf(of)) &&
  chainOf(of).every(({ name, args }) => name !== '' && !args) &&
  (of.kind === 'name' || /^[A-Z_\d]+$|^(Err|Status)[A-Z]/.test(of.text) || /^[A-Z]/.test(lastNameOf(part(of, 0))));

/** The numbers and strings that a term spells, keys aside. */
export function literalsIn(of: Term): string[] {
  const terms = everyTerm(of);
  const keys = new Set(terms.flatMap((one) => (one.kind === 'pair' ? part(one, 0) : [])));
  return terms.filter((one) => /^(number|string|regex)$/.test(one.kind) && !keys.has(one)).map(({ text }) => text);
}

/** Their names and literals, for telling how alike two terms are. */
export function wordsAmong(terms: Term[]): ReadonlySet<string> {
  const words = new Set<string>();
  for (const one of everyTermIn(terms))
    if (isScalar(one) || one.kind === 'name' || one.kind === 'member') words.add(one.text);
  return words;
}

export const wordsIn = cached((of: Term) => wordsAmong([of]));

/** Dice's coefficient: 0 for nothing in common, 1 for all. */
export function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  if (a.size > b.size) return likeness(b, a);
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return (2 * shared) / (a.size + b.size || 1);
}
