import fs from 'node:fs';
import type { Model } from '../agent/model.ts';
import type { Settings } from '../config/settings.ts';
import { assetPath } from '../domain/assets.ts';
import { digest } from '../domain/digest.ts';
import type { Change } from '../evidence/change.ts';
import type { Guide } from '../evidence/guidance.ts';
import { promptsDigest } from './prompts.ts';

/** The same for two reviews of the same code, by the same reviewer, under the same instructions. */
export async function fingerprintOf(
  change: Change,
  settings: Settings,
  models: ReadonlyMap<string, Model>,
  guides: Guide[],
): Promise<string> {
  return digest(
    change.files.map(({ path, before }) => [path, before?.path, before?.mode, before?.id]),
    await change.objects.treeId(change.head.id),
    fs.readFileSync(assetPath('#dist/build-id'), 'utf8'),
    promptsDigest(settings.lenses),
    [...models].map(([pass, { name, contextTokens }]) => [pass, name, contextTokens]),
    [guides, settings.lenses, settings.exclude],
  );
}
