import type { Syntax } from '../../infra/syntax/tree.ts';
import * as rule from './lowering.ts';
import { binary, block, call, list, member, NOTHING, name, pair, string, type Term, term } from './term.ts';

const marksOf = (node: Syntax, to: rule.Lowering): Term[] =>
  (node.child('modifiers')?.children ?? [])
    .filter(({ isComment }) => !isComment)
    .map((one) => (one.isNamed ? to.term(one) : name(one.text, one)));

const typeName = (node?: Syntax) => name(node?.text.replace(/<.*/s, '').replace(/.*\./s, '') ?? '', node);

const unescaped = (text: string) =>
  text.replace(/\\(?:u([\da-fA-F]{4})|(["'])|.)/g, (all, code, quote) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (quote ?? all),
  );

/** A text block as a plain string would spell it. The line of the closing quotes counts for the indentation. */
function onOneLine(block: string): string {
  const lines = block.split(/\r?\n/).slice(1);
  const indents = lines.flatMap((line, at) => (line.trim() || at === lines.length - 1 ? line.search(/\S|$/) : []));
  const margin = indents.reduce((a, b) => Math.min(a, b), Infinity);
  const text = lines.map((line) => line.slice(margin).trimEnd()).join('\n');
  const spelled: Record<string, string> = { '\\\n': '', '\\s': ' ', '\n': '\\n' };
  return text.replace(/\\.|\n/gs, (found) => spelled[found] ?? found);
}

const asFunction: rule.LoweringRule = (node, to) => {
  const written = node.field('parameters');
  const parameters = written?.type === 'identifier' ? [to.term(written)] : to.children(written);
  const returnsValue = node.field('type') && node.field('type')?.type !== 'void_type';
  const parts = [list(parameters), rule.returning(to.field(node, 'body'))];
  const marks = [...marksOf(node, to), ...(returnsValue ? [name('non-void')] : [])];
  return term('function', node.field('name')?.text, parts, node).marked(marks);
};

export const javaRules = rule.rulesByType({
  'identifier this super': rule.asName,
  'type_identifier scoped_type_identifier generic_type scoped_identifier': typeName,
  [`decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal
    decimal_floating_point_literal`]: rule.asNumber,
  'string_literal character_literal': (node) => {
    const isBlock = node.text.startsWith('"""');
    return string(unescaped(isBlock ? onOneLine(node.text.slice(3, -3)) : node.text.slice(1, -1)), node);
  },
  null_literal: (node) => term('constant', node.text, [], node),
  'expression_statement parenthesized_expression class_literal finally_clause superclass': rule.asFirstChild,
  'cast_expression array_creation_expression': rule.asLastChild,
  'array_initializer element_value_array_initializer': rule.asList,
  element_value_pair: (node, to) => pair(string(node.field('key')?.text ?? ''), to.field(node, 'value'), node),
  'annotation marker_annotation': (node, to) =>
    call(typeName(node.field('name')), to.children(node.field('arguments')), node),
  formal_parameter: (node, to) => to.field(node, 'name'),
  spread_parameter: (node, to) => term('spread', '', [to.term(node.named.at(-1)?.field('name'))], node),
  field_access: (node, to) =>
    /^Boolean\.(TRUE|FALSE)$/.test(node.text)
      ? term('constant', node.text.slice(8).toLowerCase(), [], node)
      : rule.asMember('object', 'field')(node, to),
  array_access: rule.as('index'),
  method_reference: (node, to) => member(to.term(node.named[0]), node.children.at(-1)?.text ?? '', node),
  method_invocation: (node, to) => {
    const called = node.field('name')?.text ?? '';
    const isList =
      /^(asList|emptyList|singletonList)$/.test(called) ||
      (called === 'of' && /List$/.test(node.field('object')?.text ?? ''));
    if (isList) return list(to.children(node.field('arguments')), node);
    const callee = node.field('object') ? member(to.field(node, 'object'), called, node) : name(called, node);
    return call(callee, to.children(node.field('arguments')), node);
  },
  object_creation_expression: (node, to) => {
    const args = [...to.children(node.field('arguments')), ...to.children(node.child('class_body'))];
    return call(typeName(node.field('type')), args, node);
  },
  instanceof_expression: (node, to) => to.of('binary', 'instanceof', node, 'left', 'right'),
  assignment_expression: rule.asAssignment,
  update_expression: (node, to) => term('assign', node.text.replace(/[^+-]/g, ''), to.children(node), node),
  'local_variable_declaration field_declaration constant_declaration': (node, to) => {
    const marks = marksOf(node, to);
    const declared = node
      .fields('declarator')
      .map((one) => to.of('assign', ':=', one, 'name', 'value').marked(marks).at(node));
    return declared.length === 1 && declared[0] ? declared[0] : block(declared, node);
  },
  resource: (node, to) => to.of('assign', ':=', node, 'name', 'value'),
  'method_declaration constructor_declaration lambda_expression': asFunction,
  'class_declaration interface_declaration record_declaration enum_declaration': (node, to) =>
    rule.classOf(node, node.fields('superclass').map(to.term), to).marked(marksOf(node, to)),
  'program block class_body interface_body constructor_body resource_specification': rule.asBlock,
  import_declaration: (node) => term('import', node.named[0]?.text, [typeName(node.named[0])], node),
  'if_statement ternary_expression': rule.asIf,
  switch_expression: (node, to) =>
    rule.branches(node.field('body')?.named, (arm) => {
      const labels = arm.named.filter(({ type }) => type === 'switch_label');
      const values = labels.flatMap((label) => to.children(label));
      const matches = values.map((value) => binary('==', to.field(node, 'condition'), value, value.node));
      return { condition: rule.anyOf(matches), body: arm.named.slice(labels.length).map(to.term) };
    }),
  enhanced_for_statement: (node, to) => to.of('each', '', node, 'name', 'value', 'body'),
  'for_statement while_statement': rule.asLoop('init', 'update'),
  'try_statement try_with_resources_statement': (node, to) => {
    const body = block([...to.children(node.field('resources')), ...to.field(node, 'body').parts]);
    const catches = node.named
      .filter(({ type }) => type === 'catch_clause')
      .map((clause) => {
        const types = to.children(clause.child('catch_formal_parameter')?.child('catch_type'));
        return term('catch', '', [list(types), to.field(clause, 'body')], clause);
      });
    return term('try', '', [body, to.term(node.child('finally_clause')), ...catches], node);
  },
  package_declaration: () => NOTHING,
});
