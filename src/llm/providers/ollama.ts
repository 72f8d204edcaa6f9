import type { LanguageModel } from 'ai';
import { createOllama } from 'ollama-ai-provider-v2';
import * as z from 'zod';
import type { Endpoint } from './endpoints.ts';
import { modelFetch } from './http.ts';

/** Ollama reserves memory for the whole context, so the model's own limit would be too much to ask for unbidden. */
const DEFAULT_CONTEXT = 32_768;

const details = z.object({ model_info: z.record(z.string(), z.unknown()) });
const authorization = ({ apiKey }: Endpoint): Record<string, string> =>
  apiKey ? { authorization: `Bearer ${apiKey}` } : {};

async function trainedContext(endpoint: Endpoint, id: string): Promise<number | undefined> {
  const request = { method: 'POST', headers: authorization(endpoint), body: JSON.stringify({ model: id }) };
  // The first chat request reports a missing server or model, and does so with retries.
  const reply = await modelFetch(`${endpoint.baseUrl}/show`, { ...request, signal: AbortSignal.timeout(10_000) })
    .then((response) => response.json())
    .catch(() => undefined);
  const facts = Object.entries(details.safeParse(reply).data?.model_info ?? {});
  return Number(facts.find(([name]) => /^[^.]+\.context_length$/.test(name))?.[1]) || undefined;
}

/**
 * Ollama's default context can be 4,096 tokens, and by default it drops what does not fit and answers anyway. Only its
 * native API can set the size and turn that into an error (`ChatRequest` in Ollama's api/types.go).
 */
export async function connectOllama(
  endpoint: Endpoint,
  id: string,
  wantedContext = DEFAULT_CONTEXT,
): Promise<{ client: LanguageModel; contextTokens: number }> {
  const contextTokens = Math.min(wantedContext, (await trainedContext(endpoint, id)) ?? Infinity);
  const fetch: typeof modelFetch = (url, init) => {
    // The provider package turns thinking off, and sends the output limit under a name that Ollama ignores.
    const { think: _, max_output_tokens, ...body } = JSON.parse(String(init?.body));
    const whole = {
      truncate: false,
      shift: false,
      options: { num_ctx: contextTokens, num_predict: max_output_tokens },
    };
    return modelFetch(url, { ...init, body: JSON.stringify({ ...body, ...whole }) });
  };
  return {
    client: createOllama({ baseURL: endpoint.baseUrl, headers: authorization(endpoint), fetch })(id),
    contextTokens,
  };
}
