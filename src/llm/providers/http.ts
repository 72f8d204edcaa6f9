import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { isLoopback } from '../../util/addresses.ts';

// Node's own fetch gives up after five minutes, which a slow model can outlast. Each caller has its own limit.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
const direct = new Agent(PATIENT);
let proxied: EnvHttpProxyAgent | undefined;

export interface HttpReply {
  status: number;
  headers: Headers;
  body: Dispatcher.ResponseData['body'];
}

/** It follows no redirect, which would carry the key and the code to an address that nobody named. */
export async function openRequest(url: string, { method, headers, body, signal }: RequestInit): Promise<HttpReply> {
  if (!isLoopback(url)) proxied ??= new EnvHttpProxyAgent(PATIENT);
  const reply = await request(url, {
    method,
    headers: { 'accept-encoding': 'identity', ...Object.fromEntries(new Headers(headers)) },
    body: Buffer.from(String(body ?? '')),
    signal,
    dispatcher: isLoopback(url) ? direct : proxied,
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
    return new Response((await body.text()) || null, head);
  } catch (cause) {
    throw init.signal?.aborted ? init.signal.reason : networkError(cause);
  }
}) as typeof fetch;
