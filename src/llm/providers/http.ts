import { Agent, EnvHttpProxyAgent, request } from 'undici';
import { isLoopback } from '../../util/addresses.ts';

// Node's own fetch gives up after five minutes, which a long answer can outlast. The review's deadline applies instead.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
const direct = new Agent(PATIENT);
let proxied: EnvHttpProxyAgent | undefined;

/**
 * As much of `fetch` as the providers use, without the cost of its streams. It follows no redirect, which would carry
 * the key and the code to an address that nobody named.
 */
export const modelFetch = (async (url: string, { method, headers, body, signal }: RequestInit = {}) => {
  if (!isLoopback(url)) proxied ??= new EnvHttpProxyAgent(PATIENT);
  try {
    const reply = await request(url, {
      method,
      headers: { 'accept-encoding': 'identity', ...Object.fromEntries(new Headers(headers)) },
      body: Buffer.from(String(body ?? '')),
      signal,
      dispatcher: isLoopback(url) ? direct : proxied,
    });
    const content = await reply.body.text();
    const fields = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(content || null, { status: reply.statusCode, headers: fields });
  } catch (cause) {
    // The SDK knows a network error by these words.
    throw signal?.aborted ? signal.reason : new TypeError('fetch failed', { cause });
  }
}) as typeof fetch;
