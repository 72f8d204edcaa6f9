import type { ApiProvider, Provider } from '../../domain/model-name.ts';
import { parseUrl } from '../../util/addresses.ts';
import { CannotRun } from '../../util/errors.ts';
import * as clouds from './clouds/addresses.ts';

interface ProviderAccess {
  keyVariables: [string, ...string[]];
  isKeyOptional?: true;
  urlVariables: [string, ...string[]];
  defaultUrl?: string | ((env: NodeJS.ProcessEnv) => string | undefined);
  /** Makers' own SDKs take the address without this, and the AI SDK takes it with. Both spellings work here. */
  apiPath?: string;
  /** What a cloud reads besides: where its models are, and the credentials that serve without a key. */
  cloud?: { name: string; place: string[]; credentials: string[] };
}

const words = (text: string) => text.split(/\s+/);

const ACCESS: Record<ApiProvider, ProviderAccess> = {
  anthropic: {
    keyVariables: ['ANTHROPIC_API_KEY'],
    urlVariables: ['ANTHROPIC_BASE_URL'],
    defaultUrl: 'https://api.anthropic.com',
    apiPath: '/v1',
  },
  openai: {
    keyVariables: ['OPENAI_API_KEY'],
    urlVariables: ['OPENAI_BASE_URL'],
    defaultUrl: 'https://api.openai.com/v1',
  },
  google: {
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
    urlVariables: ['GOOGLE_GEMINI_BASE_URL'],
    defaultUrl: 'https://generativelanguage.googleapis.com',
    apiPath: '/v1beta',
  },
  openrouter: {
    keyVariables: ['OPENROUTER_API_KEY'],
    urlVariables: ['OPENROUTER_BASE_URL'],
    defaultUrl: 'https://openrouter.ai/api/v1',
  },
  ollama: {
    keyVariables: ['OLLAMA_API_KEY'],
    isKeyOptional: true,
    urlVariables: ['OLLAMA_HOST'],
    defaultUrl: 'http://127.0.0.1:11434',
    apiPath: '/api',
  },
  bedrock: {
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
    isKeyOptional: true,
    urlVariables: ['AWS_ENDPOINT_URL_BEDROCK_RUNTIME', 'AWS_ENDPOINT_URL'],
    defaultUrl: clouds.bedrockAddress,
    cloud: {
      name: 'AWS',
      place: clouds.AWS_REGION,
      credentials: words(`AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_PROFILE AWS_CONFIG_FILE
        AWS_SHARED_CREDENTIALS_FILE AWS_ROLE_ARN AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONTAINER_CREDENTIALS_FULL_URI
        AWS_CONTAINER_CREDENTIALS_RELATIVE_URI AWS_CONTAINER_AUTHORIZATION_TOKEN AWS_EC2_METADATA_DISABLED`),
    },
  },
  vertex: {
    keyVariables: ['GOOGLE_VERTEX_API_KEY'],
    isKeyOptional: true,
    urlVariables: ['GOOGLE_VERTEX_BASE_URL'],
    defaultUrl: clouds.vertexAddress,
    apiPath: '/v1',
    cloud: {
      name: 'Google Cloud',
      place: [...clouds.VERTEX_PROJECT, ...clouds.VERTEX_LOCATION],
      credentials: ['GOOGLE_APPLICATION_CREDENTIALS', 'CLOUDSDK_CONFIG'],
    },
  },
  azure: {
    keyVariables: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY'],
    isKeyOptional: true,
    urlVariables: ['AZURE_OPENAI_ENDPOINT'],
    defaultUrl: clouds.azureAddress,
    apiPath: '/openai/v1',
    cloud: {
      name: 'Azure',
      place: ['AZURE_RESOURCE_NAME'],
      credentials: words(`AZURE_TENANT_ID AZURE_CLIENT_ID AZURE_CLIENT_SECRET AZURE_CLIENT_CERTIFICATE_PATH
        AZURE_FEDERATED_TOKEN_FILE AZURE_TOKEN_CREDENTIALS AZURE_CONFIG_DIR`),
    },
  },
  compatible: { keyVariables: ['COUNTERPROOF_API_KEY'], isKeyOptional: true, urlVariables: ['COUNTERPROOF_BASE_URL'] },
};

/** Every variable that a provider's key or address is read from. */
export const PROVIDER_VARIABLES = Object.values(ACCESS).flatMap((one) => [
  ...one.keyVariables,
  ...one.urlVariables,
  ...(one.cloud ? [...one.cloud.place, ...one.cloud.credentials] : []),
]);

function accessOf(provider: Provider): ProviderAccess {
  if (provider !== 'cli') return ACCESS[provider];
  throw new CannotRun(
    'an installed agent runs on your own machine with its own login, and takes no key or address: name another model with --model',
  );
}

const OLLAMA_PORT = '11434';
const MIN_SECRET_LENGTH = 12;

