import fs from 'node:fs';
import path from 'node:path';
import { isLockFile } from '../domain/paths.ts';
import type { Settings } from '../infra/config/settings.ts';
import type { ObjectStore } from '../infra/git/objects.ts';
import type { Repository } from '../infra/git/repository.ts';
import { onDisk, type RawEntry, writeCopy } from '../infra/git/worktree/checkout.ts';
import { findRegistries } from '../infra/registry/registries.ts';
import { copyFolder, giveTo, removeFolder, type WorkArea } from '../infra/sandbox/folders.ts';
import { runSandboxed, type SandboxRequest, type SandboxResult } from '../infra/sandbox/sandbox.ts';
import { findToolchains, pick } from '../infra/sandbox/toolchains.ts';
import { digest } from '../util/digest.ts';
import { type Access, accessFor } from './access.ts';
import { type Copy, copyAt, SetupCache, type SetupSource } from './setup-cache.ts';
import { trackInputs } from './setup-inputs.ts';

export interface RunnerContext {
  repository: Repository;
  objects: ObjectStore;
  settings: Settings;
}

export interface SetupRequest extends RunnerContext {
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

type SetupOutcome = 'ran' | 'cached' | SandboxResult;

/** Fills `copy` with the entries as the setup leaves them. Returns the setup's result where it failed. */
export async function runSetup(request: SetupRequest): Promise<SetupOutcome> {
  const { outcome, source } = await finishSetup(request);
  if (!source) return outcome;
  await copyOut(request.objects, source, request.copy);
  if (process.getuid?.() === 0) await giveTo('0:0', [request.copy.folder, request.copy.home]);
  return outcome;
}

export async function copyOut(objects: ObjectStore, source: SetupSource, copy: Copy): Promise<void> {
  await copyFolder(source.folder, copy.folder);
  await copyFolder(source.home, copy.home);
  for (const { path } of source.outdated) fs.unlinkSync(onDisk(copy.folder, path));
  await writeCopy(objects, source.outdated, copy.folder);
}

/** Finds the setup in the cache, or runs it. Its files are in `source`, and where there is none, in `copy`. */
export async function finishSetup(request: SetupRequest): Promise<{ outcome: SetupOutcome; source?: SetupSource }> {
  const { repository, entries, area, noSandbox } = request;
  const access = accessFor('setup', request);
  // Only bubblewrap shows every copy at one path, and what ran outside a sandbox is not to be trusted later.
  if (process.platform !== 'linux' || noSandbox) {
    const result = await runIn(request.copy, request, access);
    return { outcome: result.failure ? result : 'ran' };
  }

  const cache = new SetupCache(
    path.join(repository.commonDir, 'counterproof', 'setups'),
    keyOf(request, access),
    entries,
  );
  const cached = await unlessCacheFails(() => cache.find(area));
  if (cached?.hasSameLayout) {
    if (cached.refusal) request.onRefusal?.(cached.refusal);
    return { outcome: 'cached', source: cached.source };
  }

  const built = copyAt(area.folder('setup'));
  if (cached) await copyFolder(cached.source.home, built.home).catch(() => removeFolder(built.home));
  cached?.source.lease?.remove();
  let inputs = entries;
  const observe = () => {
    const inputsSoFar = trackInputs(built.folder, entries, area.file('trial'));
    return () => {
      inputs = inputsSoFar();
    };
  };
  const result = await runIn(built, request, { ...access, observe, keptFor: cache.root });
  const unsaved = { ...built, outdated: [] };
  if (result.failure) return { outcome: result, source: unsaved };
  const saved = await unlessCacheFails(() => cache.save(built, inputs, area, result.refusal));
  await unlessCacheFails(() => cache.evict());
  return { outcome: 'ran', source: saved ?? unsaved };
}

/** A full disk or a read-only repository costs only time. */
async function unlessCacheFails<T>(step: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch {
    return undefined;
  }
}

async function runIn(copy: Copy, request: SetupRequest, access: Partial<SandboxRequest>): Promise<SandboxResult> {
  const { objects, command, entries, noSandbox } = request;
  request.onSetup?.();
  fs.mkdirSync(copy.folder);
  await writeCopy(objects, entries, copy.folder);
  if (!fs.existsSync(copy.home)) createHome(copy.home);
  const result = await runSandboxed({ ...access, ...copy, command, noSandbox });
  if (result.refusal && !result.failure) request.onRefusal?.(result.refusal);
  return result;
}

function keyOf({ command, entries, settings }: SetupRequest, { checkouts }: Access): string {
  const { readable, env } = findToolchains(process.env, checkouts);
  // Installing or upgrading a program changes its folder.
  const tools = readable.map((name) => [name, name.endsWith('/shims') ? 0 : fs.statSync(name).mtimeMs]);
  const passed = pick(process.env, [...settings.sandbox.env, ...settings.sandbox.setupEnv]);
  return digest(command, pinsIn(entries), tools, env, findRegistries(process.env), settings.sandbox, passed);
}

function createHome(home: string): void {
  fs.mkdirSync(home, { recursive: true });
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
