// A proof that two versions of a file do the same: their syntax trees match once comments, layout and erased types go.
import { isCommentType, type Syntax } from '../infra/syntax/tree.ts';
import { directiveIn } from './directives.ts';
import { holdsTypeTests, testsTypes } from './roles.ts';
import type { Code, FileVersion } from './versions.ts';

/** `types`: the same program, with other types. */
export type Sameness = 'layout' | 'types' | undefined;

export function sameness(before: Code, after: Code): Sameness {
  if (![before, after].every(isProvable) || !isSameKindOfFile(before.version, after.version)) return undefined;
  if (statementsIn(before) !== statementsIn(after)) return undefined;
  const [old, now] = [before.root.copy(), after.root.copy()];
  // Most edits show without the code that kept its text, which is far quicker. Only the whole is proof.
  const kept = new Set(keptBetween(old, now));
  const isAlike = (eraseTypes: boolean) =>
    [kept, new Set<Syntax>()].every((left) => shapeOf(old, eraseTypes, left) === shapeOf(now, eraseTypes, left));
  if (isAlike(false)) return 'layout';
  const mayErase = /\.[cm]?tsx?$/.test(after.version.path) && ![before, after].some(usesTypesAtRunTime);
  const guarantees = (root: Syntax) => root.count('satisfies_expression');
  return mayErase && guarantees(now) >= guarantees(old) && isAlike(true) ? 'types' : undefined;
}

const statementsIn = ({ root }: Code) => root.count('expression_statement');

/** The nodes of both sides that stand in the same place with the same text. */
function keptBetween(before: Syntax, after: Syntax): Syntax[] {
  if (before.type !== after.type) return [];
  if (before.text === after.text) return [before, after];
  const [olds, news] = [before.named, after.named];
  if (olds.length === news.length) return olds.flatMap((old, at) => keptBetween(old, news[at] ?? old));
  const isKept = (at: number) => olds.at(at)?.text === news.at(at)?.text;
  const shared = Math.min(olds.length, news.length);
  let [above, below] = [0, 0];
  while (above < shared && isKept(above)) above++;
  while (above + below < shared && isKept(-1 - below)) below++;
  return [olds, news].flatMap((all) => [...all.slice(0, above), ...all.slice(all.length - below)]);
}

export const isSameKindOfFile = (before: FileVersion, after: FileVersion): boolean =>
  before.isExact &&
  after.isExact &&
  before.path === after.path &&
  before.mode === after.mode &&
  before.shebang === after.shebang;

/** Compilers end a line at these characters, and so end a comment where the grammar does not. */
const isProvable = ({ errors, isRespelled, version }: Code) =>
  errors.length === 0 && !isRespelled && !/[\r\u2028\u2029]/.test(version.text);

/** Decorators can be handed types as metadata, and a type test checks nothing else. */
const usesTypesAtRunTime = ({ root, version }: Code) =>
  holdsTypeTests(version.path) || testsTypes(version.text) || root.count('decorator') > 0;

const ERASED = new Set(
  `type_annotation type_arguments type_parameters asserts_annotation type_predicate_annotation interface_declaration
  type_alias_declaration function_signature method_signature abstract_method_signature index_signature implements_clause`.split(
    /\s+/,
  ),
);
const TYPE_WRAPPERS = /^(as_expression|satisfies_expression|non_null_expression|type_assertion)$/;
const MEMBER = /^(public_field_definition|method_definition)$/;

function isErased(node: Syntax): boolean {
  const { type, parent } = node;
  if (ERASED.has(type)) return true;
  if (type === 'class_heritage') return node.named.every(isErased);
  if (type === 'ambient_declaration') return !/\benum\b/.test(node.text);
  if (type === 'export_statement' && node.field('declaration')) return isErased(node.field('declaration') ?? node);
  if (/^(im|ex)port_(statement|specifier)$/.test(type))
    return node.children.some((child) => child.type === 'type' && !child.isNamed);
  if (type === 'public_field_definition')
    return node.child('declare') !== undefined || node.child('abstract') !== undefined;
  // On a constructor's parameter these declare a field.
  if (/^(accessibility_modifier|override_modifier|readonly|\?|!)$/.test(type) && MEMBER.test(parent?.type ?? ''))
    return true;
  return (
    (type === '?' && parent?.type === 'optional_parameter') ||
    (type === 'abstract' && parent?.type === 'abstract_class_declaration')
  );
}

const ONE_NEEDS_A_COMMA =
  /^(subscript|tuple_pattern|tuple_type|pattern_list|expression_list|expression_statement|case_clause)$/;
const STANDARD_MACRO = /^((debug_)?assert(_eq|_ne)?|vec|format|e?print(ln)?|write(ln)?|panic|matches)$/;

function neighbour(parent: Syntax, at: number, step: number): Syntax | undefined {
  const next = parent.children[at + step];
  return next?.isComment ? neighbour(parent, at + step, step) : next;
}

