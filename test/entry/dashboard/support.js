import { dashboard } from '../../../src/entry/dashboard/app.ts';
import { openLocalStore } from '../../../src/infra/store/sqlite.ts';
import { scratch } from '../../support/repo.js';

export const TOKEN = 'the-token-of-the-operator';

/** Asks an app in this process. A `body` makes it a POST. */
export const clientOf =
  (app, token = TOKEN) =>
  async (path, body, headers) => {
    const response = await app.request(path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { host: '127.0.0.1:4000', authorization: `Bearer ${token}`, ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    return { status: response.status, ...(await response.json()) };
  };

/** The dashboard as a server mounts it, with an empty store for each name. */
export async function hosted(names = ['acme/shop'], more = {}) {
  const stores = await Promise.all(names.map(() => openLocalStore(scratch())));
  const storeOf = (name) => stores[names.indexOf(name)];
  const app = dashboard({ token: TOKEN, user: 'operator', repositories: async () => names, storeOf, ...more });
  return { app, stores, store: stores[0], ask: clientOf(app) };
}
