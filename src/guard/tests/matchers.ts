// The vocabulary that assertion libraries share. `toBeGreaterThan`, `assertGreater` and `isGreaterThan` are one word.
import { memoize } from '../../util/collections.ts';
import {
  argumentsOf,
  call,
  FALSE,
  lastNameOf,
  list,
  member,
  NOTHING,
  NULL,
  name,
  number,
  optionsIn,
  part,
  statementsOf,
  string,
  type Term,
  TRUE,
  term,
  valueAt,
} from '../terms/term.ts';
import { isLiteral, numberOf } from '../terms/values.ts';
import { canonical, claimsOf, lengthOf, type Predicate, type Relation, STRICTNESS, toleranceIn } from './claims.ts';

type Matcher = (subject: Term, args: Term[], negated: boolean) => Predicate[];

const relating =
  (relation: Relation, more?: Partial<Predicate>): Matcher =>
  (subject, [expected = NOTHING], negated) =>
    canonical({ subject, relation, expected, negated, ...more });

const equal = (strictness: number) => relating('equals', { strictness });
const equals = equal(STRICTNESS.byValue);
const given =
  (matcher: Matcher, expected: Term): Matcher =>
  (subject, _, negated) =>
    matcher(subject, [expected], negated);
const about =
  (project: (subject: Term) => Term, matcher: Matcher): Matcher =>
  (subject, ...rest) =>
    matcher(project(subject), ...rest);
const denying =
  (matcher: Matcher): Matcher =>
  (subject, args, negated) =>
    matcher(subject, args, !negated);
const withAll =
  (matcher: Matcher): Matcher =>
  (subject, args, negated) =>
    matcher(subject, [list(args, args[0]?.node)], negated);
const truthy: Matcher = (subject, _, negated) => claimsOf(subject, negated);
const calls = (subject: Term) => member(subject, 'call_count', subject.node);
const message = (subject: Term) => call(member(subject, 'getMessage'), [], subject.node);

const near =
  (toleranceOf: (amount: number | undefined, args: Term[], expected: Term) => number): Matcher =>
  (subject, [expected = NOTHING, ...rest], negated) => {
    const tolerance = toleranceOf(numberOf(rest[0] ?? NOTHING), rest, expected);
    return canonical({ subject, relation: 'near', expected, negated, tolerance });
  };

const toPlaces = (places: number) => 10 ** -places / 2;

/** What a function given to `assertThrows` does last. */
export function actionIn(subject: Term): Term {
  const last = /^(function|block)$/.test(subject.kind)
    ? statementsOf(subject.kind === 'block' ? subject : part(subject, 1)).at(-1)
    : undefined;
  if (!last) return subject;
  return /^(exit|assign)$/.test(last.kind) ? part(last, -1) : last;
}

export const throwing: Matcher = (subject, args, negated) => {
  const isText = ({ kind }: Term) => /^(string|regex|template)$/.test(kind);
  const [first = NOTHING, second = NOTHING] = args;
  const shape = first.kind === 'record' ? first.parts : [];
  const made = first.kind === 'call' && /Error$/.test(lastNameOf(first));
  const expected = made
    ? part(first, 0)
    : isText(first)
      ? NOTHING
      : valueAt(shape, 'message')
        ? (valueAt(shape, 'name') ?? NOTHING)
        : first;
  const detail =
    (made ? argumentsOf(first)[0] : isText(first) ? first : isText(second) ? second : undefined) ??
    valueAt(shape, 'message') ??
    valueAt(args, 'match');
  return [{ subject: actionIn(subject), relation: 'throws', expected, detail, negated }];
};

const property: Matcher = (subject, [key = NOTHING, value], negated) => {
  const field = key.text.split('.').reduce((owner, step) => member(owner, step, subject.node), subject);
  return value ? equals(field, [value], negated) : equals(field, [term('constant', 'undefined')], !negated);
};

