import { dashboard } from '../../src/dashboard/app.ts';
import { NO_USAGE } from '../../src/domain/pass.ts';
import { openLocalStore } from '../../src/store/sqlite.ts';
import { scratch } from '../support/repo.js';

export const TOKEN = 'the-token-of-the-operator';

export const hexOf = (number) => number.toString(16).padStart(12, '0');
export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

export const findingOf = (number, more) => ({
  ...{ id: hexOf(number), key: hexOf(number), pass: 'general', severity: 'P1', status: 'verified' },
  ...{ title: `Fault ${number}`, explanation: 'It is wrong.', path: 'a.js', startLine: 1, endLine: 1, quote: 'a' },
  ...more,
});

export const passOf = (name, model) => ({ name, model, status: 'completed', files: ['a.js'], usage: NO_USAGE });

export const receiptOf = (number, { costUsd = 0.5, ...more } = {}) => ({
  ...{ format: 1, id: hexOf(number), createdAt: daysAgo(0), fingerprint: '', headName: `branch-${number}` },
  ...{ base: 'b'.repeat(40), mergeBase: 'b'.repeat(40), head: hexOf(number).padEnd(40, 'c') },
  ...{ mode: 'full', modeReason: 'first', model: 'p/one', verdict: 'approve', states: ['reviewed'], summary: 'Read.' },
  ...{ passes: [passOf('general', 'p/one')], findings: [], dismissed: [], lessons: [] },
  coverage: { changedBytes: 10, reviewedBytes: 10, files: [] },
  investigation: { complete: true, gaps: [], cuts: [] },
  usage: { ...NO_USAGE, modelCalls: 1, inputTokens: 100, costUsd, wallMs: 60_000 },
  ...more,
});

export const roundOf = (number, more) => ({
  ...{ format: 1, id: hexOf(number), createdAt: daysAgo(0), kind: 'findings', changeName: `branch-${number}` },
  ...{ route: 'cleared', by: 'classifier', cause: 'classifier_approved', approved: 'a', head: hexOf(number) },
  ...{ obligations: [], follows: [], footprint: [], votes: [], audited: false, preparationMs: 0 },
  ...more,
});

export const handoverOf = (changeName) => ({ changeName, trees: '', state: { findings: [], receiptIds: [] } });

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
