import fs from 'node:fs';
import { foldersAbove } from '../domain/paths.ts';
import { MODES } from '../infra/git/tree.ts';
import { onDisk, type RawEntry } from '../infra/git/worktree/checkout.ts';
import { memoize } from '../util/collections.ts';
import { attempt } from '../util/errors.ts';

const statOf = (file: Buffer) => attempt(() => fs.lstatSync(file, { bigint: true }));

/** Reading a file moves its access time. Putting that back moves its change time, which no user can set. */
function stampOf(file: Buffer): string | undefined {
  const stat = statOf(file);
  return stat && `${stat.ino} ${stat.atimeNs} ${stat.ctimeNs}`;
}

/** Linux records a read only where the last one is old. */
const markUnread = (file: fs.PathLike) => fs.utimesSync(file, 0, new Date());

/** False under `noatime`, and where a file can be cloned without being read. `trial` is a free name on that disk. */
function recordsReads(trial: string): boolean {
  fs.writeFileSync(trial, 'trial');
  markUnread(trial);
  fs.copyFileSync(trial, `${trial}-copy`, fs.constants.COPYFILE_FICLONE);
  return fs.statSync(trial).atimeMs > 0;
}

/** Returns the way to ask which entries a command has since read, changed or moved. In doubt that is all of them. */
export function trackInputs(folder: string, entries: readonly RawEntry[], trial: string): () => RawEntry[] {
  if (!recordsReads(trial)) return () => [...entries];
  const stamps = new Map<string, string | undefined>();
  for (const { path, mode } of entries) {
    if (mode !== MODES.file && mode !== MODES.executable) continue;
    markUnread(onDisk(folder, path));
    stamps.set(path, stampOf(onDisk(folder, path)));
  }
  return () => {
    // A file that is no input gets replaced in a later copy, which must not happen through a link.
    const isPlainFolder = memoize((path: string) => {
      const stat = statOf(onDisk(folder, path));
      return stat?.isDirectory() && (stat.mode & 0o700n) === 0o700n;
    });
    const isUntouched = (path: string) =>
      stamps.get(path) && foldersAbove(path).every(isPlainFolder) && stamps.get(path) === stampOf(onDisk(folder, path));
    return entries.filter(({ path }) => !isUntouched(path));
  };
}
