import { Hono } from 'hono';
import { expect, it } from 'vitest';
import { authenticate, scopeOf } from '../../../src/entry/dashboard/scope.ts';
import { newMark } from '../../../src/learn/cases/marking.ts';
import { findingOf, hexOf, receiptOf } from './records.js';
import { clientOf, hosted, TOKEN } from './support.js';

const NAMES = ['acme/shop', 'acme/vault'];
const MARK = { findingId: hexOf(7), outcome: 'duplicate' };

/** Each person's token is their permission on the shop. Nobody may read the vault. */
const signIn = {
  viewerOf: async (token) =>
    ['none', 'read', 'write'].includes(token) && {
      ...{ name: 'ann', isOperator: false, mark: (_, marking) => newMark(marking, 'ann') },
      permissionOn: async (repository) => (repository === 'acme/shop' ? token : 'none'),
    },
};

/** Every route of the API, with the id of review `number` for each of its parameters. */
const routesOf = (app, number) =>
  app.routes
    .filter(({ method, path }) => method !== 'ALL' && path.startsWith('/api'))
    .map(({ method, path }) => [method, path.replace(/:\w+/g, (name) => (name === ':index' ? 0 : hexOf(number)))]);

async function send(app, token, method, path) {
  const headers = { host: '127.0.0.1', authorization: `Bearer ${token}` };
  const response = await app.request(path, { method, headers, body: method === 'GET' ? null : JSON.stringify(MARK) });
  return { status: response.status, text: await response.text() };
}

async function withReviews(more) {
  const opened = [];
  const { stores } = await hosted(NAMES);
  for (const [index, store] of stores.entries())
    await store.saveReceipt(receiptOf(index + 1, { findings: [findingOf(7)] }));
  const storeOf = (name) => opened.push(name) && stores[NAMES.indexOf(name)];
  return { ...(await hosted(NAMES, { signIn, storeOf, ...more })), stores, opened };
}

it('asks every route for a token, and keeps tasks for the operator', async () => {
  const { app, opened } = await withReviews({ local: {} });
  const routes = routesOf(app, 1);
  expect(routes).toContainEqual(['GET', '/api/tasks']);
  for (const [method, path] of routes) {
    for (const token of ['', 'wrong']) expect((await send(app, token, method, path)).status, path).toBe(401);
    if (path.startsWith('/api/tasks')) expect((await send(app, 'write', method, path)).status, path).toBe(403);
  }
  expect(opened).toEqual([]);
});

it('opens on no route a repository that the person may not read, and does not let on that it exists', async () => {
  const { app, opened } = await withReviews();
  for (const [method, path] of routesOf(app, 2)) {
    const { status, text } = await send(app, 'write', method, path);
    expect(status, path).toBeLessThan(500);
    expect(text, path).not.toMatch(/vault|branch-2/);
    const hidden = await send(app, 'write', method, `${path}?repository=acme/vault`);
    const absent = await send(app, 'write', method, `${path}?repository=acme/other`);
    expect(hidden.status, path).toBeGreaterThanOrEqual(400);
    expect(hidden.text.replace('vault', 'other'), path).toBe(absent.text);
  }
  expect(new Set(opened)).toEqual(new Set(['acme/shop']));
  expect((await clientOf(app, 'none')('/api/overview')).repositories).toEqual([]);
  expect((await clientOf(app, TOKEN)('/api/overview')).repositories).toEqual(NAMES);
});

it('lets no route write for a person who may only read', async () => {
  const { app, stores } = await withReviews();
  for (const [method, path] of routesOf(app, 1).filter(([method]) => method !== 'GET'))
    expect((await send(app, 'read', method, path)).status, path).toBe(403);
  expect(await stores[0].marks()).toEqual([]);
  expect((await clientOf(app, 'write')(`/api/reviews/${hexOf(1)}/marks`, MARK)).mark.by).toBe('ann');
});

it('withholds the answer of a route that never asked, and gives a write only what may be written', async () => {
  const app = new Hono()
    .use(authenticate({ token: TOKEN, signIn, repositories: async () => NAMES, storeOf: () => ({}) }))
    .get('/forgetful', (context) => context.text('everything'))
    .post('/all', async (context) => context.text((await scopeOf(context)).map((one) => one.repository).join()))
    .onError((_, context) => context.text('refused', 500));
  expect(await send(app, TOKEN, 'GET', '/forgetful')).toEqual({ status: 500, text: 'refused' });
  expect((await send(app, 'read', 'POST', '/all')).text).toBe('');
  expect((await send(app, 'write', 'POST', '/all')).text).toBe('acme/shop');
});
