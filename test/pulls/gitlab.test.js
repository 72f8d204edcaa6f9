import { describe, expect, it, onTestFinished } from 'vitest';
import { FINDING, numberedLines, SOUND } from '../support/fixtures.js';
import { gitlabWorld, pullOnGitLab } from '../support/gitlab.js';
import { finds, fixesMean, LIMIT, MENDED, OUTSIDE, SECOND } from '../support/pull.js';
import { tellPullStory } from '../support/pull-story.js';

const openingNotes = ({ request }) => request.discussions.map(({ notes: [first] }) => first);
const placed = (pull) => openingNotes(pull).filter(({ position }) => position);
const writes = ({ world }, ...operations) => world.requests.filter(({ operation }) => operations.includes(operation));
const at = (path, startLine, quote, more) => ({
  ...{ ...OUTSIDE, title: `About ${quote}`, explanation: `${quote} is wrong.` },
  ...{ path, startLine, endLine: startLine, quote, ...more },
});

it('keeps one verdict true through the life of a merge request on GitLab', { timeout: 300_000 }, async () => {
  const world = await gitlabWorld();
  onTestFinished(world.close);
  await tellPullStory(world, world.envFor('outsider', 'read_api'));
  expect([world.violations, world.instance.quickActions]).toEqual([[], []]);
});

it("runs no model's words as a quick action, when it posts a finding or closes it", async () => {
  const pull = await pullOnGitLab();
  const words = { title: '/close', explanation: 'It divides by too little.\n/merge\n\n/approve' };
  await pull.handlePullRequest({ script: finds({ ...FINDING, ...words, suggestion: '```\n/merge\n/label ~safe' }) });
  expect(placed(pull)[0].body).toMatch(/\u200b\/merge.*\u200b\/label/s);
  expect(placed(pull)[0].body).not.toContain('suggestion:');
  await pull.push(MENDED);
  expect((await pull.handlePullRequest({ script: fixesMean })).verdict).toBe('approve');
  expect([placed(pull)[0].resolved, pull.world.instance.quickActions]).toEqual([true, []]);
});

it('posts nothing twice where answers are lost', async () => {
  const pull = await pullOnGitLab({ after: { 'src/limit.ts': LIMIT } });
  for (const operation of ['addDiscussion', 'addNote', 'setStatus']) pull.world.fail({ operation, when: 'after' });
  await pull.handlePullRequest({ script: finds(FINDING, SECOND) });
  expect([openingNotes(pull).length, (await pull.page()).check]).toEqual([3, 'failed']);
});

it('reviews all of a merge request that was fast-forwarded', async () => {
  const pull = await pullOnGitLab();
  await pull.push({ 'notes.md': 'Notes\n' });
  await pull.world.merge(pull.number, { isFastForward: true });
  const { receipt } = await pull.handlePullRequest({ post: false });
  expect(receipt.coverage.files.map(({ path }) => path)).toEqual(['notes.md', 'src/mean.ts']);
});

describe('what other bots have met on GitLab', () => {
  // https://github.com/sourcebot-dev/sourcebot/pull/1149
  it('places a comment on an unchanged line of a renamed file', async () => {
    const text = numberedLines(30);
    const pull = await pullOnGitLab({
      before: { 'old.txt': text },
      after: { 'src/mean.ts': SOUND, 'old.txt': null, 'new.txt': text.replace('line 10\n', 'ten\nten again\n') },
    });
    const wide = at('new.txt', 11, 'ten again\nline 11\nline 12', { endLine: 13, suggestion: 'ten once' });
    await pull.handlePullRequest({ script: finds(wide) });
    expect(placed(pull)).toMatchObject([
      {
        position: { old_path: 'old.txt', new_path: 'new.txt', old_line: 12, new_line: 13 },
        body: expect.stringContaining('```suggestion:-2+0\nten once\n```'),
      },
    ]);
  });

  // https://github.com/qiniu/reviewbot/issues/539
  it('gives one line number in a file that is new, and in one that is gone', async () => {
    const pull = await pullOnGitLab({
      before: { 'gone.txt': 'a needed line\n' },
      after: { 'src/limit.ts': LIMIT, 'gone.txt': null },
    });
    await pull.handlePullRequest({ script: finds(SECOND, at('gone.txt', 1, 'needed', { side: 'base' })) });
    expect(placed(pull).map(({ position }) => [position.new_path, position.old_line, position.new_line])).toEqual([
      ['src/limit.ts', undefined, 1],
      ['gone.txt', 1, undefined],
    ]);
  });

  // https://github.com/The-PR-Agent/pr-agent/issues/135 and /issues/2803
  it('finds a project in a subgroup, on an instance under a path, by its URL and origin', async () => {
    const pull = await pullOnGitLab({}, { project: 'acme/web/payments/shop', root: '/tools/gitlab' });
    const { web_url } = pull.request.fields;
    const { json } = await pull.command(['review', '--pr', web_url, '--post'], { env: { GITLAB_PROJECT: '' } });
    expect(json).toMatchObject({
      verdict: 'approve',
      pullRequest: { url: `${web_url}#note_${openingNotes(pull)[0].id}` },
    });
  });

  // https://github.com/prontolabs/pronto/pull/58
  it('knows its own comments behind pages of others', async () => {
    const pull = await pullOnGitLab();
    for (let count = 0; count < 205; count++) await pull.say('outsider', `Remark ${count}`);
    for (const _ of [1, 2]) await pull.handlePullRequest({ script: finds(FINDING), full: true });
    expect(writes(pull, 'addDiscussion', 'addNote', 'setStatus').map(({ params }) => params.state)).toEqual([
      'running',
      'failed',
      undefined,
      undefined,
    ]);
  });

  // https://github.com/ovh/cds/issues/4042
  it('goes on where its status is already running', async () => {
    const pull = await pullOnGitLab();
    const left = { name: 'Counterproof', commit: pull.head, pull: pull.number, outcome: 'running', title: 'Killed' };
    await pull.world.forge.setCheck(left);
    await pull.handlePullRequest();
    expect(writes(pull, 'setStatus').map(({ status }) => status)).toEqual([400, 201]);
    expect(pull.world.jobsOf(pull.number)).toEqual({ Counterproof: 'success' });
  });

  // https://github.com/runatlantis/atlantis/issues/4615
  it('blocks in a merged-results pipeline, and in the next, and makes no pipeline beside them', async () => {
    const pull = await pullOnGitLab();
    const { world, number } = pull;
    for (const calls of [expect.any(Array), []]) {
      world.runPipeline(number, 'merge');
      await pull.handlePullRequest({ script: finds(FINDING), onlyIfNew: true });
      expect([world.jobsOf(number), pull.model.requests]).toEqual([{ test: 'success', Counterproof: 'failed' }, calls]);
    }
    expect((await pull.handlePullRequest({ onlyIfNew: true })).outcome).toBe('skipped');
    expect(world.instance.pipelines).toHaveLength(2);
  });
});
