// What every use case that replays cases needs: a configuration and a budget.

import fs from 'node:fs';
import path from 'node:path';
import type { Lesson } from '../../domain/lesson.ts';
import { GENERAL_PASS } from '../../domain/receipt.ts';
import { parseLessons } from '../../infra/config/lessons.ts';
import type { Settings } from '../../infra/config/settings.ts';
import { pinTip } from '../../infra/git/pin.ts';
import type { Consultant } from '../../learn/consult.ts';
import type { Configuration } from '../../learn/evaluation/configuration.ts';
import { instructionsAt } from '../../learn/evaluation/leaks.ts';
import type { ReplayPolicy } from '../../learn/evaluation/replay.ts';
import { draftsIn } from '../../learn/lessons/working-copy.ts';
import type { OpenRepository } from '../../learn/open-repository.ts';
import type { BudgetLimits } from '../../llm/budget.ts';
import type { Model } from '../../llm/model.ts';
import { type Prompts, replacementFor } from '../../llm/prompts.ts';
import { addressFor } from '../../llm/providers/endpoints.ts';
import { progressLine } from '../../report/learning/evaluation.ts';
import { lessonsAt } from '../../review/evidence/lessons.ts';
import { once } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import { readNamed, resolveNamed } from '../files.ts';
import type { CommonOptions, ReplayOptions, ScoringOptions } from '../options.ts';
import { readConfigInForce } from '../settings/base-config.ts';
import { checkModels, compatibleHost, connectModels } from '../settings/models.ts';
import { loadSettings } from '../settings/settings.ts';

export async function lessonsInForce({ repository, objects }: OpenRepository, base?: string): Promise<Lesson[]> {
  const tip = await pinTip(repository, base);
  return tip ? lessonsAt(objects, tip.base, tip.baseName) : [];
}

async function settingsOf({ repository }: OpenRepository, flags: ReplayOptions, need: string): Promise<Settings> {
  const config = flags.config
    ? { baseName: flags.config, bytes: readNamed(flags, flags.config) }
    : await readConfigInForce(repository, flags.base);
  const forTheRun = loadSettings(flags, config);
  if (forTheRun.models.size === 0) throw new CannotRun(`${need} needs a model: name one with --model PROVIDER/ID`);
  await checkModels(forTheRun, process.env);
  // A score belongs to the model that was named, so no other takes over.
  return loadSettings({ ...flags, fallback: [], budgetTokens: undefined, budgetUsd: undefined }, config);
}

/** The model of the general pass, for questions outside a review. `need` names the flag that asks for it. */
export async function consultantOf(opened: OpenRepository, flags: ReplayOptions, need: string): Promise<Consultant> {
  const settings = await settingsOf(opened, flags, need);
  const models = new Map([...settings.models].filter(([pass]) => pass === GENERAL_PASS));
  const model = (await connectModels({ ...settings, models })).get(GENERAL_PASS) as Model;
  return { model, limits: settings.budget, exclude: settings.exclude };
}

const asBaseline = (settings: Settings): Settings => ({
  ...settings,
  ...{ isBaseline: true, lenses: [] },
  depth: settings.depth === 'thorough' ? 'normal' : settings.depth,
});

export async function configurationOf(opened: OpenRepository, flags: ScoringOptions): Promise<Configuration> {
  const usual = await settingsOf(opened, flags, 'a replay');
  const settings = flags.baseline ? asBaseline(usual) : usual;
  const tip = await pinTip(opened.repository, flags.base);
  return {
    settings,
    prompts: flags.prompts ? promptsIn(flags, flags.prompts) : {},
    lessons: flags.lessons
      ? parseLessons(readNamed(flags, flags.lessons), flags.lessons)
      : await lessonsInForce(opened, flags.base),
    drafts: draftsIn(opened.repository),
    committed: tip ? await instructionsAt(opened.objects, tip.base) : new Set(),
    address:
      compatibleHost(settings, process.env) && addressFor('compatible', process.env, settings.endpoints.compatible),
    connect: once(() => connectModels(settings)),
  };
}

function promptsIn(options: CommonOptions, named: string): Prompts {
  const folder = resolveNamed(options, named);
  const isFolder = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  const files = isFolder
    ? fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => /\.md$/i.test(file))
    : [];
  if (files.length === 0) throw new CannotRun(`${named} is no folder of prompts, such as reviewer.md or general.md`);
  return Object.fromEntries(
    files.sort().map((file) => {
      const [name, label] = [file.slice(0, -'.md'.length).replaceAll(path.sep, '/'), path.join(named, file)];
      return [name, replacementFor(name, readNamed(options, label), label)];
    }),
  );
}

/** A run of a thousand cases spends no more than one review may, until a flag says so. */
export function policyOf(flags: ReplayOptions, usual: BudgetLimits): ReplayPolicy {
  const { budgetTokens: tokens, budgetUsd: usd, concurrency = 4, fresh } = flags;
  return {
    budget: { tokens: tokens ?? (usd === undefined ? usual.tokens : undefined), usd: usd ?? usual.usd },
    concurrency,
    fresh,
    signal: flags.signal,
    onResult: (result, done, asked) => flags.onNotice?.(progressLine(result, done, asked)),
  };
}

export async function replayOptionsOf(
  opened: OpenRepository,
  flags: ReplayOptions,
  { settings }: Configuration,
): Promise<ReplayPolicy> {
  const { cwd, base, config, budgetUsd, judge: model } = flags;
  const judge =
    model === undefined ? undefined : await consultantOf(opened, { cwd, base, config, budgetUsd, model }, '--judge');
  return { ...policyOf(flags, settings.budget), judge };
}
