import fs from 'node:fs';
import path from 'node:path';
import { isLockFile } from '../domain/paths.ts';
import type { Settings } from '../infra/config/settings.ts';
import { onDisk, type RawEntry, writeCopy } from '../infra/git/checkout.ts';
import type { ObjectStore } from '../infra/git/objects.ts';
import type { Repository } from '../infra/git/repository.ts';
import { findRegistries } from '../infra/registry/registries.ts';
import { copyFolder, removeFolder, type WorkArea } from '../infra/sandbox/folders.ts';
import { runSandboxed, type SandboxResult } from '../infra/sandbox/sandbox.ts';
import { findToolchains, pick } from '../infra/sandbox/toolchains.ts';
import { digest } from '../util/digest.ts';
import { type Access, accessFor } from './access.ts';
import { type Copy, SetupCache } from './setup-cache.ts';
import { trackInputs } from './setup-inputs.ts';

export interface SetupRequest {
  repository: Repository;
  objects: ObjectStore;
  settings: Settings;
  command: string;
  entries: RawEntry[];
  /** Two folders to create. */
  copy: Copy;
  area: WorkArea;
  noSandbox?: boolean;
  /** Called if the setup has to run. */
  onSetup?: () => void;
  /** Hears of hosts that a setup was refused and succeeded without, which may be why something is missing later. */
  onRefusal?: (refusal: string) => void;
}

/** These choose a registry or a toolchain, by their absence too. */
const TOOL_SETTINGS = /(^|\/)(\.(npm|yarn|nvm)rc(\.yml)?|\.[\w-]+-versions?|rust-toolchain.*|\.cargo\/config.*)$/;

/** Names the files that decide what a setup installs. */
export const pinsIn = (entries: Iterable<RawEntry>): string[] =>
  [...entries]
    .filter(({ path }) => isLockFile(path) || TOOL_SETTINGS.test(path))
    .map(({ path, id }) => `${path} ${id}`)
    .sort();

/** Fills `copy` with the entries as the setup leaves them. Returns the setup's result where it failed. */
export async function runSetup(request: SetupRequest): Promise<'ran' | 'cached' | SandboxResult> {
  const { repository, objects, command, entries, copy, area, noSandbox } = request;
  const access = accessFor('setup', request);
  // Only bubblewrap shows every copy at one path, and what ran outside a sandbox is not to be trusted later.
  const cache =
    process.platform === 'linux' && !noSandbox
      ? new SetupCache(path.join(repository.commonDir, 'counterproof', 'setups'), keyOf(request, access), entries)
      : undefined;
  if (cache && (await restore(cache, request))) return 'cached';

  request.onSetup?.();
  fs.mkdirSync(copy.folder);
  await writeCopy(objects, entries, copy.folder);
  if (!fs.existsSync(copy.home)) createHome(copy.home);
  let inputs = entries;
  const observe = () => {
    const inputsSoFar = trackInputs(copy.folder, entries, area.file('trial'));
    return () => {
      inputs = inputsSoFar();
    };
  };
  const result = await runSandboxed({ ...access, ...copy, command, noSandbox, observe: cache && observe });
  if (result.failure) return result;
  if (result.refusal) request.onRefusal?.(result.refusal);
  // A full disk or a read-only repository costs only the next run's time.
  await cache?.save(copy, inputs, result.refusal).catch(() => {});
  return 'ran';
}

function keyOf({ command, entries, settings }: SetupRequest, { checkouts }: Access): string {
  const { readable, env } = findToolchains(process.env, checkouts);
  // Installing or upgrading a program changes its folder.
  const tools = readable.map((name) => [name, name.endsWith('/shims') ? 0 : fs.statSync(name).mtimeMs]);
  const passed = pick(process.env, [...settings.sandbox.env, ...settings.sandbox.setupEnv]);
  return digest(command, pinsIn(entries), tools, env, findRegistries(process.env), settings.sandbox, passed);
}

/** Whether the whole setup was restored. If not, `copy.home` may still have got its downloads. */
async function restore(cache: SetupCache, { objects, copy, onRefusal }: SetupRequest): Promise<boolean> {
  try {
    const cached = cache.find();
    if (!cached) return false;
    await copyFolder(cached.home, copy.home);
    if (cached.hasSameLayout) await copyFolder(cached.folder, copy.folder);
    // Throws if another run has evicted it meanwhile.
    fs.accessSync(cached.home);
    if (!cached.hasSameLayout) return false;
    for (const { path } of cached.outdated) fs.unlinkSync(onDisk(copy.folder, path));
    await writeCopy(objects, cached.outdated, copy.folder);
    if (cached.refusal) onRefusal?.(cached.refusal);
    return true;
  } catch {
    for (const folder of [copy.folder, copy.home]) removeFolder(folder);
    return false;
  }
}

function createHome(home: string): void {
  const files = {
    // Cargo and uv find their downloads by their source, so a gate with no network needs the addresses too.
    ...findRegistries(process.env).files,
    // Unable to link across two mounts, pnpm would put its store among the code.
    '.config/pnpm/rc': 'store-dir=~/.local/share/pnpm/store\n',
  };
  for (const [name, text] of Object.entries(files).filter(([, text]) => text)) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), text);
  }
}
