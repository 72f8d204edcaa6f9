import { randomUUID } from 'node:crypto';
import type { Hono } from 'hono';
import type { OAuthClient } from '../../infra/forge/oauth.ts';
import type { KnownRepository } from '../../infra/store/server/server.ts';
import { numberIn } from '../../pulls/read/pinning.ts';
import { CannotRun } from '../../util/errors.ts';
import { dashboard } from '../dashboard/app.ts';
import { type ServerContext, submit } from './context.ts';
import { ForgeSessions } from './sign-in.ts';

/** The dashboard, over every repository in the database. */
export function pages(context: ServerContext, oauthClients: OAuthClient[]): Hono {
  const { options, store, log } = context;
  let byName = new Map<string, KnownRepository>();
  const named = (name: string) => {
    const known = byName.get(name);
    if (!known) throw new CannotRun(`there are no records of a repository "${name}"`);
    return known;
  };
  return dashboard({
    // With no token set, nobody has the right one.
    token: options.uiToken ?? randomUUID(),
    user: 'operator',
    signIn: new ForgeSessions(context, oauthClients, () => byName),
    async repositories() {
      const all = await store.repositories();
      const isShared = ({ key, name }: KnownRepository) =>
        all.some((other) => other.name === name && other.key !== key);
      byName = new Map(all.map((one) => [isShared(one) ? `${one.name} (${one.key})` : one.name, one]));
      return [...byName.keys()];
    },
    storeOf: (name) => store.storeOf(named(name).key),
    async onMarked(name, mark, { headName }) {
      const { key: repository, source } = named(name);
      const number = numberIn(headName);
      if (!source || !number) return;
      await store.addPullMark(repository, number, mark);
      await submit(context, `mark ${repository} ${mark.id}`, { repository, source, number });
    },
    onError: (error) => log.error('the dashboard failed', error),
  });
}
