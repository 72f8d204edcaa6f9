// One small tree for all languages, so that checks are modelled once.
import { hash } from 'node:crypto';
import type { Syntax } from '../../infra/syntax/tree.ts';

/** Each comment gives the `text`, then the `parts`. */
export type Kind =
  | 'nothing'
  | 'name'
  | 'number'
  | 'string'
  | 'regex'
  | 'constant' // true, false or null
  | 'template' // the pieces
  | 'list'
  | 'record' // its type; pairs
  | 'pair' // its key, if plain; key, value
  | 'spread'
  | 'member' // its name; owner
  | 'index' // owner, key
  | 'call' // callee, ...arguments
  | 'binary' // operator; left, right
  | 'not'
  | 'await'
  | 'function' // its name; list of parameters, body
  | 'class' // its name; list of bases, body
  | 'import' // the module; ...names
  | 'block'
  | 'assign' // `:=` where it declares; target, value
  | 'if' // condition, then, else
  | 'each' // pattern, collection, body
  | 'with' // ...managers, body
  | 'try' // body, finally, ...catches
  | 'catch' // list of types, body
  | 'exit' // return, continue or break; value
  | 'throw'
  | 'assert'
  | 'other'; // the grammar's name for it

const MAX_KEY_LENGTH = 200;

export class Term {
  /** How many terms it holds, itself included, counting a shared part each time. */
  readonly size: number;
  readonly depth: number;
  /** The last search that met it. */
  metBy = 0;
  private knownKey?: string;

  constructor(
    readonly kind: Kind,
    readonly text: string,
    readonly parts: Term[],
    readonly node?: Syntax,
    /** Decorators, annotations, attributes and modifiers. */
    readonly marks?: Term[],
  ) {
    this.size = parts.reduce(addSize, 1);
    this.depth = parts.reduce(deepen, 1);
  }

  get key(): string {
    if (this.knownKey) return this.knownKey;
    const { kind, text, parts } = this;
    if (parts.length === 0 && kind !== 'record') this.knownKey = `${kind}:${text}`;
    else {
      const key = kind === 'record' ? `{${parts.map(keyOf).sort()}}` : `${kind}:${text}(${parts.map(keyOf)})`;
      this.knownKey = key.length > MAX_KEY_LENGTH ? hash('sha1', key, 'base64') : key;
    }
    return this.knownKey;
  }

  with(parts: Term[]): Term {
    return new Term(this.kind, this.text, parts, this.node, this.marks);
  }

  at(node: Syntax | undefined): Term {
    return new Term(this.kind, this.text, this.parts, node, this.marks);
  }

  marked(marks: Term[] | undefined): Term {
    return new Term(this.kind, this.text, this.parts, this.node, marks);
  }
}

const addSize = (size: number, inner: Term) => size + inner.size;
const deepen = (depth: number, inner: Term) => Math.max(depth, inner.depth + 1);

const NO_PARTS: Term[] = [];

export const term = (kind: Kind, text = '', parts = NO_PARTS, node?: Syntax): Term => new Term(kind, text, parts, node);

export const NOTHING = term('nothing');
export const TRUE = term('constant', 'true');
export const FALSE = term('constant', 'false');
export const NULL = term('constant', 'null');

export const name = (text: string, node?: Syntax): Term => term('name', text, NO_PARTS, node);
export const string = (text: string, node?: Syntax): Term => term('string', text, NO_PARTS, node);
export const number = (value: number, node?: Syntax): Term => term('number', String(value), NO_PARTS, node);
export const list = (items: Term[], node?: Syntax): Term => term('list', '', items, node);
export const block = (statements: Term[], node?: Syntax): Term => term('block', '', statements, node);
export const member = (owner: Term, text: string, node?: Syntax): Term => term('member', text, [owner], node);
export const call = (callee: Term, args: Term[], node?: Syntax): Term => term('call', '', [callee, ...args], node);
export const not = (operand: Term): Term => term('not', '', [operand], operand.node);
export const binary = (operator: string, left: Term, right: Term, node?: Syntax): Term =>
  term('binary', operator, [left, right], node);
export const pair = (key: Term, value: Term, node?: Syntax): Term =>
  term('pair', isScalar(key) ? key.text : '', [key, value], node);

