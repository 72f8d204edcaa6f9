import fs from 'node:fs';
import path from 'node:path';
import { CannotRun } from '../domain/errors.ts';
import { formatBytes } from '../domain/text.ts';
import { sandboxRunner } from '../gates/run-program.ts';
import { fetchRevisions } from '../git/fetch-revisions.ts';
import { ObjectStore } from '../git/objects.ts';
import { openRepository, type Repository } from '../git/repository.ts';
import { renderProofsMarkdown, renderProofsTerminal } from '../report/proofs.ts';
import { type ProvableReceipt, parseReceipt, proveReceipt } from '../review/proofs/receipt-proofs.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { readConfigInForce } from './base-config.ts';
import { chosenFormat, EXIT, type Format, type GlobalOptions, printJson, screenOf } from './output.ts';
import { ProgressDisplay } from './progress.ts';
import { loadSettings } from './settings.ts';

const MOST_RECEIPT_BYTES = 50_000_000;

interface Options extends GlobalOptions {
  base?: string;
  format?: Format;
}

export async function run(options: Options, named: string): Promise<number> {
  const format = chosenFormat(options);
  const folder = options.C ?? process.cwd();
  const repository = await openRepository(folder);
  const stored = await storedReceipt(repository, named);
  const receipt = stored ?? readReceipt(path.resolve(folder, named), named);
  // A file could name any commit as its base, and so choose the command that runs with a network.
  const config = await readConfigInForce(repository, options.base ?? stored?.base);
  const settings = loadSettings({}, config);
  await fetchRevisions(repository, [receipt.head, receipt.mergeBase]);

  const objects = new ObjectStore(repository);
  const progress = new ProgressDisplay();
  const runner = sandboxRunner({ repository, objects, settings });
  const report = await proveReceipt(receipt, objects, runner, progress.report).finally(() => {
    progress.stop();
    objects.close();
  });
  if (format === 'json') printJson(report);
  else if (format === 'markdown') process.stdout.write(renderProofsMarkdown(report));
  else process.stdout.write(renderProofsTerminal(report, screenOf(process.stdout)));
  return EXIT.ok;
}

async function storedReceipt({ commonDir }: Repository, id: string): Promise<ProvableReceipt | undefined> {
  if (!/^[0-9a-f]+$/i.test(id)) return undefined;
  const store = await openLocalStore(commonDir);
  return store.findReceipt(id).finally(() => store.close());
}

function readReceipt(file: string, name: string): ProvableReceipt {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new CannotRun(`"${name}" is neither a receipt of this repository nor a file`);
  if (stat.size > MOST_RECEIPT_BYTES)
    throw new CannotRun(`${name} is over ${formatBytes(MOST_RECEIPT_BYTES)}, which no receipt is`);
  return parseReceipt(fs.readFileSync(file), name);
}
