// Checks and connects the models that the settings name.

import { parseAgentName, parseModelName } from '../../domain/model-name.ts';
import { allModels } from '../../infra/config/models.ts';
import { MIN_CONTEXT_TOKENS } from '../../infra/config/schema.ts';
import { CONFIG_PATH, type Settings } from '../../infra/config/settings.ts';
import { requirePrices } from '../../llm/budget.ts';
import type { Model } from '../../llm/model.ts';
import { addressFor, endpointFor } from '../../llm/providers/endpoints.ts';
import type { Classifier } from '../../recheck/classifier.ts';
import { memoize } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import { userConfigPath } from './user-config.ts';

/** A clone must not start a program of the user's, on their login. Nor may another model get code that was meant for it. */
function requireAsked(settings: Settings): void {
  for (const name of allModels(settings)) {
    const { agent = '' } = parseAgentName(name) ?? {};
    if (settings.unaskedAgents.includes(agent))
      throw new CannotRun(
        `${CONFIG_PATH} names ${name}, and an agent runs only once you have named it yourself. Name it, or another model, with a flag, or allow it with \`agents: { ${agent}: {} }\` in ${userConfigPath()}`,
      );
  }
}

/** Refuses at once what could never run, whether or not this review comes to need a model. It loads no SDK. */
export async function checkModels(settings: Settings, env: NodeJS.ProcessEnv): Promise<void> {
  requireAsked(settings);
  const { agents, budget } = settings;
  const named = allModels(settings).map((name) => ({ name, ...parseModelName(name) }));
  for (const { name, provider } of named) {
    if (provider === 'cli') (await import('../../llm/agents/adapters/index.ts')).agentNamed(name, agents);
    else endpointFor(provider, env, settings);
  }
  if (budget.usd === undefined) return;
  const { lookUp } = await import('../../llm/providers/catalog.ts');
  requirePrices(
    budget,
    named.map(({ name, provider, id }) => ({ name, ...lookUp(provider, id) })),
  );
}

/** Without the port, which a local server may change at every start. */
export function compatibleHost({ models, endpoints }: Settings, env: NodeJS.ProcessEnv): string | undefined {
  const isUsed = [...models.values()].some((name) => parseModelName(name).provider === 'compatible');
  return isUsed ? new URL(addressFor('compatible', env, endpoints.compatible)).hostname : undefined;
}

/** By pass. With no model named, no model SDK is loaded. */
export async function connectModels(settings: Settings, env = process.env): Promise<Map<string, Model>> {
  if (settings.models.size === 0) return new Map();
  requireAsked(settings);
  const { connectModel } = await import('../../llm/connect.ts');
  const connect = memoize(async (name: string) => {
    const model = await connectModel(name, settings, env);
    if (model.contextTokens >= MIN_CONTEXT_TOKENS) return model;
    throw new CannotRun(
      `${name} has a context of ${model.contextTokens} tokens, and a review needs ${MIN_CONTEXT_TOKENS}: name a larger model`,
    );
  });
  // A model shares what its server has shown with every pass, whichever fallbacks it has there.
  const withFallbacks = async (pass: string, name: string): Promise<Model> => {
    const [model, fallbacks] = [await connect(name), settings.fallbacks.get(pass) ?? []];
    return fallbacks.length === 0 ? model : { ...model, fallbacks: await Promise.all(fallbacks.map(connect)) };
  };
  return new Map(
    await Promise.all(
      [...settings.models].map(async ([pass, name]) => [pass, await withFallbacks(pass, name)] as const),
    ),
  );
}

/** Like a model, it is used only once it is named, and its address and key never come from a repository. */
export function classifierNamed(id: string | undefined, env = process.env): Classifier | undefined {
  const [apiKey, baseUrl] = [env.TYPESAFE_API_KEY, env.TYPESAFE_BASE_URL].map((value) => value?.trim() || undefined);
  return id === undefined ? undefined : { id, apiKey, baseUrl };
}
