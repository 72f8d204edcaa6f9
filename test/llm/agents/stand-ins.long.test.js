// The built command against small programs that bear the agents' names, and misbehave.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { isRunning } from '../../../src/infra/sandbox/usage.ts';
import { review, start } from '../../support/cli.js';
import { faultyRepo } from '../../support/fixtures.js';
import { barePath, COMMAND, cheatingRepo, standIn } from './support.js';

it.each(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'])('leaves no process after %s', async (signal) => {
  const repo = faultyRepo();
  const runs = standIn(repo, { general: { hang: true, detach: true } });
  const child = start(repo, ['review', '--model', 'cli/claude']);
  await expect.poll(runs, { timeout: 30_000 }).toHaveLength(1);
  const left = () => runs()[0].pids.filter(isRunning);
  expect(left()).toHaveLength(4);
  child.kill(signal);
  const [code] = await once(child, 'exit');
  if (code === null) await expect.poll(left, { timeout: 10_000 }).toEqual([]);
  expect(left()).toEqual([]);
});

const indented = (value) => JSON.stringify(value, null, 2);
const lines = (...events) => events.map((event) => JSON.stringify(event)).join('\n');
const RESULT = { type: 'result', result: 'Fine.', usage: { input_tokens: 50, output_tokens: 4 } };
const FAILED = { type: 'result', is_error: true, result: 'Come back at 3pm' };
const STATS = { models: { one: { tokens: { prompt: 50, candidates: 3, thoughts: 1 } } } };
const REJECTED = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected' } };
const PROSE = ['submit_review: Fine.', { inputTokens: 100, outputTokens: 8 }];

it.each([
  ['claude', indented(RESULT), '', ...PROSE],
  ['claude', lines([RESULT]), '', ...PROSE],
  ['gemini', `Loaded credentials.\n${indented({ response: 'Fine.', stats: STATS })}`, '', ...PROSE],
  ['claude', lines(RESULT), 'sleep 600', ...PROSE],
  ['claude', lines(REJECTED, FAILED), '', 'is at its usage limit', {}],
  ['gemini', indented({ error: { message: 'No more', code: 429 } }), '', 'is at its usage limit', {}],
  ['opencode', lines({ type: 'error', error: { message: 'Usage limit reached' } }), '', 'is at its usage limit', {}],
  ['codex', lines({ type: 'turn.failed', error: { message: 'Not logged in' } }), 'sleep 600', 'is not signed in', {}],
])('reads %s when it prints %j and then does %j', async (agent, output, after, reason, usage) => {
  const repo = faultyRepo();
  repo.env.PATH = barePath();
  fs.writeFileSync(`${repo.env.PATH}/${agent}`, `#!/bin/sh\ncat <<'END'\n${output}\nEND\n${after}\n`, { mode: 0o755 });
  const { code, receipt } = await review(repo, undefined, '--model', `cli/${agent}`);
  expect(code).toBe(3);
  expect(receipt).toMatchObject({ passes: [{ status: 'failed', reason: expect.stringContaining(reason) }], usage });
});

it('answers a script that closes its end once it has asked', () => {
  const repo = cheatingRepo();
  const hello = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: { name: 'script', version: '1' } };
  const input = `${lines(
    { jsonrpc: '2.0', id: 1, method: 'initialize', params: hello },
    { jsonrpc: '2.0', id: 2, method: 'tools/call', params: { name: 'guard' } },
  )}\n`;
  const { status, stdout } = spawnSync(process.execPath, [COMMAND, 'mcp'], { cwd: repo.dir, env: repo.env, input });
  const answer = JSON.parse(stdout.toString().trim().split('\n').at(-1));
  expect([status, answer.result.structuredContent.verdict]).toEqual([0, 'weakened']);
});
