import { HOW_TO_NAME_A_MODEL, isKnownAgent, parseAgentName } from '../../domain/model-name.ts';
import type { TaskOptions } from '../../domain/task.ts';
import type { Settings } from '../../infra/config/settings.ts';
import { connectForge } from '../../infra/forge/connect.ts';
import { originUrl } from '../../infra/git/remote/fetch-refs.ts';
import { gitVersion, OLDEST_GIT, type Repository } from '../../infra/git/repository.ts';
import { probeSandbox } from '../../infra/sandbox/sandbox.ts';
import { openLocalStore } from '../../infra/store/sqlite.ts';
import { requireConfined } from '../../llm/agents/adapters/index.ts';
import { describeAgents, installedAgents } from '../../llm/agents/environment.ts';
import type { AgentModel, Model } from '../../llm/model.ts';
import { probeAgent, probeModel } from '../../llm/probe.ts';
import { requireModels } from '../../tasks/start.ts';
import { CannotRun } from '../../util/errors.ts';
import { count } from '../../util/text.ts';
import type { BaseOptions, SettingOptions } from '../options.ts';
import { repositoryOf } from '../repository.ts';
import type { DoctorReport, HealthCheck } from '../results.ts';
import { readConfigInForce, workingCopyNotice } from '../settings/base-config.ts';
import { connectModels } from '../settings/models.ts';
import { loadSettings } from '../settings/settings.ts';
import { checkOptions, defaultOptions } from '../tasks/options.ts';
import { listRules } from './list-rules.ts';
import { tryGates } from './try-gates.ts';

type DoctorOptions = BaseOptions &
  SettingOptions & {
    /** `false` leaves the setup and the gates untried. */
    gates?: boolean;
  };

export async function doctor(options: DoctorOptions): Promise<DoctorReport> {
  const checks = await examine(options);
  return { ok: checks.every(({ status }) => status !== 'failed'), checks };
}

async function examine(options: DoctorOptions): Promise<HealthCheck[]> {
  const checks: HealthCheck[] = [];
  /** Records one check, and hands its value to those that depend on it. */
  const attempt = async <T>(name: string, step: () => Promise<T> | T, describe: (value: T) => string) => {
    try {
      const value = await step();
      checks.push({ name, status: 'ok', detail: describe(value) });
      return value;
    } catch (error) {
      if (!(error instanceof CannotRun)) throw error;
      checks.push({ name, status: 'failed', detail: error.message });
      return undefined;
    }
  };

  const git = await attempt('git', requireGit, (version) => version);
  const repository =
    git &&
    (await attempt(
      'repository',
      () => repositoryOf(options),
      (found) => found.workTree ?? found.gitDir,
    ));
  if (repository)
    await attempt(
      'store',
      async () => (await openLocalStore(repository.commonDir)).close(),
      () => 'opens for writing',
    );

  const readSettings = async () => {
    const config = repository ? await readConfigInForce(repository, options.base) : undefined;
    const staleConfig = repository && config && workingCopyNotice(repository, config);
    if (staleConfig) checks.push({ name: 'settings', status: 'warning', detail: staleConfig });
    return loadSettings(options, config);
  };
  const settings = await attempt('settings', readSettings, () => 'valid');
  if (repository && settings) checks.push(...(await listRules(repository, settings, options.base)));
  const sandbox = await probeSandbox();
  checks.push(examineSandbox(sandbox, Boolean(settings?.gates.length)));
  if (repository && settings && sandbox.works && options.gates !== false)
    checks.push(...(await tryGates(repository, settings, options)));
  checks.push({ name: 'agents', status: 'ok', detail: describeAgents(installedAgents(process.env)) });
  if (repository) checks.push(...(await examineMerging(repository)));
  if (!settings) return checks;

  if (settings.tasks.implementer.length > 0)
    await attempt(
      'tasks',
      () => checkTaskModels(settings),
      ({ implementers, reviewers }) => `${implementers.join(', ')} can be reviewed by ${reviewers.join(', ')}`,
    );

  const connect = async () => {
    if (settings.models.size === 0) throw new CannotRun(`none is named. ${HOW_TO_NAME_A_MODEL}`);
    const all = [...(await connectModels(settings)).values()].flatMap((one) => [one, ...(one.fallbacks ?? [])]);
    return [...new Map(all.map((one) => [one.name, one])).values()];
  };
  const models = await attempt('model', connect, (all) =>
    all.map((one) => (one.provider === 'cli' ? one.name : `${one.name} at ${one.endpoint.baseUrl}`)).join(', '),
  );
  return [...checks, ...(await Promise.all((models ?? []).map(examineModel))).flat()];
}

