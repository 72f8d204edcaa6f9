// Node 20 cannot run TypeScript, and a project may have no compiler. Types become spaces, so every line stays put.
import type { Node } from 'web-tree-sitter';
import { languageOf, withTree } from './parser.ts';

interface Edit {
  start: number;
  end: number;
  /** Stands before the blanks. */
  text: string;
}

const blank = (node: Node, text = ''): Edit => ({ start: node.startIndex, end: node.endIndex, text });
const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });
const tokens = (node: Node, ...types: string[]) => node.children.filter(({ type }) => types.includes(type));
const has = (node: Node, ...types: string[]) => tokens(node, ...types).length > 0;
const without =
  (...types: string[]) =>
  (node: Node) =>
    tokens(node, ...types).map((token) => blank(token));

/** The semicolon keeps the lines on either side from running together. */
const statement = (node: Node) => [blank(node.parent?.type === 'export_statement' ? node.parent : node, ';')];
const withComma = (node: Node) =>
  [node, ...(node.nextSibling?.type === ',' ? [node.nextSibling] : [])].map((one) => blank(one));
const afterFirst = (node: Node) => [{ start: node.firstChild?.endIndex ?? 0, end: node.endIndex, text: '' }];

const DECLARATIONS = `interface_declaration type_alias_declaration ambient_declaration function_signature
  method_signature abstract_method_signature index_signature`;
const TYPES = `type_annotation type_predicate_annotation asserts_annotation type_arguments type_parameters
  implements_clause accessibility_modifier override_modifier`;
const each = (types: string, rule: Rule) => Object.fromEntries(types.split(/\s+/).map((type) => [type, rule]));

/** `isValue` says whether the file uses a name outside its types. */
type Rule = (node: Node, isValue: (name: string) => boolean) => Edit[];

const RULES: Record<string, Rule> = {
  ...each(DECLARATIONS, statement),
  ...each(TYPES, (node) => [blank(node)]),
  ...each('as_expression satisfies_expression non_null_expression', afterFirst),
  ...each('required_parameter optional_parameter', (node) =>
    node.childForFieldName('pattern')?.type === 'this' ? withComma(node) : without('?', 'readonly')(node),
  ),
  variable_declarator: without('!'),
  abstract_class_declaration: without('abstract'),
  public_field_definition: (node) =>
    has(node, 'declare', 'abstract') ? statement(node) : without('readonly', '?', '!')(node),
  method_definition: (node) => [...without('?')(node), ...parameterProperties(node)],
  enum_declaration: (node) => [blank(node, enumAsObject(node))],
};

/** The compiler drops an imported or exported name that is only a type. These are applied once the types are known. */
const MODULE_RULES: Record<string, Rule> = {
  import_statement(node, isValue) {
    const names = node.descendantsOfType('identifier').map(({ text }) => text);
    return has(node, 'type') || (names.length > 0 && !names.some(isValue)) ? statement(node) : [];
  },
  import_specifier: (node, isValue) =>
    has(node, 'type') || !isValue(node.lastNamedChild?.text ?? '') ? withComma(node) : [],
  export_statement: (node) => (has(node, 'type') ? [blank(node, ';')] : []),
  export_specifier: (node) => (has(node, 'type') ? withComma(node) : []),
};

function parameterProperties(method: Node): Edit[] {
  const body = method.childForFieldName('body');
  const assignments = (method.childForFieldName('parameters')?.namedChildren ?? [])
    .filter((parameter) => has(parameter, 'accessibility_modifier', 'override_modifier', 'readonly'))
    .map((parameter) => parameter.childForFieldName('pattern')?.text)
    .map((name) => `;this.${name} = ${name};`);
  if (!body || assignments.length === 0) return [];
  const superCall = body.namedChildren.find(({ text }) => /^super\s*\(/.test(text));
  return [insert(superCall?.endIndex ?? body.startIndex + 1, assignments.join(''))];
}

function enumAsObject(node: Node): string {
  let next = '0';
  const members = (node.childForFieldName('body')?.namedChildren ?? [])
    .filter(({ type }) => type !== 'comment')
    .map((member) => {
      const name = member.childForFieldName('name') ?? member;
      const key = name.type === 'string' ? name.text : `'${name.text}'`;
      const value = member.childForFieldName('value')?.text.replace(/\s*\n\s*/g, ' ') ?? next;
      next = `$[${key}] + 1`;
      // A later member may be worked out from this one.
      const local = /^[A-Z]\w*$/.test(name.text) ? `const ${name.text} = $[${key}];` : '';
      return `$[${key}] = ${value}; if (typeof $[${key}] === 'number') $[$[${key}]] = ${key}; ${local}`;
    });
  return `const ${node.childForFieldName('name')?.text} = (($) => { ${members.join(' ')} return $; })({});`;
}

/** Those that no other covers, in order. */
function outermost(edits: Edit[]): Edit[] {
  let reached = 0;
  const isInsertion = ({ start, end }: Edit) => Number(start === end);
  return edits
    .toSorted((a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end)
    .filter(({ start, end }) => {
      const isFree = start >= reached;
      if (isFree) reached = end;
      return isFree;
    });
}

function editsFor(root: Node): Edit[] {
  const apply = (rules: Record<string, Rule>, isValue = (_: string) => true) =>
    root.descendantsOfType(Object.keys(rules)).flatMap((node) => rules[node.type]?.(node, isValue) ?? []);
  const types = outermost(apply(RULES));
  const imports = root.namedChildren.filter(({ type }) => type === 'import_statement').map((node) => blank(node));
  const exportLists = root.descendantsOfType('export_clause').map((node) => blank(node));
  const namesOutside = (edits: Edit[]) => {
    const hidden = outermost([...types.filter(({ text }) => text.length <= 1), ...edits]);
    const names = root.descendantsOfType(['identifier', 'shorthand_property_identifier']);
    return new Set(
      names
        .filter(({ startIndex }) => !hidden.some(({ start, end }) => start <= startIndex && startIndex < end))
        .map(({ text }) => text),
    );
  };
  const used = namesOutside(imports);
  const declared = exportLists.length > 0 ? namesOutside([...exportLists, ...apply(MODULE_RULES)]) : used;
  const classes = root.descendantsOfType(['class_declaration', 'abstract_class_declaration']);
  for (const one of classes) declared.add(one.childForFieldName('name')?.text ?? '');
  const exportedTypes = root
    .descendantsOfType('export_specifier')
    .filter(
      (node) => !node.parent?.parent?.childForFieldName('source') && !declared.has(node.firstNamedChild?.text ?? ''),
    );
  return outermost([...types, ...apply(MODULE_RULES, (name) => used.has(name)), ...exportedTypes.flatMap(withComma)]);
}

/** What it does not know, such as a namespace, a decorator or JSX, stays, and Node then refuses the file. */
export async function blankTypes(path: string, text: string): Promise<string> {
  const language = languageOf(path);
  const edits = (language && (await withTree(language, text, editsFor))) ?? [];
  const pieces = edits.map(({ start, end, text: put }, index) => {
    const blanks = text.slice(start, end).replace(/[^\n]/g, ' ');
    const kept = text.slice(edits[index - 1]?.end ?? 0, start);
    // No line may break between an arrow and its parameters.
    const isBeforeArrow = kept.endsWith(')') && blanks.includes('\n') && /^\s*=>/.test(text.slice(end, end + 80));
    return isBeforeArrow ? `${kept.slice(0, -1)}${blanks})` : kept + put + blanks;
  });
  return pieces.join('') + text.slice(edits.at(-1)?.end ?? 0);
}
