import fs from 'node:fs';
import path from 'node:path';
import type { Adapter } from './adapters/adapter.ts';

/** Where it may not, it starts in an empty folder, and works on the worktree through our tools alone. */
export function mayStartIn(worktree: string, { obeys }: Adapter, prompt: string): boolean {
  if (!obeys) return true;
  // It may attach, unmasked, a file of its folder that the prompt names after an @.
  if (/@\S/.test(prompt) || holdsAny(worktree, obeys.inFolder)) return false;
  for (let folder = fs.realpathSync(worktree); !holdsAny(folder, obeys.upwards); folder = path.dirname(folder))
    if (folder === path.dirname(folder)) return true;
  return false;
}

const holdsAny = (folder: string, names: string[]) => names.some((name) => fs.existsSync(path.join(folder, name)));
