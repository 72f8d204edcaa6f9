import type { GuardVerdict } from '../domain/signal.ts';
import { ObjectStore } from '../git/objects.ts';
import { pin } from '../git/pin.ts';
import { openRepository } from '../git/repository.ts';
import { renderGuard } from '../report/guard.ts';
import { EXIT, type GlobalOptions, printJson, screenOf } from './output.ts';
import { pinRequestOf, type RevisionFlags, tuneForShortRuns } from './revisions.ts';

const EXITS: Record<GuardVerdict, number> = {
  preserved: EXIT.ok,
  inert: EXIT.ok,
  weakened: EXIT.changesRequested,
  unknown: EXIT.noDecision,
};

export async function run(options: GlobalOptions & RevisionFlags, operand?: string): Promise<number> {
  const request = pinRequestOf(options, operand);
  tuneForShortRuns();
  const pinning = openRepository(options.C ?? process.cwd()).then(async (repository) => ({
    repository,
    pinned: await pin(repository, request),
  }));
  // Loads while git works.
  const [{ guard }, { repository, pinned }] = await Promise.all([import('../guard/guard.ts'), pinning]);
  const objects = new ObjectStore(repository);
  const result = await guard(objects, pinned.mergeBase, pinned.head).finally(() => objects.close());

  const { stdout } = process;
  if (options.json) printJson({ ...result, base: pinned.base, mergeBase: pinned.mergeBase, head: pinned.head });
  else stdout.write(renderGuard(result, screenOf(stdout)));
  return EXITS[result.verdict];
}
