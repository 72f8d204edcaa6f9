import fs from 'node:fs';
import { Language as Grammar, type Node, Parser, Query, type QueryMatch } from 'web-tree-sitter';
import { extensionOf } from '../../domain/paths.ts';
import { assetPath } from '../../util/assets.ts';
import { memoize } from '../../util/collections.ts';
import type { Language } from './language.ts';
import { c, cpp } from './languages/c.ts';
import { csharp } from './languages/csharp.ts';
import { go } from './languages/go.ts';
import { java } from './languages/java.ts';
import { javascript, tsx, typescript } from './languages/javascript.ts';
import { kotlin } from './languages/kotlin.ts';
import { php } from './languages/php.ts';
import { python } from './languages/python.ts';
import { ruby } from './languages/ruby.ts';
import { rust } from './languages/rust.ts';

const LANGUAGES = [javascript, typescript, tsx, python, go, rust, java, kotlin, c, cpp, csharp, ruby, php];
const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => language.extensions.map((ending) => [ending, language])));

export const MAX_CHARACTERS = 1_000_000;
const MAX_PARSE_MS = 5000;

export const languageOf = (path: string): Language | undefined => BY_EXTENSION.get(extensionOf(path));

let runtime: Promise<void> | undefined;

const load = memoize(async (language: Language) => {
  runtime ??= Parser.init({ locateFile: () => assetPath('#dist/grammars/runtime.wasm') });
  await runtime;
  const grammar = await Grammar.load(fs.readFileSync(assetPath(`#dist/grammars/${language.grammar}.wasm`)));
  // Compiling the query takes longer than parsing most files, and not every reader needs it.
  return {
    parser: new Parser().setLanguage(grammar),
    compile: memoize((source: string) => new Query(grammar, source)),
  };
});

type Reader<T> = (root: Node, matches: () => QueryMatch[]) => T;

/** Lends the syntax tree to `read`, which must keep no node. `undefined` where the text is too large or slow to parse. */
export const withTree = async <T>(language: Language, text: string, read: Reader<T>): Promise<T | undefined> =>
  text.length > MAX_CHARACTERS ? undefined : (await lenderFor(language))(text, read);

/** `withTree` for one language, with no waiting once its grammar has loaded. */
export async function lenderFor(language: Language) {
  const { parser, compile } = await load(language);
  return <T>(text: string, read: Reader<T>): T | undefined => {
    const deadline = performance.now() + MAX_PARSE_MS;
    const isLate = () => performance.now() > deadline;
    const tree = parser.parse(text, null, { progressCallback: isLate });
    if (!tree) {
      // Otherwise the next parse would resume this one.
      parser.reset();
      return undefined;
    }
    try {
      const matches = () => compile(language.query).matches(tree.rootNode, { progressCallback: isLate });
      const result = read(tree.rootNode, matches);
      return isLate() ? undefined : result;
    } catch (error) {
      // Nesting deep enough to overflow the stack.
      if (error instanceof RangeError) return undefined;
      throw error;
    } finally {
      tree.delete();
    }
  };
}
