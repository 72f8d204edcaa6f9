// Node cannot lock a file, but SQLite can. The system lets go when the process dies, so no lock is ever stale.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type Libsql from 'libsql';
import { messageOf } from '../../util/errors.ts';

const Database: typeof Libsql = createRequire(import.meta.url)('libsql');
const RETRY_MS = 50;

export type Release = () => void;

function tryLock(file: string): Release | undefined {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const database = new Database(file);
  try {
    database.exec('pragma busy_timeout = 0; pragma journal_mode = memory; begin exclusive');
  } catch (error) {
    database.close();
    if (/locked|busy/i.test(messageOf(error))) return undefined;
    throw error;
  }
  return () => {
    database.exec('rollback');
    database.close();
  };
}

/** `undefined` where another still holds it after `waitMs`. */
export async function lock(file: string, waitMs: number): Promise<Release | undefined> {
  const deadline = performance.now() + waitMs;
  for (;;) {
    const release = tryLock(file);
    if (release || performance.now() >= deadline) return release;
    await sleep(RETRY_MS * (0.5 + Math.random()));
  }
}

export function isLocked(file: string): boolean {
  const release = tryLock(file);
  release?.();
  return !release;
}
