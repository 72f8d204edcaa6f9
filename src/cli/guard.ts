import type { GuardResult, GuardVerdict } from '../domain/signal.ts';
import { ObjectStore } from '../git/objects.ts';
import { type Pin, type PinRequest, pin } from '../git/pin.ts';
import { openRepository } from '../git/repository.ts';
import { renderGuard } from '../report/guard.ts';
import { EXIT, type GlobalOptions, printJson, screenOf } from './output.ts';
import { pinRequestOf, type RevisionFlags } from './revisions.ts';
import { tuneForFiles, tuneForShortRuns } from './tuning.ts';

const EXITS: Record<GuardVerdict, number> = {
  preserved: EXIT.ok,
  inert: EXIT.ok,
  weakened: EXIT.changesRequested,
  unknown: EXIT.noDecision,
};

export async function run(options: GlobalOptions & RevisionFlags, operand?: string): Promise<number> {
  const { pinned, result } = await guardChange(options.C, pinRequestOf(options, operand));

  const { stdout } = process;
  if (options.json) printJson({ ...result, base: pinned.base, mergeBase: pinned.mergeBase, head: pinned.head });
  else stdout.write(renderGuard(result, screenOf(stdout)));
  return EXITS[result.verdict];
}

async function guardChange(folder: string | undefined, request: PinRequest) {
  tuneForShortRuns();
  const listing = openRepository(folder ?? process.cwd()).then(async (repository) => {
    const pinned = await pin(repository, request);
    const objects = new ObjectStore(repository);
    tuneForFiles((await objects.changes(pinned.mergeBase, pinned.head)).length);
    return { objects, pinned };
  });
  // Loads while git works.
  const [{ guard }, { objects, pinned }] = await Promise.all([import('../guard/index.ts'), listing]);
  const result = await guard(objects, pinned.mergeBase, pinned.head).finally(() => objects.close());
  return { pinned, result: withOmissions(result, pinned) };
}

/** Work that the snapshot leaves out may weaken a check too. */
function withOmissions(result: GuardResult, { omissions = [] }: Pin): GuardResult {
  if (omissions.length === 0) return result;
  const unknown = [...result.unknown, ...omissions.map(({ path, reason }) => ({ path, reason }))];
  return { ...result, unknown, verdict: result.verdict === 'weakened' ? 'weakened' : 'unknown' };
}
