import type { Node, QueryMatch } from 'web-tree-sitter';
import { holds, type LineRange, spanOf } from '../domain/citation.ts';
import { escapeRegExp } from '../domain/text.ts';
import type { Language } from './language.ts';
import { withTree } from './parser.ts';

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
  exports?: Set<string>;
  errors: LineRange[];
}

const ROUTE_VERB =
  /^(?:http|map)?(get|post|put|patch|delete|head|options|all|any|route|request|path|re_path|handle|handlefunc|websocket)(?:mapping)?$/i;
const HTTP_METHOD = /^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;
const GUARD = /^(try|if|else|with|begin|rescue|unless|conditional|ternary|preproc_if|function|arrow_function|method)/;

const lineOf = (node: Node) => node.startPosition.row + 1;
const useOf = (node: Node): Use => ({ name: node.text, line: lineOf(node) });
const unquoted = (node: Node) => node.text.replace(/^[a-z@]?["'`]+|["'`]+$/g, '');
const captured = (match: QueryMatch, name: string) => match.captures.find((capture) => capture.name === name)?.node;

function rangeOf(node: Node): LineRange {
  const { row, column } = node.endPosition;
  return { startLine: lineOf(node), endLine: Math.max(lineOf(node), column === 0 ? row : row + 1) };
}

export function outlineOf(language: Language, text: string): Promise<Outline | undefined> {
  return withTree(language, text, (root, query) => {
    const matches = query.matches(root);
    const all = (name: string) => matches.flatMap((match) => captured(match, name) ?? []);
    return {
      declarations: nest(matches.flatMap((match) => declarationIn(match) ?? [])),
      calls: all('call').map((node) => ({
        ...useOf(node),
        isQualified: /(\.|->|::)$/.test(text.slice(Math.max(0, node.startIndex - 2), node.startIndex)),
      })),
      imports: all('import').map((node) => ({
        specifier: unquoted(node),
        line: lineOf(node),
        names: language.modules?.importedNames?.(node).map(useOf) ?? [],
        guarded: isGuarded(node),
      })),
      exports: root.hasError ? undefined : language.modules?.exportedNames?.(root),
      errors: errorsIn(root),
    };
  });
}

function declarationIn(match: QueryMatch): Declaration | undefined {
  for (const kind of KINDS) {
    const node = captured(match, kind);
    if (!node) continue;
    const nameNode = captured(match, 'name') ?? node;
    const name = kind === 'route' ? routeName(match, node) : nameNode.text;
    // A change to a Python decorator is a change to what it decorates.
    const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
    return name ? { name, kind, nameLine: lineOf(nameNode), ...rangeOf(whole) } : undefined;
  }
  return undefined;
}

function routeName(match: QueryMatch, route: Node): string | undefined {
  const spelled = captured(match, 'verb')?.text ?? '';
  const verb = ROUTE_VERB.exec(spelled)?.[1]?.toUpperCase();
  const pathNode = captured(match, 'path');
  if (!verb || !pathNode) return undefined;
  const path = unquoted(pathNode);
  // `cache.get('key', fallback)` has the shape of a route, so a plain call must also show a path.
  const isAnnotation = /decorator|_declaration$/.test(route.type);
  if (!isAnnotation && !/^([A-Z]+ )?\//.test(path) && !/path$/.test(spelled)) return undefined;
  return HTTP_METHOD.test(verb) ? `${verb} ${path}` : path;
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

/** The lines where `name` stands as code, and not in a comment or a string. */
export async function linesUsing(language: Language, text: string, name: string): Promise<number[]> {
  const lines = await withTree(language, text, (root) =>
    [...text.matchAll(new RegExp(escapeRegExp(name), 'g'))].flatMap(({ index }) => {
      const node = root.descendantForIndex(index, index + name.length);
      return node && /identifier$|^name$|^constant$/.test(node.type) && node.text === name ? [lineOf(node)] : [];
    }),
  );
  return lines ?? [];
}
