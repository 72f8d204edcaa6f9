import fs from 'node:fs';
import pLimit from 'p-limit';
import { foldersAbove } from '../../../domain/paths.ts';
import { CannotRun, messageOf } from '../../../util/errors.ts';
import { showPath } from '../../../util/text.ts';
import type { ObjectStore } from '../objects.ts';
import { decodePath, type Entry, MODES } from '../tree.ts';
import { copyContent, LfsStore, mayExpand } from './lfs.ts';
import { lfsPointers } from './lfs-files.ts';

/** Its `path` is the name's bytes read as Latin-1, so that a name which is not UTF-8 reaches the disk unchanged. */
export interface RawEntry extends Entry {
  /** The file with its content in Git LFS's store. `id` then names that content, and not the pointer. */
  stored?: string;
}

export interface Overlay {
  revision: string;
  /** Files or folders that are taken from `revision`, and removed where it lacks them. */
  paths: string[];
}

// Git writes no such name, but a tree can be made by hand. macOS ignores case and some invisible characters.
const isUnsafeName = (name: string) => /^(\.{0,2}|\.git)$/i.test(name.replace(/\p{Cf}/gu, ''));

export const onDisk = (folder: string, rawPath: string): Buffer =>
  Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(rawPath, 'latin1')]);

/** What a clean copy of the revision holds. */
export async function listCopy(objects: ObjectStore, revision: string, overlay?: Overlay): Promise<RawEntry[]> {
  const entries = await listTree(objects, revision);
  if (!overlay) return entries;
  const paths = new Set(overlay.paths);
  const isOverlaid = ({ path }: RawEntry) => [path, ...foldersAbove(path)].some((name) => paths.has(decodePath(name)));
  const taken = (await listTree(objects, overlay.revision)).filter(isOverlaid);
  // A file or a link gives way where the overlay needs a folder.
  const needed = new Set(taken.flatMap(({ path }) => foldersAbove(path)));
  return [...entries.filter((entry) => !isOverlaid(entry) && !needed.has(entry.path)), ...taken];
}

async function listTree(objects: ObjectStore, revision: string): Promise<RawEntry[]> {
  const [entries, store] = await Promise.all([listBlobs(objects, revision), LfsStore.of(objects.repository)]);
  const pointers = store.exists ? await lfsPointers(objects, revision) : undefined;
  for (const entry of pointers ? entries : []) {
    const pointer = pointers?.get(decodePath(entry.path));
    const stored = pointer && mayExpand(entry.path) && (await store.find(pointer));
    if (stored) Object.assign(entry, { id: `lfs:${pointer.oid}`, stored });
  }
  return entries;
}

async function listBlobs(objects: ObjectStore, revision: string): Promise<RawEntry[]> {
  const listing = await objects.withEmptyIndex().bytes(['ls-tree', '-r', '-z', '--end-of-options', revision]);
  return [...listing.toString('latin1').matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)].map(
    ([, mode = '', id = '', path = '']) => {
      if (!decodePath(path).split('/').some(isUnsafeName)) return { path, mode, id };
      throw new CannotRun(`${revision} holds a path that is not safe to write: ${showPath(decodePath(path))}`);
    },
  );
}

/**
 * Writes each file as git or LFS stores it, and runs no hook or filter. `folder` must hold no link on the way
 * to an entry. Links are made last and nothing is overwritten, so no write can pass through one.
 */
export async function writeCopy(objects: ObjectStore, entries: readonly RawEntry[], folder: string): Promise<void> {
  const folders = entries.map(({ path, mode }) => (mode === MODES.submodule ? path : (foldersAbove(path)[0] ?? '.')));
  for (const path of new Set(folders)) writing(path, () => fs.mkdirSync(onDisk(folder, path), { recursive: true }));

  const write = async ({ path, mode, id, stored }: RawEntry) => {
    const options = { flag: 'wx', mode: mode === MODES.executable ? 0o755 : 0o644 };
    const file = onDisk(folder, path);
    if (stored) return writing(path, () => copyContent(stored, file, options.mode));
    const bytes = await wholeBlob(objects, id);
    writing(path, () =>
      mode === MODES.symlink ? fs.symlinkSync(bytes, file) : fs.writeFileSync(file, bytes, options),
    );
  };
  const limit = pLimit(32);
  for (const modes of [[MODES.file, MODES.executable], [MODES.symlink]] as string[][]) {
    const batch = entries.filter(({ mode }) => modes.includes(mode));
    // The caller removes the folder after a failure, so no write may still be under way.
    const results = await Promise.allSettled(batch.map((entry) => limit(write, entry)));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }
}

async function wholeBlob(objects: ObjectStore, id: string): Promise<Buffer> {
  const { size, bytes } = await objects.blob(id);
  return bytes.length === size ? bytes : objects.withEmptyIndex().bytes(['cat-file', 'blob', id]);
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new CannotRun(`cannot write ${showPath(decodePath(path))} to a clean copy: ${messageOf(error)}`);
  }
}
