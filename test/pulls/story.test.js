import { expect, it, onTestFinished } from 'vitest';
import { githubWorld } from '../support/github.js';
import { tellPullStory } from '../support/pull-story.js';

it('keeps one verdict true through the life of a pull request on GitHub', { timeout: 180_000 }, async () => {
  const world = await githubWorld();
  onTestFinished(world.close);
  await tellPullStory(world, world.envFor('read-only'));
  expect(world.violations).toEqual([]);
});
