import http from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { isLoopback } from '../../util/addresses.ts';
import { once } from '../../util/collections.ts';

export interface HttpReply {
  status: number;
  headers: Headers;
  body: Readable;
}

interface Outgoing {
  method?: string;
  headers: Record<string, string>;
  body: Buffer;
  signal?: AbortSignal;
}

interface Incoming {
  statusCode: number;
  headers: http.IncomingHttpHeaders;
  body: Readable;
}

const CONNECT_MS = 10_000;
/** Servers close an idle connection after five seconds or more. The timeout ends no connection that is in use. */
const POOL = { keepAlive: true, timeout: 4000 };
const PROXY_VARIABLES = ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY'];

// Node loads its fetch at the first use, which is best now, while git works.
new Headers();

const plainAgent = new http.Agent(POOL);
const secureAgent = once(async () => new (await import('node:https')).Agent(POOL));

async function sendDirectly(url: string, { body, signal, ...options }: Outgoing): Promise<Incoming> {
  const agent = new URL(url).protocol === 'https:' ? await secureAgent() : plainAgent;
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    let received: Readable | undefined;
    const request = http.request(url, { ...options, agent }, (reply) => {
      received = reply;
      resolve({ statusCode: reply.statusCode ?? 0, headers: reply.headers, body: reply });
    });
    // Node's own `signal` throws on a socket that has just gone back to the pool.
    const abort = () => (received ?? request).destroy(signal?.reason);
    signal?.addEventListener('abort', abort);
    const giveUp = () =>
      request.destroy(Object.assign(new Error(`no connection within ${CONNECT_MS / 1000} s`), { code: 'ETIMEDOUT' }));
    const timer = setTimeout(() => request.socket?.connecting && giveUp(), CONNECT_MS).unref();
    request.setSocketKeepAlive(true, 60_000);
    request.on('error', reject).on('close', () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    });
    request.end(body);
  });
}

/** Node 20 knows no proxies. The library that does takes long to load. */
const proxySender = once(async () => {
  const { EnvHttpProxyAgent, request } = await import('undici');
  // It would give up after five minutes, which a slow model can outlast. Each caller has its own limit.
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0 });
  return (url: string, outgoing: Outgoing): Promise<Incoming> => request(url, { ...outgoing, dispatcher });
});

/** It follows no redirect, which would carry the key and the code to an address that nobody named. */
export async function openRequest(url: string, { method, headers, body, signal }: RequestInit): Promise<HttpReply> {
  const mayNeedProxy = !isLoopback(url) && PROXY_VARIABLES.some((name) => process.env[name]);
  const reply = await (mayNeedProxy ? await proxySender() : sendDirectly)(url, {
    method,
    headers: { 'accept-encoding': 'identity', ...Object.fromEntries(new Headers(headers)) },
    body: Buffer.from(String(body ?? '')),
    signal: signal ?? undefined,
  });
  const fields = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return { status: reply.statusCode, headers: new Headers(fields), body: reply.body };
}

/** The SDKs know a network error by these words. */
export const networkError = (cause: unknown) => new TypeError('fetch failed', { cause });

/** As much of `fetch` as a request for one whole reply needs. */
export const wholeFetch = (async (url: string, init: RequestInit = {}) => {
  try {
    const { body, ...head } = await openRequest(url, init);
    return new Response((await text(body)) || null, head);
  } catch (cause) {
    throw init.signal?.aborted ? init.signal.reason : networkError(cause);
  }
}) as typeof fetch;
