import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { openBackend } from '../../../src/infra/store/server/backend.ts';
import { FINDING, numberedLines } from '../../support/fixtures.js';
import { never } from '../../support/model.js';
import { finds } from '../../support/pull.js';
import { withConfig } from '../../support/pull-on-github.js';
import { serviceEnv, signatureOf, until } from '../../support/service.js';
import { installed, serving } from './support.js';

it('refuses to start without a webhook secret', async () => {
  await expect(serving({ ...serviceEnv(), COUNTERPROOF_WEBHOOK_SECRET: ' ' })).rejects.toThrow('WEBHOOK_SECRET');
});

it('answers each delivery for what it is, and stores only a signed one', async () => {
  const { url, send, metrics } = await serving({
    ...serviceEnv(),
    GITHUB_API_URL: (await installed()).env.GITHUB_API_URL,
  });
  const opened = { action: 'opened', pull_request: { number: 1 }, repository: { id: 1, full_name: 'a/b' } };
  const statusOf = async (...args) => (await send(...args)).status;
  for (const signature of ['', 'sha256=zz', signatureOf('{}'), signatureOf(JSON.stringify(opened), 'another')])
    expect(await statusOf('pull_request', opened, { headers: { 'x-hub-signature-256': signature } })).toBe(401);
  for (const body of [
    '{',
    'null',
    { ...opened, pull_request: { number: -1 } },
    { ...opened, repository: { full_name: '../b' } },
  ])
    expect(await statusOf('pull_request', body)).toBe(400);
  expect(await send('pull_request', opened, { route: 'gitea' })).toMatchObject({
    status: 400,
    error: expect.stringContaining('GITEA_URL'),
  });
  expect(await send('ping', { zen: 'Ávila' })).toEqual({ status: 200, result: 'ignored' });
  const inChunks = {
    method: 'POST',
    duplex: 'half',
    body: new Blob(['{}']).stream(),
    headers: { 'x-hub-signature-256': signatureOf('{}') },
  };
  expect((await fetch(`${url}/webhooks/github`, inChunks)).status).toBe(200);
  expect(await statusOf('ping', ' '.repeat(5_000_001))).toBe(413);
  expect(await metrics()).toContain('counterproof_pulls_waiting 0\n');

  const form = { id: 'one', headers: { 'content-type': 'application/x-www-form-urlencoded' } };
  expect(await statusOf('pull_request', `payload=${encodeURIComponent(JSON.stringify(opened))}`, form)).toBe(202);
  expect(await send('pull_request', opened, { id: 'one' })).toEqual({ status: 200, result: 'duplicate' });
  expect(await metrics()).toContain('counterproof_pulls_waiting 1\n');
  expect([(await fetch(`${url}/healthz`)).status, (await fetch(`${url}/api/reviews`)).status]).toEqual([200, 401]);
});

it('catches up, reviews once however often it is told, and counts marks from both sides', async () => {
  const pull = await installed();
  pull.script = finds(FINDING);
  const server = await serving(pull.env);
  await server.settled();
  await Promise.all(
    ['opened', 'synchronize', 'edited'].map((action) => server.send('pull_request', pull.payload(action))),
  );
  await server.settled();
  expect(await pull.page()).toMatchObject({ check: 'failed', reviews: { length: 1 }, threads: { length: 1 } });
  const { reviews } = await server.api('reviews');
  expect(reviews).toMatchObject([{ repository: 'acme/shop', headName: 'pull/1' }]);

  const { receipt } = await server.api(`reviews/${reviews[0].id}`);
  await server.api(`reviews/${receipt.id}/marks`, { findingId: receipt.findings[0].id, outcome: 'accepted-risk' });
  await server.settled();
  expect(await pull.page()).toMatchObject({ check: 'passed', blocking: [] });

  // The fake's clock runs ahead, so this is the later mark.
  await pull.say('maintainer', '/counterproof missed src/mean.ts:2 It overflows');
  for (let second = 0; second < 10; second++) pull.world.hub.now();
  await pull.reply(FINDING.title, 'maintainer', '/counterproof confirmed');
  await server.send(
    'pull_request_review_comment',
    pull.payload('created', { comment: { body: '/counterproof confirmed' } }),
  );
  await server.settled();
  expect([(await pull.page()).check, pull.model.of('general').length]).toEqual(['failed', 1]);
  await server.stop(0);

  const { store, close } = await openBackend({ dataDir: pull.env.COUNTERPROOF_DATA_DIR });
  const records = store.storeOf((await store.repositories())[0].key);
  expect(
    [...(await records.marks()), ...(await records.misses())].map(({ by, outcome }) => `${by} ${outcome}`),
  ).toEqual(['operator accepted-risk', 'maintainer confirmed', 'maintainer missed']);
  await close();

  const files = fs.readdirSync(pull.env.COUNTERPROOF_DATA_DIR, { recursive: true, withFileTypes: true });
  const written = files
    .filter((file) => file.isFile())
    .map((file) => fs.readFileSync(path.join(file.parentPath, file.name)));
  const everything = [...written, JSON.stringify(server.log)].join('');
  for (const token of pull.world.hub.grants.keys())
    for (const form of [token, btoa(`x-access-token:${token}`)]) expect(everything.includes(form)).toBe(false);
  expect(pull.world.requests.find(({ body }) => body?.repository_ids).body).toEqual({ repository_ids: [9001] });
});

it('cancels a review for a new push, and reads no finished unit again', async () => {
  const long = (name) => numberedLines(330, (n) => `Line ${n} of the ${name} chapter.`);
  const pull = await installed(withConfig('contextTokens: 12000\n'));
  const server = await serving(pull.env);
  await server.settled();

  pull.script = ({ text }) => (text.includes('slow chapter') ? never() : undefined);
  await pull.push({ 'quick.md': long('quick'), 'slow.md': long('slow') });
  const [cancelled, stale] = [pull.head, pull.payload('synchronize')];
  await server.send('pull_request', stale);
  const asked = (name) => pull.model.requests.some(({ text }) => text.includes(`Line 1 of the ${name} chapter`));
  await until('both are asked for', () => asked('quick') && asked('slow'));
  await pull.push({ 'notes.md': 'Notes\n' });
  pull.script = () => undefined;
  pull.model.requests.length = 0;
  await server.send('pull_request', pull.payload('synchronize'));
  await server.settled();

  expect([asked('quick'), asked('slow')]).toEqual([false, true]);
  expect(
    server
      .jobs()
      .map(({ outcome }) => outcome)
      .slice(0, 3),
  ).toEqual(['judged', 'overtaken', 'judged']);
  expect([(await pull.page(cancelled)).check, (await pull.page()).check]).toEqual(['undecided', 'passed']);
  expect((await pull.page()).reviews.map(({ commit }) => commit)).not.toContain(cancelled);
});

it('stops at a cap that the repository tried to raise, and says so', async () => {
  const pull = await installed(withConfig('budget: { tokens: 9000000 }\n'));
  const server = await serving({ ...pull.env, COUNTERPROOF_CAP_PULL_DAY: '2000 tokens' });
  await server.settled();
  const { check, summaries } = await pull.page();
  expect([check, pull.model.requests]).toEqual(['undecided', []]);
  expect(summaries[0].body).toContain('cap of 2,000 tokens a day for this pull request');
});
