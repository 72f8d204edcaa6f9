import { expect, it, onTestFinished } from 'vitest';
import { jsonLog } from '../../../src/entry/server/log.ts';
import { createMetrics } from '../../../src/entry/server/metrics.ts';
import { serverOptions } from '../../../src/entry/server/options.ts';
import { processJobs } from '../../../src/entry/server/process-jobs.ts';
import { webhookRoutes } from '../../../src/entry/server/routes.ts';
import { github } from '../../../src/infra/forge/github/adapter.ts';
import { ForgeRegistry } from '../../../src/infra/forge/registry.ts';
import { openBackend } from '../../../src/infra/store/server/backend.ts';
import { isSigned } from '../../../src/pulls/state/markers.ts';
import { pullOnGitHub } from '../../support/pull-on-github.js';
import { scratch } from '../../support/repo.js';

const NESTED = 'acme/payments/shop';

/** A forge with nested groups and a token header. The fake GitHub stores its pull requests. */
function nestedForge(world, requested) {
  const apiPathOf = (repository) => {
    requested.add(repository);
    return `/repos/${world.env.GITHUB_REPOSITORY}`;
  };
  return {
    kind: 'nested',
    sitesIn: (env) => github.sitesIn(env).map((site) => ({ ...site, kind: 'nested', apiPathOf })),
    open(api) {
      const forge = github.open(api);
      const home = { slug: NESTED, cloneUrl: world.cloneUrl };
      return { ...forge, pull: async (number) => ({ ...(await forge.pull(number)), home }) };
    },
    webhook: {
      isGenuine: ({ header }, secret) => header('x-nested-token') === secret,
      read({ body }) {
        const { project, number } = JSON.parse(body);
        return { event: 'push', job: { source: { forge: 'nested', slug: project }, number } };
      },
    },
  };
}

it('serves a forge that only an adapter knows, and leaves a name of three parts as it is', async () => {
  const { world, number } = await pullOnGitHub();
  const outer = process.env;
  process.env = { PATH: outer.PATH, HOME: scratch(), XDG_CONFIG_HOME: scratch(), GIT_CONFIG_NOSYSTEM: '1' };
  onTestFinished(() => {
    process.env = outer;
  });
  const [requested, lines] = [new Set(), []];
  const options = serverOptions({ COUNTERPROOF_DATA_DIR: scratch() });
  const { store, queue, close } = await openBackend(options, expect.unreachable);
  onTestFinished(close);
  const context = {
    ...{ options, flags: {}, store, queue, stateSecret: 'state', metrics: createMetrics() },
    forges: new ForgeRegistry(world.env, {}, [nestedForge(world, requested)]),
    log: jsonLog({}, (line) => lines.push(JSON.parse(line))),
  };
  const deliver = (token) =>
    webhookRoutes(context, 'right', expect.unreachable).request('/webhooks/nested', {
      method: 'POST',
      headers: { 'x-nested-token': token },
      body: JSON.stringify({ project: NESTED, number }),
    });

  expect((await deliver('wrong')).status).toBe(401);
  expect((await deliver('right')).status).toBe(202);
  await processJobs(context, await queue.take(), new AbortController().signal);

  expect(lines.at(-1)).toMatchObject({ message: 'job ended', outcome: 'judged', repository: NESTED });
  expect([...requested]).toEqual([NESTED]);
  expect(await store.repositories()).toMatchObject([
    { key: `${new URL(world.cloneUrl).host}/${NESTED}`, name: NESTED, source: { forge: 'nested', slug: NESTED } },
  ]);
  const [summary] = await world.forge.reviews(number);
  expect(isSigned(summary.body, { secret: 'state', scope: `${NESTED}#${number}` })).toBe(true);
}, 60_000);
