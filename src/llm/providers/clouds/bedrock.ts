import { createAmazonBedrock } from '@ai-sdk/amazon-bedrock';
import { once } from '../../../util/collections.ts';
import type { Connector } from '../client.ts';
import { awsRegion } from './addresses.ts';
import { requireCredentials } from './credentials.ts';

const ADVICE = 'set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_BEARER_TOKEN_BEDROCK';

export const connect: Connector = async ({ baseUrl: baseURL, apiKey }, id, env) => {
  const region = awsRegion(env);
  if (apiKey) return (fetch) => createAmazonBedrock({ baseURL, region, apiKey, fetch })(id);

  const chain = once(async () =>
    (await import('@aws-sdk/credential-provider-node')).defaultProvider({ clientConfig: { region } }),
  );
  return async (fetch) => {
    const credentials = await requireCredentials((await chain())(), ADVICE);
    return createAmazonBedrock({ baseURL, region, fetch, credentialProvider: async () => credentials })(id);
  };
};
