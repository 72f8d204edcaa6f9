import type { IOType } from 'node:child_process';
import fs from 'node:fs';
import { devNull } from 'node:os';
import { once } from '../../util/collections.ts';

const nothing = once(() => fs.openSync(devNull, 'r'));

/**
 * Node passes on a descriptor above 15 that it inherited itself, such as an open file or socket of a CI runner, and
 * bubblewrap does too. This puts /dev/null in the place of every one that is open.
 */
export function withoutInherited(stdio: (IOType | number)[]): (IOType | number)[] {
  const blank = nothing();
  const open = new Set(
    fs
      .readdirSync(process.platform === 'linux' ? '/proc/self/fd' : '/dev/fd')
      .map(Number)
      .filter(survivesExec),
  );
  const length = Math.max(stdio.length - 1, ...open) + 1;
  return Array.from({ length }, (_, number) => stdio[number] ?? (open.has(number) ? blank : 'ignore'));
}

const CLOSE_ON_EXEC = 0o2000000;

function survivesExec(descriptor: number): boolean {
  try {
    fs.fstatSync(descriptor);
    if (process.platform !== 'linux') return true;
    const flags = /^flags:\s+(\d+)/m.exec(fs.readFileSync(`/proc/self/fdinfo/${descriptor}`, 'latin1'))?.[1] ?? '0';
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    // The listing's own, which is closed by now.
    return false;
  }
}
