import { channel } from 'node:diagnostics_channel';
import fs from 'node:fs';
import { Edit, Language as Grammar, Parser, type Tree as ParserTree, type Point } from 'web-tree-sitter';
import { assetPath } from '../../util/assets.ts';
import { once } from '../../util/collections.ts';
import { treeReader } from './read-tree.ts';
import type { Source, Tree } from './tree.ts';

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer } };

const MAX_PARSE_MS = 5000;
/** The parser copies all that it is handed, wherever it starts to read. */
const PIECE_LENGTH = 400;

/** `spelling` stands in for the source's text, and has its length. `undefined` where it is too slow or too deep. */
export type SpelledParse = (source: Source, spelling?: string) => Tree | undefined;

const startRuntime = once(async () => {
  const wasmMemory = new WebAssembly.Memory({ initial: 512, maximum: 32768 });
  const options = { wasmMemory, wasmBinary: fs.readFileSync(assetPath('#dist/grammars/runtime.wasm')) };
  await Parser.init(options);
  channel('counterproof:parser-ready').publish(undefined);
  return wasmMemory;
});

/** Tells the length of each text, by which the command knows a long run. */
const parses = channel('counterproof:parse');

const addressOf = (object: object) => (object as { 0: number })[0];

export async function loadGrammar(name: string): Promise<SpelledParse> {
  const memory = await startRuntime();
  const grammar = await Grammar.load(fs.readFileSync(assetPath(`#dist/grammars/${name}.wasm`)));
  const [parser, read] = [new Parser().setLanguage(grammar), treeReader(memory, grammar, addressOf(grammar))];

  function parse(text: string, old?: ParserTree): ParserTree | undefined {
    const deadline = performance.now() + MAX_PARSE_MS;
    const pieceAt = (index: number) => text.slice(index, text.indexOf('\n', index + PIECE_LENGTH) + 1 || undefined);
    const tree = parser.parse(pieceAt, old, { progressCallback: () => performance.now() > deadline });
    // Otherwise the next parse would resume this one.
    if (!tree) parser.reset();
    return tree ?? undefined;
  }

  /** A file's two versions are mostly asked for in a row, and the second is parsed only where it differs. */
  let last: { path: string; text: string; tree: ParserTree } | undefined;

  function reparse(path: string, text: string): ParserTree | undefined {
    if (last?.path !== path || last.tree.rootNode.hasError) return undefined;
    last.tree.edit(editBetween(last.text, text));
    const tree = parse(text, last.tree);
    // How the parser recovers from an error depends on what it reused.
    if (!tree?.rootNode.hasError) return tree;
    tree.delete();
    return undefined;
  }

  return (source, text = source.text) => {
    parses.publish(text.length);
    const tree = (source.firstLine === undefined && reparse(source.path, text)) || parse(text);
    last?.tree.delete();
    last = tree && { path: source.path, text, tree };
    try {
      return tree && read(addressOf(tree), source);
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  };
}

/** Replaces all from the first line that differs to the last. */
function editBetween(old: string, now: string): Edit {
  const [oldLines, newLines] = [old.split('\n'), now.split('\n')];
  const shared = Math.min(oldLines.length, newLines.length);
  let [above, below] = [0, 0];
  while (above < shared - 1 && oldLines[above] === newLines[above]) above++;
  while (above + below < shared - 1 && oldLines.at(-1 - below) === newLines.at(-1 - below)) below++;
  const endOf = (lines: string[]): [number, Point] => {
    const row = lines.length - 1 - below;
    return [lines.slice(0, row + 1).join('\n').length, { row, column: lines[row]?.length ?? 0 }];
  };
  const [[oldEndIndex, oldEndPosition], [newEndIndex, newEndPosition]] = [endOf(oldLines), endOf(newLines)];
  const startIndex = [...oldLines.slice(0, above), ''].join('\n').length;
  const startPosition = { row: above, column: 0 };
  return new Edit({ startIndex, startPosition, oldEndIndex, oldEndPosition, newEndIndex, newEndPosition });
}
