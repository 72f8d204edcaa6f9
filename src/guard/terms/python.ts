import type { Syntax } from '../../infra/syntax/tree.ts';
import * as rule from './lowering.ts';
import { binary, block, call, lastNameOf, list, NOTHING, NULL, name, pair, string, type Term, term } from './term.ts';

const OPERATORS: Record<string, string> = { and: '&&', or: '||', is: '===', 'is not': '!==' };
const operator = (node?: Syntax) => OPERATORS[node?.type ?? ''] ?? node?.type ?? '';

const asFunction: rule.LoweringRule = (node, to) => {
  const parameters = to
    .children(node.field('parameters'))
    .filter(({ kind, text }) => kind !== 'other' && text !== 'self');
  const body = rule.returning(to.field(node, 'body'));
  const marks = node.child('async') ? [name('async')] : [];
  return term('function', node.field('name')?.text, [list(parameters), body], node).marked(marks);
};

function conditional([clause, ...rest]: Syntax[], to: rule.Lowering): Term {
  if (!clause || clause.type === 'else_clause') return to.term(clause?.field('body'));
  const arms = [to.field(clause, 'consequence'), conditional(rest, to)];
  return term('if', '', [to.field(clause, 'condition'), ...arms], clause);
}

const withoutAlias = (node?: Syntax) => (node?.type === 'as_pattern' ? node.named[0] : node);
const boundBy = (node: Syntax) => name((node.field('alias') ?? node.named[0])?.text ?? '', node);

export const pythonRules = rule.rulesByType({
  identifier: rule.asName,
  'integer float': rule.asNumber,
  string: (node, to) => {
    const pieces = node.named.slice(1, -1);
    return node.child('interpolation')
      ? term('template', '', pieces.map(to.term), node)
      : string(pieces.map(({ text }) => text).join(''), node);
  },
  string_content: (node) => string(node.text, node),
  concatenated_string: (node, to) => {
    const pieces = to.children(node);
    const isPlain = pieces.every(({ kind }) => kind === 'string');
    return isPlain ? string(pieces.map(({ text }) => text).join(''), node) : term('template', '', pieces, node);
  },
  none: (node) => NULL.at(node),
  [`expression_statement parenthesized_expression interpolation typed_parameter decorator finally_clause case_pattern
    as_pattern_target`]: rule.asFirstChild,
  'pass_statement future_import_statement': rule.asNothing,
  'list tuple set expression_list pattern_list tuple_pattern list_pattern': (node, to) =>
    term('list', node.type === 'set' ? 'set' : '', to.children(node), node),
  dictionary: rule.as('record'),
  pair: (node, to) => pair(to.field(node, 'key'), to.field(node, 'value'), node),
  keyword_argument: (node, to) => pair(string(node.field('name')?.text ?? ''), to.field(node, 'value'), node),
  'list_splat dictionary_splat list_splat_pattern dictionary_splat_pattern': rule.as('spread'),
  'default_parameter typed_default_parameter': (node, to) => to.of('assign', '=', node, 'name', 'value'),
  attribute: rule.asMember('object', 'attribute'),
  subscript: rule.as('index'),
  call: (node, to) => {
    const args = node.field('arguments');
    return call(to.field(node, 'function'), args?.type === 'argument_list' ? to.children(args) : [to.term(args)], node);
  },
  'binary_operator boolean_operator': (node, to) =>
    to.of('binary', operator(node.field('operator')), node, 'left', 'right'),
  comparison_operator: (node, to) => {
    const operands = to.children(node);
    return node.children
      .filter(({ role }) => role === 'operators')
      .map((token, at) => binary(operator(token), operands[at] ?? NOTHING, operands[at + 1] ?? NOTHING, node))
      .reduce((left, right) => binary('&&', left, right, node));
  },
  'unary_operator not_operator': rule.asUnary,
  await: rule.as('await'),
  'assignment augmented_assignment': rule.asAssignment,
  'function_definition lambda': asFunction,
  class_definition: (node, to) => rule.classOf(node, to.children(node.field('superclasses')), to),
  decorated_definition: (node, to) => {
    const definition = to.field(node, 'definition');
    const decorators = node.named.filter(({ type }) => type === 'decorator').map(to.term);
    return definition.marked([...decorators, ...(definition.marks ?? [])]);
  },
  // A docstring does nothing.
  'module block': (node, to) =>
    block(
      to.children(node).filter(({ kind }) => kind !== 'string'),
      node,
    ),
  import_from_statement: (node) =>
    term('import', node.field('module_name')?.text, node.fields('name').map(boundBy), node),
  import_statement: (node) =>
    block(node.fields('name').map((one) => term('import', (one.field('name') ?? one).text, [boundBy(one)], node))),
  if_statement: (node, to) => conditional([node, ...node.fields('alternative')], to),
  conditional_expression: (node, to) => {
    const [then = NOTHING, condition = NOTHING, otherwise = NOTHING] = to.children(node);
    return term('if', '', [condition, then, otherwise], node);
  },
  match_statement: (node, to) =>
    rule.branches(node.field('body')?.named, (arm) => {
      const [pattern] = arm.named;
      const matches = binary('==', to.field(node, 'subject'), to.term(pattern), pattern);
      return { condition: pattern?.text === '_' ? NOTHING : matches, body: to.field(arm, 'consequence').parts };
    }),
  for_statement: (node, to) => {
    const [loop, otherwise] = [to.of('each', '', node, 'left', 'right', 'body'), node.field('alternative')];
    return otherwise ? block([loop, to.term(otherwise)], node) : loop;
  },
  while_statement: (node, to) => to.of('each', 'while', node, '', 'condition', 'body'),
  with_statement: (node, to) => {
    const managers = (node.child('with_clause')?.named ?? []).map((item) => {
      const [manager, alias] = [to.term(withoutAlias(item.field('value'))), item.field('value')?.field('alias')];
      const opensAFile = alias && /^open$|File$/.test(lastNameOf(manager));
      // A file is its own context, which few other managers are.
      return opensAFile ? term('assign', '=', [to.term(alias), manager], item) : manager;
    });
    return term('with', '', [...managers, to.field(node, 'body')], node);
  },
  try_statement: (node, to) => {
    const catches = node.named
      .filter(({ type }) => type.startsWith('except'))
      .map((clause) => {
        const caught = to.term(withoutAlias(clause.field('value')));
        const types = caught.kind === 'list' ? caught : list(caught === NOTHING ? [] : [caught]);
        return term('catch', '', [types, to.term(clause.child('block'))], clause);
      });
    const [body, otherwise] = [to.field(node, 'body'), to.term(node.child('else_clause')?.field('body'))];
    const always = to.term(node.child('finally_clause'));
    // An `else` that only fails says that the body must raise.
    const mustRaise =
      otherwise.parts.length === 1 && /^(assert False|raise Assert|\w+\.fail\()/.test(otherwise.node?.text ?? '');
    const [tried, afterwards] = mustRaise
      ? [block([...body.parts, ...otherwise.parts]), always]
      : [body, block([otherwise, always])];
    return term('try', '', [tried, afterwards, ...catches], node);
  },
});
