import { afterEach, describe, expect, it } from 'vitest';
import { Forbidden, Refused, Unsure } from '../../../src/infra/forge/forge.ts';
import { forgeFor } from '../../support/forge.js';
import { forgeContract, inline, useWorld } from '../../support/forge-contract.js';
import { createReview } from '../../support/github/reviews.js';
import { TOKENS } from '../../support/github/tokens.js';
import { githubWorld } from '../../support/github.js';

const stage = useWorld(githubWorld);
const { opened } = stage;
afterEach(() => expect(stage.world.violations.splice(0)).toEqual([]));

/** An adapter with that kind of token, whose waits move the fake's clock instead. */
async function holding(kind) {
  const [waits, notices] = [[], []];
  const wait = async (milliseconds) => waits.push(milliseconds) && stage.world.advance(milliseconds);
  const forge = await forgeFor(stage.world.envFor(kind), { wait, notice: (text) => notices.push(text) });
  return { ...forge, waits, notices };
}
const checkOn = (commit, outcome, more) => ({
  name: 'ours',
  commit,
  outcome,
  title: 'Title',
  summary: 'Text',
  ...more,
});
const runsOn = (commit) => stage.world.hub.checkRuns.filter(({ head_sha }) => head_sha === commit);

describe('the contract', () => forgeContract(stage));

describe('tokens', () => {
  it.each([
    ['personal', 'reviewer'],
    ['read-only', 'github-actions[bot]'],
    ['app', 'counterproof[bot]'],
  ])('knows that a token of the kind %s writes as %s', async (kind, login) =>
    expect(await (await holding(kind)).self()).toBe(login),
  );

  it('does not take an App for Actions while GraphQL is failing', async () => {
    const forge = await holding('app');
    stage.world.fail({ operation: 'graphql', times: 4 });
    await expect(forge.self()).rejects.toThrow(/502/);
    expect(await forge.self()).toBe('counterproof[bot]');
  });

  it('reads a public repository with no token, and writes with neither that nor a read-only one', async ({
    onTestFinished,
  }) => {
    const { world, number, head, draft } = await opened();
    await world.forge.postReview(number, draft({ comments: [inline('Open')] }));
    await expect((await holding('none')).pull(number)).rejects.toThrow(/private and needs GITHUB_TOKEN/);
    world.settings.isPrivate = false;
    onTestFinished(() => Object.assign(world.settings, { isPrivate: true }));
    for (const forge of [await holding('none'), await holding('read-only')]) {
      expect([(await forge.pull(number)).head, (await forge.threads(number)).length]).toEqual([head, 1]);
      await expect(forge.postReview(number, draft())).rejects.toThrow(Forbidden);
      await expect(forge.setCheck(checkOn(head, 'passed'))).rejects.toThrow(Forbidden);
    }
  });
});

describe('reviews', () => {
  it('is refused a whole review for one bad comment, a long body, or an approval by Actions', async () => {
    const { forge, number, draft } = await opened();
    const places = [{ startLine: 18, endLine: 18 }, { endLine: 30 }, { path: 'other.txt' }];
    const drafts = places.map((place) => ({ comments: [inline('Good'), inline('Bad', place)] }));
    for (const more of [...drafts, { body: 'x'.repeat(forge.longestBody + 1) }, { stance: 'approve' }]) {
      await expect(forge.postReview(number, draft(more))).rejects.toThrow(Refused);
    }
    expect([await forge.reviews(number), await forge.threads(number)]).toEqual([[], []]);
    expect(await (await holding('app')).postReview(number, draft({ stance: 'approve' }))).toMatchObject({
      stance: 'approve',
    });
  });

  it("clears a pending review of ours, and never a person's draft", async () => {
    const { forge, world, number, draft } = await opened();
    const leave = (kind, body) =>
      createReview(world.hub, {
        caller: TOKENS[kind],
        params: { pull_number: number },
        body: { comments: [{ path: 'a.txt', line: 5, body }] },
      });
    const person = await holding('personal');
    leave('actions', 'Half');
    leave('personal', 'Half <!-- counterproof:finding -->');
    for (const each of [forge, person]) await each.postReview(number, draft());
    const theirs = leave('personal', 'My own thoughts');
    await expect(person.postReview(number, draft())).rejects.toThrow(/reviewer has a review .* in draft/);
    expect(world.hub.reviews.filter(({ state }) => state === 'PENDING')).toEqual([theirs]);
    expect(await person.reviews(number)).toHaveLength(2);
  });

  it('resolves threads past a page where the token may, and needs no GraphQL otherwise', async ({ onTestFinished }) => {
    const { forge, world, number, draft } = await opened();
    await forge.postReview(number, draft({ comments: Array.from({ length: 101 }, (_, at) => inline(`${at}`)) }));
    const last = async () => (await forge.threads(number))[100];
    const able = await holding('actions-contents');
    expect(await forge.setResolved(number, await last(), true)).toBe(false);
    for (const isResolved of [true, false]) {
      expect([await able.setResolved(number, await last(), isResolved), (await last()).isResolved]).toEqual([
        true,
        isResolved,
      ]);
    }
    world.settings.hasGraphql = false;
    onTestFinished(() => Object.assign(world.settings, { hasGraphql: true }));
    expect(await able.setResolved(number, await last(), true)).toBe(false);
  });

  it('does not take a reply for edited because its time has moved', async () => {
    const { forge, world, number, draft } = await opened();
    await forge.postReview(number, draft({ comments: [inline('Finding')] }));
    await world.reply(number, (await forge.threads(number))[0], 'maintainer', 'Drafted, then submitted');
    world.hub.reviewComments.at(-1).updated_at = world.hub.now();
    expect((await forge.threads(number))[0].comments[1].isEdited).toBe(false);
  });
});

