import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it, onTestFinished } from 'vitest';
import { compactReceipt } from '../../../src/entry/mcp/compact.ts';
import { isRunning } from '../../../src/infra/sandbox/usage.ts';
import { COMMAND, standIn } from '../../llm/agents/support.js';
import { FINDING, faultyRepo } from '../../support/fixtures.js';
import { fakeModel, general, submit } from '../../support/model.js';

it('serves the official client, from a review to a cancelled call', async () => {
  const [repo, model] = [faultyRepo(), await fakeModel(general(submit([FINDING])))];
  const runs = standIn(repo, { general: { hang: true, detach: true } });
  const client = new Client({ name: 'test', version: '1' });
  const strays = [];
  client.onerror = (error) => strays.push(error);
  const env = { ...repo.env, ...model.env };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [COMMAND, '-C', repo.dir, 'mcp'], env }),
  );
  onTestFinished(() => client.close());
  const call = (name, input, options) => client.callTool({ name, arguments: input }, options);

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['review', 'guard', 'recheck', 'show']);
  const progress = [];
  const reviewed = await call(
    'review',
    { intent: '--post', noProofs: true },
    { onprogress: ({ message }) => progress.push(message) },
  );
  const receipt = reviewed.structuredContent;
  expect(receipt).toMatchObject({ verdict: 'request_changes', findings: [{ ...FINDING, status: 'verified' }] });
  expect(JSON.parse(reviewed.content[0].text)).toEqual(receipt);
  expect(progress).toContain('general completed: src/mean.ts');
  expect([model.seen.includes('> --post'), model.of('proof')]).toEqual([true, []]);

  const [shown, round, guarded, unknown] = await Promise.all([
    call('show', { id: receipt.id, finding: receipt.findings[0].key }),
    call('recheck', { review: receipt.id }),
    call('guard', { worktree: true }),
    call('guard', { base: '--help' }),
  ]);
  expect(shown.structuredContent.verification.outcome).toBe('upheld');
  expect(round.structuredContent).toMatchObject({ route: 'general_review', review: { verdict: 'request_changes' } });
  expect(guarded.structuredContent).toEqual({ verdict: 'preserved', signals: [], unknown: [] });
  expect(unknown).toMatchObject({ isError: true, content: [{ text: 'unknown revision "--help"' }] });
  for (const [name, input] of [
    ['review', { pr: 1, post: true }],
    ['recheck', { gate: 'true', noSandbox: true }],
  ])
    expect((await call(name, input)).content[0].text).toContain('Unrecognized key');
  expect(strays).toEqual([]);

  const canceller = new AbortController();
  const cancelled = call('review', { model: 'cli/claude' }, { signal: canceller.signal });
  await expect.poll(runs, { timeout: 30_000 }).toHaveLength(1);
  canceller.abort();
  await expect(cancelled).rejects.toThrow();
  await expect.poll(() => runs()[0].pids.filter(isRunning), { timeout: 10_000 }).toEqual([]);
});

it('says how much of a long receipt it leaves out', () => {
  const files = Array.from({ length: 500 }, (_, at) => ({
    path: `${at}`,
    status: at < 100 ? 'unreviewed' : 'reviewed',
  }));
  const receipt = { findings: Array(20).fill(FINDING), dismissed: [], passes: [], coverage: { files } };
  expect(compactReceipt(receipt)).toMatchObject({
    findingsLeftOut: 5,
    coverage: { readFiles: 400, unreadLeftOut: 70 },
  });
  expect(compactReceipt(receipt, 15).findings).toHaveLength(5);
});
