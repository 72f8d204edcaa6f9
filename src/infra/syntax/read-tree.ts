// Copies a tree straight out of the parser's memory. Its cursor makes several calls into WebAssembly for each node,
// which take longer than the parse. The layouts are those of subtree.h and parser.h in the exact version that is
// bundled, and test/infra/syntax/trees.test.js holds the result to the cursor's.
import type { Language as Grammar } from 'web-tree-sitter';
import { CELL, MAX_DEPTH, type NodeType, type Source, Syntax, type Tree } from './tree.ts';

/** In 32-bit words from the start of a `SubtreeHeapData`, whose children lie before it. */
const [PADDING_BYTES, SIZE_BYTES] = [1, 4];
const [ERROR_COST, CHILD_COUNT, SYMBOL, FLAGS, PRODUCTION] = [8, 9, 10, 11, 16];
const [VISIBLE, EXTRA, MISSING, INLINE_MISSING] = [1, 4, 1 << 9, 1 << 4];
/** Likewise of a `TSLanguage`. */
const [FIELD_COUNT, MAX_ALIASES, FIELD_SLICES, FIELD_ENTRIES, ALIASES] = [8, 9, 16, 17, 21];
const ERROR_SYMBOL = 0xffff;

const PUNCTUATION = new Set('()[]{},;.:\'"');

const { KIND, START, END, NEXT, COUNT } = CELL;

/** Every tree is written here first. */
let cells = new Int32Array(10_000 * COUNT);

/** Takes the address of a `TSTree`. It throws a `RangeError` where the nesting overflows the stack. */
export type TreeReader = (address: number, source: Source) => Tree;

export function treeReader(memory: { buffer: ArrayBuffer }, grammar: Grammar, grammarAddress: number): TreeReader {
  const describe = (symbol: number): NodeType => {
    const [name, isNamed] = [grammar.nodeTypeForId(symbol) ?? '', grammar.nodeTypeIsNamed(symbol)];
    return { name, isNamed, isPunctuation: !isNamed && PUNCTUATION.has(name) };
  };
  const types = Array.from(grammar.types, (_, symbol) => describe(symbol));
  const errorType = types.push(describe(ERROR_SYMBOL)) - 1;

  return (address, source) => {
    // Views end when the memory grows.
    const [words, halves] = [new Int32Array(memory.buffer), new Uint16Array(memory.buffer)];
    const ofGrammar = (word: number) => words[(grammarAddress >> 2) + word] as number;
    const [aliases, maxAliases] = [ofGrammar(ALIASES) >> 1, ofGrammar(MAX_ALIASES) & 0xffff];
    const [slices, entries, hasFields] = [
      ofGrammar(FIELD_SLICES) >> 2,
      ofGrammar(FIELD_ENTRIES) >> 2,
      ofGrammar(FIELD_COUNT) > 0,
    ];

    const roleAt = (production: number, position: number): number => {
      const slice = hasFields ? (words[slices + production] as number) : 0;
      for (let at = entries + (slice & 0xffff), left = slice >>> 16; left > 0; at++, left--) {
        // Above the field's id come the child's position, and a byte that is set where the field is the child's own.
        const entry = words[at] as number;
        if (entry >>> 16 === position) return entry & 0xffff;
      }
      return 0;
    };

    const [errors, faults]: [number[], number[]] = [[], []];
    let [used, deepest, byte] = [0, 0, 0];

    /** Adds a subtree, or for a hidden one its children, and moves past it. */
    function add(slot: number, alias: number, role: number, depth: number): void {
      const word = words[slot] as number;
      const isInline = (word & 1) === 1;
      const at = word >> 2;
      const sizes = words[slot + 1] as number;
      const start = byte + (isInline ? (sizes >> 16) & 0xff : (words[at + PADDING_BYTES] as number));
      const end = start + (isInline ? sizes >>> 24 : (words[at + SIZE_BYTES] as number));
      const flags = isInline ? word >> 1 : (words[at + FLAGS] as number);
      const count = isInline ? 0 : (words[at + CHILD_COUNT] as number);

      if (alias === 0 && (flags & VISIBLE) === 0 && depth > 0) {
        if (count > 0) addChildren(at, count, role, depth);
      } else {
        const symbol = alias || (isInline ? (word >> 8) & 0xff : (words[at + SYMBOL] as number) & 0xffff);
        const type = Math.min(symbol, errorType);
        const node = used;
        if (node === cells.length) {
          const full = cells;
          cells = new Int32Array(2 * node);
          cells.set(full);
        }
        used += COUNT;
        cells[node + KIND] = types[type]?.isPunctuation ? type : type | (role << 16);
        // Offsets count the bytes of UTF-16.
        cells[node + START] = start >> 1;
        cells[node + END] = end >> 1;
        const isError = symbol === ERROR_SYMBOL;
        const isMissing = (flags & (isInline ? INLINE_MISSING : MISSING)) !== 0;
        const faultsBefore = faults.length;
        if (isError || isMissing) errors.push(node);
        if (depth > deepest) deepest = depth;
        if (count > 0 && types[type]?.isNamed && depth <= MAX_DEPTH) addChildren(at, count, 0, depth + 1);
        cells[node + NEXT] = used;
        if (isError) faults.length = faultsBefore;
        if (faults.length === faultsBefore && (isError || isMissing || (!isInline && words[at + ERROR_COST])))
          faults.push(node);
      }
      byte = end;
    }

    function addChildren(at: number, count: number, inherited: number, depth: number): void {
      const production = (words[at + PRODUCTION] as number) >>> 16;
      for (let slot = at - 2 * count, position = 0; slot < at; slot += 2) {
        const word = words[slot] as number;
        if ((word & 1 ? word >> 1 : (words[(word >> 2) + FLAGS] as number)) & EXTRA) add(slot, 0, 0, depth);
        else if (production === 0) add(slot, 0, inherited, depth);
        else {
          const alias = halves[aliases + production * maxAliases + position] as number;
          add(slot, alias, roleAt(production, position++) || inherited, depth);
        }
      }
    }

    add(address >> 2, 0, 0, 0);
    const root = new Syntax({ source, cells: cells.slice(0, used), types, roles: grammar.fields });
    // A token that is missing may have no node of its own.
    if (faults.length > 0 && errors.length === 0) errors.push(0);
    return { root, errors: root.nodesAt(errors), faults: root.nodesAt(faults), depth: deepest };
  };
}
