// The copy of a revision that one gate, proof or command runs in.
import fs from 'node:fs';
import { writeCopy } from '../infra/git/worktree/checkout.ts';
import type { WorkArea } from '../infra/sandbox/folders.ts';
import { canOverlay, type SandboxRequest, type SandboxResult } from '../infra/sandbox/sandbox.ts';
import { copyOut, finishSetup, type SetupRequest } from './setup.ts';
import { type Copy, copyAt } from './setup-cache.ts';

export interface ThrowawayCopy {
  /** With `lower`, the two folders hold only what differs from the cached setup. */
  place: Copy & Pick<SandboxRequest, 'lower'>;
  /** Missing where there is no setup. */
  setup?: 'ran' | 'cached';
}

/** It goes when `area` does. Returns the setup's result where that failed. */
export async function throwawayCopy(
  request: Omit<SetupRequest, 'command' | 'copy'>,
): Promise<ThrowawayCopy | SandboxResult> {
  const { objects, entries, area, settings } = request;
  const command = settings.setup?.trim();
  if (!command) {
    const place = emptyCopyIn(area);
    await writeCopy(objects, entries, place.folder);
    return { place };
  }

  const copy = copyAt(area.path);
  const { outcome, source } = await finishSetup({ ...request, command, copy });
  if (typeof outcome === 'object') return outcome;
  if (!source) return { place: copy, setup: outcome };
  const { lease, outdated, ...lower } = source;
  // In a container the temporary folder is often an overlay itself, and cannot hold the writes to another.
  for (const upper of lease ? [area, lease] : []) {
    if (!lease || !(await canOverlay(lower.folder, lease.path, upper.path))) continue;
    const place = { ...emptyCopyIn(upper), lower };
    await writeCopy(objects, outdated, place.folder);
    return { place, setup: outcome };
  }
  await copyOut(objects, source, copy);
  return { place: copy, setup: outcome };
}

function emptyCopyIn(area: WorkArea): Copy {
  const copy = copyAt(area.path);
  for (const folder of Object.values(copy)) fs.mkdirSync(folder);
  return copy;
}
