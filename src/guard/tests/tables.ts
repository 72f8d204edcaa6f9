import {
  argumentsOf,
  FALSE,
  isCollection,
  isScalar,
  lastNameOf,
  list,
  NOTHING,
  number,
  part,
  pathOf,
  type Term,
  TRUE,
  term,
} from '../terms/term.ts';
import { truthOf } from '../terms/values.ts';
import { type Blocker, lineage, type TestCase } from './model.ts';

export interface TableRow {
  /** As the table holds it. */
  value: Term;
  /** What the test's function is given. */
  args: Term[];
  blockers?: Blocker[];
}

const entriesOf = (of: Term): Term[] | undefined =>
  of.kind === 'record'
    ? of.parts.map((one) => list(one.parts, one.node))
    : itemsOf(of)?.map((item, at) => list([number(at), item], item.node));

/** The items that a loop over a resolved collection meets, where the test spells them out. */
export function itemsOf(of: Term): Term[] | undefined {
  if (of.kind === 'list')
    return of.text === 'repeated' || of.parts.some(({ kind }) => kind === 'spread') ? undefined : of.parts;
  if (of.kind !== 'call') return undefined;
  const [called, args] = [lastNameOf(of), argumentsOf(of)];
  if (/^(of|asList|listOf)$/.test(called)) return args;
  const inner = (called === 'toSorted' ? undefined : args[0]) ?? part(part(of, 0), 0);
  if (/^(entries|items|enumerate)$/.test(called)) return entriesOf(inner);
  return /^(iter|into_iter|cloned|copied|stream|list|tuple|freeze|sorted|reversed|toSorted|toReversed|rev)$/.test(
    called,
  )
    ? itemsOf(inner)
    : undefined;
}

/** Go's `range` gives a key with each item. */
export const loopItems = (loop: Term, collection: Term): Term[] | undefined =>
  loop.text === 'while' ? undefined : loop.text === 'entries' ? entriesOf(collection) : itemsOf(collection);

/** Stands for any item of a collection that is not spelled out. */
export const anyItemOf = (collection: Term): Term => term('other', 'item', [collection], collection.node);

export const spreadRow = (value: Term): TableRow => ({ value, args: value.kind === 'list' ? value.parts : [value] });

const NAMES_AN_ERROR =
  /(^|\.)[eE]rr(or)?([A-Z]\w*)?$|(Error|Exception)$|^(errors\.New|fmt\.Errorf|io\.EOF|context\.(Canceled|DeadlineExceeded))$/;

/** Python's `isinstance(value, str)` and `value.startswith(text)`, of a value that is spelled out. */
function answerTo(of: Term): Term {
  const [[first = NOTHING, second = NOTHING], owner] = [argumentsOf(of), part(part(of, 0), 0)];
  if (lastNameOf(of) === 'isinstance' && second.text === 'str' && (isScalar(first) || isCollection(first)))
    return first.kind === 'string' ? TRUE : FALSE;
  if (lastNameOf(of) !== 'startswith' || owner.kind !== 'string' || first.kind !== 'string') return of;
  return owner.text.startsWith(first.text) ? TRUE : FALSE;
}

/** Settles a condition on a row's own values, such as `wantErr != nil` where the row names an error. */
export function truthInRow(condition: Term, test: TestCase): boolean | undefined {
  const row = lineage(test).find(({ role }) => role === 'row')?.node;
  const isInRow = ({ node }: Term) =>
    row && node?.source === row.source && node.start >= row.start && node.end <= row.end;
  const comparisons = (of: Term): Term =>
    of.kind === 'binary' || of.kind === 'not'
      ? of.with(of.parts.map(comparisons))
      : isInRow(of) && NAMES_AN_ERROR.test(pathOf(of))
        ? term('string', pathOf(of))
        : answerTo(of);
  return row && truthOf(comparisons(condition));
}

const LABEL = /^(test_?)?(name|desc|description|title|id|label|scenario)$/i;

/** A row's own name, or else its values. A row's position is no part of it. */
export function titleOfRow(value: Term): string {
  const [first = NOTHING, second] = value.parts;
  if (value.kind === 'list' && second && value.parts.length === 2) {
    if (first.kind === 'number' && !first.node) return titleOfRow(second);
    if (first.kind === 'string' && second.kind === 'record' && value.node?.type === 'keyed_element') return first.text;
  }
  const label =
    value.kind === 'record' ? value.parts.find((one) => LABEL.test(one.text) && part(one, 1).text) : undefined;
  return label ? part(label, 1).text : spell(value);
}

function spell(of: Term): string {
  if (of.kind === 'string') return JSON.stringify(of.text);
  if (isScalar(of) || of.kind === 'name') return of.text;
  if (of.kind === 'pair') return spell(part(of, 1));
  // A field that was left out has no place in the source.
  if (of.kind === 'list' || of.kind === 'record')
    return `(${of.parts
      .filter((one) => one.kind !== 'pair' || one.node)
      .map(spell)
      .join(', ')})`;
  return of.node?.text.replace(/\s+/g, ' ') ?? of.text;
}
