import { posix } from 'node:path';
import { foldersAbove } from '../../domain/paths.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { type Entry, MODES } from '../../infra/git/tree.ts';
import type { FileSet } from '../../infra/syntax/language.ts';
import { type Outline, outlineOf } from '../../infra/syntax/outline.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { isCredentialFile, isSettingsFile } from '../../secrets/credential-files.ts';
import { KnownSecrets } from '../../secrets/known-secrets.ts';
import { maskText } from '../../secrets/mask.ts';
import { groupBy, memoize } from '../../util/collections.ts';
import { decodeText } from '../../util/encoding.ts';
import { type SourceFile, toSourceFile, withMask } from './source-file.ts';

const MAX_SETTINGS_FILES = 20;

/** What to hide beyond what a file's own name and content give away. */
export interface Hidden {
  secrets: KnownSecrets;
  /** The other names of renamed credential files. */
  paths: Set<string>;
  /** The paths of the change's two sides, a line each. */
  allPaths(): string;
  /** Fills `secrets`. Nothing is read before it has. */
  learn(): Promise<void>;
}

const nothingHidden = (): Hidden => ({
  secrets: new KnownSecrets(),
  paths: new Set(),
  allPaths: () => '',
  learn: async () => {},
});

/** One pinned revision. All source that a prompt, tool or receipt holds is read here, and so is masked. */
export class Revision implements FileSet {
  private folders?: Set<string>;
  private byFolder?: Map<string, string[]>;
  private byName?: Map<string, string[]>;

  private constructor(
    private readonly objects: ObjectStore,
    readonly id: string,
    readonly entries: ReadonlyMap<string, Entry>,
    private readonly hidden: Hidden,
  ) {}

  static async open(objects: ObjectStore, id: string, hidden = nothingHidden()): Promise<Revision> {
    return new Revision(objects, id, await objects.entries(id), hidden);
  }

  readonly hasFile = (path: string): boolean => this.entries.has(path);

  readonly hasFolder = (path: string): boolean => {
    this.folders ??= new Set([...this.entries.keys()].flatMap(foldersAbove));
    return this.folders.has(path);
  };

  pathsNamed(name: string): string[] {
    this.byName ??= groupBy(this.entries.keys(), (path) => path.slice(path.lastIndexOf('/') + 1));
    return this.byName.get(name) ?? [];
  }

  /** The files that are directly in a folder. The root is `.`. */
  pathsIn(folder: string): string[] {
    this.byFolder ??= groupBy(this.entries.keys(), posix.dirname);
    return this.byFolder.get(folder) ?? [];
  }

  /** The file that an import names, where syntax alone says so. */
  resolve(specifier: string, importer: string): string | undefined {
    return this.importsOf(importer)(specifier);
  }

  private readonly importsOf = memoize((importer: string) =>
    memoize((specifier: string) => languageOf(importer)?.modules?.resolve(specifier, importer, this)),
  );

  isWithheld(path: string): boolean {
    return isCredentialFile(path) || this.hidden.paths.has(path);
  }

  /** Makes a file's secrets known, so that every later `read` masks them too. */
  async learnSecrets(path: string): Promise<void> {
    this.hidden.secrets.add((await this.load(path))?.secrets ?? [], this.hidden.allPaths);
  }

  /** The files, changed or not, in which a project usually keeps its secrets. */
  secretHolders(): string[] {
    return secretHoldersAmong([...this.entries.keys()]);
  }

  readonly maskKnown = async (text: string): Promise<string> => {
    await this.hidden.learn();
    return this.hidden.secrets.mask(text);
  };

  /** Masks text that is no file of this revision, by its own look and by the secrets that are known. */
  readonly mask = async (text: string): Promise<string> => maskText(await this.maskKnown(text));

  async maskingId(): Promise<string> {
    await this.hidden.learn();
    return this.hidden.secrets.id;
  }

  /** Masks the secrets that are known in a file from elsewhere. */
  async maskFile(file: SourceFile): Promise<SourceFile> {
    await this.hidden.learn();
    return withMask(file, (text) => this.hidden.secrets.mask(text));
  }

  /** A link is its target's name and is never followed. A submodule is its commit id. */
  readonly read = memoize(async (path: string): Promise<SourceFile | undefined> => {
    await this.hidden.learn();
    const file = await this.load(path);
    return file && withMask(file, (text) => this.hidden.secrets.mask(text));
  });

  readonly outline = memoize(async (path: string): Promise<Outline | undefined> => {
    const [language, file] = [languageOf(path), await this.read(path)];
    return language && file?.form === 'text' && isRegular(file) ? outlineOf(path, file.text) : undefined;
  });

  /** Not masked, so it is only for deciding whether a file is worth reading. Most that it is asked of are not. */
  async sketchImports(path: string) {
    const [entry, sketch] = [this.entries.get(path), languageOf(path)?.modules?.sketchImports];
    if (!entry || !sketch || !isRegular(entry) || this.isWithheld(path)) return [];
    return sketch(decodeText((await this.objects.blob(entry.id)).bytes));
  }

  private readonly load = memoize(async (path: string): Promise<SourceFile | undefined> => {
    const entry = this.entries.get(path);
    if (!entry) return undefined;
    const pointer = Buffer.from(`Subproject commit ${entry.id}\n`);
    const blob =
      entry.mode === MODES.submodule ? { size: pointer.length, bytes: pointer } : await this.objects.blob(entry.id);
    return toSourceFile(entry, blob, this.isWithheld(path));
  });
}

export function secretHoldersAmong(paths: string[]): string[] {
  const nearestFirst = (holders: string[]) => holders.sort((a, b) => a.split('/').length - b.split('/').length);
  return [
    ...paths.filter(isCredentialFile),
    ...nearestFirst(paths.filter(isSettingsFile)).slice(0, MAX_SETTINGS_FILES),
  ];
}

export const isRegular = ({ mode }: Entry): boolean => mode !== MODES.symlink && mode !== MODES.submodule;
