import fs from 'node:fs';
import { onDisk } from './checkout.ts';
import { filesIn, moveIfFree } from './disk-files.ts';

/** The folder that takes what would otherwise go with a worktree. Paths are raw, as Latin-1. */
export class KeptFiles {
  constructor(readonly path: string) {}

  /**
   * Moves a file or folder to `1/NAME`, or to the next number where that is taken, and gives its new place. `.git`
   * becomes `_git`, so that a person's git runs nothing that untrusted code has configured.
   */
  take(root: string, name: string): Buffer {
    const inert = name.replace(/(?<=^|\/)\.git$/, '_git');
    fs.mkdirSync(this.path, { recursive: true, mode: 0o700 });
    let version = 1;
    while (!moveIfFree(onDisk(root, name), this.path, `${version}/${inert}`)) version++;
    return onDisk(this.path, `${version}/${inert}`);
  }

  first(limit: number): string[] {
    const names: string[] = [];
    for (const name of filesIn(this.path)) if (names.push(name) === limit) break;
    return names;
  }
}
