import { modelNameProblem, parseAgentName } from '../../domain/model-name.ts';
import { GENERAL_PASS } from '../../domain/receipt.ts';
import type { TaskOptions } from '../../domain/task.ts';
import type { Settings } from '../../infra/config/settings.ts';
import { probeSandbox } from '../../infra/sandbox/sandbox.ts';
import { maskText } from '../../secrets/mask.ts';
import { withChanges } from '../../tasks/actions.ts';
import { CannotRun } from '../../util/errors.ts';
import type { TaskFlags } from '../options.ts';
import { checkModels } from '../settings/models.ts';
import { loadSettings } from '../settings/settings.ts';

export const MAX_TEXT_LENGTH = 30_000;

/** Where nothing else names one, the model of reviews takes the role. */
export function defaultOptions({ tasks, models }: Settings): TaskOptions {
  const orGeneral = (named: string[]) => (named.length > 0 ? named : [models.get(GENERAL_PASS) ?? []].flat());
  const [implementers, reviewers] = [orGeneral(tasks.implementer), orGeneral(tasks.reviewer)];
  return {
    implementers,
    reviewers,
    sameFamily: false,
    maxRounds: tasks.maxRounds,
    budget: tasks.budget,
    noSandbox: false,
  };
}

export function withFlags(options: TaskOptions, flags: TaskFlags): TaskOptions {
  // Refuses what it would refuse in a review.
  loadSettings(flags);
  const { implementer, reviewer, sameFamily, classifier, auditShare, contextTokens, maxRounds } = flags;
  if (maxRounds !== undefined && !(Number.isInteger(maxRounds) && maxRounds > 0))
    throw new CannotRun('--max-rounds: give a whole number, 1 or more');
  for (const role of ['implementer', 'reviewer'] as const) {
    const problem = flags[role]?.map(modelNameProblem).find(Boolean);
    if (problem) throw new CannotRun(`--${role}: ${problem}`);
  }
  return withChanges(options, {
    ...{ implementers: implementer, reviewers: reviewer, sameFamily, classifier, auditShare, contextTokens, maxRounds },
    budget: { tokens: flags.budgetTokens, usd: flags.budgetUsd },
    noSandbox: flags.noSandbox || undefined,
  });
}

export async function fixOptions(settings: Settings, flags: TaskFlags): Promise<TaskOptions> {
  const chosen = flags.model ? { implementers: [flags.model], reviewers: [flags.model] } : {};
  const options = withFlags({ ...defaultOptions(settings), ...chosen }, flags);
  // Somebody with one model can still have a finding repaired. Two that are named for the roles stay apart.
  options.sameFamily ||= !flags.reviewer && (flags.model !== undefined || settings.tasks.reviewer.length === 0);
  await checkOptions(options, settings, modelsNamedBy(flags));
  return options;
}

export const modelsNamedBy = ({ implementer = [], reviewer = [] }: TaskFlags): string[] => [
  ...implementer,
  ...reviewer,
];

/** Refuses, before anything is made or spent, a task that could never be finished. The user has `named` some models. */
export async function checkOptions(options: TaskOptions, settings: Settings, named: string[] = []): Promise<void> {
  const { implementers, reviewers, budget, noSandbox } = options;
  const unnamed = implementers.length === 0 ? 'implementer' : reviewers.length === 0 ? 'reviewer' : undefined;
  if (unnamed)
    throw new CannotRun(`name the ${unnamed} with --${unnamed} PROVIDER/ID, or as tasks.${unnamed} in the settings`);
  const models = new Map([...implementers, ...reviewers].map((name) => [name, name]));
  const unaskedAgents = settings.unaskedAgents.filter(
    (agent) => !named.some((name) => parseAgentName(name)?.agent === agent),
  );
  await checkModels(
    { ...settings, models, unaskedAgents, budget: { ...settings.budget, usd: budget.usd } },
    process.env,
  );
  if (noSandbox || !(settings.gates.length > 0 || settings.setup)) return;
  const { works, detail } = await probeSandbox();
  if (!works) throw new CannotRun(detail);
}

/** What a person typed, as it is stored and sent. */
export async function cleanText(what: string, typed: string): Promise<string> {
  const text = typed.replace(/\r\n?/g, '\n').trim();
  if (text === '') throw new CannotRun(`${what} is empty`);
  if (text.length > MAX_TEXT_LENGTH)
    throw new CannotRun(`${what} is longer than 30,000 characters: shorten or split it`);
  return maskText(text);
}
