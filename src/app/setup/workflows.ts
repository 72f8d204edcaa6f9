import fs from 'node:fs';
import path from 'node:path';
import { type Provider, parseModelName } from '../../domain/model-name.ts';
import { GENERAL_PASS } from '../../domain/receipt.ts';
import { allModels } from '../../infra/config/models.ts';
import { parseConfig } from '../../infra/config/parse.ts';
import { repositoryConfig } from '../../infra/config/schema.ts';
import { CONFIG_PATH } from '../../infra/config/settings.ts';
import { originUrl } from '../../infra/git/remote/fetch-refs.ts';
import { addressVariables, keyFor } from '../../llm/providers/endpoints.ts';
import { unique } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import type { WorkflowOptions } from '../options.ts';
import { repositoryOf } from '../repository.ts';
import type { WrittenFiles } from '../results.ts';
import { readConfigInForce } from '../settings/base-config.ts';
import { loadSettings } from '../settings/settings.ts';

const HOSTED: Provider[] = ['anthropic', 'openai', 'google', 'openrouter'];

export async function initWorkflows(options: WorkflowOptions): Promise<WrittenFiles> {
  const repository = await repositoryOf(options);
  const { workTree } = repository;
  if (!workTree) throw new CannotRun('a bare repository has no place for a workflow');
  const config = await readConfigInForce(repository);
  const settings = loadSettings(options, config);
  const { models, classifier, endpoints } = settings;
  // One that the workflow names would outrank the repository's settings for good.
  const inRepository = config.bytes && parseConfig(repositoryConfig, config.bytes, CONFIG_PATH).values.model;
  const model = options.model ?? (inRepository ? undefined : models.get(GENERAL_PASS));

  const providers = models.size > 0 ? unique(allModels(settings).map((one) => parseModelName(one).provider)) : HOSTED;
  // A key goes with its address. Without it, a gateway's key would be sent to the maker's own host.
  const secrets = [
    ...providers.flatMap((provider) => [
      keyFor(provider, {}).keyVariable,
      ...addressVariables(provider, process.env, endpoints[provider]),
    ]),
    ...(classifier ? ['TYPESAFE_API_KEY', 'TYPESAFE_BASE_URL'] : []),
  ];
  const setup = {
    originUrl: await originUrl(repository),
    action: options.action,
    model,
    secrets,
    hasModel: models.size > 0,
    exists: (file: string) => fs.existsSync(path.join(workTree, file)),
  };
  const { ADAPTERS, adapterOf } = await import('../../infra/forge/adapters.ts');
  const made = adapterOf(options.forge ?? ADAPTERS[0].kind).ciFiles?.(setup);
  if (!made) throw new CannotRun('there is no CI set-up for this forge');
  const written = [...made.files].filter(([file, content]) => writeNew(workTree, file, content)).map(([file]) => file);

  const notes = [
    ...[...made.files.keys()].filter((file) => !written.includes(file)).map((file) => `Kept ${file} as it is.`),
    ...made.notes,
    ...(classifier ? ['TYPESAFE_BASE_URL is needed only where the classifier is behind a gateway.'] : []),
  ];
  return { written, notes };
}

/** False where the file exists. */
function writeNew(workTree: string, file: string, content: string): boolean {
  const entry = (name: string) => fs.lstatSync(path.join(workTree, name), { throwIfNoEntry: false });
  const folders = file.split('/').map((_, depth, names) => names.slice(0, depth).join('/'));
  const link = folders.find((folder) => folder && entry(folder)?.isSymbolicLink());
  if (link) throw new CannotRun(`${link} is a symbolic link, and init does not write through one`);
  if (entry(file)) return false;
  fs.mkdirSync(path.dirname(path.join(workTree, file)), { recursive: true });
  fs.writeFileSync(path.join(workTree, file), content);
  return true;
}
