// With the job "counterproof wait" in its pipelines, no merge request can merge before its verdict.
import { expect, it } from 'vitest';
import { answerEvent } from '../../src/app/review/pull-request.ts';
import { doctor } from '../../src/app/setup/doctor.ts';
import { readEvent } from '../../src/infra/forge/gitlab/events.ts';
import { FINDING } from '../support/fixtures.js';
import { runWaitJob, WAIT_JOB } from '../support/gitlab/jobs.js';
import { headPipelineOf } from '../support/gitlab/pipelines.js';
import { pullOnGitLab } from '../support/gitlab.js';
import { finds } from '../support/pull.js';

/** In each of its pipelines the tests have passed at once. */
async function held(options) {
  const pull = await pullOnGitLab(options, { jobs: { test: 'success', [WAIT_JOB]: 'running' } });
  const { world, number, request } = pull;
  const wait = (pipeline = headPipelineOf(world.instance, request)) => runWaitJob(world, number, pipeline);
  const mayMergeAfterWait = () => wait().then(() => world.mayMerge(number));
  /** What the review job does for the deployment by which the waiting job asked. */
  function answerAsking(script) {
    const { job } = readEvent(JSON.stringify(world.instance.deploymentHooks.pop()));
    const event = { number: job.number, post: true, onlyIfNew: true, holdsForks: true };
    return pull.onRunner((caller) => answerEvent(event, caller), { script });
  }
  return { pull, world, number, wait, mayMergeAfterWait, answerAsking };
}

it('would merge unread without that job', async () => {
  const { world, number } = await pullOnGitLab();
  world.runPipeline(number, 'head');
  expect(world.mayMerge(number)).toBe(true);
});

it.each(['head', 'merge'])(
  'holds a pipeline on the ref %s until the status is in it, which then decides',
  async (kind) => {
    const { pull, world, number, mayMergeAfterWait } = await held();
    world.runPipeline(number, kind);
    expect([world.mayMerge(number), await mayMergeAfterWait()]).toEqual([false, false]);

    let duringReview;
    await pull.handlePullRequest({
      async script(request) {
        duringReview ??= [await mayMergeAfterWait(), world.jobsOf(number)];
        return finds(FINDING)(request);
      },
    });
    expect(duringReview).toEqual([false, { test: 'success', [WAIT_JOB]: 'success', Counterproof: 'running' }]);
    expect(world.mayMerge(number)).toBe(false);

    const mark = await pull.reply(FINDING.title, 'maintainer', '/counterproof false-positive Never empty');
    await pull.handlePullRequest({ onlyIfNew: true });
    expect(world.mayMerge(number)).toBe(true);
    await world.remove(mark);
    await pull.handlePullRequest({ onlyIfNew: true });
    expect(world.mayMerge(number)).toBe(false);
  },
);

it('lets no pass outlast a push, a new pipeline or another target branch', async () => {
  const { pull, world, number, wait, mayMergeAfterWait, answerAsking } = await held();
  await world.push(pull.repo, 'main', 'release');
  const first = world.runPipeline(number, 'head');
  await pull.handlePullRequest();
  expect(await mayMergeAfterWait()).toBe(true);

  await pull.push({ 'notes.md': 'Notes\n' });
  expect(world.mayMerge(number)).toBe(false);
  const startAnother = () => world.runPipeline(number, 'head');
  for (const change of [startAnother, startAnother, () => world.retarget(number, 'release')]) {
    await change();
    expect(await mayMergeAfterWait()).toBe(false);
    await answerAsking();
    expect(await mayMergeAfterWait()).toBe(true);
  }
  // One that was replaced asks for nothing, and no environment is left behind.
  expect((await wait(first)).code).toBe(1);
  expect([world.instance.deploymentHooks, world.instance.environments]).toEqual([[], []]);
});

it('puts no pass into the pipeline of a target branch that was chosen while the review was posted', async () => {
  const { pull, world, number, mayMergeAfterWait } = await held();
  await world.push(pull.repo, 'main', 'release');
  world.runPipeline(number, 'head');
  world.fail({ operation: 'addNote', run: () => world.retarget(number, 'release') });
  await pull.handlePullRequest();
  expect([await mayMergeAfterWait(), world.jobsOf(number).Counterproof]).toEqual([false, 'canceled']);
});

it('does not turn a pipeline that was skipped into a success, unless the project takes it for one', async () => {
  const { pull, world, number, mayMergeAfterWait, answerAsking } = await held();
  const { jobs } = world.settings;
  world.settings.jobs = {};
  world.runPipeline(number, 'head');
  expect([(await pull.handlePullRequest()).verdict, world.mayMerge(number)]).toEqual(['approve', false]);
  expect(world.instance.statuses.at(-1).description).toContain('ran no job');

  world.instance.project.allow_merge_on_skipped_pipeline = true;
  await pull.handlePullRequest({ onlyIfNew: true });
  expect(world.mayMerge(number)).toBe(true);

  world.instance.project.allow_merge_on_skipped_pipeline = false;
  world.settings.jobs = jobs;
  world.runPipeline(number, 'head');
  expect(await mayMergeAfterWait()).toBe(false);
  await answerAsking();
  expect(await mayMergeAfterWait()).toBe(true);
});