async function checkTaskModels(settings: Settings): Promise<TaskOptions> {
  const options = defaultOptions(settings);
  // The sandbox has a check of its own.
  await checkOptions({ ...options, noSandbox: true }, settings);
  for (const name of options.reviewers) requireConfined(name, settings.agents);
  for (const name of [...options.implementers, ...options.reviewers]) {
    const { agent = '' } = parseAgentName(name) ?? {};
    if (isKnownAgent(agent) && !installedAgents(process.env).includes(agent))
      throw new CannotRun(`${name} is not installed: no ${agent} is on PATH`);
  }
  requireModels({ options, authors: [] });
  return options;
}

async function requireGit(): Promise<string> {
  const { version, supported } = await gitVersion();
  if (!supported) throw new CannotRun(`${version} is too old: install ${OLDEST_GIT} or later`);
  return version;
}

/** A review needs no sandbox, so its absence is a failure only where there are gates to run. */
function examineSandbox({ works, detail }: { works: boolean; detail: string }, hasGates: boolean): HealthCheck {
  if (!works) return { name: 'sandbox', status: hasGates ? 'failed' : 'warning', detail };
  return { name: 'sandbox', status: process.platform === 'linux' ? 'ok' : 'warning', detail };
}

/** Only where the environment has a token for origin's forge. These are warnings, since a review works all the same. */
async function examineMerging(repository: Repository): Promise<HealthCheck[]> {
  const reasonOf = (error: unknown) => (error instanceof CannotRun ? error.message : Promise.reject(error));
  const found = await connectForge({ env: process.env, remoteUrl: await originUrl(repository) }).catch(reasonOf);
  if (typeof found === 'string' || !found.forge.mergeGaps || !found.forge.gitAccess()) return [];
  const gaps = await found.forge.mergeGaps().catch(async (error) => [`not checked: ${await reasonOf(error)}`]);
  if (gaps.length > 0) return gaps.map((detail) => ({ name: 'merging', status: 'warning', detail }));
  return [
    { name: 'merging', status: 'ok', detail: `the settings of ${found.repository} hold a merge for the verdict` },
  ];
}

async function examineAgent(model: AgentModel): Promise<HealthCheck> {
  const failure = await probeAgent(model);
  const detail = failure?.reason ?? `${model.name} is signed in, and called one of our tools`;
  return { name: 'tool calling', status: failure ? 'failed' : 'ok', detail };
}

async function examineModel(model: Model): Promise<HealthCheck[]> {
  if (model.provider === 'cli') return [await examineAgent(model)];
  const { name, endpoint, contextTokens, isContextAssumed } = model;
  const { failure, proseAt, promptTokens, quirks } = await probeModel(model);
  if (failure)
    return [{ name: failure.kind === 'overflow' ? 'context' : 'request', status: 'failed', detail: failure.reason }];

  const size = `${count(contextTokens, 'token')} for ${name}`;
  const tried = `a prompt of ${count(promptTokens, 'token')} went through`;
  return [
    {
      name: 'key',
      status: 'ok',
      detail: endpoint.credential ? `${name} accepts ${endpoint.credential}` : `${name} needs none`,
    },
    proseAt !== 'call'
      ? {
          name: 'tool calling',
          status: proseAt ? 'warning' : 'ok',
          detail: `${name} called a tool, and ${proseAt ? 'answered its result in prose' : 'went on from its result'}`,
        }
      : {
          name: 'tool calling',
          status: 'failed',
          detail: `${name} answered in prose when told to call a tool: name a model that supports tools`,
        },
    ...quirks.map((note): HealthCheck => ({ name: 'request', status: 'ok', detail: `${name} ${note}` })),
    isContextAssumed
      ? {
          name: 'context',
          status: 'warning',
          detail: `assuming ${size}, and ${tried}. Set contextTokens to its real size in your config.yml`,
        }
      : { name: 'context', status: 'ok', detail: `${size}; ${tried}` },
  ];
}
