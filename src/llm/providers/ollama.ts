import { createOllama } from 'ollama-ai-provider-v2';
import * as z from 'zod';
import type { Effort } from '../../domain/pass.ts';
import type { ClientFactory } from './client.ts';
import type { Endpoint } from './endpoints.ts';
import { wholeFetch } from './http.ts';

/** Ollama reserves memory for the whole context, so the model's own limit would be too much to ask for unbidden. */
const DEFAULT_CONTEXT = 32_768;

const details = z.object({
  model_info: z.record(z.string(), z.unknown()).default({}),
  capabilities: z.array(z.string()).default([]),
});
const headersOf = ({ apiKey, headers }: Endpoint): Record<string, string> => ({
  ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  ...headers,
});

async function describe(endpoint: Endpoint, id: string): Promise<{ trainedContext: number; thinks: boolean }> {
  const request = { method: 'POST', headers: headersOf(endpoint), body: JSON.stringify({ model: id }) };
  const url = `${endpoint.baseUrl}/show${endpoint.query && `?${endpoint.query}`}`;
  // The first chat request reports a missing server or model, and does so with retries.
  const reply = await wholeFetch(url, { ...request, signal: AbortSignal.timeout(10_000) })
    .then((response) => response.json())
    .catch(() => undefined);
  const { model_info = {}, capabilities = [] as string[] } = details.safeParse(reply).data ?? {};
  const [, size] = Object.entries(model_info).find(([name]) => /^[^.]+\.context_length$/.test(name)) ?? [];
  return { trainedContext: Number(size) || Infinity, thinks: capabilities.includes('thinking') };
}

/** Only gpt-oss has levels. Other models think or do not. */
const thinkFor = (id: string, effort?: Effort) => effort && (id.includes('gpt-oss') ? effort : effort !== 'low');

/**
 * Ollama's default context can be 4,096 tokens, and by default it drops what does not fit and answers anyway. Only its
 * native API can set the size and turn that into an error (`ChatRequest` in Ollama's api/types.go).
 */
export async function connectOllama(
  endpoint: Endpoint,
  id: string,
  wantedContext = DEFAULT_CONTEXT,
): Promise<{ client: ClientFactory; contextTokens: number; defaultEffort?: Effort }> {
  const { trainedContext, thinks } = await describe(endpoint, id);
  const contextTokens = Math.min(wantedContext, trainedContext);
  const client: ClientFactory = (send, effort) => {
    const fetch: typeof send = (url, init) => {
      // The provider package turns thinking off, and sends the output limit under a name that Ollama ignores.
      const { max_output_tokens, ...body } = JSON.parse(String(init?.body));
      const options = { num_ctx: contextTokens, num_predict: max_output_tokens };
      const whole = { ...body, truncate: false, shift: false, options, think: thinkFor(id, effort) };
      return send(url, { ...init, body: JSON.stringify(whole) });
    };
    return createOllama({ baseURL: endpoint.baseUrl, headers: headersOf(endpoint), fetch })(id);
  };
  return { client, contextTokens, defaultEffort: thinks ? 'medium' : undefined };
}
