import { it, onTestFinished } from 'vitest';
import { giteaWorld, needsGitea } from '../support/gitea.js';
import { tellPullStory } from '../support/pull-story.js';

needsGitea();

it('keeps one verdict true through the life of a pull request on Gitea', { timeout: 300_000 }, async () => {
  const world = await giteaWorld();
  onTestFinished(world.close);
  await tellPullStory(world, world.envFor('outsider'));
});
