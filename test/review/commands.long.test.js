import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { review } from '../../src/app/review/review.ts';
import { useEnv } from '../support/gates.js';
import { fakeModel, general, submit } from '../support/model.js';
import { findingAt } from '../support/proofs.js';
import { pullOnGitHub, withConfig } from '../support/pull-on-github.js';
import { Repo, scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

const repoWith = (config, files) =>
  Repo.of(
    { '.counterproof/config.yml': JSON.stringify(config), 'cart.js': 'exports.total = 1;\n', ...files },
    { 'cart.js': 'exports.total = 2;\n' },
  );

/** The general pass makes these calls of `run_command` in one reply, and then reports a finding. */
async function reviewRunning(repo, calls, { env, ...options } = {}) {
  const running = calls.length > 0 ? [{ calls: calls.map((input) => ['run_command', input]) }] : [];
  const model = await fakeModel(general(...running, submit([findingAt(repo, 'cart.js', 'total = 2')])));
  useEnv({ ...repo.env, ...model.env, ...env });
  const stages = [];
  const onProgress = ({ text }) => text && stages.push(text);
  const receipt = await review({ cwd: repo.dir, base: 'main', onProgress, ...options });
  const offered = model.requests.map(({ body }) =>
    body.tools.map((tool) => tool.function.name).filter((name) => !name.startsWith('submit_')),
  );
  return { receipt, stages, offered, model, results: model.of('general').at(-1).results };
}

describe('in the sandbox', () => {
  needsSandbox();

  it('runs the related tests on both sides at thorough, before the first request', async () => {
    const files = {
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'cart.test.js': "require('node:assert').equal(require('./cart').total, 1);\n",
    };
    const { model } = await reviewRunning(repoWith({}, files), [], { depth: 'thorough' });
    const [{ text }] = model.requests;
    expect(text).toMatch(/> node --test \.\/cart\.test\.js\nAt the head, the command exited with status 1/);
    expect(text).toContain('At the merge base, the command exited with status 0');
  });

  it('runs TypeScript with nothing installed', async () => {
    const repo = repoWith({}, { 'tax.ts': 'export enum Rate { Low = 7 }\n' });
    const command = `echo "import { Rate } from './tax'; console.log('rate', Rate.Low as number)" > try.ts; run_ts try.ts`;
    const { results } = await reviewRunning(repo, [{ command }]);
    expect(results[0]).toContain('rate 7');
  });

  it('lets a program run under AddressSanitizer', async () => {
    const repo = repoWith({}, { 'a.c': '#include <stdlib.h>\nint main(void) { char *a = malloc(1); return a[4]; }\n' });
    const { results } = await reviewRunning(repo, [{ command: 'cc -fsanitize=address a.c && ./a.out' }]);
    expect(results[0]).toContain('heap-buffer-overflow');
  });

  it('runs on a fresh copy of either side, after the setup', async () => {
    const { results, stages } = await reviewRunning(repoWith({ setup: 'echo installed > dependency' }), [
      { command: 'cat cart.js dependency; echo spoilt | tee cart.js > dependency' },
      { command: 'cat cart.js dependency; exit 3', side: 'base' },
      { command: 'cat cart.js dependency; no-such-program 2>/dev/null' },
    ]);
    expect(results).toEqual([
      'At the head, the command exited with status 0.\n> exports.total = 2;\n> installed',
      'At the merge base, the command exited with status 3.\n> exports.total = 1;\n> installed',
      'At the head, the command exited with status 127.\n> exports.total = 2;\n> installed',
    ]);
    expect(stages.filter((text) => text === 'Running the setup at the head')).toHaveLength(1);
  });

  it('shows no credential file, masks what came from one, and keeps both ends of a long output', async () => {
    const repo = repoWith({ setup: 'cut -d= -f2 .env > copied' }, { '.env': 'DB_PASSWORD=plainwords\n' });
    const { results } = await reviewRunning(repo, [
      { command: 'test ! -e .env && cat copied' },
      { command: 'seq 50000' },
    ]);
    expect(results[0]).toBe('At the head, the command exited with status 0.\n> [MASKED_SECRET]');
    expect(results[1]).toMatch(/\n> 1\n> 2\n.*lines left out.*\n> 49999\n> 50000$/s);
    expect(results[1].length).toBeLessThan(16_000);
  });

  it.each([
    [
      'a failed setup',
      { setup: 'echo no such package; exit 7' },
      /not run at the head: the setup exited with status 7.*> no such package/s,
    ],
    ['a command that hangs', { limits: { minutes: 0.005 } }, /the command ran out of time/],
  ])('tells of %s, and the review goes on', async (_, config, told) => {
    const { results, receipt } = await reviewRunning(repoWith(config), [{ command: 'sleep 60' }]);
    expect(results[0]).toMatch(told);
    expect(receipt.verdict).toBe('request_changes');
  });
});

it.runIf(process.platform === 'linux')('says that there is no sandbox, and runs nothing', async () => {
  const tools = scratch();
  fs.writeFileSync(`${tools}/bwrap`, '#!/bin/sh\necho no namespaces >&2; exit 1\n', { mode: 0o755 });
  const env = { PATH: `${tools}:${process.env.PATH}` };
  const { results, receipt } = await reviewRunning(repoWith({}), [{ command: `touch ${tools}/ran` }], { env });
  expect(results[0]).toContain('The command was not run at the head: the sandbox is not available');
  expect([receipt.verdict, fs.existsSync(`${tools}/ran`)]).toEqual(['request_changes', false]);
});

it('offers every pass the same tools, and starts no setup until one is used', async () => {
  const { offered, model, stages } = await reviewRunning(repoWith({ setup: 'true' }), []);
  expect(model.of('verifier')).toHaveLength(1);
  expect(offered[0]).toContain('run_command');
  expect(offered).toEqual(offered.map(() => offered[0]));
  expect(stages.join()).not.toContain('setup');
});

it.each([
  ['--no-proofs', {}, { noProofs: true }],
  ['proofs: false', { proofs: false }, {}],
])('is taken away by %s', async (_, config, options) => {
  const { offered } = await reviewRunning(repoWith(config), [], options);
  expect(offered[0]).toContain('read_file');
  expect(offered.flat()).not.toContain('run_command');
});

it.each([
  ['by default', '{}', false, false],
  ['for pullRequests.proofs', '{ proofs: true }', false, false],
  ['for a fork', '{ runCommands: true }', true, false],
  ['for pullRequests.runCommands', '{ runCommands: true }', false, true],
])("decides, while it holds a forge's token, whether to offer it %s", async (_, setting, fork, isOffered) => {
  const pull = await pullOnGitHub(withConfig(`pullRequests: ${setting}`, { fork }));
  await pull.handlePullRequest({ post: false });
  const [{ body }] = pull.model.of('general');
  expect(body.tools.some((tool) => tool.function.name === 'run_command')).toBe(isOffered);
});
