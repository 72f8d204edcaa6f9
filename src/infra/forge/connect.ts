import type { RetryPolicy } from './api.ts';
import type { Forge } from './forge.ts';
import { type ForgeHints, locate } from './locate.ts';

export interface Connection {
  forge: Forge;
  /** `owner/name`. */
  repository: string;
  number?: number;
}

/** Sends nothing. */
export async function connectForge(options: ForgeHints & RetryPolicy): Promise<Connection> {
  const { site, repository, number } = locate(options);
  const { Api } = await import('./api.ts');
  const { adapter } = await (site.kind === 'github' ? import('./github/github.ts') : import('./gitea/gitea.ts'));
  return { forge: adapter(new Api(site, repository, options)), repository, number };
}
