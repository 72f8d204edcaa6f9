import { isUtf8 } from 'node:buffer';
import type { SignalPlace } from '../domain/signal.ts';
import type { Hit, ObjectStore } from '../infra/git/objects.ts';
import { type Entry, MODES } from '../infra/git/tree.ts';
import { languageOf, MAX_CHARACTERS, parserFor } from '../infra/syntax/parser.ts';
import type { Syntax, Tree } from '../infra/syntax/tree.ts';
import { inBatches } from '../util/batches.ts';
import { memoize, memoizeRecent, once, surplus, unique } from '../util/collections.ts';
import { formatBytes } from '../util/text.ts';
import type { Framework, TestDeclaration } from './frameworks/framework.ts';
import { frameworkOf } from './frameworks/index.ts';
import { Lowering } from './terms/lowering.ts';
import type { Term } from './terms/term.ts';

/** A file in one revision. Nothing here is masked. */
export interface FileVersion extends Entry {
  /** With `\n` for line ends. Empty where it is `unreadable`. */
  text: string;
  /** Whether `text` stands for these bytes and no others, line ends and a byte order mark aside. */
  isExact: boolean;
  /** The first line as it is stored, where it names an interpreter. */
  shebang?: string;
  unreadable?: 'link' | 'binary' | 'huge';
}

/** A file in one of the languages that the guard models. */
export interface Code extends Tree {
  version: FileVersion;
  framework: Framework;
  term(): Term;
  doctests(): TestDeclaration[];
  /** A copy that keeps its terms for as long as it lives. The bodies that start at `skipped` are empty in it. */
  held(skipped?: number[]): Code;
}

export interface BeforeAfter<T> {
  before?: T;
  after?: T;
}

export const SIZE_LIMIT = formatBytes(MAX_CHARACTERS);

/** Of each revision. Terms take a hundred times the memory of their text. */
const MAX_CHARACTERS_KEPT = 150_000;

export class RevisionReader {
  constructor(
    readonly objects: ObjectStore,
    readonly revision: string,
  ) {}

  entries(): Promise<ReadonlyMap<string, Entry>> {
    return this.objects.entries(this.revision);
  }

  async at(path: string): Promise<FileVersion | undefined> {
    const entry = (await this.entries()).get(path);
    return entry && this.read(entry);
  }

  async codeAt(path: string): Promise<Code | undefined> {
    const version = await this.at(path);
    return version && this.code(version);
  }

  /** The lines that match any of the patterns. Git slows down sharply past a few hundred at once. */
  async search(patterns: string[], wholeWords = false): Promise<Hit[]> {
    const hits: Hit[][] = [];
    for (const batch of inBatches(unique(patterns), 250))
      hits.push((await this.objects.search(this.revision, { pattern: batch.join('|'), wholeWords })).hits);
    return hits.flat();
  }

  private readonly versions = new Map<string, Promise<FileVersion>>();

  read(entry: Entry): Promise<FileVersion> {
    const version = this.versions.get(entry.path) ?? this.load(entry);
    this.versions.set(entry.path, version);
    return version;
  }

  /** `undefined` for another language, or where parsing gives up. */
  readonly code = memoize(async (version: FileVersion): Promise<Code | undefined> => {
    const [language, framework] = [languageOf(version.path), frameworkOf(version.path)];
    if (!language || !framework || version.unreadable) return undefined;
    const parse = await parserFor(language);
    const tree = parse(version);
    if (!tree) return undefined;
    const lowered = (skipped?: number[]) => {
      const root = tree.root.copy();
      return {
        term: once(() => new Lowering(framework.rules, parse, new Set(skipped)).term(root)),
        doctests: once(() => framework.doctests?.(root, parse) ?? []),
      };
    };
    const whole = () => this.recent(version, version.text.length, lowered);
    const code: Code = {
      ...tree,
      version,
      framework,
      term: () => whole().term(),
      doctests: () => whole().doctests(),
      held: (skipped) => ({ ...code, ...(skipped?.length ? lowered(skipped) : whole()) }),
    };
    return code;
  });

  private readonly recent = memoizeRecent<FileVersion, Pick<Code, 'term' | 'doctests'>>(MAX_CHARACTERS_KEPT);

  private async load(entry: Entry): Promise<FileVersion> {
    const unread = { ...entry, text: '', isExact: false };
    if (entry.mode === MODES.symlink || entry.mode === MODES.submodule) return { ...unread, unreadable: 'link' };
    const { size, bytes } = await this.objects.blob(entry.id);
    if (bytes.subarray(0, 8000).includes(0)) return { ...unread, unreadable: 'binary' };
    if (size > MAX_CHARACTERS) return { ...unread, unreadable: 'huge' };
    const text = new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
    const shebang = text.startsWith('#!') ? bytes.toString('latin1', 0, bytes.indexOf('\n')) : undefined;
    return { ...entry, text, isExact: isUtf8(bytes), shebang };
  }
}

export type RevisionReaders = Required<BeforeAfter<RevisionReader>>;

/** A changed file. `code` holds the sides that were parsed. */
export interface FileVersions extends BeforeAfter<FileVersion> {
  path: string;
  code: BeforeAfter<Code>;
}

export const trimmedLines = (version?: FileVersion): string[] =>
  version?.text.split('\n').map((line) => line.trim()) ?? [];

/** The trimmed lines of `ours` that `theirs` lacks. */
export const linesOnlyIn = (ours?: FileVersion, theirs?: FileVersion): string[] =>
  surplus(trimmedLines(ours), trimmedLines(theirs), String);

export const placeOf = (node: Syntax | undefined, side: SignalPlace['side'], path: string): SignalPlace => ({
  path: node?.source.path ?? path,
  line: node?.line ?? 1,
  side,
});

export const lineAt = (text: string, offset: number): number => text.slice(0, Math.max(0, offset)).split('\n').length;

/** The line of the last landmark, where each is looked for after the one before and may be missing. */
export function lineIn({ text }: FileVersion, ...landmarks: string[]): number {
  return lineAt(
    text,
    landmarks.reduce((from, landmark) => Math.max(from, text.indexOf(landmark, from)), 0),
  );
}
