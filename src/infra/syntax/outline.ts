import type { Node, QueryMatch } from 'web-tree-sitter';
import { holds, type LineRange, spanOf } from '../../domain/citation.ts';
import { withoutConditionals } from './conditionals.ts';
import type { Exports, Language } from './language.ts';
import { MAX_CHARACTERS, withTree } from './parser.ts';
import { handlerEnd, routeName } from './routes.ts';

const KINDS = ['method', 'function', 'type', 'constant', 'route'] as const;

export interface Declaration extends LineRange {
  /** For a route, its verb and path: `GET /users/:id`. */
  name: string;
  kind: (typeof KINDS)[number];
  nameLine: number;
  /** The type or function that holds it. */
  owner?: Declaration;
}

export interface Use {
  name: string;
  line: number;
}

export interface Call extends Use {
  /** Written after a receiver or a package, as in `a.name()`. */
  isQualified: boolean;
}

export interface Import {
  specifier: string;
  line: number;
  names: Use[];
  /** Inside a condition, a `try` or a function, so it may never run or may be allowed to fail. */
  guarded: boolean;
}

export interface Outline {
  declarations: Declaration[];
  calls: Call[];
  imports: Import[];
  /** Missing where the list would be open-ended, or the language has no such notion. */
  exports?: Exports;
  errors: LineRange[];
}

const GUARD = /^(try|if|else|with|begin|rescue|unless|conditional|ternary|preproc_if|function|arrow_function|method)/;

const lineOf = (node: Node) => node.startPosition.row + 1;
const useOf = (node: Node): Use => ({ name: node.text, line: lineOf(node) });
const unquoted = (node: Node) => node.text.replace(/^[a-z@]?["'`]+|["'`]+$/g, '');
const captured = (match: QueryMatch, name: string) => match.captures.find((capture) => capture.name === name)?.node;

function rangeOf(node: Node): LineRange {
  const { row, column } = node.endPosition;
  return { startLine: lineOf(node), endLine: Math.max(lineOf(node), column === 0 ? row : row + 1) };
}

export function outlineOf(language: Language, source: string): Promise<Outline | undefined> {
  const isC = language.family === 'c';
  const text = isC && source.length <= MAX_CHARACTERS ? withoutConditionals(source) : source;
  return withTree(language, text, (root, findMatches) => {
    const matches = findMatches();
    const all = (name: string) => matches.flatMap((match) => captured(match, name) ?? []);
    const declarations = nest(matches.flatMap((match) => declarationIn(match) ?? []));
    return {
      declarations: isC ? declarations.filter((one) => !isMisreadMacro(one)) : declarations,
      calls: all('call').map((node) => ({
        ...useOf(node),
        isQualified: /(\.|->|::)$/.test(text.slice(Math.max(0, node.startIndex - 2), node.startIndex)),
      })),
      imports: all('import').map((node) => ({
        specifier: unquoted(node),
        line: lineOf(node),
        names: language.modules?.importedNames?.(node).map(({ name, node }) => ({ name, line: lineOf(node) })) ?? [],
        guarded: isGuarded(node),
      })),
      exports: root.hasError ? undefined : language.modules?.exportedNames?.(root),
      errors: errorsIn(root),
    };
  });
}

/** After a macro that the grammar cannot follow, a statement or a field reads as a function's declaration. */
const isMisreadMacro = ({ name, kind, owner, startLine, endLine }: Declaration) =>
  /^(if|for|while|switch)$/.test(name) ||
  (kind === 'method' && startLine === endLine && /^[A-Z_]{2,}$/.test(name) && name !== owner?.name);

function declarationIn(match: QueryMatch): Declaration | undefined {
  const [route, verb, path] = ['route', 'verb', 'path'].map((name) => captured(match, name));
  if (route && verb && path) {
    const name = routeName(route, verb.text, unquoted(path));
    const lines = { startLine: lineOf(route), endLine: rangeOf(handlerEnd(route)).endLine };
    return name ? { name, kind: 'route', nameLine: lineOf(route), ...lines } : undefined;
  }
  const kind = KINDS.find((name) => captured(match, name));
  const [node, name] = [kind && captured(match, kind), captured(match, 'name')];
  if (!kind || !node || !name) return undefined;
  return { name: name.text, kind, nameLine: lineOf(name), ...rangeOf(wholeOf(node)) };
}

/** A Python definition with its decorators, and a C declarator with its type and body. */
function wholeOf(node: Node): Node {
  const { parent } = node;
  const isPart = /^(function|pointer|reference)_declarator$/.test(node.type) || parent?.type === 'decorated_definition';
  return isPart && parent ? wholeOf(parent) : node;
}

/** Drops second captures of one name, and links each declaration to the one around it. */
function nest(found: Declaration[]): Declaration[] {
  const byName = new Map<string, Declaration>();
  for (const declaration of found.toSorted((a, b) => KINDS.indexOf(b.kind) - KINDS.indexOf(a.kind))) {
    byName.set(`${declaration.nameLine} ${declaration.name}`, declaration);
  }
  const isType = (declaration: Declaration) => Number(declaration.kind === 'type');
  const sorted = [...byName.values()].sort(
    (a, b) => a.startLine - b.startLine || b.endLine - a.endLine || isType(b) - isType(a),
  );
  let open: Declaration[] = [];
  for (const declaration of sorted) {
    open = open.filter((outer) => outer.endLine >= declaration.endLine);
    declaration.owner = open.findLast((outer) => outer.kind === 'type' || spanOf(outer) > spanOf(declaration));
    if (declaration.kind === 'function' && declaration.owner?.kind === 'type') declaration.kind = 'method';
    if (declaration.kind !== 'route') open.push(declaration);
  }
  return sorted;
}

function isGuarded(node: Node): boolean {
  for (let outer = node.parent; outer; outer = outer.parent) if (GUARD.test(outer.type)) return true;
  return false;
}

function errorsIn(root: Node): LineRange[] {
  const errors: LineRange[] = [];
  const pending = root.hasError ? [root] : [];
  for (const node of pending) {
    const inner = node.isError ? [] : node.children.filter((child) => child.hasError || child.isMissing);
    // A hidden missing token shows only in its parent, and belongs at its end.
    if (inner.length === 0)
      errors.push(node.isError ? rangeOf(node) : { ...rangeOf(node), startLine: rangeOf(node).endLine });
    for (const child of inner) pending.push(child);
  }
  return errors;
}

/** The innermost declaration that holds a line. */
export const enclosing = (outline: Outline | undefined, line: number): Declaration | undefined =>
  outline?.declarations.findLast((declaration) => holds(declaration, line));
