// Sequences after which a check could be green over an open finding or unread code.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { fakeClassifier, PINNED } from '../support/classifier.js';
import { FAULTY, FINDING } from '../support/fixtures.js';
import { conclude, submit } from '../support/model.js';
import { finds, fixesMean, LIMIT, MENDED, SECOND } from '../support/pull.js';
import { pullOnGitHub, withConfig } from '../support/pull-on-github.js';

const POST = 'pulls/create-review';
const NO_KEY = { COUNTERPROOF_MODEL: 'anthropic/claude-sonnet-5-5' };
const checkOf = async (pull) => (await pull.page()).check;

it.each([
  ['was verified', undefined],
  ['the verifier was unsure of', conclude('unsure')],
])('lets no override pass a P1 that %s, with or without a review', async (_, verdict) => {
  const pull = await pullOnGitHub();
  await pull.handlePullRequest({
    script: (request) => (request.pass === 'verifier' ? verdict : finds(FINDING)(request)),
  });
  await pull.reply(FINDING.title, 'maintainer', '/counterproof unresolved Looking into it');
  await pull.say('maintainer', '/counterproof override Down');
  await expect(pull.handlePullRequest({ env: NO_KEY })).rejects.toThrow(/ANTHROPIC_API_KEY/);
  await pull.handlePullRequest();
  expect(await checkOf(pull)).not.toBe('passed');
});

it('takes back a mark that is deleted, and keeps one whose writer has left', async () => {
  const pull = await pullOnGitHub(
    withConfig(`classifier: ${PINNED}\nauditShare: 0\n`, { after: { 'src/limit.ts': LIMIT } }),
  );
  const { hub } = pull.world;
  const { env } = await fakeClassifier();
  await pull.handlePullRequest({ script: finds(FINDING, SECOND) });
  const id = await pull.reply(SECOND.title, 'maintainer', '/counterproof false-positive');
  await pull.handlePullRequest();
  hub.roles.maintainer = 'read';
  expect((await pull.handlePullRequest()).findings).toHaveLength(1);
  await pull.world.remove(id);
  await pull.push(MENDED);
  expect((await pull.handlePullRequest({ script: fixesMean, env })).findings).toMatchObject([{ title: SECOND.title }]);
});

it('posts nothing when the base is pushed over during the review', async () => {
  const pull = await pullOnGitHub();
  const { repo, world } = pull;
  await world.push(repo, 'feature', 'stack');
  await pull.push({ 'src/limit.ts': LIMIT });
  await world.retarget(1, 'stack');
  const script = () => world.push(repo, 'main', 'stack').then(() => submit());
  expect([(await pull.handlePullRequest({ script })).outcome, await checkOf(pull)]).toEqual(['overtaken', 'undecided']);
});

it('does not call a command heard while the check says otherwise', async () => {
  const pull = await pullOnGitHub();
  await pull.handlePullRequest();
  await pull.say('maintainer', '/counterproof full');
  pull.world.fail({ operation: 'checks/update', status: 401, message: 'Bad credentials' });
  await expect(pull.handlePullRequest({ script: finds(FINDING) })).rejects.toThrow();
  await pull.handlePullRequest({ script: finds(FINDING), onlyIfNew: true });
  expect(await pull.page()).toMatchObject({ check: 'failed', summaries: { length: 1 } });
});

it.each([
  [
    'while it reviews',
    (_, other) => ({
      script: (request) => (request.pass === 'general' ? other().then(() => submit([FINDING])) : undefined),
    }),
  ],
  [
    'just before it posts',
    (pull, other) => pull.world.fail({ operation: 'checks/update', run: other }) ?? { script: finds(FINDING) },
  ],
])('keeps a finding when another run approves the same head %s', async (_, arrange) => {
  const pull = await pullOnGitHub();
  const elsewhere = await pull.withOwnModel();
  await pull.handlePullRequest(arrange(pull, () => elsewhere.command(['review', '--pr', '1', '--post'])));
  expect(await pull.page()).toMatchObject({ check: 'failed', summaries: { length: 1 }, threads: { length: 1 } });
});

