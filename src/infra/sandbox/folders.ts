import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import { makeTemporary } from '../temporary/folders.ts';

// The system's own tools follow no link, and cope with any name and depth that untrusted code leaves behind.
const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin';
const OPTIONS = { env: { PATH: SYSTEM_PATH } };

export async function systemTool(program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, OPTIONS)).stdout;
  } catch (error) {
    throw new CannotRun(clip(oneLine(messageOf(error)), 500));
  }
}

export function locate(program: string, source: string, searchPath = SYSTEM_PATH): string {
  const folders = searchPath.split(':').filter((folder) => path.isAbsolute(folder));
  const found = folders.map((folder) => path.join(folder, program)).find((file) => fs.existsSync(file));
  if (!found) throw new CannotRun(`${program} was not found: install the ${source} package`);
  return found;
}

export const isWithin = (file: string, folder: string): boolean => `${file}/`.startsWith(path.join(folder, '/'));

/** `to` must not exist. Symbolic links are copied as links, and each hard link becomes a file of its own. */
export const copyFolder = (from: string, to: string): Promise<unknown> => systemTool('cp', '-RPp', from, to);

export const giveTo = (owner: string, folders: string[]): Promise<unknown> =>
  systemTool('chown', '-hRP', owner, ...folders);

export function removeFolder(folder: string): void {
  const remove = () => spawnSync('rm', ['-rf', folder], OPTIONS).status === 0;
  if (remove()) return;
  // Go's module cache, for one, is made of read-only folders. Files come last, since they may have links elsewhere.
  spawnSync('find', [folder, '-type', 'd', '-exec', 'chmod', 'u+rwx', '{}', '+'], OPTIONS);
  if (remove()) return;
  spawnSync('chmod', ['-R', 'u+rwX', folder], OPTIONS);
  remove();
}

const live = new Set<WorkArea>();
process.on('exit', () => {
  for (const area of live) area.remove();
});

/** A private folder for untrusted files that goes, at the latest, when the process exits. */
export class WorkArea {
  readonly path: string;
  private readonly annexes: WorkArea[] = [];

  constructor(parent = os.tmpdir()) {
    this.path = fs.realpathSync(makeTemporary(parent, 'work', removeFolder));
    live.add(this);
  }

  file(name: string): string {
    return path.join(this.path, name);
  }

  folder(name: string): string {
    fs.mkdirSync(this.file(name), { recursive: true });
    return this.file(name);
  }

  /** An area in another folder, which goes when this one does. */
  annex(parent: string): WorkArea {
    const annex = new WorkArea(parent);
    this.annexes.push(annex);
    return annex;
  }

  remove(): void {
    for (const annex of this.annexes.splice(0)) annex.remove();
    removeFolder(this.path);
    live.delete(this);
  }
}
