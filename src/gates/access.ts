import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Settings } from '../config/settings.ts';
import type { Repository } from '../git/repository.ts';
import type { WorkArea } from '../sandbox/folders.ts';
import type { SandboxRequest } from '../sandbox/sandbox.ts';
import { pick } from '../sandbox/toolchains.ts';
import { findAuthorities, findRegistries } from './registries.ts';

export type Access = Required<
  Pick<SandboxRequest, 'network' | 'limits' | 'env' | 'secrets' | 'readable' | 'checkouts'>
>;

const NPM_REGISTRY = 'https://registry.npmjs.org/';
/** Masking a value such as `1` or `test` would garble the output. */
const SHORTEST_SECRET = 6;

/** What the settings let a command have. `area` takes the files that it needs for that. */
export function accessFor(
  kind: 'setup' | 'online' | 'offline',
  { repository, settings, area }: { repository: Repository; settings: Settings; area: WorkArea },
): Access {
  const { env: forAll, setupEnv, read } = settings.sandbox;
  const network = kind !== 'offline';
  const passed = pick(process.env, kind === 'setup' ? [...forAll, ...setupEnv] : forAll);
  const registries = findRegistries(process.env);
  const folder = area.folder(`access-${kind}`);
  fs.chmodSync(folder, 0o755);
  const write = (name: string, text: string) => {
    fs.writeFileSync(path.join(folder, name), text);
    fs.chmodSync(path.join(folder, name), 0o644);
    return path.join(folder, name);
  };

  const npmrc = Object.entries(registries.npm).map(([name, address]) => `${name}=${address}\n`);
  if (passed.NPM_TOKEN) npmrc.push(tokenLine(registries.npm.registry ?? NPM_REGISTRY));
  const authorities = findAuthorities(process.env).map(([variable, text]) => [variable, write(variable, text)]);
  const online = { ...registries.env, ...Object.fromEntries(authorities) };
  return {
    network,
    limits: settings.limits,
    env: {
      ...(network && online),
      ...(network && npmrc.length > 0 && { npm_config_userconfig: write('npmrc', npmrc.join('')) }),
      ...passed,
    },
    // What the setup was given may turn up in a gate's output, by way of a file.
    secrets: Object.values(pick(process.env, [...forAll, ...setupEnv])).filter(
      ({ length }) => length >= SHORTEST_SECRET,
    ),
    readable: [...(network ? [folder] : []), ...read.map((name) => path.resolve(name.replace(/^~/, os.homedir())))],
    checkouts: [repository.commonDir, ...(repository.workTree ? [repository.workTree] : [])],
  };
}

/** npm fills the variable in, so the token is never on disk. */
const tokenLine = (registry: string) =>
  `${registry.replace(/^https?:/, '').replace(/\/*$/, '/')}:_authToken=\${NPM_TOKEN}\n`;
