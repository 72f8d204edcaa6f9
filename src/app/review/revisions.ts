import type { PinRequest } from '../../infra/git/pin.ts';
import { refuseTogether } from '../caller.ts';
import type { RevisionOptions } from '../options.ts';

export function pinRequestOf(options: RevisionOptions): PinRequest {
  const { base, head, staged, worktree } = options;
  refuseTogether(options, 'staged', 'head', 'worktree');
  refuseTogether(options, 'worktree', 'head');
  return { base, head, snapshot: staged ? 'staged' : worktree ? 'worktree' : undefined };
}
