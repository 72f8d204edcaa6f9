import { isUtf8 } from 'node:buffer';
import { memoize } from '../domain/collections.ts';
import type { Place } from '../domain/signal.ts';
import { formatBytes } from '../domain/text.ts';
import type { ObjectStore } from '../git/objects.ts';
import { type Entry, MODES } from '../git/tree.ts';
import { languageOf, MOST_CHARACTERS } from '../syntax/parser.ts';
import { parserFor, type Syntax, type Tree } from '../syntax/tree.ts';
import type { Declaration, Framework } from './frameworks/framework.ts';
import { frameworkOf } from './frameworks/index.ts';
import { Lowering } from './terms/lowering.ts';
import type { Term } from './terms/term.ts';

/** A file in one revision. Nothing here is masked. */
export interface Version extends Entry {
  /** With `\n` for line ends. Empty where there is an `obstacle`. */
  text: string;
  /** Whether `text` stands for these bytes and no others, line ends and a byte order mark aside. */
  isExact: boolean;
  /** The first line as it is stored, where it names an interpreter. */
  shebang?: string;
  obstacle?: 'link' | 'binary' | 'huge';
}

/** A file in one of the languages that the guard models. */
export interface Code extends Tree {
  version: Version;
  framework: Framework;
  term(): Term;
  doctests(): Declaration[];
}

export interface Pair<T> {
  before?: T;
  after?: T;
}

export const SIZE_LIMIT = formatBytes(MOST_CHARACTERS);

export class Side {
  constructor(
    readonly objects: ObjectStore,
    readonly revision: string,
  ) {}

  entries(): Promise<ReadonlyMap<string, Entry>> {
    return this.objects.entries(this.revision);
  }

  async at(path: string): Promise<Version | undefined> {
    const entry = (await this.entries()).get(path);
    return entry && this.read(entry);
  }

  async codeAt(path: string): Promise<Code | undefined> {
    const version = await this.at(path);
    return version && this.code(version);
  }

  private readonly versions = new Map<string, Promise<Version>>();

  read(entry: Entry): Promise<Version> {
    const version = this.versions.get(entry.path) ?? this.load(entry);
    this.versions.set(entry.path, version);
    return version;
  }

  /** `undefined` for another language, or where parsing gives up. */
  readonly code = memoize(async (version: Version): Promise<Code | undefined> => {
    const [language, framework] = [languageOf(version.path), frameworkOf(version.path)];
    if (!language || !framework || version.obstacle) return undefined;
    const parse = await parserFor(language);
    const tree = parse(version);
    const lower = memoize(new Lowering(framework.rules, parse).term);
    const doctestsIn = memoize((root: Syntax) => framework.doctests?.(root, parse) ?? []);
    return tree && { ...tree, version, framework, term: () => lower(tree.root), doctests: () => doctestsIn(tree.root) };
  });

  private async load(entry: Entry): Promise<Version> {
    const unread = { ...entry, text: '', isExact: false };
    if (entry.mode === MODES.symlink || entry.mode === MODES.submodule) return { ...unread, obstacle: 'link' };
    const { size, bytes } = await this.objects.blob(entry.id);
    if (bytes.subarray(0, 8000).includes(0)) return { ...unread, obstacle: 'binary' };
    if (size > MOST_CHARACTERS) return { ...unread, obstacle: 'huge' };
    const text = new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
    const shebang = text.startsWith('#!') ? bytes.toString('latin1', 0, bytes.indexOf('\n')) : undefined;
    return { ...entry, text, isExact: isUtf8(bytes), shebang };
  }
}

export type Sides = Required<Pair<Side>>;

/** A changed file. `code` holds the sides that were parsed. */
export interface ChangedFile extends Pair<Version> {
  path: string;
  code: Pair<Code>;
}

export const placeOf = (node: Syntax | undefined, side: Place['side'], path: string): Place => ({
  path: node?.source.path ?? path,
  line: node?.line ?? 1,
  side,
});

export const lineAt = (text: string, offset: number): number => text.slice(0, Math.max(0, offset)).split('\n').length;

/** The line of the last landmark, where each is looked for after the one before and may be missing. */
export function lineIn({ text }: Version, ...landmarks: string[]): number {
  return lineAt(
    text,
    landmarks.reduce((from, landmark) => Math.max(from, text.indexOf(landmark, from)), 0),
  );
}
