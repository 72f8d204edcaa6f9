import { CannotRun } from '../domain/errors.ts';
import { type RecheckResult, resultOf } from '../domain/recheck.ts';
import { openRepository } from '../git/repository.ts';
import { renderRecheck } from '../report/recheck.ts';
import { inert } from '../report/terminal-text.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { chosenFormat, EXIT, type Format, type GlobalOptions, printJson, printReceipt, screenOf } from './output.ts';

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
    const round = receipt || id === undefined ? undefined : await store.rechecks.find(id);
    if (round) {
      const review = round.recheck.reviewId ? await store.findReceipt(round.recheck.reviewId) : undefined;
      printRound(resultOf(round.recheck, review), format, options.transcripts ? round.packet : undefined);
      return EXIT.ok;
    }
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

function printRound(result: RecheckResult, format: Format, packetText?: string): void {
  if (format === 'json') printJson({ ...result, packetText });
  else if (format !== 'terminal') throw new CannotRun(`a round of recheck has no ${format} form: use --json`);
  else
    process.stdout.write(
      renderRecheck(result, screenOf(process.stdout)) + (packetText ? `\n${inert(packetText)}\n` : ''),
    );
}
