// The jobs that `init --gitlab` writes, each run by a shell with the variables that GitLab gives it.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { cli } from '../support/cli.js';
import { FINDING, faultyRepo } from '../support/fixtures.js';
import { noteHook, requestHook } from '../support/gitlab/hooks.js';
import { jobIn, runJob } from '../support/gitlab/jobs.js';
import { notesOf } from '../support/gitlab/notes.js';
import { jobFor, pullOnGitLab } from '../support/gitlab.js';
import { freePort } from '../support/ports.js';
import { finds } from '../support/pull.js';
import { withConfig } from '../support/pull-on-github.js';
import { Repo } from '../support/repo.js';

/** Nothing listens there. */
const SERVER = `http://127.0.0.1:${await freePort()}`;

async function initialised(files, ...flags) {
  const repo = faultyRepo(files);
  repo.git('remote', 'add', 'origin', 'git@git.example:acme/web/shop.git');
  const result = await cli(repo, ['init', '--gitlab', ...flags]);
  const textOf = (file) => fs.readFileSync(repo.path(file), 'utf8');
  return { ...result, textOf, read: (file) => parse(textOf(file)) };
}

it("keeps every secret out of a merge request's pipeline, and writes over nothing", async () => {
  const { stdout, read, textOf } = await initialised({}, '--model', 'openai/gpt-5.6');
  expect(stdout).toMatch(/Give acme\/web\/shop no token or key.*GITLAB_TOKEN, OPENAI_API_KEY/s);
  const included = read('.gitlab-ci.yml').include.map(({ local }) => local);
  expect(included).toEqual(['.gitlab/counterproof-wait.yml', '.gitlab/counterproof-keyless.yml']);
  expect(included.map(textOf).join()).not.toMatch(/GITLAB_TOKEN|API_KEY|SECRET/);
  expect(read('.gitlab/counterproof-review.yml')).toMatchObject({
    workflow: { rules: [{ if: '$CI_PIPELINE_SOURCE == "trigger" && $CI_COMMIT_REF_PROTECTED == "true"' }] },
    variables: { GITLAB_PROJECT: 'acme/web/shop', COUNTERPROOF_MODEL: 'openai/gpt-5.6' },
  });

  const kept = await initialised({ '.gitlab-ci.yml': 'unit: { script: make }\n' });
  expect([kept.read('.gitlab-ci.yml'), kept.stdout]).toEqual([
    { unit: { script: 'make' } },
    expect.stringContaining('under "include:"'),
  ]);
  expect((await cli(faultyRepo(), ['init', '--gitlab'])).stdout).toMatch(
    /replace YOUR_GROUP\/YOUR_PROJECT.*\$CI_PROJECT_ROOT_NAMESPACE\/counterproof@main/s,
  );
  expect(await initialised({}, '--action', 'a/b@main;id')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('GROUP/PROJECT@REF'),
  });
});

it('reviews from the pipeline that a webhook triggers, a place in a merge train too', async () => {
  const job = jobIn((await initialised()).textOf('.gitlab/counterproof-review.yml'), 'counterproof review');
  const pull = await pullOnGitLab();
  const { world, request, number, model } = pull;
  const secrets = { GITLAB_TOKEN: world.env.GITLAB_TOKEN, COUNTERPROOF_STATE_SECRET: 'state', ...model.env };
  const on = (hook, folder = new Repo()) =>
    runJob(job, folder, {
      ...jobFor(hook, folder),
      ...secrets,
      CI_SERVER_URL: world.url,
      CI_PROJECT_PATH: 'acme/review',
    });

  world.runPipeline(number, 'head');
  expect(await on(requestHook(world.instance, request, 'open'))).toMatchObject({ code: 0 });
  expect(world.jobsOf(number)).toEqual({ test: 'success', Counterproof: 'success' });

  const before = world.requests.length;
  expect(await on(noteHook(world.instance, request, notesOf(request)[0]))).toMatchObject({ code: 0, stderr: '' });
  const stray = requestHook(world.instance, request, 'open');
  Object.assign(stray.project, { id: 7, path_with_namespace: 'acme/other' });
  expect(await on(stray)).toMatchObject({ code: 2, stderr: expect.stringContaining('the event is of acme/other') });
  expect(world.requests).toHaveLength(before);

  pull.repo.git('checkout', '--quiet', 'main');
  await world.push(
    pull.repo,
    pull.repo.commit({ 'src/report.ts': "import { mean } from './mean.ts';\nmean([1]);\n" }),
    'main',
  );
  world.runPipeline(number, 'train');
  pull.script = finds(FINDING);
  await on(requestHook(world.instance, request, 'update'));
  expect(world.jobsOf(number)).toEqual({ test: 'success', Counterproof: 'failed' });
});

it('gives a Code Quality report with no token and no request, in each kind of pipeline', async () => {
  const job = (await initialised()).read('.gitlab/counterproof-keyless.yml')['counterproof keyless'];
  const repo = faultyRepo(withConfig('model: openai/gpt-5.6\n').before);
  const [start, head] = [repo.git('rev-parse', 'main'), repo.commit({ 'src/mean.ts': 'export const other = 1;\n' })];
  repo.git('checkout', '--quiet', '--detach', 'main');
  const target = repo.commit({ 'notes.md': 'Notes\n' });
  repo.git('merge', '--quiet', '--no-edit', head);
  const merged = { CI_COMMIT_SHA: repo.git('rev-parse', 'HEAD'), CI_MERGE_REQUEST_TARGET_BRANCH_SHA: target };
  const request = { CI_SERVER_URL: SERVER, CI_MERGE_REQUEST_IID: '1', CI_MERGE_REQUEST_DIFF_BASE_SHA: start };
  const reportOf = async (env) => [
    (await runJob(job, repo, env)).code,
    JSON.parse(fs.readFileSync(repo.path('gl-code-quality-report.json'))),
  ];

  const finding = {
    ...{ description: expect.stringMatching(/^P1: .*mean/), check_name: expect.stringMatching(/^counterproof\//) },
    ...{ fingerprint: expect.stringMatching(/^\w+$/), severity: 'critical' },
    location: { path: 'src/report.ts', lines: { begin: 1, end: 1 } },
  };
  for (const [type, commits] of Object.entries({
    detached: { CI_COMMIT_SHA: head, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: '', CI_MERGE_REQUEST_TARGET_BRANCH_SHA: '' },
    merged_result: { ...merged, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: head },
    // A train that squashes does not hold the head.
    merge_train: { ...merged, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: 'f'.repeat(40) },
  }))
    expect(await reportOf({ ...request, ...commits, CI_MERGE_REQUEST_EVENT_TYPE: type }), type).toEqual([1, [finding]]);
  expect(await reportOf({ CI_SERVER_URL: SERVER })).toEqual([0, []]);
});
