import { CannotRun } from './errors.ts';
import { nearest } from './text.ts';

export const PROVIDERS = ['anthropic', 'openai', 'google', 'openrouter', 'ollama', 'compatible'] as const;
export type Provider = (typeof PROVIDERS)[number];

export const HOW_TO_NAME_A_MODEL =
  'Name a model with --model PROVIDER/ID, or save one with `counterproof init --model PROVIDER/ID`.';

/** What is wrong with a model's name, if anything. */
export function modelNameProblem(name: string): string | undefined {
  const provider = /^([^/\s]+)\/\S+$/.exec(name)?.[1];
  if (!provider) return `"${name}" is not a model: write PROVIDER/ID, with one of ${PROVIDERS.join(', ')}`;
  if (PROVIDERS.some((known) => known === provider)) return undefined;
  return `unknown provider "${provider}": the nearest is "${nearest(provider, PROVIDERS)}", of ${PROVIDERS.join(', ')}`;
}

export function parseModelName(name: string): { provider: Provider; id: string } {
  const problem = modelNameProblem(name);
  if (problem) throw new CannotRun(problem);
  const slash = name.indexOf('/');
  return { provider: name.slice(0, slash) as Provider, id: name.slice(slash + 1) };
}
