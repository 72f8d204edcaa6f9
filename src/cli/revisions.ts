import { CannotRun } from '../domain/errors.ts';
import type { PinRequest } from '../git/pin.ts';

export interface RevisionFlags {
  base?: string;
  head?: string;
  staged?: boolean;
  worktree?: boolean;
}

export function pinRequestOf({ base, head, staged, worktree }: RevisionFlags, operand?: string): PinRequest {
  if (operand)
    throw new CannotRun(`unexpected "${operand}": name revisions with --base and --head, and a folder with -C`);
  return { base, head, snapshot: staged ? 'staged' : worktree ? 'worktree' : undefined };
}
