import { requirePrices } from '../agent/budget.ts';
import { addressFor, endpointFor } from '../agent/endpoints.ts';
import type { Model } from '../agent/model.ts';
import { parseConfig, problemOf } from '../config/parse.ts';
import { repositoryConfig, SMALLEST_CONTEXT, type UserConfig, userConfig } from '../config/schema.ts';
import { CONFIG_PATH, type Layer, resolveSettings, type Settings } from '../config/settings.ts';
import { memoize, unique } from '../domain/collections.ts';
import { CannotRun } from '../domain/errors.ts';
import { parseAgentName, parseModelName } from '../domain/model-name.ts';
import type { Classifier } from '../recheck/classifier.ts';
import type { BaseConfig } from './base-config.ts';
import { readUserConfig, userConfigPath } from './user-config.ts';

export interface SettingFlags {
  model?: string;
  passModel?: string[];
  contextTokens?: number;
  budgetTokens?: number;
  budgetUsd?: number;
  budgetMinutes?: number;
  classifier?: string;
  auditShare?: number;
  /** False under `--no-proofs`. True is only the flag's absence. */
  proofs?: boolean;
}

export function loadSettings(flags: SettingFlags, base?: BaseConfig): Settings {
  const { model, passModel = [], contextTokens, budgetTokens: tokens, budgetUsd: usd, budgetMinutes: minutes } = flags;
  const { classifier, auditShare } = flags;
  const proofs = flags.proofs === false ? false : undefined;
  const models = Object.fromEntries(passModel.map(parsePassModel));
  const flagFor = ([first, second]: readonly PropertyKey[]) =>
    ({
      models: '--pass-model',
      contextTokens: '--context-tokens',
      classifier: '--classifier',
      auditShare: '--audit-share',
      budget: `--budget-${String(second)}`,
    })[String(first)] ?? '--model';
  return resolveSettings([
    typedLayer(
      { model, models, contextTokens, classifier, auditShare, proofs, budget: { tokens, usd, minutes } },
      flagFor,
    ),
    typedLayer({ model: process.env.COUNTERPROOF_MODEL?.trim() || undefined }, () => 'COUNTERPROOF_MODEL'),
    ...(base?.bytes ? [repositoryLayer(base.bytes, base.baseName)] : []),
    readUserConfig(),
  ]);
}

const repositoryLayer = (bytes: Buffer, baseName: string): Layer => ({
  ...parseConfig(repositoryConfig, bytes, `on ${baseName}, ${CONFIG_PATH}`),
  isRepository: true,
});

function parsePassModel(text: string): [pass: string, model: string] {
  const [, pass, model] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!pass || !model)
    throw new CannotRun(`--pass-model takes PASS=MODEL, such as verifier=openai/gpt-5.6, and not "${text}"`);
  return [pass, model];
}

/** Flags and variables obey the same rules as a file. */
function typedLayer(values: UserConfig, nameOf: (path: readonly PropertyKey[]) => string): Layer {
  const fault: Layer['fault'] = (path, problem) => new CannotRun(`${nameOf(path)}: ${problem}`);
  const issue = userConfig.safeParse(values).error?.issues[0];
  if (issue) throw fault(issue.path, problemOf(issue));
  return { values, fault };
}

/** A clone must not start a program of the user's, on their login. Nor may another model get code that was meant for it. */
function requireAsked({ models, unaskedAgents }: Settings): void {
  for (const name of models.values()) {
    const { agent = '' } = parseAgentName(name) ?? {};
    if (unaskedAgents.includes(agent))
      throw new CannotRun(
        `${CONFIG_PATH} names ${name}, and an agent runs only once you have named it yourself. Name it, or another model, with a flag, or allow it with \`agents: { ${agent}: {} }\` in ${userConfigPath()}`,
      );
  }
}

/** Refuses at once what could never run, whether or not this review comes to need a model. It loads no SDK. */
export async function checkModels(settings: Settings, env: NodeJS.ProcessEnv): Promise<void> {
  requireAsked(settings);
  const { models, endpoints, agents, budget } = settings;
  const named = unique(models.values()).map((name) => ({ name, ...parseModelName(name) }));
  for (const { name, provider } of named) {
    if (provider === 'cli') (await import('../headless/agents/index.ts')).agentNamed(name, agents);
    else endpointFor(provider, env, endpoints[provider]);
  }
  if (budget.usd === undefined) return;
  const { lookUp } = await import('../agent/catalog.ts');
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
  const { connectModel } = await import('../agent/model.ts');
  const connect = memoize(async (name: string) => {
    const model = await connectModel(name, settings, env);
    if (model.contextTokens >= SMALLEST_CONTEXT) return model;
    throw new CannotRun(
      `${name} has a context of ${model.contextTokens} tokens, and a review needs ${SMALLEST_CONTEXT}: name a larger model`,
    );
  });
  return new Map(
    await Promise.all([...settings.models].map(async ([pass, name]) => [pass, await connect(name)] as const)),
  );
}

/** Like a model, it is used only once it is named, and its address and key never come from a repository. */
export function classifierNamed(id: string | undefined, env = process.env): Classifier | undefined {
  const [apiKey, baseUrl] = [env.TYPESAFE_API_KEY, env.TYPESAFE_BASE_URL].map((value) => value?.trim() || undefined);
  return id === undefined ? undefined : { id, apiKey, baseUrl };
}
