import { ObjectStore } from '../git/objects.ts';
import { openRepository } from '../git/repository.ts';
import type { Archive } from '../learn/freeze.ts';
import { inert } from '../report/terminal-text.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { type GlobalOptions, printJson } from './output.ts';

export async function inArchive<T>(options: GlobalOptions, work: (archive: Archive) => Promise<T>): Promise<T> {
  const repository = await openRepository(options.C ?? process.cwd());
  const store = await openLocalStore(repository.commonDir);
  const objects = new ObjectStore(repository);
  try {
    return await work({ repository, objects, store });
  } finally {
    objects.close();
    await store.close();
  }
}

export function print(options: GlobalOptions, value: unknown, text: string): void {
  if (options.json) printJson(value);
  else process.stdout.write(`${inert(text)}\n`);
}
