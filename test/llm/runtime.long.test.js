import { describe, expect, it } from 'vitest';
import { passes, review, statuses } from '../support/cli.js';
import { FINDING, faultyRepo, numberedLines } from '../support/fixtures.js';
import { call, fakeModel, general, httpError, never, submit } from '../support/model.js';
import { Repo } from '../support/repo.js';

const inOrder =
  (...replies) =>
  () =>
    replies.shift();
const manyFiles = (count, lines) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, file) => [
      `f${file}.js`,
      numberedLines(lines, (n) => `register(${file}, ${n}, 'some text to fill the line');`),
    ]),
  );

describe('a model that does not submit properly', () => {
  it.each([
    ['an empty object', call('submit_review', {}), 'findings'],
    ['prose', { prose: 'Looks good to me!' }, 'prose is not recorded'],
    ['nothing', { prose: '' }, 'prose is not recorded'],
    ['broken JSON', call('submit_review', '{"summary": "ok", "findings": ['), 'not a JSON object'],
    ['two submissions', { calls: [...submit().calls, ...submit().calls] }, 'once'],
    ['a reply cut at the output limit', { ...submit(), finish: 'length' }, 'cut off'],
  ])('is told what is wrong with %s, is retried, and fails', async (_, reply, advice) => {
    const model = await fakeModel(general(reply));
    const { code, receipt } = await review(faultyRepo(), model);
    expect(model.requests[1].body.messages.at(-1).content).toContain(advice);
    expect([code, passes(receipt), model.requests.length]).toEqual([3, ['general failed'], 4]);
    expect([statuses(receipt), receipt.coverage.reviewedBytes]).toEqual([{ 'src/mean.ts': 'unreviewed' }, 0]);
  });

  it('can recover, and its conversation only grows', async () => {
    const replies = [
      { prose: 'Hmm.' },
      call('run_shell', {}),
      call('read_file', { path: 7 }),
      submit([{ ...FINDING, side: null, suggestion: null }]),
    ];
    const model = await fakeModel(general(...replies));
    expect((await review(faultyRepo(), model)).code).toBe(1);
    const histories = model.of('general').map(({ body }) => body.messages);
    for (const history of histories) expect(histories.at(-1).slice(0, history.length)).toEqual(history);
    expect(model.requests[3].results).toEqual([
      expect.stringContaining('no such tool'),
      expect.stringContaining('path'),
    ]);
  });
});

describe("the server's errors", () => {
  it('are not provoked by a temperature or a forced tool', async () => {
    const model = await fakeModel(({ body }) =>
      'temperature' in body || (body.tool_choice ?? 'auto') !== 'auto' ? httpError(400, 'Unsupported') : undefined,
    );
    expect((await review(faultyRepo(), model)).code).toBe(0);
  });

  it('about the output limit are answered by leaving it out', async () => {
    const model = await fakeModel(({ body }) =>
      body.max_tokens ? httpError(400, "Unsupported parameter: 'max_tokens'") : undefined,
    );
    expect([(await review(faultyRepo(), model)).code, model.requests.length]).toEqual([0, 2]);
  });

  it('are retried, and not before Retry-After', async () => {
    const model = await fakeModel(
      inOrder({ hangUp: true }, httpError(429, 'Slow down', { 'retry-after': '2' }), { status: 200, body: '<html>' }),
    );
    const { code, receipt } = await review(faultyRepo(), model);
    expect([code, receipt.usage.modelCalls]).toEqual([0, 4]);
    expect(model.requests[2].at - model.requests[1].at).toBeGreaterThanOrEqual(1990);
  });

  it.each([
    ['that persist', httpError(503, 'Down', { 'retry-after': '0' }), 8, 'general failed'],
    [
      'that ask for more time than there is',
      httpError(429, 'Later', { 'retry-after': new Date(Date.now() + 86_400_000).toUTCString() }),
      1,
      'general budget_exhausted',
    ],
    ['that redirect', { status: 307, headers: { location: '/elsewhere' }, body: '' }, 1, 'general failed'],
    ['of refusal', { prose: '', finish: 'content_filter' }, 1, 'general failed'],
  ])('%s end the pass', async (_, reply, requests, pass) => {
    const model = await fakeModel(() => reply);
    const { code, receipt } = await review(faultyRepo(), model);
    expect([code, model.requests.length, passes(receipt)]).toEqual([3, requests, [pass]]);
  });

  it.each([
    [httpError(401, 'Incorrect API key: the-key'), /compatible\/fake rejected the key in COUNTERPROOF_API_KEY/],
    [httpError(400, 'fake does not support tools'), /compatible\/fake does not support tools/],
    [httpError(404, 'No such model'), /compatible\/fake was not found/],
    [{ status: 429, body: { error: { message: 'Quota', code: 'insufficient_quota' } } }, /out of credit/],
  ])('that no retry can mend exit 2 with one message: %#', async (reply, message) => {
    const model = await fakeModel(() => reply);
    const repo = faultyRepo({}, { 'auth.ts': 'export {};\n' });
    const { code, stdout, stderr } = await review(repo, { env: { ...model.env, COUNTERPROOF_API_KEY: 'the-key' } });
    expect([code, model.requests.length, stderr.trim().split('\n')]).toEqual([2, 1, [expect.stringMatching(message)]]);
    expect(stdout + stderr).not.toContain('the-key');
  });
});

