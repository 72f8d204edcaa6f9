// Which model answers each pass, how hard it reasons, and which models may take over from it.
import { isSelfHosted, parseModelName } from '../../domain/model-name.ts';
import type { Effort, Efforts } from '../../domain/pass.ts';
import { GENERAL_PASS, PROOF_PASS, SECOND_LOOK_PASS, VERIFIER_PASS } from '../../domain/receipt.ts';
import { unique } from '../../util/collections.ts';
import { nearest } from '../../util/text.ts';
import type { Lens } from './lenses.ts';
import type { ConfigFile } from './parse.ts';
import type { UserConfig } from './schema.ts';

type ModelLayer = ConfigFile<UserConfig> & { isRepository?: true };

interface Choice {
  model: string;
  /** The layer that names it. */
  layer: ModelLayer;
}

/** A stronger layer's `model` outranks a weaker one's `models`, so `--model ollama/…` keeps every pass local. */
export function resolveModels(layers: readonly ModelLayer[], lenses: readonly Lens[]) {
  const passes = [GENERAL_PASS, SECOND_LOOK_PASS, VERIFIER_PASS, PROOF_PASS, ...lenses.map(({ name }) => name)];
  requireKnown(layers, 'models', passes);
  requireKnown(layers, 'efforts', [...passes, 'reply', 'implementer']);
  const named = (pass: string): Choice | undefined =>
    layers.flatMap((layer) => {
      const model = new Map(Object.entries(layer.values.models ?? {})).get(pass) ?? layer.values.model;
      return model ? [{ model, layer }] : [];
    })[0];
  const general = named(GENERAL_PASS);
  const choices = general ? passes.map((pass) => [pass, named(pass) ?? general] as const) : [];
  return {
    models: new Map(choices.map(([pass, { model }]) => [pass, model])),
    fallbacks: new Map(choices.map(([pass, choice]) => [pass, fallbacksFor(choice, layers)])),
    efforts: resolveEfforts(layers),
  };
}

function requireKnown(layers: readonly ModelLayer[], key: 'models' | 'efforts', passes: string[]): void {
  for (const { values, fault } of layers) {
    const unknown = Object.keys(values[key] ?? {}).find((pass) => !passes.includes(pass));
    if (unknown) throw fault([key, unknown], `unknown pass "${unknown}"; did you mean "${nearest(unknown, passes)}"?`);
  }
}

/**
 * A repository's list backs only a hosted model that the repository names. The user's list backs any model, except
 * that it takes a self-hosted one which outranks it to no other provider.
 */
function fallbacksFor({ model, layer: namedBy }: Choice, layers: readonly ModelLayer[]): string[] {
  const isLocal = isSelfHosted(model);
  const source = layers.find(
    (layer) => layer.values.fallback !== undefined && (!layer.isRepository || (layer === namedBy && !isLocal)),
  );
  if (!source) return [];
  const mayLeave = !isLocal || layers.indexOf(source) <= layers.indexOf(namedBy);
  const isSameProvider = (name: string) => parseModelName(name).provider === parseModelName(model).provider;
  return unique([source.values.fallback ?? []].flat()).filter(
    (name) => name !== model && (mayLeave || isSameProvider(name)),
  );
}

/** As with models, a stronger layer's `effort` outranks a weaker one's `efforts`. */
function resolveEfforts(layers: readonly ModelLayer[]): Efforts {
  const byPass = new Map<string, Effort>();
  for (const { values } of layers) {
    for (const [pass, effort] of Object.entries(values.efforts ?? {})) if (!byPass.has(pass)) byPass.set(pass, effort);
    if (values.effort) return { byPass, others: values.effort };
  }
  return { byPass };
}

/** Every model that code may be sent to. */
export const allModels = (settings: {
  models: ReadonlyMap<string, string>;
  fallbacks: ReadonlyMap<string, readonly string[]>;
}): string[] => unique([...settings.models.values(), ...[...settings.fallbacks.values()].flat()]);
