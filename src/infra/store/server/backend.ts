// A server's store and queue: PostgreSQL and pg-boss, or else SQLite and this process's memory.
import fs from 'node:fs';
import { sql } from 'kysely';
import { CannotRun, messageOf } from '../../../util/errors.ts';
import { lock } from '../lock.ts';
import { serverStoreFiles } from '../places.ts';
import { openSqlite } from '../sqlite.ts';
import { memoryQueue, type Queue } from './queue.ts';
import { ServerStore } from './server.ts';

export interface Backend {
  store: ServerStore;
  queue: Queue;
  close(): Promise<void>;
}

export async function openBackend(
  { databaseUrl, dataDir }: { databaseUrl?: string; dataDir: string },
  onError: (error: unknown) => void,
): Promise<Backend> {
  try {
    // It holds source code.
    fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    fs.accessSync(dataDir, fs.constants.W_OK);
  } catch (error) {
    throw new CannotRun(`cannot write to COUNTERPROOF_DATA_DIR: ${messageOf(error)}`);
  }
  if (databaseUrl) {
    const [{ openPostgres }, { bossQueue }] = await Promise.all([import('../postgres.ts'), import('./boss.ts')]);
    const connections = await openPostgres(databaseUrl);
    const [store, queue] = [new ServerStore(connections.db), await bossQueue(connections, onError)];
    return { store, queue, close: () => queue.close().finally(() => store.close()) };
  }
  const files = serverStoreFiles(dataDir);
  const release = await lock(files.lock, 1000);
  if (!release)
    throw new CannotRun(`another server is using ${dataDir}. To run several, set COUNTERPROOF_DATABASE_URL`);
  const db = await openSqlite(files.database);
  // Otherwise a dropped transcript would stay in the file's free pages.
  await sql`pragma secure_delete = on`.execute(db);
  const store = new ServerStore(db);
  return { store, queue: memoryQueue(), close: () => store.close().finally(release) };
}
