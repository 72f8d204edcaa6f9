// New suppressions over code that its checker did not see before either.
import { mentions, type Syntax } from '../infra/syntax/tree.ts';

const around = ({ parent }: Syntax): Syntax[] => (parent ? [parent, ...around(parent)] : []);

function labelOf(item?: Syntax): string | undefined {
  const name = item?.field('name')?.text;
  return name && `${item?.type} ${name}`;
}

function annotatedBy(mark: Syntax): Syntax | undefined {
  if (mark.type === 'annotation') return mark.parent?.parent;
  if (mark.type !== 'attribute_item') return undefined;
  return mark.parent?.named.find(({ start, type }) => start > mark.start && type !== 'attribute_item');
}

/** Whether the annotation `now` stands on a part of the class or function that `was` stood on. */
export function movedInside(was: Syntax, now: Syntax): boolean {
  const [wide, narrow] = [labelOf(annotatedBy(was)), annotatedBy(now)];
  return wide !== undefined && narrow !== undefined && around(narrow).some((outer) => labelOf(outer) === wide);
}

const isFunction = ({ type }: Syntax) => type === 'function_definition';
const isTyped = (definition: Syntax) =>
  definition.field('return_type') !== undefined ||
  (definition.field('parameters')?.named ?? []).some(({ type }) => type.startsWith('typed_'));
const fullNameOf = (definition: Syntax) =>
  [definition, ...around(definition)].flatMap((one) => labelOf(one) ?? []).join();

/** Tells whether a node is in a Python function that has just been given types, without which mypy passes over it. */
export function newlyTyped(before: Syntax | undefined): (node: Syntax) => boolean {
  const functions = before?.ofType('function_definition') ?? [];
  const [typed, all] = [functions.filter(isTyped), functions].map((some) => new Set(some.map(fullNameOf)));
  return (node) => {
    const owner = around(node).findLast(isFunction);
    return (
      owner !== undefined && isTyped(owner) && all?.has(fullNameOf(owner)) === true && !typed?.has(fullNameOf(owner))
    );
  };
}

/** Among type tests, `@ts-expect-error` over a bare read or call asserts that it must not compile. */
export const isTypeTest = (comment: Syntax, covered: string): boolean =>
  comment.text.includes('@ts-expect-error') &&
  mentions(comment.source, /\b(expectTypeOf|assertType|expectType)\b/) &&
  !/expect|assert|=/i.test(covered);
