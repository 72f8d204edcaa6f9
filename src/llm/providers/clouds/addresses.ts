// Where each cloud's models are, from its usual variables. It loads no SDK.
import { CannotRun } from '../../../util/errors.ts';

type Env = NodeJS.ProcessEnv;

export const AWS_REGION = ['AWS_REGION', 'AWS_DEFAULT_REGION'];
export const VERTEX_PROJECT = ['GOOGLE_VERTEX_PROJECT', 'GOOGLE_CLOUD_PROJECT', 'ANTHROPIC_VERTEX_PROJECT_ID'];
export const VERTEX_LOCATION = ['GOOGLE_VERTEX_LOCATION', 'GOOGLE_CLOUD_LOCATION', 'CLOUD_ML_REGION'];

/** Each becomes part of an address, so none may hold a character that would lead elsewhere. */
function nameIn(env: Env, variables: string[], shape = /^[\w-]+$/): string | undefined {
  const variable = variables.find((one) => env[one]?.trim());
  const name = variable && env[variable]?.trim();
  if (name && !shape.test(name)) throw new CannotRun(`${variable} must be a plain name, and not "${name}"`);
  return name;
}

export function awsRegion(env: Env): string {
  const region = nameIn(env, AWS_REGION);
  if (!region) throw new CannotRun('the bedrock provider needs a region: set AWS_REGION');
  return region;
}

export function bedrockAddress(env: Env): string {
  const region = awsRegion(env);
  return `https://bedrock-runtime.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
}

export function vertexProject(env: Env): string {
  const project = nameIn(env, VERTEX_PROJECT, /^\w[\w.:-]*$/);
  if (!project) throw new CannotRun('the vertex provider needs a project: set GOOGLE_CLOUD_PROJECT');
  return project;
}

export const vertexLocation = (env: Env): string => nameIn(env, VERTEX_LOCATION) ?? 'global';

export function vertexAddress(env: Env): string {
  const location = vertexLocation(env);
  if (location === 'global') return 'https://aiplatform.googleapis.com';
  const isMultiRegion = location === 'us' || location === 'eu';
  return `https://${isMultiRegion ? `aiplatform.${location}.rep` : `${location}-aiplatform`}.googleapis.com`;
}

export function azureAddress(env: Env): string | undefined {
  const resource = nameIn(env, ['AZURE_RESOURCE_NAME']);
  return resource && `https://${resource}.openai.azure.com`;
}