it('calls neither thread fixed where two runs post one finding at once', async () => {
  const pull = await pullOnGitHub();
  const elsewhere = await pull.withOwnModel();
  pull.world.fail({ operation: POST, run: () => elsewhere.command(['review', '--pr', '1', '--post']) });
  await pull.handlePullRequest({ script: finds(FINDING) });
  const { check, threads } = await pull.page();
  expect([check, threads.filter(({ comments }) => comments[0].body.includes('Fixed'))]).toEqual(['failed', []]);
});

it('loses nothing to a run with no model', async () => {
  const pull = await pullOnGitHub();
  await pull.handlePullRequest({ script: finds(FINDING) });
  await pull.push(MENDED);
  await pull.handlePullRequest({ env: { COUNTERPROOF_MODEL: '' } });
  expect((await pull.page()).blocking).not.toEqual([]);
  expect((await pull.handlePullRequest({ script: fixesMean })).receipt).toMatchObject({
    mode: 'incremental',
    verdict: 'approve',
  });
});

it('keeps its verdict when a comment has gone, and withdraws an approval from a head that it cannot review', async () => {
  const pull = await pullOnGitHub(withConfig('pullRequests: { approve: true }\n'), { mayActionsApprove: true });
  await pull.handlePullRequest({ script: finds(FINDING) });
  await pull.push(MENDED);
  pull.world.fail({ operation: 'pulls/update-review-comment', status: 404, message: 'Not Found' });
  await pull.handlePullRequest({ script: fixesMean });
  expect(await checkOf(pull)).toBe('passed');
  await pull.push({ 'src/limit.ts': LIMIT });
  await expect(pull.handlePullRequest({ env: NO_KEY })).rejects.toThrow();
  expect(await pull.page()).toMatchObject({ check: 'undecided', reviews: [{}, { isDismissed: true }] });
});

it('does not call a finding fixed that was marked and then edited', async () => {
  const pull = await pullOnGitHub();
  await pull.handlePullRequest({ script: finds(FINDING) });
  await pull.reply(FINDING.title, 'maintainer', '/counterproof false-positive A sample mean');
  await pull.push({ 'src/mean.ts': FAULTY.replace('sum /', 'sum * 1 /') });
  await pull.handlePullRequest();
  expect((await pull.thread(FINDING.title)).comments[0].body).toContain('Set aside');
});

it("does not spend a maintainer's request on a head that the fork pushed meanwhile", async () => {
  const pull = await pullOnGitHub({ fork: true, author: 'outsider' });
  await pull.say('maintainer', '/counterproof review');
  await pull.handlePullRequest({ holdsForks: true, script: () => pull.push(MENDED).then(() => submit()) });
  expect((await pull.handlePullRequest({ holdsForks: true })).outcome).toBe('skipped');
});

it('hands the receipt to the runner although the posting fails', async () => {
  const pull = await pullOnGitHub();
  pull.world.fail({ operation: POST, status: 401, message: 'Bad credentials' });
  const event = ['pull_request', { action: 'opened', pull_request: { number: 1 } }];
  const { code, output, jobSummary, runner } = await pull.command(['event', '--receipt', 'receipt.json'], { event });
  const { fingerprint } = JSON.parse(fs.readFileSync(runner.path('receipt.json'), 'utf8'));
  expect([code, output, await checkOf(pull)]).toEqual([2, 'verdict=approve\nproofs=false\n', 'undecided']);
  expect(jobSummary).toContain(fingerprint);
});

it('passes no head on one base while it has not passed on another', async () => {
  const pull = await pullOnGitHub();
  await pull.world.push(pull.repo, 'feature', 'stack');
  await pull.push({ 'note.md': 'Harmless\n' });
  const stacked = Object.assign(await pull.withOwnModel(), { number: await pull.world.open({ base: 'stack' }) });
  expect([(await stacked.handlePullRequest()).verdict, await checkOf(pull)]).toEqual(['approve', 'undecided']);
  expect([(await pull.handlePullRequest()).verdict, await checkOf(pull)]).toEqual(['approve', 'passed']);
});
