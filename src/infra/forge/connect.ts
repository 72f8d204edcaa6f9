import type { RetryPolicy } from './api.ts';
import type { ForgeHints } from './locate.ts';

/** Sends nothing. The adapters are loaded only now, since most commands need none. */
export async function connectForge(options: ForgeHints & RetryPolicy) {
  const { site, repository, number } = (await import('./locate.ts')).locate(options);
  const [{ Api }, { adapterOf }] = await Promise.all([import('./api.ts'), import('./adapters.ts')]);
  return { forge: adapterOf(site.kind).open(new Api(site, repository, options)), repository, number };
}
