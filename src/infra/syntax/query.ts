// Matches tree-sitter's query patterns against our own trees. Its compiler analyses the whole grammar first, which
// takes longer than all the parsing of a small change.
import { groupBy } from '../../util/collections.ts';
import type { Syntax } from './tree.ts';

interface Pattern {
  /** Any of these. Otherwise a node of this `type`, which for `_` is any that is named. */
  choices?: Pattern[];
  type?: string;
  isToken?: boolean;
  role?: string;
  capture?: string;
  children: Pattern[];
  absentRoles: string[];
  /** No named node comes between it and the pattern before, or the start. */
  isAnchored?: boolean;
  /** No named node comes after its last child pattern. */
  isClosed?: boolean;
}

export type Captures = Record<string, Syntax | undefined>;
/** `last` is the furthest node that a pattern stands for. */
type Found = (captures: Captures, last: Syntax) => void;
type TextTest = (captures: Captures) => boolean;

const PREDICATES: Record<string, (values: string[]) => (text: string) => boolean> = {
  '#eq?': (values) => (text) => values.includes(text),
  '#any-of?': (values) => (text) => values.includes(text),
  '#match?':
    ([pattern = '']) =>
    (text) =>
      new RegExp(pattern).test(text),
  '#not-match?':
    ([pattern = '']) =>
    (text) =>
      !new RegExp(pattern).test(text),
};

function parsePatterns(source: string): { pattern: Pattern; tests: TextTest[] }[] {
  const tokens = (source.match(/"[^"]*"|[()[\].]|[^\s()[\]]+/g) ?? []).reverse();
  const take = () => {
    const token = tokens.pop();
    if (token === undefined) throw new Error('a query ends too early');
    return token;
  };
  const takes = (token: string) => tokens.at(-1) === token && Boolean(take());

  function readTest(): TextTest {
    const [, name, capture, values] = [take(), take(), take().slice(1), [] as string[]];
    while (!takes(')')) values.push(take().slice(1, -1));
    const test = PREDICATES[name]?.(values);
    if (!test) throw new Error(`a query has the unknown predicate ${name}`);
    return (captures) => test(captures[capture]?.text ?? '');
  }

  function read(tests: TextTest[]): Pattern {
    const role = tokens.at(-1)?.endsWith(':') ? take().slice(0, -1) : undefined;
    const [opening, pattern] = [take(), { role, children: [], absentRoles: [] } as Pattern];
    if (opening.startsWith('"')) Object.assign(pattern, { type: opening.slice(1, -1), isToken: true });
    else if (opening === '[') {
      pattern.choices = [];
      while (!takes(']')) pattern.choices.push(read(tests));
    } else if (opening === '(') {
      pattern.type = take();
      while (!takes(')')) {
        if (takes('.')) pattern.isClosed = true;
        else if (tokens.at(-1)?.startsWith('!')) pattern.absentRoles.push(take().slice(1));
        else if (tokens.at(-2)?.startsWith('#')) tests.push(readTest());
        else {
          pattern.children.push({ ...read(tests), isAnchored: pattern.isClosed });
          pattern.isClosed = false;
        }
      }
    } else throw new Error(`a query has \`${opening}\`, which is not supported`);
    let whole = pattern;
    while (tokens.at(-1)?.startsWith('@'))
      whole = { role, choices: [whole], capture: take().slice(1), children: [], absentRoles: [] };
    return whole;
  }

  const patterns = [];
  while (tokens.length > 0) {
    const tests: TextTest[] = [];
    patterns.push({ pattern: read(tests), tests });
  }
  return patterns;
}

function match(pattern: Pattern, node: Syntax, captures: Captures, found: Found): void {
  const { role, choices, capture, type } = pattern;
  if (role && node.role !== role) return;
  if (choices) {
    const more = capture ? { ...captures, [capture]: node } : captures;
    for (const choice of choices) match(choice, node, more, found);
  } else if (
    node.isNamed !== Boolean(pattern.isToken) &&
    (type === node.type || (type === '_' && node.type !== 'ERROR'))
  ) {
    if (!pattern.absentRoles.some((absent) => node.field(absent)))
      matchChildren(pattern, node, 0, 0, captures, node, found);
  }
}

function matchChildren(
  pattern: Pattern,
  node: Syntax,
  step: number,
  from: number,
  captures: Captures,
  last: Syntax,
  found: Found,
): void {
  const wanted = pattern.children[step];
  if (!wanted) {
    if (!pattern.isClosed || !node.children.slice(from).some(({ isNamed }) => isNamed)) found(captures, last);
    return;
  }
  for (let at = from; at < node.children.length; at++) {
    const child = node.children[at] as Syntax;
    if (!wanted.role || wanted.role === child.role)
      match(wanted, child, captures, (more, end) => matchChildren(pattern, node, step + 1, at + 1, more, end, found));
    if (wanted.isAnchored && child.isNamed) return;
  }
}

const typesOf = ({ choices, type = '' }: Pattern): string[] => choices?.flatMap(typesOf) ?? [type];

/** The function gives every match under a node, in the order in which they end. */
export function compileQuery(source: string): (root: Syntax) => Captures[] {
  const rules = parsePatterns(source).flatMap((rule) => typesOf(rule.pattern).map((type) => ({ type, ...rule })));
  const byType = groupBy(rules, ({ type }) => type);
  const anywhere = byType.get('_') ?? [];
  for (const [type, own] of byType) if (type !== '_') own.push(...anywhere);

  return (root) => {
    const matches: { captures: Captures; last: Syntax }[] = [];
    for (const node of root.findAll((type) => anywhere.length > 0 || byType.has(type))) {
      for (const { pattern, tests } of byType.get(node.type) ?? anywhere) {
        match(pattern, node, {}, (captures, last) => {
          if (tests.every((test) => test(captures))) matches.push({ captures, last });
        });
      }
    }
    return matches.sort((a, b) => a.last.start - b.last.start).map(({ captures }) => captures);
  };
}
