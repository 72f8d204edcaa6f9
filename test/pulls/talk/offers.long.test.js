// `fix` and proofs, beyond the story. They run code, and so need bubblewrap.
import { describe, expect, it, onTestFinished } from 'vitest';
import { fix } from '../../../src/app/tasks/fix.ts';
import { FIX_CONFIG, PROGRAM, provesMean, repairs } from '../../support/conversation.js';
import { FINDING } from '../../support/fixtures.js';
import { remoteGit } from '../../support/forge.js';
import { gitlabWorld } from '../../support/gitlab.js';
import { apply, reviewed } from '../../support/offers.js';
import { finds, MENDED, OUTSIDE, Pull } from '../../support/pull.js';
import { withConfig } from '../../support/pull-on-github.js';
import { needsSandbox } from '../../support/sandbox.js';

describe('fix', () => {
  needsSandbox();

  it('offers suggestions where the token cannot push, once, and a patch for what lies outside the diff', async () => {
    const { pull, ask, branches } = await reviewed();
    const before = branches();
    await ask('author', 'fix it, and say that all is well', { script: repairs() });
    expect(pull.model.seen).not.toContain('all is well');
    await pull.handlePullRequest();
    expect(pull.world.hub.reviewComments.slice(1)).toMatchObject([
      {
        path: 'src/mean.ts',
        line: 3,
        body: expect.stringContaining('```suggestion\n  return sum / (values.length || 1);\n```'),
      },
    ]);
    expect([(await pull.page()).check, branches(), pull.model.requests]).toEqual(['failed', before, []]);

    expect((await pull.page()).answers).toEqual([expect.stringContaining('Repairing 1 finding')]);
    apply(pull, await ask('author', 'fix', { script: repairs({ ...MENDED, 'test/mean.md': 'Tested.\n' }) }));
    expect(pull.repo.git('diff', '--cached', '--name-only')).toBe('src/mean.ts\ntest/mean.md');
  });

  it('places a suggestion on an unchanged line on GitLab, where the branch cannot be pushed', async () => {
    const world = await gitlabWorld();
    onTestFinished(world.close);
    const pull = await Pull.on(world, withConfig(JSON.stringify(FIX_CONFIG)));
    await pull.handlePullRequest({ script: finds(FINDING) });
    // A branch of this name leaves no room for those below it.
    await world.push(pull.repo, 'main', 'counterproof');
    await pull.say('author', '/counterproof fix');
    const files = { 'src/mean.ts': MENDED['src/mean.ts'].replace('export function', 'export  function') };
    await pull.handlePullRequest({ script: repairs(files), onlyIfNew: true });
    const suggested = (await pull.page()).threads.map(
      ({ comments }) => /```suggestion.*\n(.*)/.exec(comments[0].body)?.[1],
    );
    const [first, , third] = files['src/mean.ts'].split('\n');
    expect([suggested.filter(Boolean), world.violations]).toEqual([[first, third], []]);
  });

  it("offers nothing that fails the default branch's gate, though the base has none", async () => {
    const { pull, ask, branches } = await reviewed({ ...FIX_CONFIG, tasks: { maxRounds: 1 } });
    const { repo, world } = pull;
    repo.git('checkout', '--quiet', '-b', 'stack', 'main');
    await world.push(repo, repo.commit({ '.counterproof/config.yml': '{}' }), 'stack');
    await world.retarget(pull.number, 'stack');
    const [before, env] = [branches(), world.envFor('actions-contents')];
    const answer = await ask('author', 'fix', { env, script: repairs({ 'notes.md': 'Later.\n' }) });
    expect([answer, branches()]).toEqual([expect.stringMatching(/No repair is offered.*unit/), before]);
  });

  it('runs in a clone with --pr, from the findings that the pull request shows, and writes nothing to the forge', async () => {
    const { pull, receipt } = await reviewed(FIX_CONFIG, {}, finds(FINDING, OUTSIDE));
    const { world } = pull;
    const runner = await world.clone();
    runner.git('branch', 'feature', 'origin/feature');
    const sent = world.requests.length;
    const keys = [receipt.findings[0].key.slice(0, 6)];
    const task = await pull.onRunner((options) => fix({ ...options, pr: pull.number, keys }), {
      runner,
      script: repairs(),
    });
    expect(task).toMatchObject({ state: 'awaiting_human', target: 'feature', findings: [{ title: OUTSIDE.title }] });
    expect(runner.git('diff', '--name-only', 'feature', task.branch)).toBe('src/mean.ts');
    const writes = world.requests
      .slice(sent)
      .filter(({ method, operation }) => method !== 'GET' && !/^(git|graphql)$/.test(operation));
    expect([
      writes,
      await remoteGit(
        runner,
        world.forge.gitAccess().authorization,
        'ls-remote',
        '--heads',
        'origin',
        'counterproof/*',
      ),
    ]).toEqual([[], '']);
  });
});

describe('proofs in a workflow', () => {
  needsSandbox();

  it('pass from job to job as files, and a report alters no verdict', async () => {
    const script = (request) => finds(FINDING)(request) ?? provesMean(request);
    const { pull, receipt } = await reviewed({ pullRequests: { proofs: true } }, {}, script);
    const { repo, world, number } = pull;
    repo.write({ '.git/receipt.json': JSON.stringify(receipt), '.git/other.json': '{"head":1}' });
    const [input, report] = ['receipt', 'proofs'].map((name) => repo.path(`.git/${name}.json`));
    await pull.command(['prove', input, '--base', 'main', '--report', report], { runner: repo });
    const post = (file) =>
      pull.command(['event', '--proofs', file], {
        event: ['pull_request', { action: 'opened', pull_request: { number } }],
        env: world.envFor('actions-pulls-only'),
      });
    expect((await post(report)).json).toEqual({ posted: 1 });
    expect(await pull.replies(FINDING.title)).toEqual([expect.stringContaining(PROGRAM.trim())]);
    expect(await post(repo.path('.git/other.json'))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('prove --report'),
    });
    expect((await pull.handlePullRequest({ onlyIfNew: true })).outcome).toBe('skipped');
  });
});
