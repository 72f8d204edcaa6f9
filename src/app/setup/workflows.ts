import fs from 'node:fs';
import path from 'node:path';
import { type Provider, parseModelName } from '../../domain/model-name.ts';
import { GENERAL_PASS } from '../../domain/receipt.ts';
import { parseConfig } from '../../infra/config/parse.ts';
import { repositoryConfig } from '../../infra/config/schema.ts';
import { CONFIG_PATH } from '../../infra/config/settings.ts';
import { originUrl } from '../../infra/git/fetch-refs.ts';
import { keyFor } from '../../llm/providers/endpoints.ts';
import { assetPath } from '../../util/assets.ts';
import { unique } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import type { WorkflowOptions } from '../options.ts';
import { repositoryOf } from '../repository.ts';
import type { WrittenFiles } from '../results.ts';
import { readConfigInForce } from '../settings/base-config.ts';
import { loadSettings } from '../settings/settings.ts';

const FOLDER = '.github/workflows';
const NAMES = ['counterproof.yml', 'counterproof-keyless.yml'];
const HOSTED: Provider[] = ['anthropic', 'openai', 'google', 'openrouter'];
const ADDRESSES: Partial<Record<Provider, string>> = { compatible: 'COUNTERPROOF_BASE_URL', ollama: 'OLLAMA_HOST' };

export async function initWorkflows(options: WorkflowOptions): Promise<WrittenFiles> {
  const repository = await repositoryOf(options);
  const { workTree } = repository;
  if (!workTree) throw new CannotRun('a bare repository has no place for a workflow');
  // A name that somebody else could register would be handed the keys, so the default is the owner's own copy.
  const owner = /^(?:\w+:\/\/[^/]+\/|[^/]+:)([\w-]+)\//.exec((await originUrl(repository)) ?? '')?.[1];
  const action = options.action ?? `${owner ?? 'YOUR_ORG'}/counterproof@main`;
  if (!/^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(action)) throw new CannotRun('--action takes OWNER/REPOSITORY@REF');

  const config = await readConfigInForce(repository);
  const { models, classifier } = loadSettings(options, config);
  // One that the workflow names would outrank the repository's settings for good.
  const inRepository = config.bytes && parseConfig(repositoryConfig, config.bytes, CONFIG_PATH).values.model;
  const model = options.model ?? (inRepository ? undefined : models.get(GENERAL_PASS));

  const providers = models.size > 0 ? unique([...models.values()].map((one) => parseModelName(one).provider)) : HOSTED;
  const secrets = [
    ...providers.flatMap((provider) => [keyFor(provider, {}).keyVariable, ADDRESSES[provider] ?? []].flat()),
    ...(classifier ? ['TYPESAFE_API_KEY'] : []),
  ];
  const written = NAMES.filter((name) => writeNew(workTree, name, workflow(name, action, model, secrets)));

  const notes = [
    ...NAMES.filter((name) => !written.includes(name)).map((name) => `Kept ${FOLDER}/${name} as it is.`),
    ...(options.action ? [] : [`The workflows use ${action}: put a copy of Counterproof there, or pass --action.`]),
    ...(models.size > 0
      ? []
      : ['Name a model in .counterproof/config.yml, or in the repository variable COUNTERPROOF_MODEL.']),
    `Add the secrets ${secrets.join(models.size > 0 ? ' and ' : ' or ')}, and COUNTERPROOF_STATE_SECRET (any long random text).`,
    'Then commit the workflows to the default branch, and require the check "Counterproof".',
  ];
  return { written: written.map((name) => `${FOLDER}/${name}`), notes };
}

function workflow(name: string, action: string, model: string | undefined, secrets: string[]): string {
  if (model?.includes('${{')) throw new CannotRun('a workflow would read that model name as an expression');
  return fs
    .readFileSync(assetPath(`#workflows/${name}`), 'utf8')
    .replaceAll('YOUR_ORG/counterproof@main', action)
    .replace(/(?<=model: ).*/, (fromVariable) => (model ? JSON.stringify(model) : fromVariable))
    .replace(/^ +ANTHROPIC_API_KEY.*\n/m, (line) =>
      secrets.map((one) => line.replaceAll('ANTHROPIC_API_KEY', one)).join(''),
    );
}

/** False where the file exists. */
function writeNew(workTree: string, name: string, content: string): boolean {
  const entry = (file: string) => fs.lstatSync(path.join(workTree, file), { throwIfNoEntry: false });
  const link = [path.dirname(FOLDER), FOLDER].find((folder) => entry(folder)?.isSymbolicLink());
  if (link) throw new CannotRun(`${link} is a symbolic link, and init does not write through one`);
  if (entry(`${FOLDER}/${name}`)) return false;
  fs.mkdirSync(path.join(workTree, FOLDER), { recursive: true });
  fs.writeFileSync(path.join(workTree, FOLDER, name), content);
  return true;
}
