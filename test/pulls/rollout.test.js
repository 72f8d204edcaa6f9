import { describe, expect, it } from 'vitest';
import { FINDING } from '../support/fixtures.js';
import { pullOnGitLab } from '../support/gitlab.js';
import { finds } from '../support/pull.js';
import { pullOnGitHub } from '../support/pull-on-github.js';
import { onBaseThatIsPushedOver, rolloutTests, settings } from '../support/rollout.js';

describe('on GitLab', () => rolloutTests(pullOnGitLab));

describe('on GitHub', () => {
  rolloutTests((options) => pullOnGitHub(options, { mayActionsApprove: true }));

  it('posts a status beside the check run under Actions, and does without where the token may not', async () => {
    const pull = await pullOnGitHub();
    const { hub, fail } = pull.world;
    const env = { GITHUB_ACTIONS: 'true' };
    await pull.handlePullRequest({ env, script: finds(FINDING) });
    expect([hub.checkRuns.at(-1).conclusion, hub.statuses.at(-1).state]).toEqual(['failure', 'failure']);
    expect(await pull.world.forge.checks(pull.head)).toHaveLength(1);
    await pull.push({ 'notes.md': 'Notes\n' });
    fail({ operation: 'repos/create-commit-status', status: 403, times: Infinity });
    await pull.handlePullRequest({ env });
    expect(hub.checkRuns.at(-1)).toMatchObject({ head_sha: pull.head, conclusion: 'failure' });
  });

  it('is neutral while advisory, for a held fork and in the keyless job too', async () => {
    const broken = { after: { 'src/mean.ts': 'export const other = 1;\n' }, author: 'outsider', fork: true };
    const pull = await pullOnGitHub(settings({ advisory: true }, broken));
    await pull.handlePullRequest({ holdsForks: true, env: { GITHUB_ACTIONS: 'true' } });
    const { checkRuns, statuses } = pull.world.hub;
    expect([checkRuns.at(-1).conclusion, statuses.at(-1).state]).toEqual(['neutral', 'success']);
    const event = ['pull_request', { action: 'opened', pull_request: { number: pull.number } }];
    expect(await pull.command(['event', '--keyless'], { event })).toMatchObject({
      code: 0,
      json: { findings: [{ severity: 'P1' }] },
    });
  });

  it.each([
    [
      'pull_request_target',
      ({ number, head }) => ({ action: 'edited', pull_request: { number, head: { sha: head } } }),
    ],
    ['workflow_run', ({ head }) => ({ action: 'requested', workflow_run: { head_sha: head, pull_requests: [] } })],
    ['schedule', () => ({ schedule: '17 * * * *' })],
  ])('takes the pass of a retargeted fork down on %s', async (name, payloadOf) => {
    const pull = await pullOnGitHub({ author: 'outsider', fork: true });
    await pull.handlePullRequest();
    await pull.world.push(pull.repo, 'main', 'release');
    await pull.world.retarget(pull.number, 'release');
    await pull.command(['event', '--stale-passes'], { event: [name, payloadOf(pull)] });
    expect([(await pull.page()).check, pull.model.requests]).toEqual(['undecided', []]);
  });

  it("takes down the pass that a fork's new pull request inherits from a closed one on another base", async () => {
    const pull = await pullOnGitHub({ author: 'outsider', fork: true });
    const { repo, world, head } = pull;
    await pull.handlePullRequest();
    world.hub.pulls[0].state = 'closed';
    await world.push(repo, 'main', 'release');
    await world.push(repo, 'feature', 'again');
    const number = await world.open({ head: 'again', base: 'release', author: 'outsider', fork: true });
    const event = ['pull_request_target', { action: 'opened', pull_request: { number, head: { sha: head } } }];
    expect((await pull.page()).check).toBe('passed');
    await pull.command(['event', '--stale-passes'], { event });
    expect((await pull.page()).check).toBe('undecided');
  });

  it('notices at any later look that the base was pushed over, and shows no pass while it reads', async () => {
    const pull = await pullOnGitHub();
    const pushOver = await onBaseThatIsPushedOver(pull);
    await pull.handlePullRequest();
    await pushOver();
    const seen = [];
    const script = (request) => {
      seen.push(pull.world.hub.checkRuns.at(-1).status);
      return finds(FINDING)(request);
    };
    await pull.handlePullRequest({ onlyIfNew: true, script });
    expect([seen[0], (await pull.page()).check]).toEqual(['in_progress', 'failed']);
  });

  it("passes by policy nothing that others committed below the account's push", async () => {
    const pull = await pullOnGitHub(settings({ passAuthors: ['author'], skip: { authors: ['author'] } }));
    const { repo, world } = pull;
    repo.git('commit', '--quiet', '--allow-empty', '--author', 'Bot <bot@example.com>', '-m', 'Bump');
    await world.push(repo, 'feature', 'bump', 'author');
    pull.number = await world.open({ head: 'bump' });
    await pull.handlePullRequest();
    expect((await pull.page()).check).toBe('undecided');
  });

  it('passes by policy no later head on which a P1 of a model stands', async () => {
    const pull = await pullOnGitHub(settings({ passAuthors: ['author'] }));
    const { repo, world } = pull;
    await world.push(repo, 'feature', 'bump', 'author');
    pull.number = await world.open({ head: 'bump' });
    expect((await pull.handlePullRequest()).passedAuthor).toBe('author');
    await pull.handlePullRequest({ full: true, script: finds(FINDING) });
    await world.push(repo, repo.commit({ 'version.txt': '2\n' }), 'bump', 'author');
    expect((await pull.handlePullRequest()).findings).toMatchObject([{ severity: 'P1' }]);
    expect((await pull.page()).check).not.toBe('passed');
  });

  it('finds the pull requests that share the head through git, where the forge does not list them', async () => {
    const pull = await pullOnGitHub();
    const { repo, world } = pull;
    world.fail({ operation: 'pulls/list', status: 404, times: Infinity });
    await pull.handlePullRequest();
    expect((await pull.page()).check).toBe('passed');
    await world.push(repo, 'main', 'release');
    await pull.push({ 'notes.md': 'More.\n' });
    await world.open({ base: 'release' });
    await pull.handlePullRequest();
    expect((await pull.page()).check).toBe('undecided');
  });
});
