import { cached, countLeading } from '../../util/collections.ts';

/** Deeper than real code goes, and shallow enough for readers to recurse. A node beyond it has no children. */
export const MAX_DEPTH = 600;

export interface Source {
  path: string;
  text: string;
  /** Where the text starts, if it is a piece of the file. */
  firstLine?: number;
}

const lineEndsIn = cached(({ text }: Source) => {
  const ends: number[] = [];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) ends.push(end);
  return ends;
});

const lineAt = (source: Source, offset: number) =>
  (source.firstLine ?? 1) + countLeading(lineEndsIn(source), (end) => end < offset);

export interface NodeType {
  name: string;
  isNamed: boolean;
}

/** A whole tree in one array, a node before its children. Most nodes are never looked at, and so need no object. */
export interface PackedTree {
  cells: Int32Array;
  types: NodeType[];
  roles: (string | null)[];
}

/** A node's cells. `KIND` holds its role above its type, and `NEXT` is where the first node after its children starts. */
export const CELL = { KIND: 0, START: 1, END: 2, NEXT: 3, COUNT: 4 } as const;
const { KIND, START, END, NEXT, COUNT } = CELL;

const NO_CHILDREN: readonly Syntax[] = [];

export function unpack(packed: PackedTree, at: number, source: Source, parent?: Syntax): Syntax {
  const { cells, types, roles } = packed;
  const kind = cells[at + KIND] as number;
  const { name, isNamed } = types[kind & 0xffff] as NodeType;
  const start = cells[at + START] as number;
  const end = cells[at + END] as number;
  return new Syntax(source, parent, name, roles[kind >> 16] ?? null, isNamed, start, end, packed, at);
}

/** A node of a syntax tree that outlives the parser. */
export class Syntax {
  private allChildren?: readonly Syntax[];
  private namedChildren?: readonly Syntax[];

  constructor(
    readonly source: Source,
    readonly parent: Syntax | undefined,
    readonly type: string,
    /** The grammar's name for its place in its parent. */
    readonly role: string | null,
    readonly isNamed: boolean,
    readonly start: number,
    readonly end: number,
    private readonly packed?: PackedTree,
    private readonly at = 0,
  ) {}

  private get next(): number {
    return this.packed?.cells[this.at + NEXT] ?? 0;
  }

  /** Tokens and comments included. */
  get children(): readonly Syntax[] {
    if (this.allChildren) return this.allChildren;
    const { packed, next } = this;
    if (!packed || next === this.at + COUNT) return NO_CHILDREN;
    let count = 0;
    for (let at = this.at + COUNT; at < next; at = packed.cells[at + NEXT] as number) count++;
    // An array that grows reserves room for 17.
    const children = new Array<Syntax>(count);
    for (let index = 0, at = this.at + COUNT; at < next; at = packed.cells[at + NEXT] as number)
      children[index++] = unpack(packed, at, this.source, this);
    this.allChildren = children;
    return children;
  }

  /** The same node with children of its own, which are forgotten with it. */
  copy(): Syntax {
    return this.packed ? unpack(this.packed, this.at, this.source, this.parent) : this;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get line(): number {
    return lineAt(this.source, this.start);
  }

  /** The line of its last character. */
  get endLine(): number {
    return lineAt(this.source, Math.max(this.start, this.end - 1));
  }

  get isComment(): boolean {
    return isCommentType(this.type);
  }

  /** The children that are neither tokens nor comments. */
  get named(): readonly Syntax[] {
    // The copy is no longer than it has to be.
    this.namedChildren ??= this.children.filter(isCode).slice();
    return this.namedChildren;
  }

  field(role: string): Syntax | undefined {
    const { children } = this;
    for (let at = 0; at < children.length; at++) if (children[at]?.role === role) return children[at];
    return undefined;
  }

  fields(role: string): Syntax[] {
    return this.named.filter((child) => child.role === role);
  }

  child(type: string): Syntax | undefined {
    return this.children.find((child) => child.type === type);
  }

  /** The named nodes whose type is wanted, in the order of the text, this node included. */
  findAll(isWanted: (type: string) => boolean): Syntax[] {
    if (!this.packed) return [];
    const { cells, types } = this.packed;
    const wanted: boolean[] = [];
    const places: number[] = [];
    for (let at = this.at, { next } = this; at < next; at += COUNT) {
      const id = (cells[at + KIND] as number) & 0xffff;
      const type = types[id] as NodeType;
      wanted[id] ??= type.isNamed && isWanted(type.name);
      if (wanted[id]) places.push(at);
    }
    return this.nodesAt(places);
  }

  ofType(...types: string[]): Syntax[] {
    return this.findAll((type) => types.includes(type));
  }

  /** `places` are in the packed tree, in ascending order. */
  nodesAt(places: number[], found: Syntax[] = []): Syntax[] {
    if (places[found.length] === this.at) found.push(this);
    if ((places[found.length] ?? Infinity) >= this.next) return found;
    for (const child of this.children)
      if ((places[found.length] ?? Infinity) < child.next) child.nodesAt(places, found);
    return found;
  }
}

export const isCommentType = (type: string): boolean => type.endsWith('comment');

const isCode = ({ isNamed, type }: Syntax) => isNamed && !isCommentType(type) && type !== 'line_continuation';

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
  /** The outermost `ERROR` nodes, and elsewhere the innermost nodes that lack a token. */
  faults: Syntax[];
  /** How many nodes lie above the deepest. */
  depth: number;
  /** The grammar took the text only once it was respelled, so the tree is not exact. */
  isRespelled?: boolean;
}

/** `undefined` where the text is too slow to parse or too deeply nested. */
export type Parse = (source: Source) => Tree | undefined;
