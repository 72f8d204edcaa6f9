import { expect, onTestFinished } from 'vitest';
import { githubWorld } from './github.js';
import { Pull } from './pull.js';

/** On a fake GitHub of its own, which fails the test for any request that GitHub's description does not allow. */
export async function pullOnGitHub(options, settings) {
  const world = await githubWorld(settings);
  onTestFinished(async () => {
    await world.close();
    expect(world.violations).toEqual([]);
  });
  return Pull.on(world, options);
}

export const withConfig = (text, more) => ({ ...more, before: { '.counterproof/config.yml': text, ...more?.before } });
