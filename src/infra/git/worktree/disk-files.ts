// Files that untrusted code may have arranged, so no link is followed. Paths are raw, as Latin-1.
import fs from 'node:fs';
import { posix } from 'node:path';
import { foldersAbove } from '../../../domain/paths.ts';
import { digest } from '../../../util/digest.ts';
import { onDisk } from './checkout.ts';

const OWNER_ACCESS = 0o700;

const statOf = (root: string, name: string) => fs.lstatSync(onDisk(root, name), { throwIfNoEntry: false });

/** Files and links. A `.git` folder counts as one file, since a part of it is of no use. */
export function* filesIn(root: string, folder = '.'): Generator<string> {
  const stat = statOf(root, folder);
  if (!stat?.isDirectory()) return;
  // Go's module cache, for one, is made of folders out of which nothing could be moved.
  if ((stat.mode & OWNER_ACCESS) !== OWNER_ACCESS) fs.chmodSync(onDisk(root, folder), stat.mode | OWNER_ACCESS);
  for (const entry of fs.readdirSync(onDisk(root, folder), { withFileTypes: true, encoding: 'latin1' })) {
    const name = posix.join(folder, entry.name);
    if (entry.isDirectory() && entry.name !== '.git') yield* filesIn(root, name);
    else if (entry.isDirectory() || entry.isFile() || entry.isSymbolicLink()) yield name;
  }
}

/** Changes when the file is written. The ctime would also change when the sandbox borrows the folder. */
export function stampOf(root: string, name: string): string {
  const stat = statOf(root, name);
  if (!stat?.isDirectory()) return `${stat?.size} ${stat?.mtimeMs}`;
  return digest([...filesIn(root, name)].sort().map((file) => [file, stampOf(root, file)]));
}

/** False, with nothing changed, where the place is taken or the way to it leads through anything but folders. */
export function moveIfFree(from: Buffer, root: string, name: string): boolean {
  const isBlocked = (folder: string) => statOf(root, folder)?.isDirectory() === false;
  if (foldersAbove(name).reverse().some(isBlocked) || statOf(root, name)) return false;
  fs.mkdirSync(onDisk(root, posix.dirname(name)), { recursive: true });
  fs.renameSync(from, onDisk(root, name));
  return true;
}
