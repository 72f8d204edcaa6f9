// A clone's records in a database that many share.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { CannotRun } from '../../util/errors.ts';
import { openPostgres } from './postgres.ts';
import { ServerStore } from './server/server.ts';
import type { Store } from './store.ts';

export async function openSharedStore(url: string, gitCommonDir: string, name?: string): Promise<Store> {
  const all = new ServerStore((await openPostgres(url)).db);
  try {
    return all.storeOf(await registerClone(all, gitCommonDir, name));
  } catch (error) {
    await all.close();
    throw error;
  }
}

/** Gives the key of its records. Each clone has its own, as it has with SQLite, unless `name` says whose to use. */
export async function registerClone(all: ServerStore, gitCommonDir: string, name?: string): Promise<string> {
  const served = (await all.repositories()).filter(
    (one) => one.source && [one.key, one.name.toLowerCase()].includes(name?.toLowerCase() ?? ''),
  );
  if (served.length > 1)
    throw new CannotRun(`COUNTERPROOF_REPOSITORY fits several: write ${served.map(({ key }) => key).join(' or ')}`);
  if (served[0]) return served[0].key;
  const key = name ? `named/${name.toLowerCase()}` : `clone/${idOfClone(gitCommonDir)}`;
  await all.remember({ key, name: name ?? path.basename(gitCommonDir.replace(/[\\/]?\.git$/, '')) });
  return key;
}

/** It is kept in the clone, so that the records follow a move. */
function idOfClone(gitCommonDir: string): string {
  const file = path.join(gitCommonDir, 'counterproof', 'id');
  if (!fs.existsSync(file)) {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    const id = randomBytes(8).toString('hex');
    fs.writeFileSync(`${file}.${id}`, id);
    try {
      // Of two first runs at once, one link wins, and neither sees half a file.
      fs.linkSync(`${file}.${id}`, file);
    } catch (error) {
      if (!fs.existsSync(file)) throw error;
    } finally {
      fs.rmSync(`${file}.${id}`);
    }
  }
  return fs.readFileSync(file, 'utf8').trim();
}
