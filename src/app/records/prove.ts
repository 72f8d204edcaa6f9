import fs from 'node:fs';
import type { ProofReport } from '../../domain/proof.ts';
import { sandboxRunner } from '../../gates/run-program.ts';
import { ObjectStore } from '../../infra/git/objects.ts';
import { fetchRevisions } from '../../infra/git/remote/fetch-revisions.ts';
import { type ProvableReceipt, parseReceipt, proveReceipt } from '../../review/proofs/receipt-proofs.ts';
import { CannotRun } from '../../util/errors.ts';
import { formatBytes } from '../../util/text.ts';
import { resolveNamed } from '../files.ts';
import type { ProveOptions } from '../options.ts';
import { repositoryOf, withRepository } from '../repository.ts';
import { readConfigInForce } from '../settings/base-config.ts';
import { loadSettings } from '../settings/settings.ts';

const MAX_RECEIPT_BYTES = 50_000_000;

export async function prove(options: ProveOptions): Promise<ProofReport> {
  const { receipt: named, onProgress = () => {} } = options;
  const repository = await repositoryOf(options);
  const isId = /^[0-9a-f]+$/i.test(named);
  const stored = isId ? await withRepository(options, ({ store }) => store.findReceipt(named)) : undefined;
  const receipt = stored ?? readReceipt(resolveNamed(options, named), named);
  // A file could name any commit as its base, and so choose the command that runs with a network.
  const config = await readConfigInForce(repository, options.base ?? stored?.base);
  const settings = { ...loadSettings({}, config), signal: options.signal };
  await fetchRevisions(repository, [receipt.head, receipt.mergeBase]);

  const objects = new ObjectStore(repository);
  const runner = sandboxRunner({ repository, objects, settings });
  return proveReceipt(receipt, objects, runner, onProgress).finally(() => objects.close());
}

function readReceipt(file: string, name: string): ProvableReceipt {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new CannotRun(`"${name}" is neither a receipt of this repository nor a file`);
  if (stat.size > MAX_RECEIPT_BYTES)
    throw new CannotRun(`${name} is over ${formatBytes(MAX_RECEIPT_BYTES)}, which no receipt is`);
  return parseReceipt(fs.readFileSync(file), name);
}
