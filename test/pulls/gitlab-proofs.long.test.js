// The three jobs of the project that holds the secrets, each on a runner of its own.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { cli } from '../support/cli.js';
import { PROGRAM, provesMean } from '../support/conversation.js';
import { FINDING } from '../support/fixtures.js';
import { requestHook } from '../support/gitlab/hooks.js';
import { jobIn, runJob } from '../support/gitlab/jobs.js';
import { jobFor, pullOnGitLab } from '../support/gitlab.js';
import { finds } from '../support/pull.js';
import { withConfig } from '../support/pull-on-github.js';
import { Repo } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

needsSandbox();

it('runs proofs in a job that has no secret, and shows them under their findings', async () => {
  const pull = await pullOnGitLab(withConfig('pullRequests: { proofs: true }\n'));
  const { world, request, repo, model } = pull;
  await cli(repo, ['init', '--gitlab', '--model', 'openai/gpt-5.6'], world.env);
  const file = fs.readFileSync(repo.path('.gitlab/counterproof-review.yml'), 'utf8');
  const secrets = { GITLAB_TOKEN: world.env.GITLAB_TOKEN, COUNTERPROOF_STATE_SECRET: 'state', ...model.env };
  const leftOver = {};
  /** A job gets the secrets only if it has their environment. Gives its artifacts. */
  async function run(name, artifacts, more) {
    const [job, folder] = [jobIn(file, name), new Repo()];
    // With this strategy a runner does not clean its folder.
    folder.write({ ...(job.variables.GIT_STRATEGY === 'none' && leftOver), ...artifacts });
    const scoped = job.environment?.name === 'counterproof' && secrets;
    const trigger = jobFor(requestHook(world.instance, request, 'open'), folder);
    const { code, stdout, stderr } = await runJob(job, folder, {
      ...trigger,
      CI_SERVER_URL: world.url,
      ...scoped,
      ...more,
    });
    if (code) throw new Error(stdout + stderr);
    const made = job.artifacts?.paths.filter((one) => fs.existsSync(folder.path(one))) ?? [];
    const files = Object.fromEntries(made.map((one) => [one, fs.readFileSync(folder.path(one), 'utf8')]));
    Object.assign(leftOver, files);
    return files;
  }

  pull.script = (asked) => finds(FINDING)(asked) ?? provesMean(asked);
  const receipt = await run('counterproof review', {});
  for (const name of ['GITLAB_TOKEN', 'OPENAI_API_KEY', 'COUNTERPROOF_STATE_SECRET'])
    await expect(run('counterproof proofs', receipt, { [name]: 'unscoped' })).rejects.toThrow('was given a secret');
  const proofs = await run('counterproof proofs', receipt);
  expect(JSON.parse(proofs['proofs.json']).findings).toMatchObject([{ proof: { outcome: 'reproduced' } }]);
  await run('counterproof post proofs', proofs);
  expect(await pull.replies(FINDING.title)).toEqual([expect.stringContaining(PROGRAM.trim())]);

  const before = world.requests.length;
  for (const artifacts of [{}, { 'receipt.json': '{"verdict":"incomplete"}' }])
    await run('counterproof post proofs', await run('counterproof proofs', artifacts));
  expect(world.requests).toHaveLength(before);
});
