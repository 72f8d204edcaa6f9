import { posix } from 'node:path';
import { cached } from '../../util/collections.ts';
import {
  argumentsOf,
  everyTerm,
  FALSE,
  isCollection,
  isScalar,
  keyOf,
  list,
  member,
  NOTHING,
  name,
  number,
  part,
  statementsOf,
  string,
  type Term,
  TRUE,
  term,
  valueAt,
} from '../terms/term.ts';
import { truthOf } from '../terms/values.ts';

/** `home` is set for a function, whose names are resolved where it was defined. */
export interface Binding {
  value: Term;
  home?: Scope;
}

const MAX_INLINING = 4;
const isSpread = ({ kind }: Term) => kind === 'spread';
const isSelf = ({ kind, text }: Term) => kind === 'name' && /^(self|this|cls)$/.test(text);

/** The name that an assignment sets: `x` for `x` and for `self.x`. */
export const variableOf = (target: Term): string | undefined =>
  target.kind === 'name' || (target.kind === 'member' && isSelf(part(target, 0))) ? target.text : undefined;

const namesIn = (pattern: Term): string[] =>
  pattern.kind === 'assign'
    ? namesIn(part(pattern, 0))
    : pattern.kind === 'name'
      ? [pattern.text]
      : /^(list|record|pair|spread)$/.test(pattern.kind)
        ? pattern.parts.flatMap(namesIn)
        : [];

const [MAX_TERMS, MAX_DEPTH] = [500_000, 60];

/** A value that is built from itself again and again can double each time, so past a limit only its key is kept. */
function bounded(value: Term): Term {
  const { size, depth } = value;
  const isTable = isCollection(value) && size <= (value.node?.text.length ?? 0);
  return depth > MAX_DEPTH || size > (isTable ? MAX_TERMS : MAX_TERMS / 50)
    ? term('other', keyOf(value), [], value.node)
    : value;
}

const localsOf = cached((definition: Term): string[] => {
  const assigned = everyTerm(definition).flatMap((one) =>
    one.kind === 'assign' || one.kind === 'each' ? part(one, 0) : [],
  );
  return [...part(definition, 0).parts, ...assigned].flatMap(namesIn);
});

const isOverloadable = ({ node }: Term) => node?.type === 'method_declaration' && !node.field('receiver');

/** Whether a method can be called there by its bare name, which for another file's takes an import or a parent class. */
function isInReach({ node: method }: Term, { node: call }: Term): boolean {
  if (!method || !call || method.source.path === call.source.path) return true;
  const owner = posix.basename(method.source.path, '.java').replace(/\W/g, '.');
  return new RegExp(`\\b(import static|extends|implements)\\b[^;{]*\\b${owner}\\b`).test(call.source.text);
}

/** What names stand for at one point of a test, so that `expect(total)` is known to check `subtotal(cart)`. */
export class Scope {
  /** `undefined` hides an outer binding: the name's value is not known. */
  private readonly bindings = new Map<string, Binding | undefined>();
  /** Set here, but declared further out. */
  readonly reassigned = new Set<string>();

  constructor(private readonly parent?: Scope) {}

  lookup(variable: string): Binding | undefined {
    return this.bindings.has(variable) ? this.bindings.get(variable) : this.parent?.lookup(variable);
  }

  /** Other files' definitions are in the outermost scope. */
  lookupShared(variable: string): Binding | undefined {
    return this.parent ? this.parent.lookupShared(variable) : this.bindings.get(variable);
  }

  set(variable: string, binding: Binding | undefined): void {
    this.bindings.set(variable, binding);
    if (binding && isOverloadable(binding.value))
      this.bindings.set(`${variable}/${part(binding.value, 0).parts.length}`, binding);
  }

  /** What a call runs. Java tells methods of one name apart by their parameters. */
  functionCalledBy(call: Term): Binding | undefined {
    const found = this.functionAt(part(call, 0));
    if (!found || !isOverloadable(found.value)) return found;
    if (part(call, 0).kind === 'name' && !isInReach(found.value, call)) return undefined;
    const takesAnyNumber = found.value.node?.field('parameters')?.child('spread_parameter');
    return this.lookup(`${found.value.text}/${call.parts.length - 1}`) ?? (takesAnyNumber ? found : undefined);
  }

  copyTo(other: Scope, withFunctions: boolean): void {
    for (const [variable, binding] of this.bindings) if (withFunctions || !binding?.home) other.set(variable, binding);
  }

  /** `value` is resolved already. */
  bind(pattern: Term, value: Term): void {
    const variable = variableOf(pattern);
    const piece = (access: Term) => (value === NOTHING ? NOTHING : simplify(access));
    if (variable) this.set(variable, value === NOTHING || variable === '_' ? undefined : { value: bounded(value) });
    else if (pattern.kind === 'assign') {
      const isMissing = value === NOTHING || (value.kind === 'member' && part(value, 0).kind === 'record');
      this.bind(part(pattern, 0), isMissing ? this.resolve(part(pattern, 1)) : value);
    } else if (pattern.kind === 'list') {
      for (const [at, item] of pattern.parts.entries())
        this.bind(item, item.kind === 'spread' ? NOTHING : piece(term('index', '', [value, number(at)], item.node)));
    } else if (pattern.kind === 'record') {
      for (const field of pattern.parts)
        this.bind(part(field, -1), field.kind === 'pair' ? piece(member(value, field.text, field.node)) : NOTHING);
    } else for (const inner of namesIn(pattern)) this.set(inner, undefined);
  }

