import type { Parse, Syntax } from '../../infra/syntax/tree.ts';
import { binary, block, call, list, member, NOTHING, name, not, number, type Term, term } from './term.ts';

export type LoweringRule = (node: Syntax, to: Lowering) => Term;

/** By the grammar's node types, which a key lists with spaces between. */
export type LoweringRules = Record<string, LoweringRule>;

/** Turns one language's syntax into terms. A node with no rule becomes `other`, and keeps its parts. */
export class Lowering {
  constructor(
    private readonly rules: ReadonlyMap<string, LoweringRule>,
    readonly parse: Parse,
    /** Where the bodies start that are taken to be empty. */
    private readonly skipped?: ReadonlySet<number>,
  ) {}

  readonly term = (node: Syntax | undefined): Term => {
    if (!node) return NOTHING;
    if (node.role === 'body' && this.skipped?.has(node.start)) return block([], node);
    const rule = this.rules.get(node.type);
    if (rule) return rule(node, this);
    const parts = this.children(node);
    const tokens = node.children.filter(({ isNamed, type }) => !isNamed && !/^[,;()]$/.test(type));
    const text = parts.length === 0 ? node.text : [node.type, ...tokens.map(({ type }) => type)].join(' ');
    return term('other', text, parts, node);
  };

  children(node: Syntax | undefined): Term[] {
    return node?.named.map(this.term) ?? [];
  }

  field(node: Syntax, role: string): Term {
    return this.term(node.field(role));
  }

  /** A term whose parts are the named fields. */
  of(kind: Term['kind'], text: string, node: Syntax, ...roles: string[]): Term {
    const parts = roles.map((role) => this.field(node, role));
    return term(kind, text, parts, node);
  }
}

export const asName: LoweringRule = (node) => name(node.text, node);
export const asFirstChild: LoweringRule = (node, to) => to.term(node.named[0]);
export const asLastChild: LoweringRule = (node, to) => to.term(node.named.at(-1));
export const asList: LoweringRule = (node, to) => list(to.children(node), node);
export const asBlock: LoweringRule = (node, to) => block(to.children(node), node);
export const asNothing: LoweringRule = () => NOTHING;
export const asIf: LoweringRule = (node, to) => to.of('if', '', node, 'condition', 'consequence', 'alternative');

export const as =
  (kind: Term['kind'], text = ''): LoweringRule =>
  (node, to) =>
    term(kind, text, to.children(node), node);

export const asMember =
  (owner: string, field: string): LoweringRule =>
  (node, to) =>
    member(to.field(node, owner), node.field(field)?.text ?? '', node);

export const asCall: LoweringRule = (node, to) =>
  call(to.field(node, 'function'), to.children(node.field('arguments')), node);

export const asAssignment: LoweringRule = (node, to) =>
  to.of('assign', node.field('operator')?.text ?? '=', node, 'left', 'right');

export const asNumber: LoweringRule = (node) => {
  const digits = node.text.replaceAll('_', '');
  const suffix = /^0x/i.test(digits) ? /([iu](\d+|size)|[ln])$/i : /([iuf](\d+|size)|[lfdn])$/i;
  const value = Number(digits.replace(suffix, ''));
  // Past this, two numbers that differ could read as the same.
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? number(value, node) : term('number', digits, [], node);
};

export const asUnary: LoweringRule = (node, to) => {
  const [operator, operand] = [node.children[0]?.type ?? '', to.term(node.named.at(-1))];
  if (operator === '!' || operator === 'not') return not(operand).at(node);
  if (operator === '-' && operand.kind === 'number') return term('number', `-${operand.text}`, [], node);
  return operator === '&' || operator === '*' ? operand : term('other', operator, [operand], node);
};

/** The body of a function that is one expression. */
export const returning = (value: Term): Term =>
  value.kind === 'block' ? value : block([term('exit', 'return', [value], value.node)], value.node);

export const anyOf = (conditions: Term[]): Term =>
  conditions.length === 0 ? NOTHING : conditions.reduce((left, right) => binary('||', left, right, right.node));

export const classOf = (node: Syntax, bases: Term[], to: Lowering): Term =>
  term('class', node.field('name')?.text, [list(bases), to.field(node, 'body')], node);

/** A loop with a condition. `header` names the fields that start and advance it. */
export const asLoop =
  (...header: string[]): LoweringRule =>
  (node, to) =>
    block([...header.map((role) => to.field(node, role)), to.of('each', 'while', node, '', 'condition', 'body')], node);

type SwitchArm = { condition: Term; body: Term[] };

/** A switch as a chain of `if`. An arm with no condition is the default. */
export function branches(arms: readonly Syntax[] = [], lower: (arm: Syntax) => SwitchArm): Term {
  const isBreak = ({ kind, text }: Term) => kind === 'exit' && text === 'break';
  const cases = arms.map((arm) => {
    const { condition, body } = lower(arm);
    const statements = body.filter((one) => !isBreak(one));
    return { condition, body: block(statements, arm), arm };
  });
  const fallback = cases.find(({ condition }) => condition === NOTHING);
  return cases
    .filter((one) => one !== fallback)
    .reduceRight(
      (rest, one) => term('if', 'case', [one.condition, one.body, rest], one.arm),
      fallback?.body ?? NOTHING,
    );
}

/** These nodes mean the same in every grammar that has them. */
const SHARED_RULES: LoweringRules = {
  'true false': (node) => term('constant', node.type, [], node),
  binary_expression: (node, to) => to.of('binary', node.field('operator')?.text ?? '', node, 'left', 'right'),
  unary_expression: asUnary,
  'return_statement return_expression': as('exit', 'return'),
  'continue_statement continue_expression': as('exit', 'continue'),
  'break_statement break_expression': as('exit', 'break'),
  'throw_statement raise_statement': as('throw'),
  assert_statement: as('assert'),
};

export function rulesByType(own: LoweringRules): Map<string, LoweringRule> {
  const rules = Object.entries({ ...SHARED_RULES, ...own });
  return new Map(rules.flatMap(([types, rule]) => types.split(/\s+/).map((type) => [type, rule])));
}
