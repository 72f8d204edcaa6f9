import type { Node, TreeCursor } from 'web-tree-sitter';
import type { Language } from './language.ts';
import { lenderFor } from './parser.ts';
import { aroundGaps } from './tree-gaps.ts';

/** Deeper than real code goes, and shallow enough for readers to recurse. */
const MAX_DEPTH = 600;

const PUNCTUATION = new Set('()[]{},;.:\'"');

export interface Source {
  path: string;
  text: string;
  /** Where the text starts, if it is a piece of the file. */
  firstLine?: number;
}

const NO_CHILDREN: readonly Syntax[] = [];

/** A node of a syntax tree that outlives the parser. */
export class Syntax {
  /** Tokens and comments included. */
  children = NO_CHILDREN;
  private namedChildren?: Syntax[];

  constructor(
    readonly source: Source,
    readonly parent: Syntax | undefined,
    readonly type: string,
    /** The grammar's name for its place in its parent. */
    readonly role: string | null,
    readonly isNamed: boolean,
    readonly start: number,
    readonly end: number,
    readonly line: number,
  ) {}

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get isComment(): boolean {
    return this.type.endsWith('comment');
  }

  /** The children that are neither tokens nor comments. */
  get named(): readonly Syntax[] {
    this.namedChildren ??= this.children.filter(
      (child) => child.isNamed && !child.isComment && child.type !== 'line_continuation',
    );
    return this.namedChildren;
  }

  field(role: string): Syntax | undefined {
    return this.children.find((child) => child.role === role);
  }

  fields(role: string): Syntax[] {
    return this.named.filter((child) => child.role === role);
  }

  child(type: string): Syntax | undefined {
    return this.children.find((child) => child.type === type);
  }

  /** In the order of the text, this node included. */
  findAll(wanted: (node: Syntax) => boolean, found: Syntax[] = []): Syntax[] {
    if (wanted(this)) found.push(this);
    for (const child of this.children) child.findAll(wanted, found);
    return found;
  }
}

const mentioned = new WeakMap<object, Map<RegExp, boolean>>();

/** Asked at many nodes of a file, and answered once. */
export function mentions(source: { text: string } | undefined, pattern: RegExp): boolean {
  if (!source) return false;
  const known = mentioned.get(source) ?? new Map<RegExp, boolean>();
  mentioned.set(source, known.set(pattern, known.get(pattern) ?? pattern.test(source.text)));
  return known.get(pattern) === true;
}

export interface Tree {
  root: Syntax;
  /** What the grammar rejected or missed. */
  errors: Syntax[];
  /** The grammar took the text only once it was respelled, so the tree is not exact. */
  isRespelled?: boolean;
}

/** `undefined` where the text is too slow to parse or too deeply nested. */
export type Parse = (source: Source) => Tree | undefined;

export async function parserFor(language: Language): Promise<Parse> {
  const lend = await lenderFor(language);
  return (source) =>
    lend(source.text, (top) => {
      const respelled = top.hasError ? aroundGaps(language.grammar, source.text) : source.text;
      const mended =
        respelled !== source.text && lend(respelled, (other) => !other.hasError && copyTree(other, source));
      return mended ? { ...mended, isRespelled: true } : copyTree(top, source);
    });
}

function copyTree(top: Node, source: Source): Tree {
  const [cursor, { hasError }, errors] = [top.walk(), top, [] as Syntax[]];
  const lineAt = lineCounter(source);
  // Each question to the cursor is a call into WebAssembly, so what a type's id settles is asked once.
  const types = new Map<number, [type: string, isNamed: boolean]>();
  const copy = (parent: Syntax | undefined, depth: number): Syntax => {
    if (depth > MAX_DEPTH) throw new RangeError('nested too deeply');
    const id = cursor.nodeTypeId;
    const [type, isNamed] = types.get(id) ?? describe(cursor);
    if (!types.has(id)) types.set(id, [type, isNamed]);
    const start = cursor.startIndex;
    // Half of all nodes are punctuation, which has no role and is as long as its name.
    const isPunctuation = !isNamed && !hasError && PUNCTUATION.has(type) && source.text[start] === type;
    const [role, end] = isPunctuation ? [null, start + 1] : [cursor.currentFieldName, cursor.endIndex];
    const node = new Syntax(source, parent, type, role, isNamed, start, end, lineAt(start));
    if (hasError && (node.type === 'ERROR' || cursor.nodeIsMissing)) errors.push(node);
    if (node.isNamed && cursor.gotoFirstChild()) {
      const children: Syntax[] = [];
      do children.push(copy(node, depth + 1));
      while (cursor.gotoNextSibling());
      // A copy has no room to grow, which over a large change saves much memory.
      node.children = children.slice();
      cursor.gotoParent();
    }
    return node;
  };
  try {
    const root = copy(undefined, 0);
    // A token that is missing may have no node of its own.
    return { root, errors: hasError && errors.length === 0 ? [root] : errors };
  } finally {
    cursor.delete();
  }
}

const describe = ({ nodeType, nodeIsNamed }: TreeCursor): [string, boolean] => [nodeType, nodeIsNamed];

/** For offsets that never go down. */
function lineCounter({ text, firstLine = 1 }: Source): (offset: number) => number {
  let [line, nextBreak] = [firstLine, text.indexOf('\n')];
  return (offset) => {
    for (; nextBreak >= 0 && nextBreak < offset; line++) nextBreak = text.indexOf('\n', nextBreak + 1);
    return line;
  };
}
