// Files that the caller names. As with git, a relative path starts at the folder that it works in.

import fs from 'node:fs';
import path from 'node:path';
import { CannotRun, messageOf } from '../util/errors.ts';
import type { CommonOptions } from './options.ts';

export const resolveNamed = ({ cwd = '.' }: CommonOptions, name: string): string => path.resolve(cwd, name);

export function readNamed(options: CommonOptions, name: string): Buffer {
  try {
    return fs.readFileSync(resolveNamed(options, name));
  } catch (error) {
    throw new CannotRun(`cannot read ${name}: ${messageOf(error)}`);
  }
}

/** By way of a second file, so that an interrupted write loses nothing. */
export function writeWhole(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    const existing = fs.lstatSync(file, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) throw new Error('it is not a regular file');
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(draft, text, { flag: 'wx', mode: existing?.mode });
    fs.renameSync(draft, file);
  } catch (error) {
    throw new CannotRun(`cannot write ${file}: ${messageOf(error)}`);
  }
}
