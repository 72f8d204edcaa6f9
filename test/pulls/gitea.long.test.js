import { describe, expect, it, onTestFinished } from 'vitest';
import { FINDING } from '../support/fixtures.js';
import { remoteGit } from '../support/forge.js';
import { giteaWorld, needsGitea } from '../support/gitea.js';
import { finds, Pull } from '../support/pull.js';
import { tellPullStory } from '../support/pull-story.js';
import { rolloutTests } from '../support/rollout.js';

needsGitea();

it('keeps one verdict true through the life of a pull request on Gitea', { timeout: 300_000 }, async () => {
  const world = await giteaWorld();
  onTestFinished(world.close);
  await tellPullStory(world, world.envFor('outsider'));
});

it('cases pull finds the marks for a maintainer who may not ask who can write', { timeout: 120_000 }, async () => {
  const world = await giteaWorld();
  onTestFinished(world.close);
  const pull = await Pull.on(world);
  await pull.handlePullRequest({ script: finds(FINDING) });
  await pull.reply(FINDING.title, 'admin', '/counterproof confirmed');
  await pull.reply(FINDING.title, 'outsider', '/counterproof false-positive');
  await pull.handlePullRequest();
  const env = { ...world.envFor('maintainer'), COUNTERPROOF_STATE_SECRET: '' };
  const { json } = await pull.command(['cases', 'pull', String(pull.number)], { runner: await world.clone(), env });
  expect(json.records).toMatchObject([{ outcome: 'confirmed', by: 'admin' }]);
});

it('takes what a reader pushes to refs/for/ for a fork, though it has none', { timeout: 120_000 }, async () => {
  const world = await giteaWorld();
  onTestFinished(world.close);
  const pull = await Pull.on(world);
  const reader = `Basic ${btoa(`outsider:${world.envFor('outsider').GITHUB_TOKEN}`)}`;
  const commit = pull.repo.commit({ 'notes.md': 'Notes\n' });
  await remoteGit(pull.repo, reader, 'push', '--quiet', world.cloneUrl, `${commit}:refs/for/main/notes`);
  expect(await Promise.all([pull.number, pull.number + 1].map(world.forge.pull))).toMatchObject([
    { author: 'author', isFork: false },
    { author: 'outsider', isFork: true, head: commit },
  ]);
});

describe('turning it on', () => {
  rolloutTests(async (options) => {
    const world = await giteaWorld();
    onTestFinished(world.close);
    return Pull.on(world, options);
  });
});
