import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { makeTemporary } from '../temporary/folders.ts';

const removeTree = (folder: string) => fs.rmSync(folder, { recursive: true, force: true });

const live = new Set<ScratchFolder>();
process.on('exit', () => {
  for (const folder of live) folder.remove();
});

/** A private temporary folder that goes, at the latest, when the process exits. */
export class ScratchFolder {
  readonly path = makeTemporary(os.tmpdir(), 'git', removeTree);

  constructor() {
    live.add(this);
  }

  file(name: string): string {
    return path.join(this.path, name);
  }

  remove(): void {
    removeTree(this.path);
    live.delete(this);
  }
}