  /** A scope in which a function's parameters hold the given, resolved arguments. */
  enter(definition: Term, args: Term[]): Scope {
    const scope = new Scope(this);
    const positional = args.filter(({ kind }) => kind !== 'pair');
    part(definition, 0).parts.forEach((parameter, at) => {
      if (parameter.kind === 'spread')
        scope.bind(part(parameter, 0), args.length > 0 ? list(positional.slice(at)) : NOTHING);
      else scope.bind(parameter, valueAt(args, namesIn(parameter)[0] ?? '') ?? positional[at] ?? NOTHING);
    });
    return scope;
  }

  /** The function of the test code that a callee names, if there is one. */
  functionAt(callee: Term): Binding | undefined {
    const owner = part(callee, 0);
    const isOnName =
      callee.kind === 'member' &&
      (owner.kind === 'name' || owner.node?.type.match(/^(new|object_creation)_expression$/));
    const found = callee.kind === 'name' ? this.lookup(callee.text) : undefined;
    const resolved = callee.kind === 'member' ? this.resolve(callee) : callee;
    const binding =
      resolved.kind === 'function'
        ? { value: resolved, home: this }
        : (found ?? (isOnName ? this.lookup(callee.text) : undefined));
    return binding?.value.kind === 'function' ? binding : undefined;
  }

  /** The term with every known name replaced by its value. */
  resolve(of: Term, depth = 0): Term {
    if (isScalar(of) || of === NOTHING) return of;
    if (of.kind === 'await') return this.resolve(part(of, 0), depth);
    const variable = variableOf(of);
    const isShared = of.kind === 'member' && part(of, 0).kind === 'name' && /^[A-Z][A-Z_\d]+$/.test(of.text);
    const bound = variable ? this.lookup(variable) : isShared ? this.lookupShared(of.text) : undefined;
    if (bound && !bound.home) return bound.value;
    if (variable) return of.kind === 'name' ? of : name(variable, of.node);

    if (of.kind === 'function') {
      const inner = new Scope(this);
      for (const local of localsOf(of)) inner.set(local, undefined);
      const body = inner.resolve(part(of, 1), depth);
      return body === part(of, 1) ? of : of.with([part(of, 0), body]);
    }
    let parts: Term[] | undefined;
    for (let at = 0; at < of.parts.length; at++) {
      const inner = this.resolve(part(of, at), depth);
      if (inner !== of.parts[at]) parts ??= of.parts.slice();
      if (parts) parts[at] = inner;
    }
    // Keeping the term keeps what is known of it.
    const resolved = parts ? of.with(parts) : of;
    return (depth < MAX_INLINING && this.returnedBy(of, resolved, depth)) || simplify(resolved);
  }

  /** The value of a call to a helper that only works something out and returns it. */
  private returnedBy(written: Term, resolved: Term, depth: number): Term | undefined {
    const variable = written.kind === 'call' ? variableOf(part(written, 0)) : undefined;
    const found = variable ? this.lookup(variable) : undefined;
    if (found?.value.kind !== 'function') return undefined;
    const { value, home = this } = found;
    const statements = statementsOf(part(value, 1));
    const [steps, last] = [statements.slice(0, -1), statements.at(-1)];
    const onlyAssigns = steps.every(({ kind, text }) => kind === 'assign' && /^:?=$/.test(text));
    if (last?.kind !== 'exit' || !onlyAssigns) return undefined;
    const scope = home.enter(value, argumentsOf(resolved));
    for (const step of steps) scope.bind(part(step, 0), scope.resolve(part(step, 1), depth + 1));
    // Each call makes an object of its own.
    const returned = scope.resolve(part(last, 0), depth + 1);
    return returned.kind === 'call' ? returned.at(returned.node) : returned;
  }
}

/** Works out what the parts already settle: a row's field, a joined string, half of a condition. */
function simplify(of: Term): Term {
  const first = part(of, 0);
  const second = part(of, 1);
  if (of.kind === 'member')
    return (
      (first.kind === 'record' && valueAt(first.parts, of.text)) ||
      (/^\d+$/.test(of.text) ? simplify(term('index', '', [first, number(Number(of.text))], of.node)) : of)
    );
  if (of.kind === 'index' && second.kind === 'string') return simplify(member(first, second.text, of.node));
  if (of.kind === 'index' && second.kind === 'number' && first.kind === 'list' && !first.parts.some(isSpread))
    return first.parts[Number(second.text)] ?? of;
  if (of.kind === 'call' && /^(list|tuple)$/.test(first.text) && second.kind === 'list') return second;
  if (of.kind === 'template' && of.parts.every(isScalar))
    return string(of.parts.map(({ text }) => text).join(''), of.node);
  if ((of.kind === 'call' || isCollection(of)) && of.parts.some(isSpread)) {
    const spreads = (one: Term) =>
      one.kind === 'spread' && part(one, 0).kind === (of.kind === 'record' ? 'record' : 'list');
    const parts = of.parts.flatMap((one) => (spreads(one) ? part(one, 0).parts : one));
    return of.with(
      parts.filter((one) => one.kind !== 'pair' || !one.text || valueAt(parts, one.text) === part(one, 1)),
    );
  }
  if (of.kind === 'if' && truthOf(first) !== undefined) return truthOf(first) ? second : part(of, 2);
  if (of.kind !== 'binary') return of;
  if (of.text === '+' && first.kind === second.kind && /^(string|list)$/.test(first.kind))
    return term(first.kind, first.text + second.text, [...first.parts, ...second.parts], of.node);
  if (of.text === '+' && first.kind === 'string' && second.kind === 'number')
    return string(first.text + second.text, of.node);
  const neutral = of.text === '&&' ? TRUE : of.text === '||' ? FALSE : undefined;
  const isNeutral = (side: Term) => truthOf(side) === (neutral === TRUE);
  return neutral && isNeutral(first) ? second : neutral === TRUE && isNeutral(second) ? first : of;
}
