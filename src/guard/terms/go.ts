import type { Syntax } from '../../infra/syntax/tree.ts';
import * as rule from './lowering.ts';
import { binary, block, FALSE, list, NOTHING, NULL, name, number, pair, string, type Term, term } from './term.ts';

const asFunction: rule.LoweringRule = (node, to) => {
  const parameters = (node.field('parameters')?.named ?? []).flatMap((declaration) => {
    const names = declaration.fields('name').map(to.term);
    const given = names.length > 0 ? names : [name('_')];
    return declaration.type.startsWith('variadic') ? term('spread', '', given) : given;
  });
  const receiver = node.field('receiver')?.ofType('type_identifier') ?? [];
  const made = term('function', node.field('name')?.text, [list(parameters), to.field(node, 'body')], node);
  return made.marked(receiver.map(({ text }) => name(text)));
};

const oneOrList = (terms: Term[], node: Syntax): Term =>
  terms.length === 1 && terms[0] ? terms[0] : list(terms, node);

/** What a type's name stands for, where the file itself says. */
function underlying(type: Syntax | undefined): Syntax | undefined {
  if (type?.type === 'pointer_type') return underlying(type.named[0]);
  if (type?.type !== 'type_identifier') return type;
  for (let scope = type.parent; scope; scope = scope.parent) {
    if (scope.type !== 'source_file' && scope.type !== 'statement_list') continue;
    const specs = scope.children.flatMap((one) => (one.type === 'type_declaration' ? one.named : []));
    const found = specs.find((spec) => spec.field('name')?.text === type.text);
    if (found) return found.field('type');
  }
  return type;
}

function zeroOf(type = ''): Term {
  if (type === 'bool') return FALSE;
  if (type === 'string') return string('');
  return /^(u?int|float)\d*$/.test(type) ? number(0) : NULL;
}

/** A struct's literal gets every field by name, so that a table's rows can be followed into the loop over them. */
function composite(value: Syntax, written: Syntax | undefined, to: rule.Lowering): Term {
  const type = underlying(written);
  const inner = (element?: Syntax) => {
    const content = element?.named[0];
    const innerType = type?.field('element') ?? type?.field('value');
    return content?.type === 'literal_value' ? composite(content, innerType, to) : to.term(content);
  };
  const items = value.named.map((element) => {
    if (element.type !== 'keyed_element') return inner(element);
    const key = inner(element.field('key'));
    const isField = key.kind === 'name' && type?.type !== 'map_type';
    return pair(isField ? string(key.text, key.node) : key, inner(element.field('value')), element);
  });
  const fields = (type?.type === 'struct_type' ? (type.named[0]?.named ?? []) : []).flatMap((field) =>
    field.fields('name').map(({ text }) => ({ text, zero: zeroOf(field.field('type')?.text) })),
  );
  const isKeyed = items.some(({ kind }) => kind === 'pair');
  if (fields.length === 0) return term(isKeyed ? 'record' : 'list', '', items, value);
  const given = isKeyed ? items : items.map((item, at) => pair(string(fields[at]?.text ?? `${at}`), item, item.node));
  const zeros = fields.filter((field) => !given.some(({ text }) => text === field.text));
  return term('record', '', [...given, ...zeros.map(({ text, zero }) => pair(string(text), zero))], value);
}

const afterInitializer = (node: Syntax, to: rule.Lowering, statement: Term): Term =>
  node.field('initializer') ? block([to.field(node, 'initializer'), statement], node) : statement;

const arms = (node: Syntax) => node.named.filter(({ type }) => type.endsWith('_case'));

export const goRules = rule.rulesByType({
  'identifier field_identifier package_identifier': rule.asName,
  'int_literal float_literal': rule.asNumber,
  'interpreted_string_literal raw_string_literal rune_literal': (node) => string(node.text.slice(1, -1), node),
  nil: (node) => NULL.at(node),
  'expression_statement parenthesized_expression type_assertion_expression': rule.asFirstChild,
  'type_conversion_expression labeled_statement': rule.asLastChild,
  expression_list: (node, to) => oneOrList(to.children(node), node),
  composite_literal: (node, to) => composite(node.field('body') ?? node, node.field('type'), to).at(node),
  variadic_argument: rule.as('spread'),
  selector_expression: rule.asMember('operand', 'field'),
  index_expression: rule.as('index'),
  call_expression: rule.asCall,
  go_statement: (node, to) => term('call', '', [name('go'), ...to.children(node)], node),
  short_var_declaration: (node, to) => to.of('assign', ':=', node, 'left', 'right'),
  receive_statement: (node, to) => to.of('assign', ':=', node, 'left', 'right'),
  assignment_statement: rule.asAssignment,
  'inc_statement dec_statement': (node, to) => term('assign', node.type, to.children(node), node),
  'var_spec const_spec': (node, to) =>
    term('assign', ':=', [oneOrList(node.fields('name').map(to.term), node), to.field(node, 'value')], node),
  'function_declaration method_declaration func_literal': asFunction,
  'source_file statement_list var_declaration var_spec_list const_declaration import_declaration import_spec_list':
    rule.asBlock,
  block: (node, to) => block(to.children(node.child('statement_list')), node),
  import_spec: (node, to) => {
    const path = to.field(node, 'path').text;
    return term('import', path, [name(node.field('name')?.text ?? path.replace(/.*\//, ''))], node);
  },
  if_statement: (node, to) => afterInitializer(node, to, rule.asIf(node, to)),
  expression_switch_statement: (node, to) => {
    const matches = (value: Syntax) =>
      node.field('value') ? binary('==', to.field(node, 'value'), to.term(value), value) : to.term(value);
    const chain = rule.branches(arms(node), (arm) => ({
      condition: rule.anyOf(arm.field('value')?.named.map(matches) ?? []),
      body: to.children(arm.child('statement_list')),
    }));
    return afterInitializer(node, to, chain);
  },
  // Any one arm may run, so none is more conditional than another.
  'select_statement type_switch_statement': (node, to) => {
    const cases = arms(node).map((arm) => {
      const event = arm.field('communication')
        ? to.field(arm, 'communication')
        : name(arm.field('type')?.text ?? 'default', arm);
      return term('if', 'select', [event, block(to.children(arm.child('statement_list'))), NOTHING], arm);
    });
    return block(cases, node);
  },
  for_statement: (node, to) => {
    const [range, body] = [node.child('range_clause'), to.field(node, 'body')];
    if (!range) {
      const header = to.children(node.child('for_clause'));
      const condition = to.term(node.child('for_clause')?.field('condition'));
      return block([
        ...header.filter(({ kind }) => kind === 'assign'),
        term('each', 'while', [NOTHING, condition, body], node),
      ]);
    }
    return term('each', 'entries', [list(to.children(range.field('left'))), to.field(range, 'right'), body], node);
  },
});