export const part = ({ parts }: Term, index: number): Term =>
  parts[index < 0 ? parts.length + index : index] ?? NOTHING;
export const argumentsOf = (of: Term): Term[] => (of.kind === 'call' ? of.parts.slice(1) : []);
export const statementsOf = (of: Term): Term[] => (of.kind === 'block' ? of.parts : of === NOTHING ? [] : [of]);
export const isScalar = ({ kind }: Term): boolean =>
  kind === 'string' || kind === 'number' || kind === 'constant' || kind === 'regex';
export const isCollection = ({ kind }: Term): boolean => kind === 'list' || kind === 'record';
export const isConstant = ({ kind, text }: Term, value: Term): boolean => kind === 'constant' && text === value.text;

/** The name that a definition or an assignment gives, and what it gives it to. */
export const definedBy = (item: Term): { name: string; value: Term } =>
  item.kind === 'assign' ? { name: part(item, 0).text, value: part(item, 1) } : { name: item.text, value: item };

/** The value under a key, among a record's pairs or a call's named arguments. */
export const valueAt = (pairs: Term[], key: string): Term | undefined =>
  pairs.findLast(({ kind, text }) => kind === 'pair' && text === key)?.parts[1];

/** Named arguments, and the pairs of records given as arguments. */
export const optionsIn = (args: Term[]): Term[] =>
  args.flatMap((one) => (one.kind === 'record' ? one.parts : one)).filter(({ kind }) => kind === 'pair');

let searches = 0;

/** Terms share parts once names are resolved, so each is visited once. */
export function everyTermIn(roots: Term[]): Term[] {
  const search = ++searches;
  const found: Term[] = [];
  const meet = (one: Term) => {
    if (one.metBy !== search) found.push(one);
    one.metBy = search;
  };
  roots.forEach(meet);
  for (let at = 0; at < found.length; at++) {
    const { parts, marks } = found[at] as Term;
    marks?.forEach(meet);
    parts.forEach(meet);
  }
  return found;
}

export const everyTerm = (root: Term): Term[] => everyTermIn([root]);

/** Equal for terms that say the same, however they were laid out. */
export const keyOf = (of: Term): string => of.key;

export const isSame = (a: Term, b: Term): boolean => a === b || keyOf(a) === keyOf(b);

/** As written where it was; else what little can be said. */
export const sourceOf = (of: Term): string => of.node?.text ?? of.text;

/** One step of `a.b(c).d`. `args` is missing where the step is not called. */
export interface ChainLink {
  name: string;
  args?: Term[];
}

export function chainOf(of: Term): ChainLink[] {
  if (of.kind === 'await') return chainOf(part(of, 0));
  if (of.kind !== 'call' && of.kind !== 'member') return [{ name: of.kind === 'name' ? of.text : '', args: undefined }];
  const links = chainOf(part(of, 0));
  const last = links[links.length - 1];
  if (of.kind === 'member') links.push({ name: of.text, args: undefined });
  else if (last && !last.args) last.args = argumentsOf(of);
  else links.push({ name: '', args: argumentsOf(of) });
  return links;
}

/** `a.b.d` for `a.b(c).d`. */
export function pathOf(of: Term): string {
  if (of.kind === 'member') return `${pathOf(part(of, 0))}.${of.text}`;
  if (of.kind === 'await') return pathOf(part(of, 0));
  if (of.kind !== 'call') return of.kind === 'name' ? of.text : '';
  return isCall(part(of, 0)) ? `${pathOf(part(of, 0))}.` : pathOf(part(of, 0));
}

const isCall = (of: Term): boolean => of.kind === 'call' || (of.kind === 'await' && isCall(part(of, 0)));

/** `d` for `a.b(c).d` and for `a.d(e)`. */
export function lastNameOf(of: Term): string {
  if (of.kind === 'call' || of.kind === 'await') return lastNameOf(part(of, 0));
  return of.kind === 'name' || of.kind === 'member' ? of.text : '';
}

export const markNamed = ({ marks }: Term, pattern: RegExp): Term | undefined =>
  marks?.find((mark) => pattern.test(lastNameOf(mark)));
