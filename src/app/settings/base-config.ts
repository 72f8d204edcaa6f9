import fs from 'node:fs';
import path from 'node:path';
import { parseConfig } from '../../infra/config/parse.ts';
import { repositoryConfig } from '../../infra/config/schema.ts';
import { CONFIG_PATH, resolveSettings } from '../../infra/config/settings.ts';
import { ObjectStore } from '../../infra/git/objects.ts';
import { pinTip } from '../../infra/git/pin.ts';
import { fetchRevisions } from '../../infra/git/remote/fetch-revisions.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { MODES } from '../../infra/git/tree.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';

export interface BaseConfig {
  baseName: string;
  bytes?: Buffer;
}

export async function readBaseConfig(objects: ObjectStore, base: string, baseName: string): Promise<BaseConfig> {
  const entries = await objects.entries(base);
  const entry = entries.get(CONFIG_PATH);
  const misnamed = entry
    ? undefined
    : [...entries.keys()].find((name) => /^\.counterproof\/config\.ya?ml$/i.test(name));
  if (misnamed) throw new CannotRun(`${misnamed} on ${baseName} would be ignored: rename it to ${CONFIG_PATH}`);
  if (entry?.mode === MODES.symlink)
    throw new CannotRun(
      `${CONFIG_PATH} on ${baseName} is a symbolic link, which is not followed: commit the file itself`,
    );
  return { baseName, bytes: entry && (await objects.blob(entry.id)).bytes };
}

/** Says so where the file that the user sees in their editor is not the one in force. */
export function workingCopyNotice({ workTree }: Repository, { baseName, bytes }: BaseConfig): string | undefined {
  if (!workTree) return undefined;
  const file = path.join(workTree, CONFIG_PATH);
  const local = fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file) : undefined;
  const [ours, theirs] = [local, bytes].map(
    (content) => content && new TextDecoder().decode(content).replaceAll('\r\n', '\n'),
  );
  if (!local || ours === theirs) return undefined;
  const inForce = bytes ? `the one on ${baseName} is` : `${baseName} has none`;
  return `Note: ${CONFIG_PATH} in the working copy is not in force; ${inForce}. Settings are read from the base, so commit it there.${mistakeIn(local)}`;
}

/** Once merged, a mistake would stop every review. */
function mistakeIn(bytes: Buffer): string {
  try {
    resolveSettings([parseConfig(repositoryConfig, bytes, CONFIG_PATH)]);
    return '';
  } catch (error) {
    return ` Before you merge it, mend ${messageOf(error)}`;
  }
}

/** For commands that pin no change. `base` defaults to the default branch. */
export async function readConfigInForce(repository: Repository, base?: string): Promise<BaseConfig> {
  const tip = await pinTip(repository, base);
  if (!tip) return { baseName: 'the default branch' };
  await fetchRevisions(repository, [tip.base]);
  const objects = new ObjectStore(repository);
  return readBaseConfig(objects, tip.base, tip.baseName).finally(() => objects.close());
}
