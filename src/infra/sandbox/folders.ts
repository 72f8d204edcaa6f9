import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import { makeTemporary } from '../temporary/folders.ts';

// The system's own tools follow no link, and cope with any name and depth that untrusted code leaves behind.
export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin';
const OPTIONS = { env: { PATH: SYSTEM_PATH } };

export async function systemTool(program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, OPTIONS)).stdout;
  } catch (error) {
    throw new CannotRun(clip(oneLine(messageOf(error)), 500));
  }
}

export const isWithin = (file: string, folder: string): boolean => `${file}/`.startsWith(path.join(folder, '/'));

/** `to` must not exist. Links are copied as links. */
export const copyFolder = (from: string, to: string): Promise<unknown> => systemTool('cp', '-a', from, to);

export function removeFolder(folder: string): void {
  if (spawnSync('rm', ['-rf', folder], OPTIONS).status === 0) return;
  // Go's module cache, for one, is made of read-only folders.
  spawnSync('chmod', ['-R', 'u+rwX', folder], OPTIONS);
  spawnSync('rm', ['-rf', folder], OPTIONS);
}

const live = new Set<WorkArea>();
process.on('exit', () => {
  for (const area of live) area.remove();
});

/** A private folder for untrusted files that goes, at the latest, when the process exits. */
export class WorkArea {
  readonly path: string;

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

  remove(): void {
    removeFolder(this.path);
    live.delete(this);
  }
}
