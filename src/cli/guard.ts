import { CannotRun } from '../domain/errors.ts';
import type { GuardVerdict } from '../domain/signal.ts';
import { ObjectStore } from '../git/objects.ts';
import { pin } from '../git/pin.ts';
import { openRepository } from '../git/repository.ts';
import { renderGuard } from '../report/guard.ts';
import { EXIT, type GlobalOptions, printJson, usesColor } from './output.ts';

interface Options extends GlobalOptions {
  base?: string;
  head?: string;
  staged?: boolean;
  worktree?: boolean;
}

const EXITS: Record<GuardVerdict, number> = {
  preserved: EXIT.ok,
  inert: EXIT.ok,
  weakened: EXIT.changesRequested,
  unknown: EXIT.noDecision,
};

export async function run(options: Options, operand?: string): Promise<number> {
  if (operand)
    throw new CannotRun(`unexpected "${operand}": name revisions with --base and --head, and a folder with -C`);
  const snapshot = options.staged ? 'staged' : options.worktree ? 'worktree' : undefined;
  const pinning = openRepository(options.C ?? process.cwd()).then(async (repository) => ({
    repository,
    pinned: await pin(repository, { base: options.base, head: options.head, snapshot }),
  }));
  // Loads while git works.
  const [{ guard }, { repository, pinned }] = await Promise.all([import('../guard/guard.ts'), pinning]);
  const objects = new ObjectStore(repository);
  const result = await guard(objects, pinned.mergeBase, pinned.head).finally(() => objects.close());

  const { stdout } = process;
  if (options.json) printJson({ ...result, base: pinned.base, mergeBase: pinned.mergeBase, head: pinned.head });
  else stdout.write(renderGuard(result, { color: usesColor(stdout), columns: stdout.columns || 100 }));
  return EXITS[result.verdict];
}