export interface Endpoint {
  baseUrl: string;
  /** Of the address as it was given. It goes after each request's path, and into no message. */
  query: string;
  headers: Record<string, string>;
  apiKey?: string;
  /** What no message may show. */
  secrets: string[];
  /** For messages, such as "the key in OPENAI_API_KEY". Missing where nothing is sent. */
  credential?: string;
  /** The variable that holds the key, or should. */
  keyVariable: string;
}

/** What the user's own config says of each provider. A repository has no say. */
export interface SavedEndpoints {
  endpoints: Partial<Record<Provider, string>>;
  headers?: Partial<Record<Provider, Record<string, string>>>;
}

export function endpointFor(provider: Provider, env: NodeJS.ProcessEnv, saved: SavedEndpoints): Endpoint {
  const { keyVariable, apiKey, isMissing } = keyFor(provider, env);
  if (isMissing) throw new CannotRun(`the ${provider} provider needs a key: set ${keyVariable}`);
  if (apiKey && /[^ -~]/.test(apiKey)) throw new CannotRun(`${keyVariable} holds a character that no key has`);
  if (provider === 'bedrock') clouds.awsRegion(env);
  if (provider === 'vertex' && !apiKey) clouds.vertexProject(env);

  const [baseUrl = '', query = ''] = addressFor(provider, env, saved.endpoints[provider]).split(/\?(.*)/);
  const headers = Object.fromEntries(
    Object.entries(saved.headers?.[provider] ?? {}).map(([name, value]) => [name, expand(name, value, env)]),
  );
  const others = [...Object.values(headers).flatMap(words), ...new URLSearchParams(query).values()];
  const secrets = [...(apiKey ? [apiKey] : []), ...others.filter(({ length }) => length >= MIN_SECRET_LENGTH)];
  const { cloud } = accessOf(provider);
  const credential = apiKey ? `the key in ${keyVariable}` : cloud && `your ${cloud.name} identity`;
  return { baseUrl, query, headers, apiKey, secrets, credential, keyVariable };
}

/** `${NAME}` stands for a variable, so that no key need be saved. */
function expand(header: string, value: string, env: NodeJS.ProcessEnv): string {
  const expanded = value.replace(/\$\{(\w+)\}/g, (_, variable: string) => {
    const text = env[variable]?.trim();
    if (!text) throw new CannotRun(`the header ${header} needs the variable ${variable}, which is not set`);
    return text;
  });
  if (/[^ -~]/.test(expanded)) throw new CannotRun(`the header ${header} holds a character that no header has`);
  return expanded;
}

/** The variables that another machine needs, so that the key goes where it goes on this one. */
export function addressVariables(provider: Provider, env: NodeJS.ProcessEnv, saved?: string) {
  const { urlVariables, defaultUrl } = accessOf(provider);
  const place = { bedrock: ['AWS_REGION'], vertex: ['GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_LOCATION'] }[
    provider as string
  ];
  const isElsewhere = saved || urlVariables.some((variable) => env[variable]?.trim());
  const isNeeded = isElsewhere || !defaultUrl || provider === 'ollama' || provider === 'azure';
  return [...(isNeeded ? [urlVariables[0]] : []), ...(place ?? [])];
}

export function keyFor(provider: Provider, env: NodeJS.ProcessEnv) {
  const { keyVariables, isKeyOptional } = accessOf(provider);
  const keyVariable = keyVariables.find((variable) => env[variable]?.trim()) ?? keyVariables[0];
  const apiKey = env[keyVariable]?.trim() || undefined;
  return { keyVariable, apiKey, isMissing: !apiKey && !isKeyOptional };
}

export function addressFor(provider: Provider, env: NodeJS.ProcessEnv, saved?: string): string {
  const { urlVariables, defaultUrl, apiPath } = accessOf(provider);
  const urlVariable = urlVariables.find((variable) => env[variable]?.trim()) ?? urlVariables[0];
  const address =
    env[urlVariable]?.trim() || saved || (typeof defaultUrl === 'function' ? defaultUrl(env) : defaultUrl);
  if (!address) throw new CannotRun(`the ${provider} provider needs an address: set ${urlVariable}`);
  const url = parseUrl(provider === 'ollama' ? withOllamaDefaults(address) : address);
  if (!url || url.username || url.password)
    throw new CannotRun(
      `the address of ${provider} (${urlVariable}) must be an http or https URL with no password in it`,
    );
  if (provider === 'compatible' && url.port === OLLAMA_PORT) {
    throw new CannotRun(
      "that is Ollama's port, whose OpenAI endpoint cuts long prompts silently: name the model as ollama/ID",
    );
  }
  const given = (url.origin + url.pathname).replace(/\/+$/, '');
  // Azure's portal shows the address of one deployment, with a version that only that older API takes.
  const base = provider === 'azure' ? given.replace(/(?<!\/)\/openai(\/.*)?$/, '') : given;
  if (provider === 'azure') url.searchParams.delete('api-version');
  const hasPath = !apiPath || /\/v\d\w*$/.test(base) || base.endsWith(apiPath);
  return base + (hasPath ? '' : apiPath) + url.search;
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
