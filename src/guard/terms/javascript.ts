import type { Syntax } from '../../infra/syntax/tree.ts';
import * as rule from './lowering.ts';
import {
  binary,
  block,
  call,
  everyTerm,
  list,
  NOTHING,
  name,
  pair,
  part,
  sourceOf,
  string,
  type Term,
  term,
} from './term.ts';

const keyIn = (node: Syntax | undefined, to: rule.Lowering): Term =>
  node?.type.endsWith('identifier') ? string(node.text, node) : to.term(node);

const asFunction: rule.LoweringRule = (node, to) => {
  const single = node.field('parameter');
  const parameters = single ? [to.term(single)] : to.children(node.field('parameters'));
  const body = rule.returning(to.field(node, 'body'));
  const marks = ['async', 'get', 'set'].filter((word) => node.child(word)).map((word) => name(word));
  return term('function', node.field('name')?.text ?? '', [list(parameters), body], node).marked(marks);
};

const withDefault = (node: Syntax, to: rule.Lowering, target: string, value: string): Term =>
  node.field(value) ? to.of('assign', '=', node, target, value) : to.field(node, target);

const asShorthand: rule.LoweringRule = (node) => pair(string(node.text, node), name(node.text, node), node);

/** Prettier picks the quote that needs fewer escapes. */
const unquoted = (text: string) =>
  text.slice(1, -1).replace(/\\(.)/gs, (all, char) => (/['"`]/.test(char) ? char : all));

const asTypeText = (node: Syntax) => string(node.text.replace(/[\s;,]/g, '').replaceAll('"', "'"), node);

/** `Expect<Equal<Actual, Wanted>>` */
function typeClaim(type?: Syntax): Term {
  const inner = type?.field('type_arguments')?.named[0];
  const [left, right] = inner?.field('type_arguments')?.named ?? [];
  if (!left || !right) return name(inner ? asTypeText(inner).text : '', inner);
  const [wanted, actual] = /^expect/i.test(left.text) ? [left, right] : [right, left];
  return binary('===', name(asTypeText(actual).text, actual), asTypeText(wanted), inner);
}

/** `const { a } = require('b')` is an import like any other. */
const asDeclarator: rule.LoweringRule = (node, to) => {
  const declared = to.of('assign', ':=', node, 'name', 'value');
  const [callee, module] = part(declared, 1).kind === 'call' ? part(declared, 1).parts : [];
  if (callee?.kind !== 'name' || callee.text !== 'require' || module?.kind !== 'string') return declared;
  const names = everyTerm(part(declared, 0)).filter(({ kind }) => kind === 'name');
  return term('import', module.text, names, node);
};

/** Calls whose type arguments are what they assert. */
const TYPE_TEST = /(Type(Of)?|toExtend|Assignable|^expect|\.type\s*(\.not\s*)?\.to\w+)$/;

export const javascriptRules = rule.rulesByType({
  'identifier this super': rule.asName,
  number: rule.asNumber,
  string: (node) => string(unquoted(node.text), node),
  regex: (node) => term('regex', node.field('pattern')?.text, [], node),
  'null undefined': (node) => term('constant', node.type, [], node),
  template_string: (node, to) =>
    node.child('template_substitution')
      ? term('template', '', to.children(node), node)
      : string(unquoted(node.text), node),
  'string_fragment escape_sequence': (node) => string(node.text, node),
  [`expression_statement parenthesized_expression template_substitution as_expression satisfies_expression
    non_null_expression else_clause finally_clause computed_property_name`]: rule.asFirstChild,
  type_assertion: rule.asLastChild,
  'interface_declaration empty_statement hash_bang_line': rule.asNothing,
  'array array_pattern': rule.asList,
  'object object_pattern': rule.as('record'),
  'pair pair_pattern': (node, to) => pair(keyIn(node.field('key'), to), to.field(node, 'value'), node),
  'shorthand_property_identifier shorthand_property_identifier_pattern': asShorthand,
  object_assignment_pattern: (node, to) => {
    const key = node.field('left')?.text ?? '';
    return pair(string(key), term('assign', '=', [name(key), to.field(node, 'right')]), node);
  },
  assignment_pattern: (node, to) => withDefault(node, to, 'left', 'right'),
  'required_parameter optional_parameter': (node, to) => withDefault(node, to, 'pattern', 'value'),
  'spread_element rest_pattern': rule.as('spread'),
  member_expression: rule.asMember('object', 'property'),
  subscript_expression: (node, to) => to.of('index', '', node, 'object', 'index'),
  call_expression: (node, to) => {
    const [callee, args] = [to.field(node, 'function'), node.field('arguments')];
    const written = node.field('type_arguments');
    const types = written && TYPE_TEST.test(sourceOf(callee).slice(-80)) ? written : undefined;
    const given = args?.type === 'arguments' ? to.children(args) : [to.term(args)];
    return call(callee, [...given, ...(types?.named.map(asTypeText) ?? [])], node);
  },
  new_expression: (node, to) => call(to.field(node, 'constructor'), to.children(node.field('arguments')), node),
  type_alias_declaration: (node) => {
    const value = node.field('value');
    return /^(Expect|Assert)/.test(value?.field('name')?.text ?? '')
      ? term('assert', '', [typeClaim(value)], node)
      : NOTHING;
  },
  await_expression: rule.as('await'),
  update_expression: (node, to) => to.of('assign', node.field('operator')?.text ?? '', node, 'argument'),
  'assignment_expression augmented_assignment_expression': rule.asAssignment,
  'lexical_declaration variable_declaration': (node, to) =>
    node.named.length === 1 ? to.term(node.named[0]) : block(to.children(node), node),
  variable_declarator: asDeclarator,
  [`function_declaration function_expression arrow_function generator_function generator_function_declaration
    method_definition`]: asFunction,
  'class class_declaration abstract_class_declaration': (node, to) =>
    rule.classOf(node, to.children(node.child('class_heritage')), to),
  'program statement_block class_body': rule.asBlock,
  export_statement: (node, to) =>
    node.field('value')
      ? term('assign', '=', [name('default'), to.field(node, 'value')], node)
      : node.field('declaration')
        ? to.field(node, 'declaration')
        : term('other', 'export', to.children(node), node),
  import_statement: (node, to) => {
    const isBound = ({ role, parent }: Syntax) => !(role === 'name' && parent?.field('alias'));
    return term('import', to.field(node, 'source').text, node.ofType('identifier').filter(isBound).map(to.term), node);
  },
  'if_statement ternary_expression': rule.asIf,
  switch_statement: (node, to) =>
    rule.branches(node.field('body')?.named, (arm) => {
      const value = arm.field('value');
      const condition = value ? binary('===', to.field(node, 'value'), to.term(value), value) : NOTHING;
      return { condition, body: arm.fields('body').map(to.term) };
    }),
  for_in_statement: (node, to) => to.of('each', '', node, 'left', 'right', 'body'),
  'for_statement while_statement': rule.asLoop('initializer', 'increment'),
  try_statement: (node, to) =>
    to.of('try', '', node, 'body', 'finalizer', ...(node.field('handler') ? ['handler'] : [])),
  catch_clause: (node, to) => term('catch', '', [list([]), to.field(node, 'body')], node),
});
