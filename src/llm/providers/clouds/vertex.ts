import { createGoogleVertex } from '@ai-sdk/google-vertex';
import { createGoogleVertexAnthropic } from '@ai-sdk/google-vertex/anthropic';
import { GoogleAuth } from 'google-auth-library';
import type { Connector } from '../client.ts';
import { vertexLocation, vertexProject } from './addresses.ts';
import { requireCredentials } from './credentials.ts';

const ADVICE = 'run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS';

export const connect: Connector = async ({ baseUrl, apiKey }, id, env) => {
  const isClaude = id.startsWith('claude');
  // A key stands for its project, and serves only Google's own models.
  if (apiKey && !isClaude)
    return (fetch) => createGoogleVertex({ baseURL: `${baseUrl}/publishers/google`, apiKey, fetch })(id);

  const project = vertexProject(env);
  const publishers = `${baseUrl}/projects/${project}/locations/${vertexLocation(env)}/publishers`;
  const auth = new GoogleAuth({ projectId: project, scopes: 'https://www.googleapis.com/auth/cloud-platform' });
  return async (fetch) => {
    // A person's own login also names the project whose quota it uses.
    const headers = Object.fromEntries(await requireCredentials(auth.getRequestHeaders(), ADVICE));
    const { authorization: _, ...quota } = headers;
    const options = { project, fetch, headers: quota, googleAuthOptions: { authClient: await auth.getClient() } };
    return isClaude
      ? createGoogleVertexAnthropic({ ...options, baseURL: `${publishers}/anthropic/models` })(id)
      : createGoogleVertex({ ...options, baseURL: `${publishers}/google` })(id);
  };
};
