import fs from 'node:fs';
import path from 'node:path';
import { lock, type Release } from '../../infra/store/lock.ts';
import { copyToPostgres, type MoveRequest } from '../../infra/store/move.ts';
import { cloneStoreFile, dataDirIn, serverStoreFiles, sharedStoreIn } from '../../infra/store/places.ts';
import { ServerStore } from '../../infra/store/server/server.ts';
import { registerClone } from '../../infra/store/shared.ts';
import { lockFile } from '../../tasks/workspace.ts';
import { CannotRun } from '../../util/errors.ts';
import type { MoveStoreOptions } from '../options.ts';
import { repositoryOf } from '../repository.ts';
import type { MovedStore } from '../results.ts';

interface StoreToMove extends Pick<MoveRequest, 'file' | 'keyIn'> {
  /** Whoever holds one would go on writing to the file, and those records would stay behind. */
  locks: string[];
  user: string;
}

export async function moveStore(options: MoveStoreOptions): Promise<MovedStore> {
  const { url, name } = sharedStoreIn(process.env);
  if (!url) throw new CannotRun('set COUNTERPROOF_DATABASE_URL to the PostgreSQL database that the store moves to');
  const { file, keyIn, locks, user } = options.server ? serverSource() : await cloneSource(options, name);
  if (!fs.existsSync(file)) {
    const hint = options.server ? 'is COUNTERPROOF_DATA_DIR set as for serve?' : "for a server's, add --server";
    throw new CannotRun(`there is no store at ${file}: ${hint}`);
  }
  const releases: Release[] = [];
  try {
    for (const one of locks) {
      const release = await lock(one, 1000);
      if (!release) throw new CannotRun(`${user} is using ${file}: stop it first`);
      releases.push(release);
    }
    return { from: file, rows: await copyToPostgres({ file, url, keyIn, signal: options.signal }) };
  } finally {
    for (const release of releases) release();
  }
}

function serverSource(): StoreToMove {
  const files = serverStoreFiles(dataDirIn(process.env));
  return { file: files.database, locks: [files.lock], user: 'a server' };
}

async function cloneSource(options: MoveStoreOptions, name?: string): Promise<StoreToMove> {
  const repository = await repositoryOf(options);
  const folder = lockFile(repository, '');
  return {
    file: cloneStoreFile(repository.commonDir),
    keyIn: (target) => registerClone(new ServerStore(target), repository.commonDir, name),
    locks: fs.existsSync(folder) ? fs.readdirSync(folder).map((one) => path.join(folder, one)) : [],
    user: 'a task',
  };
}
