// Which files of a revision Git LFS stores.
import { attributesSet } from '../attributes.ts';
import type { ObjectStore } from '../objects.ts';
import { type Entry, MODES } from '../tree.ts';
import { MAX_POINTER_BYTES, type Pointer, parsePointer } from './lfs.ts';

const isPlainFile = ({ mode }: Entry): boolean => mode === MODES.file || mode === MODES.executable;

/** By path, the pointers among the files that the revision's attributes give to LFS. */
export async function lfsPointers(objects: ObjectStore, revision: string): Promise<Map<string, Pointer>> {
  const files = [...(await objects.entries(revision)).values()];
  const paths = files.map(({ path }) => path);
  const filtered = await attributesSet(objects, revision, ['filter'], paths, /^lfs$/);
  const tracked = files.filter(({ path }) => filtered.has(path));
  return pointersAmong(objects, tracked);
}

export async function pointersAmong(objects: ObjectStore, entries: Entry[]): Promise<Map<string, Pointer>> {
  const files = entries.filter(isPlainFile);
  const sizes = await objects.sizes(files.map(({ id }) => id));
  const pointers = files
    .filter((_, index) => (sizes[index] ?? 0) < MAX_POINTER_BYTES)
    .map(async ({ path, id }) => {
      const pointer = parsePointer((await objects.blob(id)).bytes);
      return pointer ? [[path, pointer] as const] : [];
    });
  return new Map((await Promise.all(pointers)).flat());
}

/** Those that `from` has with other content, or not at all. */
export async function changedLfsPointers(objects: ObjectStore, from: string, to: string) {
  const [before, after] = await Promise.all([objects.entries(from), objects.entries(to)]);
  const isChanged = (path: string) =>
    before.get(path)?.id !== after.get(path)?.id || before.get(path)?.mode !== after.get(path)?.mode;
  return new Map([...(await lfsPointers(objects, to))].filter(([path]) => isChanged(path)));
}