describe('failures', () => {
  it.each([
    [{ when: 'before' }, 0],
    [{ when: 'after' }, 1],
    [{ when: 'after', drop: true }, 1],
  ])('sends a review once, and is unsure after %j', async (fault, stored) => {
    const { forge, world, number, draft } = await opened();
    world.fail({ operation: 'pulls/create-review', ...fault });
    await expect(forge.postReview(number, draft())).rejects.toThrow(Unsure);
    expect(await forge.reviews(number)).toHaveLength(stored);
  });

  it('repeats a read, a dismissal and a check, with no twin', async () => {
    const { world, number, head, draft } = await opened();
    const forge = await holding('actions');
    const review = await forge.postReview(number, draft({ stance: 'request_changes' }));
    world.fail({ operation: 'pulls/list-reviews', times: 3, drop: true });
    for (const operation of ['pulls/dismiss-review', 'checks/create']) world.fail({ operation, when: 'after' });
    await forge.dismissReview(number, review, 'Fixed');
    await forge.setCheck(checkOn(head, 'passed'));
    expect([await forge.reviews(number), runsOn(head)]).toMatchObject([
      [{ isDismissed: true }],
      [{ conclusion: 'success' }],
    ]);
  });

  it.each([
    [{ retryAfter: 7 }, 7000],
    [{ status: 429 }, 60_000],
    [{ status: 403, message: 'You have exceeded a secondary rate limit.' }, 60_000],
    [
      {
        status: 403,
        headers: { date: new Date(1e12).toUTCString(), 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': 1e9 + 90 },
      },
      90_000,
    ],
  ])('posts one review of 65 findings after the wait that %j asks for', async (fault, wait) => {
    const { world, number, draft } = await opened();
    const forge = await holding('actions');
    world.fail({ operation: 'pulls/create-review', ...fault });
    await forge.postReview(number, draft({ comments: Array.from({ length: 65 }, (_, at) => inline(`${at}`)) }));
    expect([forge.waits, forge.notices]).toEqual([[wait], [expect.stringContaining(`Waiting ${wait / 1000} seconds`)]]);
    expect([(await forge.reviews(number)).length, (await forge.threads(number)).length]).toEqual([1, 65]);
  });

  it('waits out the limit of 80 creations a minute, and refuses at once to wait an hour', async () => {
    const { world, number } = await opened();
    const forge = await holding('app');
    for (let at = 0; at < 81; at++) await forge.comment(number, `${at}`);
    world.fail({ operation: 'pulls/get', retryAfter: 3600 });
    await expect(forge.pull(number)).rejects.toThrow(/rate limit .* again in 3,600 seconds/);
    expect(forge.waits).toEqual([60_000]);
  });
});

describe('checks', () => {
  it("updates our run, leaves a job's and another App's alone, and never reopens one", async () => {
    const { forge, world, head } = await opened();
    await world.failCheck(head, 'ours', 'A job');
    await (await holding('app')).setCheck(checkOn(head, 'failed'));
    for (const outcome of ['running', 'passed', 'undecided', 'running']) await forge.setCheck(checkOn(head, outcome));
    expect(runsOn(head).map(({ conclusion, status }) => conclusion ?? status)).toEqual([
      'failure',
      'failure',
      'action_required',
      'in_progress',
    ]);
    expect((await forge.checks(head)).map(({ outcome }) => outcome)).toEqual(['failed', 'running']);
    expect(await (await holding('actions-pulls-only')).checks(head)).toEqual([]);
  });

  it('fits long text to a run, and to the status that a personal token sets instead', async () => {
    const { forge, world, head } = await opened();
    const long = checkOn(head, 'undecided', { title: `🎉${'é'.repeat(200)}`, summary: '🎉'.repeat(20_000) });
    for (const each of [forge, await holding('personal')]) await each.setCheck(long);
    expect(runsOn(head)).toMatchObject([
      { output: { summary: expect.stringMatching(/^🎉{16000,}\n\n… The rest is cut/u) } },
    ]);
    expect(world.hub.statuses.at(-1)).toMatchObject({ sha: head, state: 'error', description: `${'é'.repeat(139)}…` });
  });
});

it('has a fake that notices what the description does not allow', async () => {
  const { world, number } = await opened();
  const headers = { authorization: `Bearer ${world.env.GITHUB_TOKEN}` };
  const url = `${world.env.GITHUB_API_URL}/repos/acme/shop/pulls/${number}`;
  for (const body of [{ event: 'APPROVED' }, { commit: 'abc' }]) {
    await fetch(`${url}/reviews`, { method: 'POST', headers, body: JSON.stringify(body) });
  }
  await fetch(`${url}/files`, { headers });
  expect(world.violations.splice(0).join('\n')).toMatch(/allowed values\n.*unknown field commit\n.*no such operation$/);
});
