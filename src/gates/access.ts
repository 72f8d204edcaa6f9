import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Settings } from '../infra/config/settings.ts';
import type { Repository } from '../infra/git/repository.ts';
import { findRegistries, type Registries, withoutLogins } from '../infra/registry/registries.ts';
import type { WorkArea } from '../infra/sandbox/folders.ts';
import type { ProxyRules } from '../infra/sandbox/proxy/policy.ts';
import { AUTHORITY_VARIABLES, certificatesIn, trustedCertificates } from '../infra/sandbox/proxy/trust.ts';
import type { SandboxRequest } from '../infra/sandbox/sandbox.ts';
import { pick } from '../infra/sandbox/toolchains.ts';

export type Access = Required<
  Pick<SandboxRequest, 'network' | 'limits' | 'env' | 'secrets' | 'readable' | 'checkouts'>
> &
  Pick<SandboxRequest, 'proxy' | 'signal'>;

const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
const PUBLIC_GO_HOSTS = ['proxy.golang.org:443', 'sum.golang.org:443', 'storage.googleapis.com:443'];
/** Some registries take their token as a part of the path. */
const TOKEN_IN_PATH = /(?<=[^/]\/)(?=[\w-]*[A-Z\d])[\w-]{16,}(?=\/)/g;
/** Masking a value such as `1` or `test` would garble the output. */
const MIN_SECRET_LENGTH = 6;

/** What the settings let a command have. `area` takes the files that it needs for that. */
export function accessFor(
  kind: 'setup' | 'online' | 'offline',
  { repository, settings, area }: { repository: Repository; settings: Settings; area: WorkArea },
): Access {
  const { env: forAll, setupEnv, setupHosts, read } = settings.sandbox;
  const downloads = kind !== 'offline';
  const passed = pick(process.env, kind === 'setup' ? [...forAll, ...setupEnv] : forAll);
  const registries = findRegistries(process.env);
  const folder = area.folder(`access-${kind}`);
  fs.chmodSync(folder, 0o755);
  const write = (name: string, text: string) => {
    fs.writeFileSync(path.join(folder, name), text);
    fs.chmodSync(path.join(folder, name), 0o644);
    return path.join(folder, name);
  };

  const npmrc = [registries.files['.npmrc']];
  if (passed.NPM_TOKEN) npmrc.push(tokenLine(registries.npm));
  const authorities = Object.entries(pick(process.env, AUTHORITY_VARIABLES)).flatMap(([variable, file]) => {
    const certificates = certificatesIn(file);
    return certificates.length > 0 ? [[variable, write(variable, `${certificates.join('\n')}\n`)]] : [];
  });
  const online = {
    ...registries.env,
    ...withoutLogins(pick(process.env, PROXIES)),
    ...Object.fromEntries(authorities),
  };
  return {
    network: kind === 'online',
    proxy: kind === 'setup' ? proxyRules(registries, setupHosts) : undefined,
    limits: settings.limits,
    signal: settings.signal,
    env: {
      ...(downloads && online),
      ...(downloads && npmrc.some(Boolean) && { npm_config_userconfig: write('npmrc', npmrc.join('')) }),
      ...(passed.NPM_TOKEN && { BUN_CONFIG_TOKEN: passed.NPM_TOKEN }),
      ...passed,
    },
    // What the setup was given may turn up in a gate's output, by way of a file.
    secrets: [
      ...Object.values(pick(process.env, [...forAll, ...setupEnv])),
      ...registries.addresses.flatMap((address) => address.match(TOKEN_IN_PATH) ?? []),
    ].filter(({ length }) => length >= MIN_SECRET_LENGTH),
    readable: [...(downloads ? [folder] : []), ...read.map((name) => path.resolve(name.replace(/^~/, os.homedir())))],
    checkouts: [repository.commonDir, ...(repository.workTree ? [repository.workTree] : [])],
  };
}

function proxyRules({ addresses, indexes }: Registries, hosts: string[]): ProxyRules {
  // Go on macOS trusts only the keychain, so the proxy cannot read what it sends.
  const goOnMac = process.platform === 'darwin' && addresses.includes('https://proxy.golang.org/');
  return {
    ...{ registries: addresses, indexes, hosts: goOnMac ? [...hosts, ...PUBLIC_GO_HOSTS] : hosts },
    ...{ upstream: pick(process.env, PROXIES), certificates: trustedCertificates(process.env) },
  };
}

/** npm fills the variable in, so the token is never on disk. */
const tokenLine = (registry: string) =>
  `${registry.replace(/^https?:/, '').replace(/\/*$/, '/')}:_authToken=\${NPM_TOKEN}\n`;
