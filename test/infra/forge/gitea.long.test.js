import { describe, expect, it } from 'vitest';
import { Forbidden, Refused } from '../../../src/infra/forge/forge.ts';
import { forgeFor } from '../../support/forge.js';
import { forgeContract, inline, useWorld } from '../../support/forge-contract.js';
import { giteaBinary, giteaWorld, needsGitea } from '../../support/gitea.js';

needsGitea();
const stage = useWorld(giteaBinary && giteaWorld);
const { opened } = stage;
const reviewsAt = (number) => `/repos/acme/shop/pulls/${number}/reviews`;
const onLine = (body, line = 5) => ({ path: 'a.txt', new_position: line, body });
const bodies = (threads) => threads.map(({ comments }) => comments.map(({ body }) => body));

describe('the contract', () => forgeContract(stage));

describe("Gitea's own traps", () => {
  it('submits an approval, which dismisses our earlier verdict', async () => {
    const { forge, number, draft } = await opened();
    await forge.postReview(number, draft({ stance: 'request_changes' }));
    await forge.postReview(number, draft({ stance: 'approve' }));
    expect(await forge.reviews(number)).toMatchObject([
      { stance: 'request_changes', isDismissed: true },
      { stance: 'approve', isDismissed: false },
    ]);
  });

  it('leaves nothing of a review whose second comment fails', async () => {
    const { forge, world, number, draft } = await opened();
    const comments = [inline('Stored first'), inline('Bad', { path: '../a.txt' })];
    await expect(forge.postReview(number, draft({ comments }))).rejects.toThrow(Refused);
    expect(await world.call(world.bot, 'GET', reviewsAt(number))).toEqual([]);
  });

  it("clears what a killed run left pending, and never a person's draft", async () => {
    const { forge, world, number, draft } = await opened();
    const leave = (body) =>
      world.call(world.bot, 'POST', reviewsAt(number), { event: 'PENDING', body, comments: [onLine(body)] });
    await leave('Half <!-- counterproof:finding -->');
    await forge.postReview(number, draft({ comments: [inline('Whole')] }));
    await leave('My own thoughts');
    await expect(forge.postReview(number, draft())).rejects.toThrow(/in draft.*submit or discard/);
    expect(bodies(await forge.threads(number))).toEqual([['Whole']]);
    expect((await world.call(world.bot, 'GET', reviewsAt(number))).map(({ state }) => state)).toEqual([
      'COMMENT',
      'PENDING',
    ]);
  });

  it("counts a comment on the same line in someone's own review as a reply, and ours as a new thread", async () => {
    const { forge, world, number, draft } = await opened();
    const review = (...comments) => world.call('maintainer', 'POST', reviewsAt(number), { event: 'COMMENT', comments });
    await review(onLine('Theirs', 30));
    await forge.postReview(
      number,
      draft({ comments: [inline('Ours'), inline('Ours too', { startLine: 30, endLine: 30 })] }),
    );
    await review(onLine('Answer'), onLine('Elsewhere', 6));
    expect(bodies(await forge.threads(number))).toEqual([['Theirs'], ['Ours', 'Answer'], ['Ours too'], ['Elsewhere']]);
  });

  it('finds an edited body behind whole pages of code comments, and reviews past a page', async () => {
    const { forge, world, number, draft } = await opened();
    const comments = Array.from({ length: 105 }, (_, at) => inline(`Finding ${at}`));
    await forge.editReview(number, await forge.postReview(number, draft({ comments })), 'Replaced');
    for (let at = 0; at < 51; at++)
      await world.call('outsider', 'POST', reviewsAt(number), { event: 'COMMENT', body: `${at}` });
    const reviews = await forge.reviews(number);
    expect([reviews.length, reviews[0].body, reviews.at(-1).body]).toEqual([52, 'Replaced', '50']);
    expect(await forge.threads(number)).toHaveLength(105);
  });

  it('garbles no character, wherever it falls in the request', async () => {
    const { forge, number, draft } = await opened();
    const review = await forge.postReview(number, draft());
    for (let shift = 0; shift < 25; shift++) {
      const body = 'x'.repeat(shift) + 'é…🎉\n'.repeat(5000);
      await forge.editReview(number, review, body);
      expect((await forge.reviews(number))[0].body === body, `shifted by ${shift}`).toBe(true);
    }
  });

  it('says whether a thread could be resolved', async () => {
    const { forge, number, draft } = await opened();
    await forge.postReview(number, draft({ comments: [inline('Fixed')] }));
    const isDone = await forge.setResolved(number, (await forge.threads(number))[0], true);
    expect(await forge.threads(number)).toMatchObject([{ isResolved: isDone }]);
  });

  it('lets an account that only writes comment and set a status, and give no verdict that it could not withdraw', async () => {
    const { world, number, head, draft } = await opened();
    const forge = await forgeFor(world.envFor('maintainer'));
    await expect(forge.postReview(number, draft({ stance: 'request_changes' }))).rejects.toThrow(Refused);
    await expect(forge.permissionOf('author')).rejects.toThrow(Forbidden);
    await forge.postReview(number, draft({ comments: [inline('Still said')] }));
    await forge.setCheck({ name: 'counterproof', commit: head, outcome: 'undecided', title: 'Unread', summary: '' });
    expect(await forge.reviews(number)).toMatchObject([{ author: 'maintainer', stance: 'comment' }]);
    expect((await world.call('admin', 'GET', `/repos/acme/shop/commits/${head}/status`)).state).not.toBe('success');
  });

  it('is found by GITEA_URL and the remote', async () => {
    const { world, number, head } = await opened();
    const env = { GITEA_URL: `${world.url}/`, GITEA_TOKEN: world.env.GITHUB_TOKEN };
    expect(await (await forgeFor(env, { remoteUrl: world.cloneUrl })).pull(number)).toMatchObject({ head });
  });
});
