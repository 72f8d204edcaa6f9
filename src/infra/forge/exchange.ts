import { Agent, EnvHttpProxyAgent, request } from 'undici';
import { isLoopback } from '../../util/addresses.ts';
import { once } from '../../util/collections.ts';
import type { Site } from './site.ts';

export interface ForgeReply {
  status: number;
  headers: Record<string, string | undefined>;
  /** Nothing, where it is not JSON. */
  body: unknown;
}

const MAX_REDIRECTS = 3;
const direct = once(() => new Agent());
const proxied = once(() => new EnvHttpProxyAgent());

/** One request. A renamed repository's redirect is followed. One to another origin is not, for the token's sake. */
export async function exchange(site: Site, method: string, url: string, body: unknown, timeoutMs: number) {
  const options = {
    method,
    headers: {
      accept: site.accept,
      'user-agent': 'counterproof',
      ...(site.token && { authorization: `Bearer ${site.token}` }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
    },
    body: body === undefined ? undefined : asciiJson(body),
    signal: AbortSignal.timeout(timeoutMs),
    dispatcher: isLoopback(url) ? direct() : proxied(),
  };
  for (let address = new URL(url), hops = 0; ; hops++) {
    const response = await request(address, options);
    const headers = Object.fromEntries(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
    const reply: ForgeReply = { status: response.statusCode, headers, body: parseJson(await response.body.text()) };
    const next = new URL(headers.location ?? '', address);
    const isMoved = [301, 307, 308].includes(reply.status) || (reply.status === 302 && method === 'GET');
    if (!isMoved || next.origin !== address.origin || hops === MAX_REDIRECTS) return reply;
    address = next;
  }
}

/** Gitea 1.25 garbles a character whose bytes reach it in two reads. */
const asciiJson = (value: unknown) =>
  JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

function parseJson(text: string): unknown {
  try {
    // Only a deleted fork's `repo: null` says more than leaving it out would.
    return JSON.parse(text, (key, value) => (key === 'repo' ? value : (value ?? undefined)));
  } catch {
    return undefined;
  }
}
