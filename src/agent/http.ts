import { Agent, EnvHttpProxyAgent, fetch as undiciFetch } from 'undici';

// Node's own fetch gives up after five minutes, which a long answer can outlast. The review's deadline applies instead.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
const direct = new Agent(PATIENT);
let proxied: EnvHttpProxyAgent | undefined;

const isLoopback = (url: string) => /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(new URL(url).hostname);

export const modelFetch = ((url: string, init?: Parameters<typeof undiciFetch>[1]) => {
  if (!isLoopback(url)) proxied ??= new EnvHttpProxyAgent(PATIENT);
  // Undici would go over a string character by character first.
  const body = typeof init?.body === 'string' ? Buffer.from(init.body) : init?.body;
  // A redirect would carry the key and the code to an address that nobody named.
  return undiciFetch(url, { ...init, body, redirect: 'manual', dispatcher: isLoopback(url) ? direct : proxied });
}) as unknown as typeof fetch;
