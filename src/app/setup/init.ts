import fs from 'node:fs';
import path from 'node:path';
import { type AgentName, HOW_TO_NAME_A_MODEL, parseModelName } from '../../domain/model-name.ts';
import { asYaml, type GateProposal, propose } from '../../infra/config/propose.ts';
import { repositoryJsonSchema } from '../../infra/config/schema.ts';
import { CONFIG_PATH } from '../../infra/config/settings.ts';
import { configTemplate, SCHEMA_FILE } from '../../infra/config/template.ts';
import { workingFiles } from '../../infra/git/repository.ts';
import { requireConfined } from '../../llm/agents/adapters/index.ts';
import { describeAgents, installedAgents } from '../../llm/agents/environment.ts';
import { addressFor, keyFor } from '../../llm/providers/endpoints.ts';
import { CannotRun } from '../../util/errors.ts';
import type { InitOptions } from '../options.ts';
import { repositoryOf } from '../repository.ts';
import type { InitReport } from '../results.ts';
import { readConfigInForce, workingCopyNotice } from '../settings/base-config.ts';
import { readUserConfig, saveUserSettings, userConfigPath } from '../settings/user-config.ts';
import { planRegistration } from './agent.ts';

/** `askForModel` is called where none is named or saved. */
export async function init(
  options: InitOptions,
  askForModel?: (agents: AgentName[]) => Promise<string | undefined>,
): Promise<InitReport> {
  const repository = await repositoryOf(options);
  const registering = options.agent && (await planRegistration(repository, options.agent));
  const agents = installedAgents(process.env);
  const saved = readUserConfig().values.model;
  const chosen =
    options.model ?? (process.env.COUNTERPROOF_MODEL?.trim() || (saved ? undefined : await askForModel?.(agents)));
  if (options.baseUrl && !chosen && !saved) throw new CannotRun('--base-url needs --model');
  const model = chosen ?? saved;

  const notes = model ? saveModel(model, options.baseUrl) : [HOW_TO_NAME_A_MODEL];
  const { workTree } = repository;
  const proposal = workTree
    ? propose((name) => readEntry(path.join(workTree, name)), await workingFiles(repository))
    : { gates: [] };
  const written = workTree ? writeRepositoryFiles(workTree, proposal) : [];
  if (workTree && proposal.gates.length > 0) notes.push(...proposalNotes(workTree, proposal, written));
  if (registering) {
    written.push(...(await registering.write()));
    notes.push(...registering.notes);
  }
  if (agents.length > 0) notes.push(`Coding agents: ${describeAgents(agents)}.`);
  const staleConfig = workingCopyNotice(repository, await readConfigInForce(repository));
  if (staleConfig) notes.push(staleConfig);

  return { model: model ?? null, userConfig: userConfigPath(), written, proposal, agents, notes };
}

function saveModel(model: string, baseUrl?: string): string[] {
  const { provider } = parseModelName(model);
  requireConfined(model, readUserConfig().values.agents);
  // This provider has no default address, so the next command would fail in a shell without the variable.
  const address = baseUrl ?? (provider === 'compatible' ? process.env.COUNTERPROOF_BASE_URL?.trim() : undefined);
  if (address) addressFor(provider, {}, address);
  saveUserSettings([
    [['model'], model],
    ...(address ? [[['endpoints', provider], address] as [string[], string]] : []),
  ]);

  const key = provider === 'cli' ? undefined : keyFor(provider, process.env);
  const lacksAddress = provider === 'compatible' && !readUserConfig().values.endpoints?.compatible;
  return [
    `Saved ${model} in ${userConfigPath()}`,
    ...(key?.isMissing ? [`Set ${key.keyVariable} in your environment. Keys are never saved.`] : []),
    ...(lacksAddress ? ['Give its address with --base-url, or set COUNTERPROOF_BASE_URL.'] : []),
    'Check it with `counterproof doctor`, then run `counterproof review`.',
  ];
}

/** A link could lead anywhere, so it counts as absent. */
function readEntry(file: string): string | undefined {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  if (stat?.isFile()) return new TextDecoder().decode(fs.readFileSync(file));
  return stat?.isDirectory() ? '' : undefined;
}

function proposalNotes(workTree: string, proposal: GateProposal, written: string[]): string[] {
  const lines = asYaml(proposal).trimEnd().replace(/^/gm, '  ');
  if (written.includes(CONFIG_PATH)) return [`It proposes these gates. Check them before you commit it:\n${lines}`];
  const hasGates = /^gates\s*:/m.test(readEntry(path.join(workTree, CONFIG_PATH)) ?? '');
  return hasGates ? [] : [`${CONFIG_PATH} has no gates. You could add:\n${lines}`];
}

/** An existing config is never touched. The schema is ours, and follows the installed version. */
function writeRepositoryFiles(workTree: string, proposal: GateProposal): string[] {
  const schemaPath = path.posix.join(path.dirname(CONFIG_PATH), SCHEMA_FILE);
  const entry = (file: string) => fs.lstatSync(path.join(workTree, file), { throwIfNoEntry: false });
  // A checkout can hold a link that leads anywhere.
  const link = [path.dirname(CONFIG_PATH), schemaPath].find((file) => entry(file)?.isSymbolicLink());
  if (link) throw new CannotRun(`${link} is a symbolic link, and init does not write through one`);

  const files = {
    ...(!entry(CONFIG_PATH) && {
      [CONFIG_PATH]: configTemplate(proposal.gates.length > 0 ? asYaml(proposal) : undefined),
    }),
    [schemaPath]: `${JSON.stringify(repositoryJsonSchema(), null, 2)}\n`,
  };
  fs.mkdirSync(path.join(workTree, path.dirname(CONFIG_PATH)), { recursive: true });
  for (const [file, content] of Object.entries(files)) fs.writeFileSync(path.join(workTree, file), content);
  return Object.keys(files);
}
