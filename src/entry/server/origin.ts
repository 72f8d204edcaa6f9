// Where git finds a served repository.
import path from 'node:path';
import type { RepositorySource } from '../../domain/job.ts';
import type { Forge } from '../../infra/forge/forge.ts';
import { branchesOf, type Origin } from '../../infra/git/remote/mirror.ts';
import { isLoopback } from '../../util/addresses.ts';
import { digest } from '../../util/digest.ts';
import type { ServerContext } from './context.ts';

export const mirrorsIn = (dataDir: string): string => path.join(dataDir, 'mirrors');

export const mirrorOf = ({ options }: ServerContext, key: string): string =>
  path.join(mirrorsIn(options.dataDir), `${digest(key).slice(0, 24)}.git`);

/** With the token that `forge` last used. */
export function originOf({ forges }: ServerContext, source: RepositorySource, forge: Forge): Origin {
  const { api, web } = forges.siteOf(source.forge);
  return {
    url: source.cloneUrl ?? `${web}/${source.slug}.git`,
    // Only a forge on this machine can mean one of its folders.
    protocols: isLoopback(api) ? 'http:https:file' : 'http:https',
    access: forge.gitAccess(),
  };
}

export const branchesAt = (
  context: ServerContext,
  source: RepositorySource,
  forge: Forge,
): Promise<Map<string, string>> => branchesOf(originOf(context, source, forge), context.options.dataDir);