const within: Matcher = (subject, [low = NOTHING, high = NOTHING], negated) => [
  ...relating('>=')(subject, [low], negated),
  ...relating('<=')(subject, [high], negated),
];

const calledOnceWith: Matcher = (subject, args, negated) => [
  ...equals(calls(subject), [number(1)], negated),
  ...withAll(relating('calledWith'))(subject, args, negated),
];

/** Stands for a snapshot that is kept in a file, and is compared there. */
export const SNAPSHOT = name('snapshot');

const snapshot: Matcher = (subject, args, negated) => {
  const inline = args.findLast(({ kind, text }) => kind === 'string' && !/\.(png|jpe?g|txt|html|snap)$/.test(text));
  const [, digits, text] = /^\s*(?:(-?[\d.]+)|"(.*)")\s*$/s.exec(inline?.text ?? '') ?? [];
  const expected = digits
    ? number(Number(digits), inline?.node)
    : text === undefined
      ? (inline ?? SNAPSHOT)
      : string(text, inline?.node);
  const allowances = optionsIn(args).flatMap((option) =>
    /^(maxDiff|threshold)/.test(option.text) ? (numberOf(part(option, 1)) ?? []) : [],
  );
  return canonical({ subject, relation: 'equals', expected, negated, tolerance: allowances[0] });
};

const MATCHERS: [words: string, Matcher][] = [
  ['be strictequal deepstrictequal same sameas sameinstanceas is', equal(STRICTNESS.identical)],
  [
    `equal equals equalto eq eql deepequal arrayequals arrayequal iterableequals listequal dictequal setequal tupleequal
    sequenceequal multilineequal exactly text value url title jsoneq yamleq streq dataeq errorequal frameequal`,
    equals,
  ],
  ['ne', denying(equals)],
  ['looseequal equalvalues', equal(STRICTNESS.coercing)],
  ['containsexactly', withAll(equals)],
  ['countequal elementsmatch members samemembers equaltoignoringcase equaltoignoringwhitespace', relating('resembles')],
  ['containsexactlyinanyorder containsonly', withAll(relating('resembles'))],
  [
    'closeto',
    near((digits) =>
      digits !== undefined && (!Number.isInteger(digits) || digits > 15) ? digits : toPlaces(digits ?? 2),
    ),
  ],
  [
    'almostequal',
    near(
      (places, args, expected) =>
        toleranceIn(args, expected, 0) || toPlaces(places ?? numberOf(valueAt(args, 'places') ?? NOTHING) ?? 7),
    ),
  ],
  ['indelta approximately withinduration', near((delta) => delta ?? 0)],
  ['inepsilon', near((share, _, expected) => (share ?? 0) * Math.abs(numberOf(expected) ?? 1))],
  ['allclose relativeeq absdiffeq', near((_, args, expected) => toleranceIn(args, expected, 1e-7))],
  ['matchobject subset partialdeepstrictequal containsall', relating('subset')],
  [
    'contain contains containequal include includes deepinclude containtext containskey containsstring errorcontains',
    relating('contains'),
  ],
  ['startswith startwith', relating('starts')],
  ['endswith endwith', relating('ends')],
  ['match matches regex regexp matchespattern containspattern', relating('matches')],
  ['oneof', relating('among')],
  ['greater greaterthan gt above after', relating('>')],
  ['greaterequal greaterorequal greaterthanorequal greaterthanorequalto gte least atleast', relating('>=')],
  ['less lessthan lt below before', relating('<')],
  ['lessequal lessorequal lessthanorequal lessthanorequalto lte most atmost', relating('<=')],
  ['within between', within],
  ['positive', given(relating('>'), number(0))],
  ['negative', given(relating('<'), number(0))],
  ['zero', given(equals, number(0))],
  ['instance instanceof exactlyinstanceof type typeof a an erroras', relating('type')],
  ['erroris equalerror', equals],
  ['message messagethat', about(message, equals)],
  ['messagecontaining', about(message, relating('contains'))],
  ['messagestartingwith', about(message, relating('starts'))],
  ['truthy ok assert', truthy],
  ['falsy', denying(truthy)],
  ['true', given(equals, TRUE)],
  ['false', given(equals, FALSE)],
  ['null none nil nullvalue noerror iferror', given(equals, NULL)],
  ['error exist exists', denying(given(equals, NULL))],
  ['undefined', given(equals, term('constant', 'undefined'))],
  ['defined', denying(given(equals, term('constant', 'undefined')))],
  ['empty', about(lengthOf, given(equals, number(0)))],
  ['length lengthof len size count', about(lengthOf, equals)],
  ['sizegreaterthan', about(lengthOf, relating('>'))],
  ['sizegreaterthanorequalto', about(lengthOf, relating('>='))],
  ['property ownproperty containsentry attribute', property],
  [
    'throw throws throwerror throwsexactly rejects rejected rejectedwith raises raisesregex panics panicswithvalue panicswitherror',
    throwing,
  ],
  ['called', about(calls, given(relating('>'), number(0)))],
  ['calledonce awaitedonce', about(calls, given(equals, number(1)))],
  ['calledtimes callcount', about(calls, equals)],
  ['calledwith lastcalledwith nthcalledwith calledwithexactly awaitedwith anycall', withAll(relating('calledWith'))],
  ['calledoncewith calledexactlyoncewith calledoncewithexactly awaitedoncewith', calledOnceWith],
  ['snapshot matchsnapshot matchinlinesnapshot matchfilesnapshot debugsnapshot screenshot', snapshot],
];
const BY_WORD = new Map(MATCHERS.flatMap(([words, matcher]) => words.split(/\s+/).map((word) => [word, matcher])));

