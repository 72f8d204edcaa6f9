import { createAzure } from '@ai-sdk/azure';
import { once } from '../../../util/collections.ts';
import type { Connector } from '../client.ts';
import { requireCredentials } from './credentials.ts';

const ADVICE = 'set AZURE_OPENAI_API_KEY, or run `az login`';
const SCOPE = 'https://cognitiveservices.azure.com/.default';

/** The id is `DEPLOYMENT`, or `DEPLOYMENT/MODEL` where the deployment is not named after its model. */
export const connect: Connector = async ({ baseUrl: baseURL, apiKey }, id) => {
  const [deployment = id, modelId] = id.split('/');
  if (apiKey) return (fetch) => createAzure({ baseURL, apiKey, fetch }).responses(deployment, { modelId });

  const tokens = once(async () => {
    const { DefaultAzureCredential, getBearerTokenProvider } = await import('@azure/identity');
    return getBearerTokenProvider(new DefaultAzureCredential(), SCOPE);
  });
  return async (fetch) => {
    const token = await requireCredentials(
      tokens().then((next) => next()),
      ADVICE,
    );
    return createAzure({ baseURL, fetch, tokenProvider: async () => token }).responses(deployment, { modelId });
  };
};
