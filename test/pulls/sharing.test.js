// What runners that start empty share through the ref on origin, and what they do where they may not push it.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { FINDING } from '../support/fixtures.js';
import { conclude, never, submit } from '../support/model.js';
import { finds, fixesMean, LIMIT, MENDED, SECOND } from '../support/pull.js';
import { pullOnGitHub, withConfig } from '../support/pull-on-github.js';
import { until } from '../support/service.js';

const REF = 'refs/counterproof/facts';
const NO_KEY = { COUNTERPROOF_MODEL: 'anthropic/claude-sonnet-5-5' };
const VERIFIED = { verdict: 'request_changes', findings: [{ title: FINDING.title, status: 'verified' }] };

async function writable(options) {
  const pull = await pullOnGitHub(options);
  pull.world.env = pull.world.envFor('actions-contents');
  return pull;
}

const sharedBy = ({ world }) => world.hub.ask('show', `${REF}:facts.jsonl`) ?? '';
const isPush = ({ operation, query }) => operation === 'git' && query.service === 'git-receive-pack';

const overtaken = (pull) => async (request) => {
  if (request.pass === 'general') return pull.push({ 'notes.md': 'Notes\n' }).then(() => submit([FINDING]));
};

/** The verifier upholds FINDING, and never answers about SECOND. */
const verifiesOne = (request) => {
  if (request.pass !== 'verifier') return finds(FINDING, SECOND)(request);
  return request.text.includes(SECOND.explanation) ? never() : conclude('upheld');
};

async function dismissed(options, login = 'maintainer') {
  const pull = await writable(options);
  await pull.handlePullRequest({ script: finds(FINDING) });
  const id = await pull.reply(FINDING.title, login, '/counterproof false-positive A sample mean');
  expect((await pull.handlePullRequest()).verdict).toBe('approve');
  return { pull, id };
}

describe('a verified finding', () => {
  it('outlasts a push that overtakes its review, with no comment', async () => {
    const pull = await writable();
    expect((await pull.handlePullRequest({ script: overtaken(pull) })).outcome).toBe('overtaken');
    expect(await pull.handlePullRequest()).toMatchObject(VERIFIED);
    expect((await pull.page()).answers).toEqual([]);
    await pull.push(MENDED);
    expect((await pull.handlePullRequest({ script: fixesMean })).verdict).toBe('approve');
  });

  it('outlasts a post that left only a commit status, and outweighs an override', async () => {
    const pull = await pullOnGitHub();
    const env = pull.world.envFor('personal');
    for (const operation of ['pulls/create-review', 'issues/create-comment'])
      pull.world.fail({ operation, status: 401, message: 'Bad credentials' });
    await expect(pull.handlePullRequest({ script: finds(FINDING), env })).rejects.toThrow(/credentials/);
    expect(pull.world.hub).toMatchObject({ checkRuns: [], reviews: [], comments: [] });
    await pull.say('maintainer', `/counterproof override ${pull.head} Down`);
    await expect(pull.handlePullRequest({ env: { ...env, ...NO_KEY } })).rejects.toThrow(/ANTHROPIC_API_KEY/);
    expect(await pull.handlePullRequest({ env })).toMatchObject(VERIFIED);
  });

  it('outweighs an override on another pull request, where the settings are broken', async () => {
    const pull = await writable();
    await pull.handlePullRequest({ script: finds(FINDING) });
    const other = await pull.another('second');
    pull.repo.git('checkout', '--quiet', 'main');
    pull.repo.commit({ '.counterproof/config.yml': 'modle: typo\n' });
    await pull.world.push(pull.repo, 'main', 'main');
    await other.say('maintainer', `/counterproof override ${other.head} Down`);
    await expect(other.handlePullRequest()).rejects.toThrow(/modle/);
    expect((await other.page()).check).toBe('undecided');
  });

  it('outlasts SIGKILL', async () => {
    const pull = await writable({ after: { 'src/limit.ts': LIMIT } });
    const child = pull.start({ script: verifiesOne });
    await until('it is shared', () => sharedBy(pull).includes('"verified"'));
    child.kill('SIGKILL');
    await once(child, 'close');
    await pull.push({ 'src/limit.ts': null });
    expect(await pull.handlePullRequest()).toMatchObject(VERIFIED);
  });

  it('blocks another pull request that brings the same code, and no other', async () => {
    const pull = await writable();
    await pull.handlePullRequest({ script: finds(FINDING) });
    const other = await pull.another('second');
    expect(await other.handlePullRequest()).toMatchObject(VERIFIED);
    other.repo.git('checkout', 'origin/main', '--', 'src/mean.ts');
    await other.push({});
    expect((await other.handlePullRequest()).verdict).toBe('approve');
  });

  it('is kept by each of two runs that push at once', async () => {
    const pull = await writable({ after: { 'src/limit.ts': LIMIT } });
    const other = await pull.another('second');
    const run = () => other.command(['review', '--pr', '2', '--post'], { script: finds(FINDING) });
    pull.world.fail({ match: isPush, run });
    await pull.handlePullRequest({ script: finds(SECOND) });
    expect((await pull.handlePullRequest()).findings).toMatchObject([
      { title: SECOND.title },
      { title: FINDING.title },
    ]);
  });
});