/** `toHaveBeenCalled` is `called`, and `assertIsNotNone` is `none`, negated. */
export const wordOf = memoize((matcher: string): { word: string; negated: boolean } => {
  const pieces = matcher
    .replace(/!$/, '')
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split('_')
    .filter(Boolean);
  const negated = pieces.includes('not');
  const kept = pieces.filter((piece) => piece !== 'not');
  const start = kept.findIndex((piece) => !/^(debug|prop|assert|to|be|have|has|been|is|does|should)$/.test(piece));
  return { word: start < 0 ? (kept.at(-1) ?? '') : kept.slice(start).join(''), negated };
});

export const isMatcher = (matcher: string): boolean => BY_WORD.has(wordOf(matcher).word);

/** `args` are those after the subject. A matcher that is not known is compared by its name and literal arguments. */
export function applyMatcher(matcher: string, subject: Term, args: Term[], isDenied = false): Predicate[] {
  const { word, negated } = wordOf(matcher);
  const known = BY_WORD.get(word);
  const ignoresCase = valueAt(optionsIn(args.slice(1)), 'ignoreCase')?.text === 'true';
  if (known)
    return (ignoresCase && known === equals ? relating('resembles') : known)(subject, args, negated !== isDenied);
  const expected = list(args.filter((one) => !one.parts.some(({ text }) => text === 'timeout')));
  return [{ subject, relation: 'other', expected, negated: negated !== isDenied, detail: string(word) }];
}

const NAMED_LIKE_AN_ASSERTION = /^_*(assert|expect|check|verify|ensure|require|should|validate)([A-Z_].*)?!?$/i;

/** A helper whose source is not at hand, and whose name says that it asserts. */
export function opaqueAssertion(of: Term): Predicate[] | undefined {
  const called = lastNameOf(of);
  const args = argumentsOf(of).filter(({ text }) => text !== 't');
  if (!NAMED_LIKE_AN_ASSERTION.test(called) || !/[a-z][A-Z_!]/.test(called)) return undefined;
  const subject = args.find((one) => !isLiteral(one)) ?? args[0] ?? part(of, 0);
  return [
    { subject, relation: 'other', expected: list(args.filter((one) => one !== subject)), detail: string(called) },
  ];
}
