import type { LanguageModel } from 'ai';
import type { Meter } from '../domain/meter.ts';
import { type ApiProvider, type Provider, parseModelName } from '../domain/model-name.ts';
import type { PassFailure } from '../domain/pass.ts';
import type { AgentSettings } from '../infra/config/agents.ts';
import { agentNamed, type NamedAgent, requireConfined } from './agents/adapters/index.ts';
import { lookUp, type ModelListing } from './providers/catalog.ts';
import { type Endpoint, endpointFor } from './providers/endpoints.ts';
import { modelFetch as fetch } from './providers/http.ts';

export interface ModelSettings {
  endpoints: Partial<Record<Provider, string>>;
  agents?: AgentSettings;
  contextTokens?: number;
  /** Where the model is to implement. Without it, an agent has to be one that may review. */
  worktree?: string;
  meter?: Meter;
}

interface Answerer {
  /** `PROVIDER/ID`. */
  name: string;
  contextTokens: number;
  maxOutputTokens: number;
  price: ModelListing['price'];
  meter?: Meter;
  /** Shared by concurrent passes, so that all wait out one `Retry-After`, and none repeats a hopeless request. */
  availability: { pausedUntil: number; refusal?: PassFailure; rejectsOutputLimit?: true };
}

export interface ApiModel extends Answerer {
  provider: ApiProvider;
  endpoint: Endpoint;
  client: LanguageModel;
  /** Nothing states the context size, so a cautious one is used. */
  isContextAssumed: boolean;
  /** It may be slow, and may cut a prompt without saying so. */
  isSelfHosted: boolean;
}

export interface AgentModel extends Answerer {
  provider: 'cli';
  agent: NamedAgent;
  env: NodeJS.ProcessEnv;
  /** Only an implementer has one. */
  worktree?: string;
}

export type Model = ApiModel | AgentModel;

const ASSUMED_CONTEXT = { hosted: 128_000, other: 32_000 };

const outputTokensIn = (contextTokens: number) => Math.min(16_000, Math.floor(contextTokens / 5));

/** Each provider's package loads only when it is named. */
const CLIENTS: Record<
  Exclude<ApiProvider, 'ollama'>,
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
  if (provider === 'cli') return connectAgent(name, settings, env);
  const endpoint = endpointFor(provider, env, settings.endpoints[provider]);
  const connection = await connect(provider, id, endpoint, settings.contextTokens);
  return {
    name,
    provider,
    endpoint,
    ...connection,
    maxOutputTokens: outputTokensIn(connection.contextTokens),
    isSelfHosted: provider === 'compatible' || provider === 'ollama',
    meter: settings.meter,
    availability: { pausedUntil: 0 },
  };
}

function connectAgent(name: string, settings: ModelSettings, env: NodeJS.ProcessEnv): AgentModel {
  const { agents, worktree, meter, contextTokens = ASSUMED_CONTEXT.hosted } = settings;
  if (worktree === undefined) requireConfined(name, agents);
  return {
    ...{ name, provider: 'cli', agent: agentNamed(name, agents), env, worktree, meter, contextTokens },
    maxOutputTokens: outputTokensIn(contextTokens),
    price: () => null,
    availability: { pausedUntil: 0 },
  };
}

async function connect(provider: ApiProvider, id: string, endpoint: Endpoint, wantedContext?: number) {
  const listing = lookUp(provider, id);
  if (provider === 'ollama') {
    const { connectOllama } = await import('./providers/ollama.ts');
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
