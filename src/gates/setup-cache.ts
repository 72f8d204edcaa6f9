import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { RawEntry } from '../infra/git/worktree/checkout.ts';
import { copyFolder, removeFolder, WorkArea } from '../infra/sandbox/folders.ts';
import { digest } from '../util/digest.ts';
import { attempt } from '../util/errors.ts';
import { shareFiles } from './share-files.ts';

/** The code, and the home folder in which package managers keep their downloads. */
export interface Copy {
  folder: string;
  home: string;
}

const MAX_KEPT = 4;
const DAY_MS = 86_400_000;
const MAX_UNUSED_MS = 14 * DAY_MS;
/** Longer than any run may take. */
const ABANDONED_AFTER_MS = 2 * DAY_MS;
/** Has a folder for each run that uses the setup. Eviction starts by removing it, which fails unless it is empty. */
const LEASES = 'leases';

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

/** A finished setup, to be read and never written. */
export interface SetupSource extends Copy {
  /** Files that the setup never looked at, and that are different now. */
  outdated: RawEntry[];
  /** An empty folder on the cache's disk, which keeps the setup from being evicted. Missing outside the cache. */
  lease?: WorkArea;
}

export interface CachedSetup {
  source: SetupSource;
  /** Where it is false, only the downloads in `home` are of use. */
  hasSameLayout: boolean;
  refusal?: string;
}

const layoutOf = (entries: readonly RawEntry[]) => digest(entries.map(({ path, mode }) => `${mode} ${path}`).sort());
const pairs = (entries: readonly RawEntry[]) => entries.map(({ path, id }): [string, string] => [path, id]);

/**
 * Finished setups. One serves another commit only if that has the same version of every file that it read, so code
 * from one change never shapes the result of another. No sandbox can write here: each gets an overlay or a copy.
 */
export class SetupCache {
  constructor(
    readonly root: string,
    private readonly key: string,
    private readonly entries: readonly RawEntry[],
  ) {}

  /** It stays for as long as `area` does. */
  find(area: WorkArea): CachedSetup | undefined {
    const ids = new Map(pairs(this.entries));
    const layout = layoutOf(this.entries);
    const usable = this.stored().flatMap((place) => {
      const found = attempt(() => record.parse(JSON.parse(fs.readFileSync(path.join(place, 'record.json'), 'utf8'))));
      const isOpen = fs.existsSync(path.join(place, LEASES));
      return isOpen && found?.key === this.key && found.inputs.every(([name, id]) => ids.get(name) === id)
        ? { place, ...found }
        : [];
    });
    const best = usable.find((found) => found.layout === layout) ?? usable[0];
    if (!best) return undefined;
    const lease = area.annex(path.join(best.place, LEASES));
    fs.utimesSync(best.place, new Date(), new Date());
    const others = new Map(best.others);
    const outdated = this.entries.filter(({ path, id }) => others.has(path) && others.get(path) !== id);
    return {
      source: { ...copyAt(best.place), outdated, lease },
      hasSameLayout: best.layout === layout,
      refusal: best.refusal,
    };
  }

  /** Takes the folders of `built`, unless it throws. The result stays for as long as `area` does. */
  async save(built: Copy, inputs: readonly RawEntry[], area: WorkArea, refusal?: string): Promise<SetupSource> {
    fs.mkdirSync(this.root, { recursive: true, mode: 0o700 });
    const draft = new WorkArea(this.root);
    let place = draft.path;
    try {
      for (const part of PARTS) await moveOrCopy(built[part], copyAt(place)[part]);
      await shareFiles(
        place,
        this.stored().filter((other) => fs.existsSync(path.join(other, LEASES))),
      );
      const read = new Set(inputs);
      const identity = { key: this.key, layout: layoutOf(this.entries), inputs: pairs(inputs) };
      const others = pairs(this.entries.filter((entry) => !read.has(entry)));
      fs.writeFileSync(draft.file('record.json'), JSON.stringify({ ...identity, others, refusal }));
      draft.folder(LEASES);
      const published = path.join(this.root, `setup-${path.basename(draft.path)}`);
      fs.renameSync(place, published);
      place = published;
      return { ...copyAt(place), outdated: [], lease: area.annex(path.join(place, LEASES)) };
    } catch (error) {
      fs.rmSync(path.join(place, 'record.json'), { force: true });
      for (const part of PARTS) if (!fs.existsSync(built[part])) fs.renameSync(copyAt(place)[part], built[part]);
      throw error;
    } finally {
      draft.remove();
    }
  }

  /** Removes the setups that are old or too many, but none that a run is using. */
  evict(): void {
    for (const [index, place] of this.stored().entries())
      if ((index >= MAX_KEPT || ageOf(place) > MAX_UNUSED_MS) && closeLeases(place)) {
        // First, so that a kill leaves no half of a setup that could be found.
        fs.rmSync(path.join(place, 'record.json'), { force: true });
        removeFolder(place);
      }
    for (const draft of this.named('counterproof-')) if (ageOf(draft) > ABANDONED_AFTER_MS) removeFolder(draft);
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

const PARTS = ['folder', 'home'] as const;
export const copyAt = (place: string): Copy => ({ folder: path.join(place, 'work'), home: path.join(place, 'home') });
const usedAt = (place: string) => fs.statSync(place, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
const moveOrCopy = (from: string, to: string) => fs.promises.rename(from, to).catch(() => copyFolder(from, to));
const ageOf = (place: string) => Date.now() - usedAt(place);

/** False while a run holds one. */
function closeLeases(place: string): boolean {
  const leases = path.join(place, LEASES);
  try {
    // A new area clears away those of processes that were killed.
    new WorkArea(leases).remove();
    for (const lease of fs.readdirSync(leases).map((name) => path.join(leases, name)))
      if (ageOf(lease) > ABANDONED_AFTER_MS) removeFolder(lease);
    fs.rmdirSync(leases);
    return true;
  } catch {
    return !fs.existsSync(leases);
  }
}
