// Stores equal files once, as hard links. That is safe because nothing ever writes to a cached setup.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { onDisk } from '../infra/git/worktree/checkout.ts';
import { MB } from '../infra/sandbox/limits.ts';
import { attempt } from '../util/errors.ts';

const MAX_SHARED_BYTES = 512 * MB;
const FILES_PER_TURN = 100;
/** Package managers link these files themselves, so tools expect it. Elsewhere `cp a b` would refuse two equal files. */
const PACKAGES = /^home\/|\/(node_modules|site-packages)\//;

/** Another setup may be evicted at any time. */
const statOf = (file: Buffer) => attempt(() => fs.lstatSync(file));

/**
 * Links each file under `root` to an equal one: at the same path under one of `others`, or among its own packages.
 * Paths are bytes read as Latin-1, and no symbolic link is followed.
 */
export async function shareFiles(root: string, others: string[]): Promise<void> {
  // Beside each file, since a rename between folders waits for every other on the disk.
  const spareName = Buffer.from(randomUUID());
  const spareFor = (file: Buffer) => Buffer.concat([file.subarray(0, file.lastIndexOf('/') + 1), spareName]);
  const byContent = new Map<string, Buffer>();
  let visited = 0;

  const linked = (original: Buffer, file: Buffer) => {
    const spare = spareFor(file);
    try {
      fs.linkSync(original, spare);
    } catch {
      // It was evicted, or has as many links as the disk allows.
      return false;
    }
    fs.renameSync(spare, file);
    return true;
  };

  const share = (path: string, stat: fs.Stats, twins: string[]) => {
    const file = onDisk(root, path);
    const bytes = fs.readFileSync(file);
    const isEqual = (twin: Buffer) => {
      const found = statOf(twin);
      const isAlike = found?.mode === stat.mode && found.uid === stat.uid && found.size === stat.size;
      return isAlike && fs.readFileSync(twin).equals(bytes);
    };
    const twin = twins.map((other) => onDisk(other, path)).find(isEqual);
    if (twin && linked(twin, file)) return true;
    if (!PACKAGES.test(path)) return false;
    const key = `${stat.mode} ${createHash('sha256').update(bytes).digest('base64')}`;
    const first = byContent.get(key);
    // Renaming a link over the same file would leave both names.
    if (first && (statOf(first)?.ino === stat.ino || linked(first, file))) return true;
    byContent.set(key, file);
    return false;
  };

  // For a user other than root, a setup can set the attributes that steer an overlay. A copy has none to pass on.
  const dropAttributes = (file: Buffer, stat: fs.Stats) => {
    const spare = spareFor(file);
    fs.copyFileSync(file, spare, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(spare, stat.atimeMs / 1000, stat.mtimeMs / 1000);
    // ext4 writes a file out at once if it is renamed over another.
    fs.unlinkSync(file);
    fs.renameSync(spare, file);
  };

  const visit = async (folder: string, mode: number, above: string[]) => {
    const twins = above.filter((other) => statOf(onDisk(other, folder))?.isDirectory());
    // Go's module cache is made of read-only folders.
    const isLocked = (mode & 0o700) !== 0o700;
    if (isLocked) fs.chmodSync(onDisk(root, folder), mode | 0o700);
    const names = fs.readdirSync(onDisk(root, folder), 'latin1');
    const hasBytecode = names.includes('__pycache__');
    for (const name of names) {
      if (++visited % FILES_PER_TURN === 0) await breathe();
      const path = `${folder}/${name}`;
      const stat = fs.lstatSync(onDisk(root, path));
      if (stat.isDirectory()) await visit(path, stat.mode, twins);
      if (!stat.isFile() || stat.size === 0 || stat.size > MAX_SHARED_BYTES) continue;
      // Python's bytecode holds the time of its source, which a link would change.
      const isShared = !(hasBytecode && name.endsWith('.py')) && share(path, stat, twins);
      if (!isShared && process.getuid?.() !== 0) dropAttributes(onDisk(root, path), stat);
    }
    if (isLocked) fs.chmodSync(onDisk(root, folder), mode);
  };
  for (const folder of fs.readdirSync(root)) await visit(folder, fs.lstatSync(onDisk(root, folder)).mode, others);
}
