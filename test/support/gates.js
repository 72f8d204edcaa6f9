import { onTestFinished, vi } from 'vitest';
import { runGate } from '../../src/gates/run-gate.ts';
import { parseConfig } from '../../src/infra/config/parse.ts';
import { repositoryConfig, userConfig } from '../../src/infra/config/schema.ts';
import { resolveSettings } from '../../src/infra/config/settings.ts';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { openRepository } from '../../src/infra/git/repository.ts';

export const settingsOf = (config = {}, user = {}) =>
  resolveSettings([
    parseConfig(repositoryConfig, Buffer.from(JSON.stringify(config)), 'config.yml'),
    parseConfig(userConfig, Buffer.from(JSON.stringify(user)), 'user.yml'),
  ]);

/** Replaces this process's whole environment until the test ends. */
export function useEnv(env) {
  for (const name of new Set([...Object.keys(process.env), ...Object.keys(env)])) vi.stubEnv(name, env[name]);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** Runs a gate on the repository's head, in this process. */
export async function gate(repo, run, { config, user, env, network, ...request } = {}) {
  useEnv({ ...repo.env, ...env });
  const repository = await openRepository(repo.dir);
  const objects = new ObjectStore(repository);
  return runGate({
    ...{ repository, objects, revision: repo.git('rev-parse', 'HEAD'), settings: settingsOf(config, user) },
    ...{ gate: { name: 'unit', run, network }, ...request },
  }).finally(() => objects.close());
}
