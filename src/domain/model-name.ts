import { CannotRun } from '../util/errors.ts';
import { nearest } from '../util/text.ts';

export const API_PROVIDERS = [
  'anthropic',
  'openai',
  'google',
  'openrouter',
  'bedrock',
  'vertex',
  'azure',
  'ollama',
  'compatible',
] as const;
export const PROVIDERS = [...API_PROVIDERS, 'cli'] as const;
export type ApiProvider = (typeof API_PROVIDERS)[number];
export type Provider = (typeof PROVIDERS)[number];

/** The coding agents that `cli/` knows how to run. Each is also the name of its program. */
export const AGENTS = ['claude', 'codex', 'gemini', 'opencode'] as const;
export type AgentName = (typeof AGENTS)[number];
export const isKnownAgent = (name: string): name is AgentName => AGENTS.some((known) => known === name);

export const HOW_TO_NAME_A_MODEL =
  'Name a model with --model PROVIDER/ID, or save one with `counterproof init --model PROVIDER/ID`.';

/** What is wrong with a model's name, if anything. */
export function modelNameProblem(name: string): string | undefined {
  const provider = /^([^/\s]+)\/\S+$/.exec(name)?.[1];
  if (!provider) return `"${name}" is not a model: write PROVIDER/ID, with one of ${PROVIDERS.join(', ')}`;
  if (provider === 'cli' && !/^cli\/\w[\w.-]*(\/\w\S*)?$/.test(name))
    return `"${name}" is not an agent: write cli/AGENT or cli/AGENT/MODEL, such as cli/claude/opus`;
  if (PROVIDERS.some((known) => known === provider)) return undefined;
  return `unknown provider "${provider}": the nearest is "${nearest(provider, PROVIDERS)}", of ${PROVIDERS.join(', ')}`;
}

export function parseModelName(name: string): { provider: Provider; id: string } {
  const problem = modelNameProblem(name);
  if (problem) throw new CannotRun(problem);
  const slash = name.indexOf('/');
  return { provider: name.slice(0, slash) as Provider, id: name.slice(slash + 1) };
}

/** It may run on the user's own machine, where code was meant to stay. */
export const isSelfHosted = (name: string): boolean => /^(ollama|compatible)\//.test(name);

/** Takes `cli/AGENT[/MODEL]` apart. `undefined` for any other provider. */
export function parseAgentName(name: string): { agent: string; model?: string } | undefined {
  const [, agent, model] = /^cli\/([^/]+)(?:\/(.+))?$/.exec(name) ?? [];
  return agent === undefined ? undefined : { agent, model };
}
