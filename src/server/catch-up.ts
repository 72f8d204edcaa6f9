// A forge does not send again what a server missed, so every open pull request gets a look.
import { randomUUID } from 'node:crypto';
import type { Source } from '../domain/wish.ts';
import { Forbidden, Missing } from '../forge/forge.ts';
import { type Context, submit } from './context.ts';

/** False where a failure left a part undone that another try might do. It never throws. */
export async function catchUp(context: Context): Promise<boolean> {
  const { fleet, store, log } = context;
  const { app } = fleet;
  let [isWhole, pulls] = [true, 0];
  const attempt = <T>(what: string, work: () => Promise<T[]>): Promise<T[]> =>
    work().catch((error) => {
      isWhole &&= error instanceof Missing || error instanceof Forbidden;
      log.error(`cannot catch up with ${what}`, error);
      return [];
    });

  const sources = new Map<string, Source>();
  for (const { key, source } of await attempt('the known repositories', () => store.repositories()))
    if (source) sources.set(key, source);
  for (const id of app ? await attempt("the App's installations", () => app.installations()) : []) {
    for (const source of await attempt(`installation ${id}`, async () => (await app?.repositoriesOf(id)) ?? []))
      sources.set(fleet.keyOf(source), source);
  }
  for (const [repository, source] of sources) {
    const open = await attempt(source.slug, async () => {
      const all = await fleet.forgeFor(source).openPulls();
      for (const { number } of all) await submit(context, `catch-up ${randomUUID()}`, { repository, source, number });
      return all;
    });
    pulls += open.length;
  }
  log.info('caught up', { repositories: sources.size, pulls, isWhole });
  return isWhole;
}
