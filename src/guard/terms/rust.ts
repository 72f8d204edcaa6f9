import type { Syntax } from '../../infra/syntax/tree.ts';
import * as rule from './lowering.ts';
import {
  binary,
  block,
  call,
  list,
  NOTHING,
  NULL,
  name,
  pair,
  part,
  statementsOf,
  string,
  type Term,
  term,
} from './term.ts';

/** Attributes are the siblings before an item, and inner ones its first children. */
function withAttributes(node: Syntax | undefined, to: rule.Lowering): Term[] {
  let marks: Term[] = [];
  return (node?.named ?? []).flatMap((child) => {
    const lowered = to.term(child);
    if (child.type === 'inner_attribute_item') return [];
    if (child.type === 'attribute_item') {
      marks.push(lowered);
      return [];
    }
    const marked = marks.length > 0 ? lowered.marked([...marks, ...(lowered.marks ?? [])]) : lowered;
    marks = [];
    return marked;
  });
}

const asBlock: rule.LoweringRule = (node, to) =>
  block(withAttributes(node, to), node).marked(
    node.named.filter(({ type }) => type === 'inner_attribute_item').map(to.term),
  );

/** The grammar leaves a macro's arguments as tokens, so they are parsed again as code. */
function reparse(at: Syntax, text: string, to: rule.Lowering): Term[] | undefined {
  const tree = to.parse({ path: at.source.path, text: `fn f(){${text}\n}`, firstLine: at.line });
  return tree?.errors.length === 0 ? to.term(tree.root.named[0]?.field('body')).parts : undefined;
}

function macroArguments(tokens: Syntax | undefined, to: rule.Lowering): Term[] {
  if (!tokens) return [];
  const inner = tokens.text.slice(1, -1);
  const whole = reparse(tokens, `[${inner}\n]`, to)?.[0]?.parts ?? reparse(tokens, inner, to);
  if (whole) return whole;
  const pieces: Syntax[][] = [[]];
  for (const token of tokens.children.slice(1, -1)) {
    if (/^(,|;|=>)$/.test(token.type)) pieces.push([]);
    else if (!token.isComment) pieces.at(-1)?.push(token);
  }
  return pieces.flatMap(([first, ...rest]) => {
    if (!first) return [];
    const text = tokens.source.text.slice(first.start, (rest.at(-1) ?? first).end);
    return reparse(first, text, to)?.[0] ?? term('other', text.replace(/\s+|,(?=\s*[})\]])/g, ''), [], first);
  });
}

