import { once } from 'node:events';
import net from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import tls from 'node:tls';
import { Agent, Client, type Dispatcher, ProxyAgent } from 'undici';
import { memoize } from '../../../util/collections.ts';
import { endpointOf, hostOf, inSubnets, isLoopback, portOf, type Resolver } from './addresses.ts';
import type { ProxyRules } from './policy.ts';

export interface UpstreamRequest {
  method: string;
  headers: Record<string, string>;
  body?: Readable;
}

function isExempt(url: URL, entry: string): boolean {
  const [network = '', bits] = entry.split('/');
  if (bits) return net.isIPv4(network) && Number(bits) <= 32 && inSubnets(entry)(hostOf(url));
  const name = `.${entry.toLowerCase().replace(/^\*?\./, '')}`;
  return entry === '*' || [hostOf(url), endpointOf(url)].some((host) => `.${host}`.endsWith(name));
}

/** The user's own proxy for an address, as their tools would choose it. */
export function proxyFor(url: URL, variables: ProxyRules['upstream']): string | undefined {
  const value = (name: string) => variables[name] || variables[name.toUpperCase()] || '';
  const exempt = value('no_proxy').match(/[^\s,]+/g) ?? [];
  const proxy = (url.protocol === 'https:' && value('https_proxy')) || value('http_proxy');
  if (!proxy || isLoopback(url) || exempt.some((entry) => isExempt(url, entry))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** The way from this machine to a host that is allowed: direct, or through the user's own proxy. */
export class Upstream {
  private readonly dispatchers: Dispatcher[] = [];
  private readonly trust: { secureContext: tls.SecureContext };
  private isClosed = false;

  constructor(
    private readonly rules: ProxyRules,
    private readonly resolve: Resolver,
  ) {
    this.trust = { secureContext: tls.createSecureContext({ ca: rules.certificates }) };
  }

  async request(url: URL, request: UpstreamRequest): Promise<Dispatcher.ResponseData> {
    if (this.isClosed) throw new Error('the command has ended');
    const dispatcher = this.dispatcherFor(proxyFor(url, this.rules.upstream));
    return dispatcher.request({ ...request, origin: url.origin, path: url.pathname + url.search });
  }

  async tunnel(url: URL): Promise<Duplex> {
    const proxy = proxyFor(url, this.rules.upstream);
    if (!proxy) {
      const socket = net.connect({ host: hostOf(url), port: portOf(url) });
      await once(socket, 'connect');
      return socket;
    }
    const { origin, username, password } = new URL(proxy);
    const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
    const headers = { host: endpointOf(url), ...(username && { 'proxy-authorization': `Basic ${login}` }) };
    const client = new Client(origin, { connect: this.trust });
    this.dispatchers.push(client);
    const { statusCode, socket } = await client.connect({ path: endpointOf(url), headers });
    if (statusCode === 200) return socket;
    socket.on('error', () => {}).destroy();
    throw new Error(`your proxy answered with status ${statusCode}`);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.dispatchers.map((dispatcher) => dispatcher.destroy()));
  }

  private readonly dispatcherFor = memoize((uri: string | undefined) => {
    const dispatcher = uri
      ? new ProxyAgent({ uri, proxyTunnel: false, requestTls: this.trust, proxyTls: this.trust })
      : new Agent({ connect: { ...this.trust, autoSelectFamily: true, lookup: this.lookup } });
    this.dispatchers.push(dispatcher);
    return dispatcher;
  });

  private readonly lookup: net.LookupFunction = async (host, _, done) => {
    const found = (await this.resolve(host)).map((address) => ({ address, family: net.isIP(address) }));
    done(found.length > 0 ? null : new Error(`${host} was not found`), found);
  };
}