describe('limits', () => {
  it('on steps warn the model, then stop it', async () => {
    const model = await fakeModel(() => call('grep', { pattern: 'mean' }));
    const { receipt } = await review(faultyRepo({ '.counterproof/config.yml': 'budget: { steps: 4 }' }), model);
    expect([model.requests.length, receipt.states]).toEqual([4, ['partially_reviewed', 'budget_exhausted']]);
    expect(model.requests[3].results.at(-1)).toContain('Call submit_review now');
  });

  it('on time stop a request that hangs', async () => {
    const { code, receipt } = await review(faultyRepo(), await fakeModel(never), '--budget-minutes', '0.01');
    expect([code, receipt.passes[0].reason]).toEqual([3, expect.stringContaining('time budget')]);
  });

  it('on tokens hold across concurrent passes, and the receipt says what went unread', async () => {
    const { code, receipt } = await review(
      Repo.of({}, manyFiles(10, 450)),
      await fakeModel(),
      '--budget-tokens',
      '40000',
    );
    const { inputTokens, outputTokens } = receipt.usage;
    expect([code, receipt.states]).toEqual([3, ['partially_reviewed', 'budget_exhausted']]);
    expect(inputTokens + outputTokens).toBeLessThanOrEqual(40_000);
    expect(new Set(Object.values(statuses(receipt)))).toEqual(new Set(['reviewed', 'unreviewed']));
  });

  it('on dollars stop before the call, and are refused where the price is unknown', async () => {
    const [priced, unpriced] = [await fakeModel(undefined, 'gpt-5'), await fakeModel()];
    expect((await review(faultyRepo(), priced, '--budget-usd', '0.001')).receipt.states).toContain('budget_exhausted');
    expect((await review(faultyRepo(), unpriced, '--budget-usd', '1')).stderr).toContain(
      'price of compatible/fake is not known',
    );
    expect([...priced.requests, ...unpriced.requests]).toEqual([]);
  });
});

it('prices each call, with cached input at its own rate', async () => {
  const usage = { prompt_tokens: 10_000, completion_tokens: 1000, prompt_tokens_details: { cached_tokens: 4000 } };
  const model = await fakeModel(
    general({ ...call('grep', { pattern: 'mean' }), usage }, { ...submit(), usage }),
    'gpt-5',
  );
  const { receipt } = await review(faultyRepo(), model);
  // gpt-5 costs $1.25 a million input tokens, $0.125 cached, and $10 for output.
  const costUsd = expect.closeTo((2 * (6000 * 1.25 + 4000 * 0.125 + 1000 * 10)) / 1e6, 8);
  expect(receipt.usage).toMatchObject({
    modelCalls: 2,
    inputTokens: 20_000,
    cachedInputTokens: 8000,
    outputTokens: 2000,
    costUsd,
  });
});

describe('a small context', () => {
  const everyLineSeen = (requests, files) => {
    const seen = new Set(requests.flatMap(({ text }) => text.split('\n').map((row) => row.replace(/^\+\d+\| /, ''))));
    return Object.values(files).every((text) =>
      text
        .trimEnd()
        .split('\n')
        .every((line) => seen.has(line)),
    );
  };

  it('gets ten 20 KB files in several requests that each fit', async () => {
    const [files, model] = [manyFiles(10, 450), await fakeModel()];
    expect((await review(Repo.of({}, files), model, '--context-tokens', '32000')).code).toBe(0);
    expect(everyLineSeen(model.requests, files)).toBe(true);
    expect(Math.max(...model.requests.map(({ raw }) => raw.length))).toBeLessThan(32_000 * 3);
  });

  it.each([
    ['says so', () => httpError(400, "This model's maximum context length is 8192 tokens")],
    ['drops text silently', () => ({ ...submit(), usage: { prompt_tokens: 2048, completion_tokens: 9 } })],
  ])('gets smaller pieces when the server %s', async (_, overflow) => {
    const fits = ({ raw }) => raw.length < 25_000;
    const [files, model] = [manyFiles(1, 1200), await fakeModel((request) => (fits(request) ? undefined : overflow()))];
    const { code, receipt } = await review(Repo.of({}, files), model, '--context-tokens', '200000');
    expect([code, receipt.usage.modelCalls]).toEqual([0, model.requests.length]);
    expect(everyLineSeen(model.requests.filter(fits), files)).toBe(true);
  });

  it('leaves a file partial when one of its pieces fails', async () => {
    const model = await fakeModel(({ text }) => (text.includes('+1| register') ? httpError(400, 'No.') : undefined));
    const { code, receipt } = await review(Repo.of({}, manyFiles(1, 1200)), model);
    expect([code, statuses(receipt)]).toEqual([3, { 'f0.js': 'partial' }]);
    expect(receipt.coverage.reviewedBytes).toBeGreaterThan(0);
    expect(receipt.coverage.reviewedBytes).toBeLessThan(receipt.coverage.changedBytes);
  });

  it('is not overrun by tool results', async () => {
    const model = await fakeModel(({ results }) =>
      results.at(-1)?.includes('context is full') ? submit() : call('read_file', { path: 'f0.js' }),
    );
    expect((await review(faultyRepo(manyFiles(1, 1200)), model, '--context-tokens', '8000')).code).toBe(0);
    expect(model.requests.at(-1).raw.length / 4).toBeLessThan(8000);
  });
});
