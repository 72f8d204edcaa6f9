import fs from 'node:fs';
import type { AddressInfo } from 'node:net';
import type { WorkArea } from '../folders.ts';
import type { ProxyRoute } from '../launch.ts';
import { endpointOf, hostOf, isLoopback, portOf } from './addresses.ts';
import { createAuthority } from './certificates.ts';
import { type ProxyRules, urlsOfHost } from './policy.ts';
import { RegistryProxy } from './server.ts';
import { AUTHORITY_VARIABLES } from './trust.ts';

/** Below the ports that the system hands out by itself. */
const FIRST_PORT = 23_128;

export interface OpenProxy {
  route: ProxyRoute;
  /** Points the command's tools at the proxy. */
  env: Record<string, string>;
  readable: string[];
  refusal(): string | undefined;
  trouble(): string | undefined;
  close(): Promise<void>;
}

/** Starts the proxy for one command. */
export async function openProxy(rules: ProxyRules, area: WorkArea): Promise<OpenProxy> {
  const authority = await createAuthority();
  const bundle = area.file('authorities.pem');
  fs.writeFileSync(bundle, `${[authority.certificate, ...rules.certificates].join('\n')}\n`);
  fs.chmodSync(bundle, 0o644);
  const loopback = [...rules.registries.map((address) => new URL(address)), ...rules.hosts.flatMap(urlsOfHost)]
    .filter(isLoopback)
    .map((url) => ({ host: hostOf(url), port: portOf(url), endpoint: endpointOf(url) }))
    .map((server) => (server.host === 'localhost' ? { ...server, host: '127.0.0.1' } : server));

  const proxy = new RegistryProxy(rules, authority);
  const route = { socket: area.file('proxy'), port: FIRST_PORT, loopback };
  const folder = fs.openSync(area.path, 'r');
  if (process.platform === 'linux') {
    // A socket's path may have only 107 bytes, which the temporary folder alone can exceed.
    await proxy.listen({ path: `/proc/self/fd/${folder}/proxy`, writableAll: true });
    while (loopback.some(({ port }) => port === route.port)) route.port++;
  } else route.port = ((await proxy.listen({ host: '127.0.0.1', port: 0 })) as AddressInfo).port;

  return {
    route,
    env: variablesFor(route.port, bundle),
    readable: [bundle],
    refusal: () => proxy.refusal,
    trouble: () => proxy.trouble,
    close: () => proxy.close().finally(() => fs.closeSync(folder)),
  };
}

function variablesFor(port: number, bundle: string): Record<string, string> {
  const each = (names: string[], value: string) => Object.fromEntries(names.map((name) => [name, value]));
  const proxies = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'];
  return {
    ...each(proxies, `http://127.0.0.1:${port}`),
    ...each(['NO_PROXY', 'no_proxy'], ''),
    ...each(AUTHORITY_VARIABLES, bundle),
    NODE_USE_ENV_PROXY: '1',
    ...each(
      ['MAVEN_OPTS', 'GRADLE_OPTS'],
      ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`).join(' '),
    ),
  };
}
