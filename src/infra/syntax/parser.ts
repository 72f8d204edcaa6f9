import { extensionOf } from '../../domain/paths.ts';
import { memoize, memoizeRecent } from '../../util/collections.ts';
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
import type { Parse, Source, Tree } from './tree.ts';
import { MAX_DEPTH } from './tree.ts';
import { aroundGaps } from './tree-gaps.ts';

const LANGUAGES = [javascript, typescript, tsx, python, go, rust, java, kotlin, c, cpp, csharp, ruby, php];
const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => language.extensions.map((ending) => [ending, language])));

export const MAX_CHARACTERS = 1_000_000;
const MAX_CHARACTERS_KEPT = 300_000;

export const languageOf = (path: string): Language | undefined => BY_EXTENSION.get(extensionOf(path));

const grammarOf = memoize(async ({ grammar }: Language) => (await import('./grammars.ts')).loadGrammar(grammar));

/** The investigation and the guard ask for the same files. */
const recent = memoizeRecent<string, Tree | undefined>(MAX_CHARACTERS_KEPT);

async function literalParserFor(language: Language): Promise<Parse> {
  const parse = await grammarOf(language);
  return (source) => {
    const { path, text, firstLine } = source;
    if (text.length > MAX_CHARACTERS) return undefined;
    return firstLine === undefined
      ? recent(`${path}\0${text}`, text.length + 1000, () => parse(source))
      : parse(source);
  };
}

/** Reads a file's tree. `undefined` for another language, and where it is too large, slow or deeply nested to parse. */
export async function readTreeOf<T>(
  source: Source,
  read: (tree: Tree, language: Language) => T,
): Promise<T | undefined> {
  const language = languageOf(source.path);
  const tree = language && (await literalParserFor(language))(source);
  try {
    return tree && read(tree, language);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Needs no waiting once the grammar has loaded. Valid code that the grammar rejects is respelled. */
export async function parserFor(language: Language): Promise<Parse> {
  const [parseLiterally, parse] = [await literalParserFor(language), await grammarOf(language)];
  return (source) => {
    const literal = parseLiterally(source);
    const spelling = literal?.errors.length ? aroundGaps(language.grammar, source.text) : source.text;
    const respelled = spelling === source.text ? undefined : parse(source, spelling);
    const tree = respelled?.errors.length === 0 ? { ...respelled, isRespelled: true } : literal;
    return tree && tree.depth <= MAX_DEPTH ? tree : undefined;
  };
}
