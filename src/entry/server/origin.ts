// Where git finds a served repository.
import type { RepositorySource } from '../../domain/job.ts';
import type { Forge } from '../../infra/forge/forge.ts';
import { branchesOf, type Origin } from '../../infra/git/mirror.ts';
import { isLoopback } from '../../util/addresses.ts';
import type { ServerContext } from './context.ts';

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
