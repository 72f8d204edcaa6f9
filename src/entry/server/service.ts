// The life of a `serve` or a `worker` process.

import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { Hono } from 'hono';
import type { SettingOptions } from '../../app/options.ts';
import { checkModels } from '../../app/settings/models.ts';
import { loadSettings } from '../../app/settings/settings.ts';
import { oauthClientsIn } from '../../infra/forge/oauth.ts';
import { ForgeRegistry } from '../../infra/forge/registry.ts';
import { tidyMirrors } from '../../infra/git/remote/mirror.ts';
import { gitVersion, OLDEST_GIT } from '../../infra/git/repository.ts';
import { openBackend } from '../../infra/store/server/backend.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { catchUp } from './catch-up.ts';
import type { ServerContext } from './context.ts';
import type { Log } from './log.ts';
import { createMetrics } from './metrics.ts';
import { serverOptions } from './options.ts';
import { mirrorsIn } from './origin.ts';
import { pages } from './pages.ts';
import { underPolicy } from './policy.ts';
import { probeRoutes, webhookRoutes } from './routes.ts';
import { repeat, within } from './timing.ts';
import { Worker } from './worker.ts';

const [OFFER_MS, UPKEEP_MS, CATCH_UP_MS, CLOSING_MS] = [2000, 3_600_000, 300_000, 3000];
/** Longer than a forge lets a delivery be sent again. */
const DELIVERY_DAYS = 7;
/** Longer than any cap's period. */
const ACCOUNT_DAYS = 62;

export interface ServiceRole {
  role: 'serve' | 'worker';
  /** Pull requests that this process works on at once. */
  jobs: number;
  /** A worker needs none. */
  port?: number;
  host: string;
}

export interface Service {
  url?: string;
  stop(drainMs: number): Promise<void>;
}

const daysAgo = (days: number) => new Date(Math.max(0, Date.now() - days * 86_400_000)).toISOString();

export async function startService(
  serviceRole: ServiceRole,
  env: NodeJS.ProcessEnv,
  flags: SettingOptions,
  log: Log,
): Promise<Service> {
  const { role, jobs, port, host } = serviceRole;
  if (!(await gitVersion()).supported) throw new CannotRun(`git is too old: install ${OLDEST_GIT} or later`);
  const settings = loadSettings(flags);
  if (jobs > 0) await checkModels(settings, env);
  const options = serverOptions(env);
  const { webhookSecret, databaseUrl, dataDir } = options;
  if (role === 'serve' && !webhookSecret)
    throw new CannotRun('set COUNTERPROOF_WEBHOOK_SECRET: without it, anyone could send this server work');
  if (!databaseUrl && (role === 'worker' || jobs === 0))
    throw new CannotRun(
      'workers share their jobs through PostgreSQL: set COUNTERPROOF_DATABASE_URL, or let serve do the jobs',
    );
  underPolicy(settings, settings, options, log.warn);
  const forges = new ForgeRegistry(env, { notice: log.warn });
  const oauthClients = role === 'serve' ? oauthClientsIn(env, forges, options.publicUrl) : [];

  const complain = (message: string) => (error: unknown) => log.error(message, error);
  const { store, queue, close } = await openBackend({ databaseUrl, dataDir }, complain('the queue failed'));
  const stateSecret = options.stateSecret ?? (await store.stateSecret());
  const context: ServerContext = { options, flags, forges, store, queue, stateSecret, log, metrics: createMetrics() };

  let [catchUpAt, caughtUp] = [role === 'serve' ? 0 : Infinity, new Set<string>()];
  const app = new Hono().route('/', probeRoutes(context)).onError((error, exchange) => {
    log.error('a request failed', error);
    return exchange.json({ error: 'the request failed' }, 500);
  });
  if (role === 'serve' && webhookSecret) {
    const onLost = () => {
      [catchUpAt, caughtUp] = [0, new Set()];
    };
    app.route('/', webhookRoutes(context, webhookSecret, onLost)).route('/', pages(context, oauthClients));
  }
  const server =
    port === undefined
      ? undefined
      : await listen(app, port, host).catch((error) => close().then(() => Promise.reject(error)));

  const stopping = new AbortController();
  const every = (ms: number, failure: string, work: () => Promise<unknown>) =>
    void repeat(ms, stopping.signal, work, complain(failure));
  // This brings back retries, and whatever a restart or a dead worker dropped.
  every(OFFER_MS, 'cannot queue the waiting jobs', async () => queue.offer(await store.jobs.dueQueueKeys()));
  every(OFFER_MS, 'cannot catch up', async () => {
    if (Date.now() < catchUpAt) return;
    await store.ping();
    catchUpAt = Infinity;
    if (!(await catchUp(context, caughtUp))) catchUpAt = Math.min(catchUpAt, Date.now() + CATCH_UP_MS);
  });
  every(UPKEEP_MS, 'the upkeep failed', async () => {
    if (role === 'serve') await dropOldRecords(context);
    await tidyMirrors(mirrorsIn(dataDir));
  });
  const worker = new Worker(context, jobs);

  const url = server && urlOf(server.address() as AddressInfo);
  log.info(url ? 'listening' : 'working', { role, url, jobs, database: databaseUrl ? 'postgresql' : 'sqlite' });
  if (!forges.hasCredentials)
    log.warn(`nothing can be posted: set ${forges.adapters.map(({ hints }) => hints.credentials).join(', or ')}`);
  if (settings.models.size === 0) log.warn('no model is named: set COUNTERPROOF_MODEL');
  if (role === 'serve' && !options.uiToken && oauthClients.length === 0)
    log.warn('the dashboard is closed: set COUNTERPROOF_UI_TOKEN');
  return {
    url,
    async stop(drainMs) {
      stopping.abort();
      // Deliveries are taken to the last, since the forge would not send them again.
      await worker.drain(drainMs);
      if (server) await within(CLOSING_MS, once(server.close(), 'close')).catch(() => server.closeAllConnections());
      await within(CLOSING_MS, close()).catch(complain('cannot close the database'));
      log.info('stopped');
    },
  };
}

async function dropOldRecords({ store, options }: ServerContext): Promise<void> {
  await store.dropTranscripts(daysAgo(options.transcriptDays));
  await store.jobs.forgetFinished(daysAgo(DELIVERY_DAYS));
  await store.spend.forgetIdle(daysAgo(ACCOUNT_DAYS));
  await store.sessions.forgetExpired();
}

async function listen(app: Hono, port: number, host: string): Promise<Server> {
  // The model clients keep Node's own Request and Response. Hono then cannot limit a chunked body of the adaptor's kind.
  const fetch = ({ url, method, headers, body }: Request) =>
    app.fetch(new Request(url, { method, headers, body, duplex: 'half' }));
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, host), 'listening').catch((error) => {
    throw new CannotRun(`cannot listen on ${host}:${port}: ${messageOf(error)}`);
  });
  return server;
}

const urlOf = ({ address, family, port }: AddressInfo) =>
  `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
