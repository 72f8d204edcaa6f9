// A process that is killed cannot remove its temporary folders. Their names say whose they are, so the next one does.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { digest } from '../../util/digest.ts';

const PID_NAMESPACE = '/proc/self/ns/pid';

/** A process id means something only on one machine and in one container. */
const place = digest(os.hostname(), fs.existsSync(PID_NAMESPACE) && fs.statSync(PID_NAMESPACE).ino).slice(0, 8);
const swept = new Set<string>();

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Makes a private folder in `parent`, having first given `remove` those of its kind that their process left behind. */
export function makeTemporary(parent: string, kind: string, remove: (folder: string) => void): string {
  const prefix = `counterproof-${kind}-${place}-`;
  const start = path.join(parent, prefix);
  if (!swept.has(start)) {
    swept.add(start);
    try {
      for (const name of fs.readdirSync(parent).filter((one) => one.startsWith(prefix))) {
        const stat = fs.lstatSync(path.join(parent, name), { throwIfNoEntry: false });
        const isOurs = stat?.isDirectory() && stat.uid === (process.getuid?.() ?? stat.uid);
        if (isOurs && hasEnded(Number.parseInt(name.slice(prefix.length), 10))) remove(path.join(parent, name));
      }
    } catch {
      // What cannot be tidied is no reason to stop.
    }
  }
  return fs.mkdtempSync(`${start}${process.pid}-`);
}
