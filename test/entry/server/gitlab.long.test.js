// The server, with the fake GitLab.
import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { FINDING, SOUND } from '../../support/fixtures.js';
import { noteHook, pipelineHook, pushHook, requestHook } from '../../support/gitlab/hooks.js';
import { runWaitJob, WAIT_JOB } from '../../support/gitlab/jobs.js';
import { notesOf } from '../../support/gitlab/notes.js';
import { CLIENT } from '../../support/gitlab/oauth.js';
import { pullOnGitLab } from '../../support/gitlab.js';
import { freePort } from '../../support/ports.js';
import { finds } from '../../support/pull.js';
import { onBaseThatIsPushedOver } from '../../support/rollout.js';
import { serviceEnv, WEBHOOK_SECRET } from '../../support/service.js';
import { clientOf } from '../dashboard/support.js';
import { serving } from './support.js';

async function servedOnGitLab(env, port) {
  const pull = await pullOnGitLab();
  const { world, request } = pull;
  const { GITLAB_URL, GITLAB_TOKEN } = world.env;
  const server = await serving({ ...serviceEnv(), GITLAB_URL, GITLAB_TOKEN, ...pull.model.env, ...env }, port);
  async function send(hook, more) {
    const headers = { 'x-gitlab-token': WEBHOOK_SECRET, 'idempotency-key': randomUUID(), ...more };
    const body = typeof hook === 'string' ? hook : JSON.stringify(hook);
    const response = await fetch(`${server.url}/webhooks/gitlab`, { method: 'POST', headers, body });
    await server.settled();
    return (await response.json()).result;
  }
  const opened = requestHook(world.instance, request, 'open');
  return { pull, world, request, instance: world.instance, server, send, opened };
}

it('answers only a delivery that has the secret, once, and obeys a maintainer', async () => {
  const { pull, world, request, instance, send, opened } = await servedOnGitLab();
  for (const token of ['', 'wrong', `${WEBHOOK_SECRET}x`])
    expect(await send(opened, { 'x-gitlab-token': token })).toBe('unsigned');
  for (const body of ['{', '[]', { ...opened, project: { path_with_namespace: '../../user' } }])
    expect(await send(body)).toBe('malformed');
  expect([await send({ object_kind: 'issue' }), world.requests]).toEqual(['ignored', []]);

  pull.script = finds(FINDING);
  const once = { 'idempotency-key': 'retried' };
  expect([await send(opened, once), await send(opened, once)]).toEqual(['queued', 'duplicate']);
  expect(await pull.page()).toMatchObject({ check: 'failed', reviews: { length: 1 }, threads: { length: 1 } });
  for (const note of notesOf(request))
    for (const action of ['create', 'update'])
      expect(await send(noteHook(instance, request, note, action))).toBe('ignored');

  const lastNote = (action) => noteHook(instance, request, notesOf(request).at(-1), action);
  const id = await pull.reply(FINDING.title, 'maintainer', '/counterproof false-positive Never empty');
  await send(lastNote());
  expect(await pull.page()).toMatchObject({ check: 'passed', threads: [{ isResolved: true }] });
  await world.edit(id, 'I was wrong');
  await send(lastNote('update'));
  expect(await pull.page()).toMatchObject({ check: 'failed', threads: [{ isResolved: false }] });
});

it('puts the verdict into each new pipeline, and reviews a place in a merge train', async () => {
  const { pull, world, request, instance, server, send, opened } = await servedOnGitLab();
  await send(opened);
  const calls = pull.model.requests.length;
  const merged = world.runPipeline(pull.number, 'merge');
  const results = [];
  for (const status of ['pending', 'success', 'success'])
    results.push(await send(pipelineHook(instance, request, merged, status)));
  expect([results, world.jobsOf(pull.number).Counterproof]).toEqual([['queued', 'queued', 'duplicate'], 'success']);
  expect(pull.model.requests).toHaveLength(calls);

  const ahead = await pull.another('ahead');
  await ahead.push({ 'src/mean.ts': SOUND, 'src/report.ts': "import { mean } from './mean.ts';\nmean([1]);\n" });
  const [first, second] = [ahead, pull].map(({ number }) => world.runPipeline(number, 'train'));
  pull.script = finds(FINDING);
  await send(pipelineHook(instance, request, second));
  expect(world.jobsOf(pull.number)).toEqual({ test: 'success', Counterproof: 'failed' });
  expect((await pull.page()).answers).toEqual([expect.stringContaining(FINDING.title)]);
  const [{ id }] = (await server.api('reviews')).reviews;
  const { receipt } = await server.api(`reviews/${id}`);
  expect(receipt).toMatchObject({
    mergeBase: first.sha,
    head: second.sha,
    coverage: { files: [{ path: 'src/mean.ts' }] },
  });
});

it('lets a pipeline succeed only once its status is in it, though the event for it was lost', async () => {
  const { pull, world, instance, send, opened } = await servedOnGitLab();
  await send(opened);
  world.settings.jobs = { test: 'success', [WAIT_JOB]: 'running' };
  const pipeline = world.runPipeline(pull.number, 'merge');
  const mayMergeAfterWait = () => runWaitJob(world, pull.number, pipeline).then(() => world.mayMerge(pull.number));
  expect(await mayMergeAfterWait()).toBe(false);
  const [asking] = instance.deploymentHooks;
  expect([await send({ ...asking, environment: 'production' }), await send(asking)]).toEqual(['ignored', 'queued']);
  expect(await mayMergeAfterWait()).toBe(true);
});

it('looks again when the target branch is pushed over', async () => {
  const { pull, request, instance, send } = await servedOnGitLab();
  const pushOver = await onBaseThatIsPushedOver(pull);
  await send(requestHook(instance, request, 'open'));
  expect((await pull.page()).check).toBe('passed');
  await pushOver();
  pull.script = finds(FINDING);
  expect([await send(pushHook(instance, 'refs/heads/main')), (await pull.page()).check]).toEqual(['queued', 'failed']);
});

it('lets people sign in, and see and mark by their access level', async () => {
  const port = await freePort();
  const client = { COUNTERPROOF_GITLAB_CLIENT_ID: CLIENT.id, COUNTERPROOF_GITLAB_CLIENT_SECRET: CLIENT.secret };
  const env = { ...client, COUNTERPROOF_PUBLIC_URL: `http://127.0.0.1:${port}` };
  const { pull, world, server, send, opened } = await servedOnGitLab(env, port);
  pull.script = finds(FINDING);
  await send(opened);
  const [{ id }] = (await server.api('reviews')).reviews;
  const mark = { findingId: (await server.api(`reviews/${id}`)).receipt.findings[0].key, outcome: 'false-positive' };
  const clientWith = (token) => clientOf({ request: (route, options) => fetch(server.url + route, options) }, token);

  const rights = {};
  for (const login of ['stranger', 'guest', 'outsider', 'author', 'maintainer']) {
    world.oauth.visitor = login;
    const { url, verifier } = await clientWith('')('/session/forge', { forge: 'gitlab' });
    const code = new URL((await fetch(url, { redirect: 'manual' })).headers.get('location')).searchParams.get('code');
    const ask = clientWith((await clientWith('')('/session/code', { forge: 'gitlab', code, verifier })).token);
    rights[login] = [(await ask(`/api/reviews/${id}`)).status, (await ask(`/api/reviews/${id}/marks`, mark)).status];
  }
  expect(rights).toEqual({
    ...{ stranger: [404, 404], guest: [404, 404] },
    ...{ outsider: [200, 403], author: [200, 403], maintainer: [200, 201] },
  });
  await server.settled();
  expect((await pull.page()).check).toBe('passed');
});