/** Whether the tree says all that this token does. */
function isLayout(node: Syntax, at: number): boolean {
  const { type, parent, source } = node;
  if (type === 'line_continuation' || (!node.isNamed && node.text.trim() === '')) return true;
  if (node.isNamed || !parent) return false;
  if (type === ';') return !/\.(rs|java)$/.test(source.path) && !/^for_(statement|clause)$/.test(parent.type);
  if (type === '(' || type === ')') return parent.type === 'import_from_statement';
  if (type !== ',') return false;
  if (/^array(_pattern)?$/.test(parent.type)) return neighbour(parent, at, -1)?.isNamed === true;
  if (!parent.type.startsWith('token_'))
    return !ONE_NEEDS_A_COMMA.test(parent.type) || parent.named.length > (parent.type === 'subscript' ? 2 : 1);
  const isLast = neighbour(parent, at, 1) === parent.children.at(-1);
  return (
    isLast && (parent.parent?.type === 'attribute' || STANDARD_MACRO.test(parent.parent?.field('macro')?.text ?? ''))
  );
}

/** The child that a node only wraps. */
function wrapped(node: Syntax, eraseTypes: boolean): Syntax | undefined {
  const { type, parent } = node;
  if (!/expression|parameter|assertion/.test(type)) return undefined;
  const { named } = node;
  if (eraseTypes && TYPE_WRAPPERS.test(type)) return named.at(type === 'type_assertion' ? -1 : 0);
  if (type === 'formal_parameters' && parent?.type === 'arrow_function' && named.length === 1) return named[0];
  if (
    /^(required|optional)_parameter$/.test(type) &&
    node.children.every((child) => child.role === 'pattern' || (eraseTypes && isErased(child)))
  )
    return node.field('pattern');
  // Parentheses end an optional chain, unmake a directive, and keep a function from taking a variable's name.
  const matters = () =>
    node.text.includes('?.') ||
    (named[0]?.type === 'string' && parent?.type === 'expression_statement') ||
    (node.role === 'left' && parent?.type === 'assignment_expression');
  return type === 'parenthesized_expression' && named.length === 1 && !matters() ? named[0] : undefined;
}

/** Which quotes a string has is layout, and all between them is not. */
function stringShape(node: Syntax): string | undefined {
  const { type } = node;
  if (type === 'string') return node.text.replace(/^(\w*)("""|'''|"|')(.*)\2$/s, '$1"$3');
  return /string_literal$|^(regex|char(acter)?_literal|rune_literal|string_fragment)$/.test(type)
    ? node.text
    : undefined;
}

/** JSX drops white space that holds a line break at the edge of a text, and keeps the rest. */
function jsxText(element: Syntax, from: number, to: number): string {
  const lines = element.source.text.slice(from, to).split(/[ \t]*\n[ \t]*/);
  return lines.filter(Boolean).join(' ');
}

const typeOnceErased = (type: string) =>
  type.replace(/^abstract_(?=class)/, '').replace('optional_parameter', 'required_parameter');

function shapeOf(root: Syntax, eraseTypes: boolean, leftOut: ReadonlySet<Syntax>): string {
  const shape: string[] = [];
  const addDirectives = (node: Syntax) => {
    const comments = node.findAll(isCommentType).filter(({ parent }) => !parent?.isComment);
    shape.push(...comments.flatMap((comment) => directiveIn(comment) ?? []));
  };
  const addChildren = (node: Syntax) => {
    let textFrom = node.start;
    node.children.forEach((child, at) => {
      if (node.type === 'jsx_element') {
        if (/^(jsx_text|html_character_reference)$/.test(child.type)) return;
        shape.push(jsxText(node, textFrom, child.start));
        textFrom = child.end;
      }
      if (!isLayout(child, at)) add(child);
    });
  };
  const add = (node: Syntax) => {
    if (leftOut.has(node)) return;
    const inner = wrapped(node, eraseTypes);
    const text = stringShape(node) ?? (node.children.length === 0 && node !== root ? node.text : undefined);
    if (node.isComment || (eraseTypes && isErased(node))) addDirectives(node);
    else if (inner) for (const child of node.children) (child === inner ? add : addDirectives)(child);
    else if (text !== undefined) shape.push(node.type, text);
    else {
      shape.push(eraseTypes ? typeOnceErased(node.type) : node.type, '(');
      addChildren(node);
      shape.push(')');
    }
  };
  add(root);
  // An import or export, even of a type, makes a script a module.
  const isModule = root.children.some(({ type }) => /^(im|ex)port_statement$/.test(type));
  return JSON.stringify([shape, isModule, root.type === 'module' && leftOut.size === 0 ? logicalLines(root) : []]);
}

/** Python's own view of lines and indentation, because the grammar forgives mistakes in both. */
function logicalLines(root: Syntax): (number | string)[] {
  const { text } = root.source;
  const tokens: Syntax[] = [];
  const collect = (node: Syntax) => {
    if (node.type === 'string' || node.children.length === 0) tokens.push(node);
    else node.children.forEach(collect);
  };
  collect(root);
  const [levels, indents] = [[] as (number | string)[], ['']];
  let [depth, end] = [0, -1];
  for (const token of tokens.filter(
    (one) => !one.isComment && one.type !== 'line_continuation' && one.end > one.start && one !== root,
  )) {
    const gap = text.slice(Math.max(0, end), token.start).replace(/#.*/g, '');
    if (depth === 0 && (end < 0 || /(?<!\\)\n/.test(gap))) {
      const indent = gap.replace(/.*\n/s, '');
      const known = indents.indexOf(indent);
      if (known >= 0) indents.length = known + 1;
      else if (indent.startsWith(indents.at(-1) ?? '')) indents.push(indent);
      levels.push(indents.at(-1) === indent ? indents.length : indent);
    }
    depth += Number(/^[([{]$/.test(token.type)) - Number(/^[)\]}]$/.test(token.type));
    end = token.end;
  }
  return levels;
}
