// How each provider is told which prefix to cache. Google and self-hosted servers cache unasked.
import type { ModelMessage } from 'ai';
import type { Question } from '../../domain/pass.ts';
import { digest } from '../../util/digest.ts';
import type { ApiModel } from '../model.ts';

type ProviderCacheOptions = ModelMessage['providerOptions'];

export interface Caching {
  /** For the end of the evidence, which a unit's passes share. */
  shared?: ProviderCacheOptions;
  /** For the latest message of a conversation. */
  latest?: ProviderCacheOptions;
  /** Sends requests with one prefix to one machine. */
  key?: string;
}

const EPHEMERAL = { cacheControl: { type: 'ephemeral' } };
const CACHE_POINT = { bedrock: { cachePoint: { type: 'default' } } };
/** Bedrock refuses a cache point for any other model. */
const CACHED_ON_BEDROCK = /claude-(3-7|3-5-haiku|[a-z]+-\d)|nova-/;

/** From GPT-5.6 a prefix is cached only at a breakpoint, and the automatic one follows the pass's own question. */
function needsBreakpoint(name: string): boolean {
  const [, major = '0', minor = '0'] = /gpt-(\d+)(?:\.(\d+))?/.exec(name) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 6);
}

export function cachingFor({ provider, name }: ApiModel, { system, evidence }: Question): Caching {
  if (provider === 'anthropic' || name.startsWith('vertex/claude'))
    return { shared: { anthropic: EPHEMERAL }, latest: { anthropic: EPHEMERAL } };
  if (provider === 'bedrock') return CACHED_ON_BEDROCK.test(name) ? { shared: CACHE_POINT, latest: CACHE_POINT } : {};
  if (provider === 'openrouter') {
    // OpenRouter turns Anthropic's marker into each provider's own.
    const marker = { openrouter: EPHEMERAL };
    if (name.includes('anthropic/')) return { shared: marker, latest: marker };
    return name.includes('google/gemini') || needsBreakpoint(name) ? { shared: marker } : {};
  }
  if (provider !== 'openai' && provider !== 'azure') return {};
  return {
    key: digest(system, evidence).slice(0, 32),
    shared:
      provider === 'openai' && needsBreakpoint(name)
        ? { openai: { promptCacheBreakpoint: { mode: 'explicit' } } }
        : undefined,
  };
}
