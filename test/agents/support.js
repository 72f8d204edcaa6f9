import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratch } from '../support/repo.js';

export const here = (name) => fileURLToPath(new URL(name, import.meta.url));
export const COMMAND = here('../../dist/counterproof.js');

const TOOLS =
  'git sh bash env cat sleep touch nice mkfifo bwrap prlimit setpriv ps ls chmod chown rm cp id uname which'.split(' ');

/** A folder for PATH in which no agent of the machine's can be found. */
export function barePath() {
  const bin = scratch();
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const tool of TOOLS) {
    const found = process.env.PATH.split(':')
      .map((folder) => path.resolve(folder, tool))
      .find(fs.existsSync);
    if (found) fs.symlinkSync(fs.realpathSync(found), path.join(bin, tool));
  }
  return bin;
}

export function writeAll(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}