describe('a mark', () => {
  it('serves the next pull request until its command is deleted, though the first is closed', async () => {
    const { pull, id } = await dismissed();
    const other = await pull.another('second');
    expect(await other.handlePullRequest({ script: finds(FINDING) })).toMatchObject({
      verdict: 'approve',
      dismissed: [{ mark: { by: 'maintainer', note: 'A sample mean' } }],
    });
    pull.world.hub.pull(1).state = 'closed';
    await pull.world.remove(id);
    await pull.handlePullRequest({ onlyIfNew: true, commenters: ['maintainer'] });
    expect(await other.handlePullRequest()).toMatchObject(VERIFIED);
  });

  it('starts no review elsewhere, and counts in the next one', async () => {
    const pull = await writable();
    const other = await pull.another('second');
    await pull.handlePullRequest({ script: finds(FINDING) });
    await other.handlePullRequest();
    await pull.reply(FINDING.title, 'maintainer', '/counterproof false-positive A sample mean');
    await pull.handlePullRequest();
    expect((await other.handlePullRequest({ onlyIfNew: true })).outcome).toBe('skipped');
    expect((await other.handlePullRequest()).verdict).toBe('approve');
  });

  it.each([
    ['maintainer', undefined, 'request_changes'],
    ['maintainer', withConfig('pullRequests: { authorsMayDismiss: true }\n'), 'approve'],
    ['admin', undefined, 'approve'],
  ])("dismisses a P1 on its writer's own pull request only if they may: %s, %j", async (author, options, verdict) => {
    const { pull } = await dismissed(options, author);
    const other = await pull.another('second', { author });
    expect((await other.handlePullRequest()).verdict).toBe(verdict);
  });
});

describe('the ref', () => {
  it('counts a finding without the right signature, but no mark and no closure', async () => {
    const env = { COUNTERPROOF_STATE_SECRET: 'another' };
    const { pull } = await dismissed();
    expect(await (await pull.another('second')).handlePullRequest({ env })).toMatchObject(VERIFIED);

    const first = await writable();
    await first.handlePullRequest({ script: finds(FINDING) });
    const fix = { 'src/mean.ts': first.repo.git('show', 'HEAD:src/mean.ts').replace('sum /', 'sum * 1 /') };
    await first.push(fix);
    await first.handlePullRequest({ script: fixesMean });
    const other = await first.another('second');
    await other.push(fix);
    expect((await other.handlePullRequest({ post: false })).verdict).toBe('approve');
    expect((await other.handlePullRequest({ post: false, env })).verdict).not.toBe('approve');
  });

  it('is not written by a run that does not post', async () => {
    const pull = await writable();
    await pull.handlePullRequest({ script: finds(FINDING), post: false });
    expect(pull.world.requests.filter(isPush)).toEqual([]);
  });

  it('gives no verdict where it cannot be read', async () => {
    const pull = await writable();
    pull.world.hub.bare.git('update-ref', REF, pull.head);
    await expect(pull.handlePullRequest()).rejects.toThrow(/refs\/counterproof\/facts on origin has no facts.jsonl/);
    expect((await pull.page()).check).toBe('undecided');
  });
});

describe('a token that may not push', () => {
  it('tries once, names the permission once, and posts the review', async () => {
    const pull = await pullOnGitHub();
    const { code, stderr } = await pull.command(['review', '--pr', '1', '--post'], { script: finds(FINDING) });
    expect([code, stderr.match(/contents: write/g)]).toEqual([1, ['contents: write']]);
    expect(pull.world.requests.filter(isPush)).toHaveLength(1);
    expect(await pull.page()).toMatchObject({ check: 'failed', answers: [], threads: [{}] });
  });

  it('leaves the findings of an overtaken review in a comment', async () => {
    const pull = await pullOnGitHub();
    await pull.handlePullRequest({ script: overtaken(pull) });
    expect((await pull.page()).answers).toEqual([expect.stringContaining(FINDING.title)]);
    expect(await pull.handlePullRequest()).toMatchObject(VERIFIED);
  });

  it.each([
    ['SIGTERM', 143],
    ['SIGINT', 130],
  ])('leaves them there on %s during the review', async (signal, code) => {
    const pull = await pullOnGitHub({ after: { 'src/limit.ts': LIMIT } });
    const child = pull.start({ script: verifiesOne });
    await until('both are with the verifier', () => pull.model.of('verifier').length >= 2);
    await until('it has tried to push', () => pull.world.requests.some((one) => isPush(one) && one.status));
    child.kill(signal);
    const [stderr, [exit]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    expect(exit, stderr).toBe(code);
    await pull.push({ 'src/limit.ts': null });
    expect(await pull.handlePullRequest()).toMatchObject(VERIFIED);
  });

  it('leaves them there on a signal between the review and its posting', async () => {
    const pull = await pullOnGitHub();
    const child = pull.start({ script: finds(FINDING) });
    pull.world.fail({ operation: 'checks/update', run: () => child.kill('SIGTERM') && never() });
    expect(await once(child, 'close')).toEqual([143, null]);
    await pull.push({ 'notes.md': 'Notes\n' });
    expect(await pull.handlePullRequest()).toMatchObject(VERIFIED);
  });
});
