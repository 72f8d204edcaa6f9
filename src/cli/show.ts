import { CannotRun } from '../domain/errors.ts';
import { openRepository } from '../git/repository.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { chosenFormat, EXIT, type Format, type GlobalOptions, printReceipt } from './output.ts';

interface Options extends GlobalOptions {
  format?: Format;
  transcripts?: boolean;
}

export async function run(options: Options, id?: string): Promise<number> {
  const format = chosenFormat(options);
  if (options.transcripts && format === 'sarif')
    throw new CannotRun('SARIF has no place for transcripts: use another format');
  const repository = await openRepository(options.C ?? process.cwd());
  const store = await openLocalStore(repository.commonDir);
  try {
    const receipt = await store.findReceipt(id);
    if (!receipt)
      throw new CannotRun(
        id === undefined ? 'this repository has no receipt yet' : `this repository has no receipt "${id}"`,
      );
    printReceipt(receipt, format, options.transcripts ? await store.passLogs(receipt.id) : undefined);
    return EXIT.ok;
  } finally {
    await store.close();
  }
}
