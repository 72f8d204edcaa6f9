import type { LanguageModel } from 'ai';
import type { Meter } from '../domain/meter.ts';
import { type Provider, parseModelName } from '../domain/model-name.ts';
import type { PassFailure } from '../domain/pass.ts';
import { type Listing, lookUp } from './catalog.ts';
import { type Endpoint, endpointFor } from './endpoints.ts';
import { modelFetch as fetch } from './http.ts';

export interface ModelSettings {
  endpoints: Partial<Record<Provider, string>>;
  contextTokens?: number;
  meter?: Meter;
}

export interface Model {
  /** `PROVIDER/ID`. */
  name: string;
  provider: Provider;
  endpoint: Endpoint;
  client: LanguageModel;
  contextTokens: number;
  /** Nothing states the context size, so a cautious one is used. */
  isContextAssumed: boolean;
  mostOutputTokens: number;
  /** It may be slow, and may cut a prompt without saying so. */
  isSelfHosted: boolean;
  price: Listing['price'];
  meter?: Meter;
  /** Shared by concurrent passes, so that all wait out one `Retry-After`, and none repeats a hopeless request. */
  standing: { pausedUntil: number; refusal?: PassFailure; rejectsOutputLimit?: true };
}

const ASSUMED_CONTEXT = { hosted: 128_000, other: 32_000 };

/** Each provider's package loads only when it is named. */
const CLIENTS: Record<
  Exclude<Provider, 'ollama'>,
  (options: { baseURL: string; apiKey?: string }, id: string) => Promise<LanguageModel>
> = {
  anthropic: async (options, id) => (await import('@ai-sdk/anthropic')).createAnthropic({ ...options, fetch })(id),
  openai: async (options, id) => (await import('@ai-sdk/openai')).createOpenAI({ ...options, fetch }).responses(id),
  google: async (options, id) => (await import('@ai-sdk/google')).createGoogle({ ...options, fetch })(id),
  openrouter: async (options, id) =>
    (await import('@openrouter/ai-sdk-provider')).createOpenRouter({ ...options, fetch }).chat(id),
  compatible: async (options, id) =>
    (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ name: 'compatible', ...options, fetch })(id),
};

export async function connectModel(name: string, settings: ModelSettings, env: NodeJS.ProcessEnv): Promise<Model> {
  const { provider, id } = parseModelName(name);
  const endpoint = endpointFor(provider, env, settings.endpoints[provider]);
  const connection = await connect(provider, id, endpoint, settings.contextTokens);
  const mostOutputTokens = Math.min(16_000, Math.floor(connection.contextTokens / 5));
  return {
    name,
    provider,
    endpoint,
    ...connection,
    mostOutputTokens,
    isSelfHosted: provider === 'compatible' || provider === 'ollama',
    meter: settings.meter,
    standing: { pausedUntil: 0 },
  };
}

async function connect(provider: Provider, id: string, endpoint: Endpoint, wantedContext?: number) {
  const listing = lookUp(provider, id);
  if (provider === 'ollama') {
    const { connectOllama } = await import('./ollama.ts');
    return { ...(await connectOllama(endpoint, id, wantedContext)), isContextAssumed: false, price: listing.price };
  }
  const known = wantedContext ?? listing.contextTokens;
  return {
    client: await CLIENTS[provider]({ baseURL: endpoint.baseUrl, apiKey: endpoint.apiKey }, id),
    contextTokens: known ?? (provider === 'compatible' ? ASSUMED_CONTEXT.other : ASSUMED_CONTEXT.hosted),
    isContextAssumed: known === undefined,
    price: listing.price,
  };
}
