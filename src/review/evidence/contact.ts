// Whether one file may depend on what changed in another. It errs towards yes, which only costs a reading.
import { posix } from 'node:path';
import { isTest, kindOf } from '../../domain/paths.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { unique } from '../../util/collections.ts';
import { escapeRegExp } from '../../util/text.ts';
import { type Change, type ChangedFile, changedLines } from './change.ts';
import {
  COMMENT_OR_IMPORT,
  IMPORT_LINE,
  isDistinctive,
  isUbiquitous,
  mayDeclare,
  moduleName,
  namesOf,
  searchName,
  spells,
} from './names.ts';
import type { FileSymbols } from './symbols.ts';

const MAX_KEYS = 200;
const WORD = /[\p{L}\p{N}_]+/gu;

/** A changed file, as others may refer to it. */
export interface Target {
  paths: string[];
  names: readonly string[];
}

/** The names whose meaning a file's change alters. With no grammar, whatever looks like a key or a name. */
export function namesChanged(
  file: ChangedFile,
  found: FileSymbols | undefined,
): Record<'declares' | 'removes', string[]> {
  const named = (isRemoved: boolean) =>
    unique(found?.symbols.filter(({ change }) => (change === 'removed') === isRemoved).map(searchName) ?? []);
  const removes = unique([...named(true), ...(found?.lostExports ?? [])]);
  if (!found || (languageOf(file.path) && !found.gap) || kindOf(file.path) === 'prose')
    return { declares: named(false), removes };
  const lines = [...changedLines(file, 'base'), ...changedLines(file, 'head')].slice(0, 2000);
  const keys = lines
    .flatMap((line) => [...line.slice(0, 500).matchAll(/([A-Za-z_][\w-]{1,60})(["']?\s*[:=(])?/g)])
    .flatMap(([, word = '', isKey]) => (isKey || isDistinctive(word) ? word : []));
  return { declares: unique([...named(false), ...unique(keys).slice(0, MAX_KEYS)]), removes };
}

export function targetOf(file: ChangedFile, found: FileSymbols | undefined): Target {
  const { declares, removes } = namesChanged(file, found);
  return { paths: namesOf(file), names: [...declares, ...removes] };
}

export const wordsIn = (text: string): Set<string> => new Set(text.match(WORD));

/** A file that may use others. */
export class User {
  private readonly text: string;
  private readonly words: Set<string>;
  private readonly imports: { line: string; target?: string }[];

  /** `focus` is the part of the file whose words count. Its imports count wherever they are. */
  constructor(
    private readonly change: Change,
    private readonly path: string,
    private readonly lines: readonly string[],
    focus = lines,
  ) {
    this.imports = lines
      .filter((line) => line.length < 2000 && IMPORT_LINE.test(line))
      .map((line) => {
        const specifier = /["'](\.\.?(?:\/[^"']*)?)["']/.exec(line)?.[1];
        return { line, target: specifier && change.head.resolve(specifier, path) };
      });
    this.text = [
      ...focus.filter((line) => !COMMENT_OR_IMPORT.test(line)),
      ...this.imports.map(({ line }) => line),
    ].join('\n');
    this.words = wordsIn(this.text);
  }

  /** The words by which this file reaches the target. None where it does not. */
  tiesTo({ paths, names }: Target): string[] {
    const [home = ''] = paths;
    const kinds = [kindOf(this.path), kindOf(home)];
    if (kinds.includes('prose') || !kinds.includes('code') || paths.includes(this.path)) return [];
    const isKin = !kinds.includes('data') && languageOf(this.path)?.family === languageOf(home)?.family;

    const importLines = this.imports
      .filter(({ line, target }) =>
        target ? paths.includes(target) : isKin && paths.some((path) => spells(line, moduleName(path))),
      )
      .map(({ line }) => line);
    const isMeant = (name: string) => importLines.length > 0 || (!isTest(home) && this.mayMean(name, home, isKin));
    return unique([
      ...names.filter((name) => this.holds(name) && isMeant(name)),
      ...importLines.flatMap(boundBy),
      ...paths.map((path) => this.spellingOf(path)).filter((name) => /\.\w/.test(name) && this.holds(name)),
    ]);
  }

  /** Whether a name may be that of a file that this one does not import. */
  private mayMean(name: string, home: string, isKin: boolean): boolean {
    if (isUbiquitous(name) || this.lines.some((line) => mayDeclare(name, line))) return false;
    const imported = this.imports.map(({ line }) => line).join('\n');
    if (isDistinctive(name) || spells(imported, name)) return true;
    if (!isKin || !languageOf(home)?.modules?.exportedNames || imported === '') return isKin;
    // With modules, a plain word comes by way of another one: in an import's list, after an imported name, or as a route.
    const word = escapeRegExp(name);
    const qualifiers = [...this.text.matchAll(new RegExp(`(\\w+)\\.${word}\\b`, 'g'))].map(
      ([, qualifier = '']) => qualifier,
    );
    return (
      qualifiers.some((one) => spells(imported, one)) ||
      new RegExp(`^\\s*${word},?$|["'\`]/${word}\\b`, 'm').test(this.text)
    );
  }

  private holds(name: string): boolean {
    if (this.words.has(name)) return true;
    const parts = /^\w+$/.test(name) ? undefined : name.match(WORD);
    return Boolean(parts?.every((word) => this.words.has(word))) && spells(this.text, name);
  }

  /** A name that other files share means this one only with its folder. */
  private spellingOf(path: string): string {
    const name = posix.basename(path);
    const isShared = this.change.head.pathsNamed(name).some((other) => other !== path);
    return isShared && posix.dirname(path) !== posix.dirname(this.path) ? path.split('/').slice(-2).join('/') : name;
  }
}

const IMPORT_WORD = /^(import|export|from|as|type|const|let|var|require\w*|use|using|include|static|pub|crate)$/;

/** The names that an import line brings in. Where it spells none, the last word of what it imports. */
function boundBy(line: string): string[] {
  const bound = [...wordsIn(line.replace(/["'][^"']*["']/g, ''))].filter((word) => !IMPORT_WORD.test(word));
  return bound.length > 0
    ? bound
    : [
        line
          .replace(/\.\w+["'>]/, '')
          .match(WORD)
          ?.at(-1) ?? line,
      ];
}