it("does not take the place of a merge request's first pipeline, which comes late or while the status is set", async () => {
  for (const isLate of [true, false]) {
    const { pull, world, number } = await held();
    world.instance.project.ci_config_path = '.gitlab-ci.yml@acme/web/shop';
    world.settings.jobs.test = 'failed';
    if (!isLate) world.fail({ operation: 'setStatus', run: () => world.runPipeline(number, 'merge') });
    expect([(await pull.handlePullRequest()).verdict, world.mayMerge(number)]).toEqual(['approve', false]);
    expect(world.jobsOf(number)).toEqual(isLate ? {} : { ...world.settings.jobs, Counterproof: 'success' });
  }
});

it('holds a place in a merge train, and has it reviewed with no other event', async () => {
  const { pull, world, number, mayMergeAfterWait, answerAsking } = await held();
  world.runPipeline(number, 'merge');
  await pull.handlePullRequest();
  pull.repo.git('checkout', '--quiet', 'main');
  for (const [values, script, mayMerge] of [
    ['1, 2', undefined, true],
    ['1', finds(FINDING), false],
  ]) {
    const caller = `import { mean } from './mean.ts';\nmean([${values}]);\n`;
    await world.push(pull.repo, pull.repo.commit({ 'src/report.ts': caller }), 'main');
    const { sha } = world.runPipeline(number, 'train');
    expect(await mayMergeAfterWait()).toBe(false);
    expect((await answerAsking(script)).report.head).toBe(sha);
    expect([await mayMergeAfterWait(), world.jobsOf(number)[WAIT_JOB]]).toEqual([mayMerge, 'success']);
  }
});

it("fails in a fork's own pipeline whatever the verdict, and leaves it to the verdict in one of the project", async () => {
  const { pull, world, number, wait, mayMergeAfterWait, answerAsking } = await held({ fork: true, author: 'outsider' });
  world.runPipeline(number, 'head', { project_id: 9002 });
  await pull.handlePullRequest();
  expect([(await wait()).stdout, world.mayMerge(number)]).toEqual([expect.stringContaining('Run pipeline'), false]);

  await pull.push({ 'notes.md': 'Notes\n' });
  world.runPipeline(number, 'head');
  await wait();
  // To run its pipeline is not to let a model read it.
  await answerAsking();
  expect([await mayMergeAfterWait(), pull.model.requests]).toEqual([false, []]);
  await pull.say('maintainer', '/counterproof review');
  await pull.handlePullRequest({ onlyIfNew: true, holdsForks: true });
  expect(world.mayMerge(number)).toBe(true);
});

it('reviews where the job cannot be told, keeps blocking, and tells it at the next look', async () => {
  const { pull, world, number, mayMergeAfterWait, answerAsking } = await held();
  world.runPipeline(number, 'head');
  // A ref of this name leaves no room for those below it.
  world.instance.bare.git('update-ref', 'refs/counterproof/pipelines', pull.head);
  expect([(await pull.handlePullRequest()).verdict, await mayMergeAfterWait()]).toEqual(['approve', false]);
  world.instance.bare.git('update-ref', '-d', 'refs/counterproof/pipelines');
  expect([(await answerAsking()).handled.outcome, await mayMergeAfterWait()]).toEqual(['skipped', true]);
});

it('keeps blocking where GitLab does not say which pipeline a status is in', async () => {
  const { pull, world, number, mayMergeAfterWait } = await held();
  world.settings.hidesPipelineIds = true;
  world.runPipeline(number, 'head');
  await pull.handlePullRequest();
  expect(await mayMergeAfterWait()).toBe(false);
});

it('is told by doctor which setting lets a change merge unread', async () => {
  const pull = await pullOnGitLab();
  const { world, number, repo } = pull;
  async function merging(env) {
    const { checks } = await pull.onRunner(doctor, { runner: repo, env: { COUNTERPROOF_MODEL: '', ...env } });
    return checks.filter(({ name }) => name === 'merging').map(({ status, detail }) => `${status} ${detail}`);
  }
  const { project } = world.instance;
  Object.assign(project, { only_allow_merge_if_pipeline_succeeds: false, allow_merge_on_skipped_pipeline: true });
  world.runPipeline(number, 'head');
  expect(await merging()).toEqual(
    ['Pipelines must succeed', 'Skipped pipelines', 'yml@acme/web/shop$', '!1 has no pipeline'].map((words) =>
      expect.stringMatching(`^warning .*${words}`),
    ),
  );

  Object.assign(project, { only_allow_merge_if_pipeline_succeeds: true, allow_merge_on_skipped_pipeline: null });
  project.ci_config_path = '.gitlab-ci.yml@acme/web/shop';
  world.settings.jobs = { [WAIT_JOB]: 'running' };
  world.runPipeline(number, 'head');
  expect(await merging()).toEqual([expect.stringMatching(/^ok /)]);
  expect(await merging({ GITLAB_TOKEN: 'expired' })).toEqual([expect.stringMatching(/^warning not checked: .*401/)]);
  expect(await merging({ GITLAB_TOKEN: '' })).toEqual([]);
  await world.merge(number);
  expect(await merging()).toEqual([expect.stringMatching(/^warning not checked: whether pipelines have the job/)]);
});
