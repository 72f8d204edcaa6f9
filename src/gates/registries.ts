import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { pick } from '../sandbox/toolchains.ts';

/** Where the user's package managers download from. It holds no credential. */
export interface Registries {
  env: Record<string, string>;
  /** `registry` and `@scope:registry`. */
  npm: Record<string, string>;
  /** The text of a config.toml, or empty. */
  cargo: string;
}

const ADDRESSES = `PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL GOPROXY GOSUMDB
  GOPRIVATE GONOPROXY GONOSUMDB COREPACK_NPM_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER`.split(/\s+/);
const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
const AUTHORITIES = `NODE_EXTRA_CA_CERTS SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT CARGO_HTTP_CAINFO
  GIT_SSL_CAINFO`.split(/\s+/);

function read(file: string): string {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** The `name = value` lines of some files. A later one wins. */
const settingsIn = (...files: string[]): Record<string, string> =>
  Object.fromEntries(
    [
      ...files
        .map(read)
        .join('\n')
        .matchAll(/^[ \t]*([@\w][^=\s]*)[ \t]*=[ \t]*["']?(.*?)["']?[ \t\r]*$/gm),
    ].map(([, name, value]) => [name, value]),
  );

/** Takes the login and the query out of each address in a list. */
const withoutLogin = (addresses: string) => addresses.replace(/(^|\/\/)[^/\s]*@/g, '$1').replace(/\?[^\s,|]*/g, '');

const cleaned = (values: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value ? [[name, withoutLogin(value)]] : [])));

export function findRegistries(env: NodeJS.ProcessEnv): Registries {
  const home = os.homedir();
  const config = env.XDG_CONFIG_HOME ?? path.join(home, '.config');
  const pip = settingsIn('/etc/pip.conf', `${home}/.pip/pip.conf`, `${config}/pip/pip.conf`, env.PIP_CONFIG_FILE ?? '');
  const npm = settingsIn(
    ...['/etc/npmrc', path.join(process.execPath, '../../etc/npmrc')],
    env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? `${home}/.npmrc`,
  );
  const registry = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY ?? npm.registry;
  const scopes = Object.keys(npm).filter((name) => /^@.+:registry$/.test(name));
  return {
    env: {
      ...cleaned({ PIP_INDEX_URL: pip['index-url'], PIP_EXTRA_INDEX_URL: pip['extra-index-url'] }),
      ...cleaned(pick({ ...settingsIn(`${config}/go/env`), ...env }, [...ADDRESSES, ...PROXIES])),
    },
    npm: cleaned({ registry, ...pick(npm, scopes) }),
    cargo: cargoSources(read(path.join(env.CARGO_HOME ?? `${home}/.cargo`, 'config.toml'))),
  };
}

function cargoSources(text: string): string {
  const kept = (table: unknown, names: string[]) =>
    Object.fromEntries(Object.entries(table ?? {}).map(([name, values]) => [name, cleaned(pick(values, names))]));
  try {
    const { source, registries } = parseToml(text);
    if (!source && !registries) return '';
    return stringifyToml({
      source: kept(source, ['registry', 'replace-with']),
      registries: kept(registries, ['index']),
    });
  } catch {
    // Cargo itself would refuse the file, and a project that does not use Cargo should not fail over it.
    return '';
  }
}

/** The certificates that the user trusts, by variable. A bundle can hold a private key too, which is left out. */
export const findAuthorities = (env: NodeJS.ProcessEnv): [variable: string, certificates: string][] =>
  Object.entries(pick(env, AUTHORITIES)).flatMap(([variable, file]) => {
    const certificates = read(file).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    return certificates ? [[variable, `${certificates.join('\n')}\n`]] : [];
  });