/** proptest's tests are plain functions but for `x in strategy`. */
const withoutStrategies = (tests: string) =>
  tests.replace(/(\bfn \w+)\s*\([^{]*\{/g, (all, head) => `${head}() {${all.replace(/[^\n]/g, '')}`);

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '"': '"', "'": "'", '\\': '\\' };

/** As a raw string would spell it. A backslash before a line break joins the lines. */
const unescaped = (text: string) =>
  text.replace(/\\(?:\n\s*|x([0-7][\da-f])|(.))/gi, (all, code, char) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : char ? (ESCAPES[char] ?? all) : '',
  );

/** Of snapbox and expect-test, where more brackets, and a line break at either end, are only layout. */
function inlineSnapshot([written = string(''), ...rest]: Term[], node: Syntax): Term | undefined {
  const { kind, text } = written.kind === 'list' ? part(written, 0) : written;
  return kind === 'string' && rest.length === 0 ? string(text.replace(/^\n|\n$/g, ''), node) : undefined;
}

const asPath: rule.LoweringRule = (node, to) =>
  node.field('path') ? rule.asMember('path', 'name')(node, to) : to.field(node, 'name');

const asFunction: rule.LoweringRule = (node, to) => {
  const parameters = withAttributes(node.field('parameters'), to).filter(({ text }) => text !== 'self');
  return term('function', node.field('name')?.text, [list(parameters), rule.returning(to.field(node, 'body'))], node);
};

export const rustRules = rule.rulesByType({
  identifier: (node) => (node.text === 'None' ? NULL.at(node) : name(node.text, node)),
  'self self_parameter': () => name('self'),
  'type_identifier super crate primitive_type': rule.asName,
  metavariable: (node) => name(node.text.slice(1), node),
  'integer_literal float_literal': rule.asNumber,
  'string_literal char_literal': (node) => string(unescaped(node.text.replace(/^\w*["']|["']$/g, '')), node),
  raw_string_literal: (node) => string(node.text.replace(/^\w*#*"|"#*$/g, ''), node),
  boolean_literal: (node) => term('constant', node.text, [], node),
  [`expression_statement parenthesized_expression else_clause type_cast_expression generic_function generic_type
    attribute_item inner_attribute_item await_expression unsafe_block async_block`]: rule.asFirstChild,
  'reference_expression mut_pattern reference_pattern ref_pattern': rule.asLastChild,
  parameter: (node, to) => to.field(node, 'pattern'),
  empty_statement: rule.asNothing,
  // What their attributes name is not called.
  'field_declaration_list enum_variant_list': (node, to) => term('other', node.type, withAttributes(node, to), node),
  'array_expression tuple_expression tuple_pattern slice_pattern': (node, to) =>
    term('list', node.field('length') ? 'repeated' : '', withAttributes(node, to), node),
  struct_expression: (node, to) =>
    term('record', node.field('name')?.text, withAttributes(node.field('body'), to), node),
  'field_initializer shorthand_field_initializer': (node, to) => {
    const key = node.field('field') ?? node.child('identifier');
    const value = node.field('value') ? to.field(node, 'value') : name(key?.text ?? '', key);
    const marks = node.named.filter(({ type }) => type === 'attribute_item').map(to.term);
    return pair(string(key?.text ?? ''), value, node).marked(marks.length > 0 ? marks : undefined);
  },
  base_field_initializer: rule.as('spread'),
  field_expression: rule.asMember('value', 'field'),
  'scoped_identifier scoped_type_identifier': asPath,
  index_expression: rule.as('index'),
  call_expression(node, to) {
    const made = rule.asCall(node, to);
    const callee = part(made, 0);
    if (callee.kind === 'member' && /^(copied|cloned)$/.test(callee.text) && made.parts.length === 1)
      return part(callee, 0);
    // They differ only in what they say when they fail.
    const isExpect = callee.kind === 'member' && /^expect(_err)?$/.test(callee.text);
    return isExpect
      ? call(term(callee.kind, callee.text.replace('expect', 'unwrap'), callee.parts, callee.node), [], node)
      : made;
  },
  tuple_struct_pattern: (node, to) => term('call', '', to.children(node), node),
  try_expression: (node, to) => call(term('member', 'unwrap', to.children(node), node), [], node),
  attribute: (node, to) => {
    const value = node.field('value');
    return call(to.term(node.named[0]), value ? [to.term(value)] : macroArguments(node.field('arguments'), to), node);
  },
  macro_invocation: (node, to) => {
    const macro = `${node.field('macro')?.text.replace(/.*::/s, '')}!`;
    const tokens = node.child('token_tree');
    const tests = macro === 'proptest!' && tokens && reparse(tokens, withoutStrategies(tokens.text.slice(1, -1)), to);
    if (tests) return block(tests, node);
    const args = macroArguments(tokens, to);
    if (/^(str|expect)!$/.test(macro)) return inlineSnapshot(args, node) ?? call(name(macro, node), args, node);
    if (macro !== 'vec!') return call(name(macro, node), args, node);
    return term('list', tokens?.child(';') ? 'repeated' : '', args, node);
  },
  macro_definition: (node, to) => {
    const rules = node.named.filter(({ type }) => type === 'macro_rule');
    const [left, right] = ['left', 'right'].map((role) => rules[0]?.field(role));
    const body = rules.length === 1 && right && reparse(right, right.text.slice(1, -1).replaceAll('$', ''), to);
    if (!body) return term('other', node.text.replace(/\s+/g, ''), [], node);
    const parameters = left?.ofType('metavariable').map(to.term) ?? [];
    const macro = `${node.field('name')?.text}!`;
    return term('function', macro, [list(parameters), block(body.flatMap(statementsOf))], node);
  },
  negative_literal: rule.asUnary,
  'assignment_expression compound_assignment_expr': rule.asAssignment,
  'const_item static_item': (node, to) => to.of('assign', ':=', node, 'name', 'value'),
  let_declaration: (node, to) => {
    const target = node.field('pattern')?.type === '_' ? name('_') : to.field(node, 'pattern');
    const assignment = term('assign', ':=', [target, to.field(node, 'value')], node);
    if (!node.field('alternative')) return assignment;
    const matches = to.of('binary', 'matches', node, 'value', 'pattern');
    return block([term('if', '', [matches, NOTHING, to.field(node, 'alternative')], node), assignment], node);
  },
  let_condition: (node, to) => to.of('binary', 'matches', node, 'value', 'pattern'),
  'function_item closure_expression': asFunction,
  'mod_item impl_item': (node, to) => {
    const made = rule.classOf(node, [], to);
    const text = (node.field('name') ?? node.field('type'))?.text.replace(/<.*/s, '') ?? '';
    return term(made.kind, text, made.parts, made.node).marked(part(made, 1).marks);
  },
  'source_file block declaration_list': asBlock,
  use_declaration: (node, to) => {
    const names = node
      .ofType('identifier')
      .filter(({ role }) => role !== 'path')
      .map(to.term);
    return term('import', node.field('argument')?.text.replace(/::\{.*/s, ''), names, node);
  },
  if_expression: rule.asIf,
  match_expression: (node, to) => {
    const arms = node.field('body')?.named;
    return rule.branches(arms, (arm) => {
      const matches = binary('matches', to.field(node, 'value'), to.field(arm, 'pattern'), arm.field('pattern'));
      return { condition: arm === arms?.at(-1) ? NOTHING : matches, body: statementsOf(to.field(arm, 'value')) };
    });
  },
  match_pattern: (node, to) =>
    node.named.length === 1 ? to.term(node.named[0]) : term('other', 'if', to.children(node), node),
  for_expression: (node, to) => to.of('each', '', node, 'pattern', 'value', 'body'),
  while_expression: (node, to) => to.of('each', 'while', node, '', 'condition', 'body'),
});
