import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { RawEntry } from '../infra/git/checkout.ts';
import { copyFolder, removeFolder, WorkArea } from '../infra/sandbox/folders.ts';
import { digest } from '../util/digest.ts';

/** The code, and the home folder in which package managers keep their downloads. */
export interface Copy {
  folder: string;
  home: string;
}

const MAX_KEPT = 4;
const ABANDONED_AFTER_MS = 86_400_000;

const blobs = z.array(z.tuple([z.string(), z.string()]));
const record = z.object({
  /** Of the command, the lock files and the machine. */
  key: z.string(),
  /** Of every path and mode, since a script can see which files exist without reading one. */
  layout: z.string(),
  /** The files that the setup read or changed, and the others. */
  inputs: blobs,
  others: blobs,
  refusal: z.string().optional(),
});

export interface CachedSetup extends Copy {
  /** Where it is false, only the downloads in `home` are of use. */
  hasSameLayout: boolean;
  /** Files that the setup never looked at, and that are different now. */
  outdated: RawEntry[];
  refusal?: string;
}

const layoutOf = (entries: readonly RawEntry[]) => digest(entries.map(({ path, mode }) => `${mode} ${path}`).sort());
const pairs = (entries: readonly RawEntry[]) => entries.map(({ path, id }): [string, string] => [path, id]);

/**
 * Finished setups. One serves another commit only if that has the same version of every file that it read, so code
 * from one change never shapes the result of another. No sandbox sees this folder: each gets a copy.
 */
export class SetupCache {
  constructor(
    private readonly root: string,
    private readonly key: string,
    private readonly entries: readonly RawEntry[],
  ) {}

  find(): CachedSetup | undefined {
    const ids = new Map(pairs(this.entries));
    const layout = layoutOf(this.entries);
    const usable = this.stored().flatMap((place) => {
      const found = readRecord(place);
      return found?.key === this.key && found.inputs.every(([name, id]) => ids.get(name) === id)
        ? { place, ...found }
        : [];
    });
    const best = usable.find((found) => found.layout === layout) ?? usable[0];
    if (!best) return undefined;
    fs.utimesSync(best.place, new Date(), new Date());
    const others = new Map(best.others);
    return {
      ...copyAt(best.place),
      refusal: best.refusal,
      hasSameLayout: best.layout === layout,
      outdated: this.entries.filter(({ path, id }) => others.has(path) && others.get(path) !== id),
    };
  }

  async save(copy: Copy, inputs: readonly RawEntry[], refusal?: string): Promise<void> {
    fs.mkdirSync(this.root, { recursive: true, mode: 0o700 });
    const draft = new WorkArea(this.root);
    try {
      await copyFolder(copy.folder, copyAt(draft.path).folder);
      await copyFolder(copy.home, copyAt(draft.path).home);
      const read = new Set(inputs);
      const identity = { key: this.key, layout: layoutOf(this.entries), inputs: pairs(inputs) };
      const others = pairs(this.entries.filter((entry) => !read.has(entry)));
      fs.writeFileSync(draft.file('record.json'), JSON.stringify({ ...identity, others, refusal }));
      // The random part keeps a reader from ever mixing an evicted setup with its successor.
      fs.renameSync(draft.path, path.join(this.root, `setup-${path.basename(draft.path)}`));
    } finally {
      draft.remove();
    }
    this.evict();
  }

  /** Moves it away first, so that a reader can tell afterwards that its copy may be partial. */
  private discard(place: string): void {
    const bin = new WorkArea(this.root);
    try {
      fs.renameSync(place, bin.file('old'));
    } finally {
      bin.remove();
    }
  }

  private evict(): void {
    for (const place of this.stored().slice(MAX_KEPT)) this.discard(place);
    for (const draft of this.named('counterproof-'))
      if (Date.now() - usedAt(draft) > ABANDONED_AFTER_MS) removeFolder(draft);
  }

  /** The last used comes first. */
  private stored(): string[] {
    return this.named('setup-').sort((a, b) => usedAt(b) - usedAt(a));
  }

  private named(prefix: string): string[] {
    const names = fs.existsSync(this.root) ? fs.readdirSync(this.root) : [];
    return names.filter((name) => name.startsWith(prefix)).map((name) => path.join(this.root, name));
  }
}

const copyAt = (place: string): Copy => ({ folder: path.join(place, 'work'), home: path.join(place, 'home') });
const usedAt = (place: string) => fs.statSync(place, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();

function readRecord(place: string): z.infer<typeof record> | undefined {
  try {
    return record.parse(JSON.parse(fs.readFileSync(path.join(place, 'record.json'), 'utf8')));
  } catch {
    return undefined;
  }
}
