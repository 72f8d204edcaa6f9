// Each provider's package loads only when it is named.
import type { ApiProvider } from '../../domain/model-name.ts';
import type { Connector } from './client.ts';

export const CONNECTORS: Record<Exclude<ApiProvider, 'ollama'>, Connector> = {
  async anthropic({ baseUrl: baseURL, apiKey }, id) {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return (fetch) => createAnthropic({ baseURL, apiKey, fetch })(id);
  },
  async openai({ baseUrl: baseURL, apiKey }, id) {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return (fetch) => createOpenAI({ baseURL, apiKey, fetch }).responses(id);
  },
  async google({ baseUrl: baseURL, apiKey }, id) {
    const { createGoogle } = await import('@ai-sdk/google');
    return (fetch) => createGoogle({ baseURL, apiKey, fetch })(id);
  },
  async openrouter({ baseUrl: baseURL, apiKey }, id) {
    const { createOpenRouter } = await import('@openrouter/ai-sdk-provider');
    return (fetch) => createOpenRouter({ baseURL, apiKey, fetch }).chat(id, { usage: { include: true } });
  },
  async compatible({ baseUrl: baseURL, apiKey }, id) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return (fetch) => createOpenAICompatible({ name: 'compatible', baseURL, apiKey, fetch, includeUsage: true })(id);
  },
  bedrock: async (...args) => (await import('./clouds/bedrock.ts')).connect(...args),
  vertex: async (...args) => (await import('./clouds/vertex.ts')).connect(...args),
  azure: async (...args) => (await import('./clouds/azure.ts')).connect(...args),
};
