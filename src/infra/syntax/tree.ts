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
  /** It has no role, and only `children` lists it. */
  isPunctuation: boolean;
}

/** A whole tree in one array, a node before its children. Most nodes are never looked at, and so need no object. */
export interface PackedTree {
  source: Source;
  cells: Int32Array;
  types: NodeType[];
  roles: (string | null)[];
}

/** A node's cells. `KIND` holds its role above its type, and `NEXT` is where the first node after its children starts. */
export const CELL = { KIND: 0, START: 1, END: 2, NEXT: 3, COUNT: 4 } as const;
const { KIND, START, END, NEXT, COUNT } = CELL;

const NO_CHILDREN: readonly Syntax[] = [];

const typeAt = ({ cells, types }: PackedTree, at: number) => types[(cells[at + KIND] as number) & 0xffff] as NodeType;

/** A node of a syntax tree that outlives the parser. */
export class Syntax {
  readonly type: string;
  private allChildren?: readonly Syntax[];
  private wordChildren?: readonly Syntax[];
  private namedChildren?: readonly Syntax[];

  constructor(
    private readonly tree: PackedTree,
    private readonly at = 0,
    readonly parent?: Syntax,
  ) {
    this.type = typeAt(tree, at).name;
  }

  /** A node for a stretch of this one's text, which the grammar does not divide. */
  stretch(name: string, start: number, end: number): Syntax {
    const types = [{ name, isNamed: true, isPunctuation: false }];
    return new Syntax({ source: this.source, cells: Int32Array.of(0, start, end, COUNT), types, roles: [] }, 0, this);
  }

  /** The same node with children of its own, which are forgotten with it. */
  copy(): Syntax {
    return new Syntax(this.tree, this.at, this.parent);
  }

  get source(): Source {
    return this.tree.source;
  }

  /** The grammar's name for its place in its parent. */
  get role(): string | null {
    return this.tree.roles[(this.tree.cells[this.at + KIND] as number) >> 16] ?? null;
  }

  get isNamed(): boolean {
    return typeAt(this.tree, this.at).isNamed;
  }

  get start(): number {
    return this.tree.cells[this.at + START] as number;
  }

  get end(): number {
    return this.tree.cells[this.at + END] as number;
  }

  private get next(): number {
    return this.tree.cells[this.at + NEXT] as number;
  }

  /** Tokens and comments included. */
  get children(): readonly Syntax[] {
    this.allChildren ??= this.unpack(this.words);
    return this.allChildren;
  }

  /** The children apart from punctuation, which is nearly half of all nodes. */
  private get words(): readonly Syntax[] {
    this.wordChildren ??= this.unpack();
    return this.wordChildren;
  }

  /** Makes the words, or else the punctuation between them. */
  private unpack(words?: readonly Syntax[]): readonly Syntax[] {
    const { tree, next } = this;
    const found: Syntax[] = [];
    for (let at = this.at + COUNT, word = 0; at < next; at = tree.cells[at + NEXT] as number) {
      if (!typeAt(tree, at).isPunctuation) found.push(words?.[word++] ?? new Syntax(tree, at, this));
      else if (words) found.push(new Syntax(tree, at, this));
    }
    // An array that has grown keeps room for 17.
    return found.length > 0 ? found.slice() : NO_CHILDREN;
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
    this.namedChildren ??= this.words.every(isCode) ? this.words : this.words.filter(isCode).slice();
    return this.namedChildren;
  }

  field(role: string): Syntax | undefined {
    const { words } = this;
    for (let at = 0; at < words.length; at++) if (words[at]?.role === role) return words[at];
    return undefined;
  }

  fields(role: string): Syntax[] {
    return this.named.filter((child) => child.role === role);
  }

  child(type: string): Syntax | undefined {
    return (/\w/.test(type) ? this.words : this.children).find((child) => child.type === type);
  }

  /** The named nodes whose type is wanted, in the order of the text, this node included. */
  findAll(isWanted: (type: string) => boolean): Syntax[] {
    return this.nodesAt(this.placesOf(isWanted));
  }

  count(type: string): number {
    return this.placesOf((other) => other === type).length;
  }

  private placesOf(isWanted: (type: string) => boolean): number[] {
    const { cells, types } = this.tree;
    const wanted: boolean[] = [];
    const places: number[] = [];
    for (let at = this.at, { next } = this; at < next; at += COUNT) {
      const id = (cells[at + KIND] as number) & 0xffff;
      const type = types[id] as NodeType;
      wanted[id] ??= type.isNamed && isWanted(type.name);
      if (wanted[id]) places.push(at);
    }
    return places;
  }

  ofType(...types: string[]): Syntax[] {
    return this.findAll((type) => types.includes(type));
  }

  /** `places` are in the packed tree, in ascending order. */
  nodesAt(places: number[]): Syntax[] {
    const found: Syntax[] = [];
    const hasPunctuation = places.some((at) => typeAt(this.tree, at).isPunctuation);
    const search = (node: Syntax) => {
      if (places[found.length] === node.at) found.push(node);
      if ((places[found.length] ?? Infinity) < node.next) (hasPunctuation ? node.children : node.words).forEach(search);
    };
    search(this);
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
