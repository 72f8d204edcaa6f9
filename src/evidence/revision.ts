import { posix } from 'node:path';
import { groupBy, memoize } from '../domain/collections.ts';
import { foldersAbove } from '../domain/paths.ts';
import type { ObjectStore } from '../git/objects.ts';
import { type Entry, MODES } from '../git/tree.ts';
import type { FileSet } from '../syntax/language.ts';
import { type Outline, outlineOf } from '../syntax/outline.ts';
import { languageOf } from '../syntax/parser.ts';
import { type SourceFile, toSourceFile } from './source-file.ts';

/** One pinned revision. All source that a prompt, tool or receipt holds is read here, and so is masked. */
export class Revision implements FileSet {
  private folders?: Set<string>;
  private byName?: Map<string, string[]>;

  private constructor(
    private readonly objects: ObjectStore,
    readonly id: string,
    readonly entries: ReadonlyMap<string, Entry>,
    private readonly knownSecrets: ReadonlySet<string>,
  ) {}

  /** `knownSecrets` are masked in any file, whatever surrounds them. */
  static async open(
    objects: ObjectStore,
    id: string,
    knownSecrets: ReadonlySet<string> = new Set(),
  ): Promise<Revision> {
    return new Revision(objects, id, await objects.entries(id), knownSecrets);
  }

  readonly hasFile = (path: string): boolean => this.entries.has(path);

  readonly hasFolder = (path: string): boolean => {
    this.folders ??= new Set([...this.entries.keys()].flatMap(foldersAbove));
    return this.folders.has(path);
  };

  pathsNamed(name: string): string[] {
    this.byName ??= groupBy(this.entries.keys(), (path) => posix.basename(path));
    return this.byName.get(name) ?? [];
  }

  /** A link is its target's name and is never followed. A submodule is its commit id. */
  readonly read = memoize(async (path: string): Promise<SourceFile | undefined> => {
    const entry = this.entries.get(path);
    if (!entry) return undefined;
    const pointer = Buffer.from(`Subproject commit ${entry.id}\n`);
    const blob =
      entry.mode === MODES.submodule ? { size: pointer.length, bytes: pointer } : await this.objects.blob(entry.id);
    return toSourceFile(entry, blob, this.knownSecrets);
  });

  readonly outline = memoize(async (path: string): Promise<Outline | undefined> => {
    const [language, file] = [languageOf(path), await this.read(path)];
    return language && file?.form === 'text' && isRegular(file) ? outlineOf(language, file.text) : undefined;
  });
}

export const isRegular = ({ mode }: Entry): boolean => mode !== MODES.symlink && mode !== MODES.submodule;
