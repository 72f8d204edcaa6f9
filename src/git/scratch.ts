import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const live = new Set<ScratchFolder>();
process.on('exit', () => {
  for (const folder of live) folder.remove();
});

/** A private temporary folder that goes, at the latest, when the process exits. */
export class ScratchFolder {
  readonly path = fs.mkdtempSync(path.join(os.tmpdir(), 'counterproof-'));

  constructor() {
    live.add(this);
  }

  file(name: string): string {
    return path.join(this.path, name);
  }

  remove(): void {
    fs.rmSync(this.path, { recursive: true, force: true });
    live.delete(this);
  }
}
