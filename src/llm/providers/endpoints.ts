import type { ApiProvider, Provider } from '../../domain/model-name.ts';
import { CannotRun } from '../../util/errors.ts';

interface ProviderAccess {
  keyVariables: [string, ...string[]];
  isKeyOptional?: true;
  urlVariable: string;
  defaultUrl?: string;
  /** Makers' own SDKs take the address without this, and the AI SDK takes it with. Both spellings work here. */
  apiPath?: string;
}

const ACCESS: Record<ApiProvider, ProviderAccess> = {
  anthropic: {
    keyVariables: ['ANTHROPIC_API_KEY'],
    urlVariable: 'ANTHROPIC_BASE_URL',
    defaultUrl: 'https://api.anthropic.com',
    apiPath: '/v1',
  },
  openai: { keyVariables: ['OPENAI_API_KEY'], urlVariable: 'OPENAI_BASE_URL', defaultUrl: 'https://api.openai.com/v1' },
  google: {
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    defaultUrl: 'https://generativelanguage.googleapis.com',
    apiPath: '/v1beta',
  },
  openrouter: {
    keyVariables: ['OPENROUTER_API_KEY'],
    urlVariable: 'OPENROUTER_BASE_URL',
    defaultUrl: 'https://openrouter.ai/api/v1',
  },
  ollama: {
    keyVariables: ['OLLAMA_API_KEY'],
    isKeyOptional: true,
    urlVariable: 'OLLAMA_HOST',
    defaultUrl: 'http://127.0.0.1:11434',
    apiPath: '/api',
  },
  compatible: { keyVariables: ['COUNTERPROOF_API_KEY'], isKeyOptional: true, urlVariable: 'COUNTERPROOF_BASE_URL' },
};

/** Every variable that a provider's key or address is read from. */
export const PROVIDER_VARIABLES = Object.values(ACCESS).flatMap((one) => [...one.keyVariables, one.urlVariable]);

function accessOf(provider: Provider): ProviderAccess {
  if (provider !== 'cli') return ACCESS[provider];
  throw new CannotRun(
    'an installed agent runs on your own machine with its own login, and takes no key or address: name another model with --model',
  );
}

const OLLAMA_PORT = '11434';

export interface Endpoint {
  baseUrl: string;
  apiKey?: string;
  /** The variable that holds the key, or should. */
  keyVariable: string;
}

/** `saved` is the address in the user's own config. A repository has no say. */
export function endpointFor(provider: Provider, env: NodeJS.ProcessEnv, saved?: string): Endpoint {
  const { keyVariable, apiKey, isMissing } = keyFor(provider, env);
  if (isMissing) throw new CannotRun(`the ${provider} provider needs a key: set ${keyVariable}`);
  if (apiKey && /[^ -~]/.test(apiKey)) throw new CannotRun(`${keyVariable} holds a character that no key has`);
  return { baseUrl: addressFor(provider, env, saved), apiKey, keyVariable };
}

export function keyFor(provider: Provider, env: NodeJS.ProcessEnv): Omit<Endpoint, 'baseUrl'> & { isMissing: boolean } {
  const { keyVariables, isKeyOptional } = accessOf(provider);
  const keyVariable = keyVariables.find((variable) => env[variable]?.trim()) ?? keyVariables[0];
  const apiKey = env[keyVariable]?.trim() || undefined;
  return { keyVariable, apiKey, isMissing: !apiKey && !isKeyOptional };
}

export function addressFor(provider: Provider, env: NodeJS.ProcessEnv, saved?: string): string {
  const { urlVariable, defaultUrl, apiPath } = accessOf(provider);
  const address = env[urlVariable]?.trim() || saved || defaultUrl;
  if (!address) throw new CannotRun(`the ${provider} provider needs an address: set ${urlVariable}`);
  const url = parseAddress(provider === 'ollama' ? withOllamaDefaults(address) : address);
  if (!url)
    throw new CannotRun(
      `the address of ${provider} (${urlVariable}) must be an http or https URL with no password in it`,
    );
  if (provider === 'compatible' && url.port === OLLAMA_PORT) {
    throw new CannotRun(
      "that is Ollama's port, whose OpenAI endpoint cuts long prompts silently: name the model as ollama/ID",
    );
  }
  const baseUrl = url.href.replace(/\/+$/, '');
  return !apiPath || /\/v\d\w*$/.test(baseUrl) || baseUrl.endsWith(apiPath) ? baseUrl : baseUrl + apiPath;
}

function parseAddress(address: string): URL | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.password && !url.username ? url : undefined;
}

/** Ollama reads `OLLAMA_HOST` as `host` or `host:port` too. */
function withOllamaDefaults(address: string): string {
  if (address.includes('://')) return address.replace(/\/v1\/?$/, '');
  return `http://${address}${/:\d+\/?$/.test(address) ? '' : `:${OLLAMA_PORT}`}`;
}

/** An environment in which every provider seems to have a key, for work that sends nothing. */
export const withStandInKeys = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  ...env,
  ...Object.fromEntries(
    Object.values(ACCESS).flatMap(({ keyVariables: [name], isKeyOptional }) => (isKeyOptional ? [] : [[name, 'none']])),
  ),
});
