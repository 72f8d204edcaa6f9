import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { connectModel } from '../../src/llm/connect.ts';
import { mendValue } from '../../src/llm/mend-call.ts';
import { probeModel } from '../../src/llm/probe.ts';
import { addressFor, endpointFor } from '../../src/llm/providers/endpoints.ts';
import { FINDING, faultyRepo, numberedLines } from '../support/fixtures.js';
import { call, fakeModel, general, httpError, submit } from '../support/model.js';
import { Repo } from '../support/repo.js';
import { Reviewer } from '../support/reviewer.js';
import { inOrder, onePass, passRunner } from './support.js';

const replies = ({ messages }) => messages.filter(({ role }) => role === 'assistant');
const searching = (thought) => general({ ...call('grep', { pattern: 'x' }), thought }, submit());
const sendsReasoning = (body) => replies(body).some((one) => 'reasoning_content' in one);
const UNSUPPORTED = "'messages.2' : property 'reasoning_content' is unsupported";

it.each([
  [UNSUPPORTED, sendsReasoning, 'Hm.'],
  [
    'The `reasoning_content` in the thinking mode must be passed back to the API.',
    (body) => replies(body).length > 0 && !sendsReasoning(body),
  ],
  ['messages.2.content: Input should be a valid string', (body) => replies(body).some((one) => one.content === null)],
  [
    "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    (body) => !body.max_completion_tokens,
  ],
  ['Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', (body) => body.max_tokens !== 8192],
  ['Unknown field: stream_options', (body) => body.stream_options],
  ['Your organization must be verified to stream this model.', (body) => body.stream],
  ["openai does not support parameters: ['reasoning_effort']", (body) => body.reasoning_effort],
  ['Function tools with reasoning_effort are not supported for gpt-5', (body) => body.reasoning_effort],
])('a server that says "%s" has to say it once in a run', async (complaint, isRefused, thought = undefined) => {
  const model = await fakeModel(
    (request) => (isRefused(request.body) ? httpError(400, complaint) : searching(thought)(request)),
    'gpt-5',
  );
  const run = await passRunner(model);
  const outcomes = [await run(), await run()];
  expect(outcomes.map(({ failure, usage }) => [failure, usage.modelCalls])).toEqual([
    [undefined, 3],
    [undefined, 2],
  ]);
});

it('sends reasoning back to a server that does not object', async () => {
  const model = await fakeModel(searching('Hm.'));
  await onePass(model);
  expect(replies(model.requests[1].body)[0].reasoning_content).toBe('Hm.');
});

it('forgets a change that did not help', async () => {
  const refusal = httpError(400, 'Streaming is not supported for this input');
  const model = await fakeModel(inOrder(refusal, refusal));
  const run = await passRunner(model);
  expect([(await run()).failure.reason, (await run()).failure]).toEqual([expect.stringContaining('400'), undefined]);
  expect(model.requests.map(({ body }) => body.stream)).toEqual([true, undefined, true]);
});

it('asks again after one malformed generation, whatever that generation says', async () => {
  const error = { message: 'Failed to call a function.', code: 'tool_use_failed', failed_generation: 'context window' };
  const { result, usage } = await onePass(await fakeModel(inOrder({ status: 400, body: { error } })));
  expect([result.findings, usage.modelCalls]).toEqual([[], 2]);
});

it('finds a refused history with the two turns of the doctor', async () => {
  const probe = async (refuse) => {
    const { env } = await fakeModel(
      (request) => refuse(request.body) || searching('Hm.')({ ...request, pass: 'general' }),
    );
    return probeModel(await connectModel(env.COUNTERPROOF_MODEL, { endpoints: {} }, env));
  };
  const mended = await probe((body) => sendsReasoning(body) && httpError(400, UNSUPPORTED));
  expect([mended.failure, mended.quirks]).toEqual([undefined, [expect.stringContaining('reasoning_content')]]);
  const hopeless = await probe((body) => replies(body).length > 0 && httpError(400, 'Unknown role: tool'));
  expect(hopeless.failure.reason).toContain('Unknown role: tool');
});

describe('a call in a near-miss shape', () => {
  it.each([
    ['findings as a string of JSON', 'submit_review', { summary: 'Read.', findings: JSON.stringify([FINDING]) }],
    [
      'arguments that are encoded twice',
      'submit_review',
      JSON.stringify(JSON.stringify({ summary: 'Read.', findings: [FINDING] })),
    ],
    [
      'one finding in no list',
      'functions.submit_review',
      { summary: 'Read.', findings: { ...FINDING, severity: 'p1', startLine: '3' } },
    ],
  ])('is read: %s', async (_, tool, input) => {
    const reviewer = await Reviewer.of(faultyRepo());
    const { verdict, findings, usage } = await reviewer.review({ script: general(call(tool, input)) });
    expect([verdict, findings.map(({ title }) => title), usage.modelCalls]).toEqual([
      'request_changes',
      [FINDING.title],
      2,
    ]);
  });

  it.each(['', 'null', 'none', '[{"title": "Cut', {}, '[{}]', 0])(
    'is still refused with findings of %j',
    async (findings) => {
      const { failure } = await onePass(await fakeModel(() => call('submit_review', { summary: 'Read.', findings })));
      expect(failure.reason).toContain('no valid submission');
    },
  );

  it('never changes a value that is right, even text that looks like JSON', () => {
    const item = { type: 'object', properties: { quote: { type: 'string' }, line: { type: 'integer' } } };
    const value = fc.array(fc.record({ quote: fc.oneof(fc.json(), fc.string()), line: fc.nat() }));
    const keeps = (items) => {
      for (const given of [items, JSON.stringify(items), items.map((one) => JSON.stringify(one))])
        expect(mendValue(given, { type: 'array', items: item })).toEqual(items);
    };
    fc.assert(fc.property(value, keeps), { seed: 1 });
  });
});

describe('a request that is too large', () => {
  const overRate = (requested) =>
    httpError(429, `Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested ${requested}.`);
  const sizeOf = ({ raw, body }) => (raw.length >> 2) + body.max_tokens;
  const limited = (request) => (sizeOf(request) > 30_000 ? overRate(sizeOf(request)) : undefined);

  it('for a minute is made smaller, and not repeated', async () => {
    const text = numberedLines(1500, (n) => `register(${n}, 'some text to fill the line up');`);
    const reviewer = await Reviewer.of(Repo.of({}, { 'a.js': text }), { model: 'compatible/gpt-5' });
    const { verdict, requests } = await reviewer.review({ script: limited });
    const refused = requests.filter(limited).map(({ raw }) => raw);
    expect([verdict, new Set(refused).size]).toEqual(['approve', refused.length]);
    expect(refused.length).toBeGreaterThan(0);
  });

  it('only by its output limit keeps its prompt', async () => {
    const model = await fakeModel(limited, 'gpt-5');
    expect((await onePass(model)).failure).toBeUndefined();
    expect(model.requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 6000]);
  });
});

describe('a server that cuts prompts and reports the count', () => {
  const counting = (count) =>
    fakeModel(({ raw }) => ({ ...submit(), usage: { prompt_tokens: count(raw), completion_tokens: 9 } }));
  const code = (bytes) => numberedLines(bytes / 40, () => 'const someValue = compute(other, more);');

  it.each([
    [2048, 7800],
    [2048, 9600],
    [2048, 40_000],
    [4095, 17_000],
    [3000, 13_000],
    [1024, 4400],
  ])('is found out at %i tokens of %i bytes', async (limit, bytes) => {
    const model = await counting((raw) => Math.min(limit, raw.length >> 2));
    const { failure } = await onePass(model, {}, { evidence: code(bytes) });
    expect(model.requests[0].raw.length >> 2).toBeGreaterThan(limit);
    expect(failure).toEqual({ kind: 'overflow', reason: expect.stringContaining(`read only ${limit} tokens`) });
  });

  it('gets no approval for what it cut', async () => {
    const reviewer = await Reviewer.of(faultyRepo());
    const script = ({ raw }) => ({
      ...submit(),
      usage: { prompt_tokens: Math.min(2048, raw.length >> 2), completion_tokens: 9 },
    });
    const { verdict, coverage } = await reviewer.review({
      script,
      rules: [{ paths: ['**'], text: 'Be kind. '.repeat(20) }],
    });
    expect([verdict, coverage.reviewedBytes]).toEqual(['incomplete', 0]);
  });

  it('is told from one with a frugal tokenizer, by one more request in a run', async () => {
    const model = await counting((raw) => Math.floor(raw.length / 4.8));
    const run = await passRunner(model, { effort: 'high' });
    for (const bytes of [12_000, 20_000]) expect((await run({ evidence: code(bytes) })).failure).toBeUndefined();
    expect(model.requests.map(({ pass }) => pass)).toEqual(['general', 'probe', 'general']);
    expect(model.requests.map(({ body }) => body.reasoning_effort)).toEqual(['high', undefined, 'high']);
  });
});

describe('an address', () => {
  it("keeps its query after the path, and the user's headers go with it and into no message", async () => {
    const model = await fakeModel(({ headers }) => httpError(400, `Bad: ${headers['x-gateway']}`));
    const env = {
      ...model.env,
      GATEWAY: 'a-long-gateway-word',
      COUNTERPROOF_BASE_URL: `${model.url}/v1/?api-version=2024-10-21`,
    };
    const { failure } = await onePass({ env }, { headers: { compatible: { 'X-Gateway': `Key $\{GATEWAY}` } } });
    expect(model.requests).toMatchObject([
      { url: '/v1/chat/completions?api-version=2024-10-21', headers: { 'x-gateway': 'Key a-long-gateway-word' } },
    ]);
    expect(failure.reason).toMatch(/400: Bad: Key (?!a-long)/);
  });

  it.each([
    ['bedrock', { AWS_DEFAULT_REGION: 'us-west-2' }, 'https://bedrock-runtime.us-west-2.amazonaws.com'],
    ['vertex', {}, 'https://aiplatform.googleapis.com/v1'],
    ['vertex', { CLOUD_ML_REGION: 'us-east5' }, 'https://us-east5-aiplatform.googleapis.com/v1'],
    ['azure', { AZURE_RESOURCE_NAME: 'team' }, 'https://team.openai.azure.com/openai/v1'],
    [
      'azure',
      {
        AZURE_OPENAI_ENDPOINT:
          'https://team.openai.azure.com/openai/deployments/d/chat/completions?api-version=2024-10-21',
      },
      'https://team.openai.azure.com/openai/v1',
    ],
    [
      'anthropic',
      { ANTHROPIC_BASE_URL: 'https://gateway.example/claude?team=a' },
      'https://gateway.example/claude/v1?team=a',
    ],
  ])('of %s comes from %j', (provider, env, address) => {
    expect(addressFor(provider, env)).toBe(address);
  });

  it.each([
    ['bedrock', {}, 'set AWS_REGION'],
    ['bedrock', { AWS_REGION: 'other.example/' }, 'AWS_REGION must be a plain name'],
    ['vertex', {}, 'set GOOGLE_CLOUD_PROJECT'],
    ['azure', {}, 'set AZURE_OPENAI_ENDPOINT'],
  ])('of %s cannot come from %j', (provider, env, advice) => {
    expect(() => endpointFor(provider, env, { endpoints: {} })).toThrow(advice);
  });
});

describe('a cost that the provider reports', () => {
  const usage = { prompt_tokens: 500, completion_tokens: 50, cost: 1 };
  const onOpenRouter = ({ url }) => ({
    env: { COUNTERPROOF_MODEL: 'openrouter/openai/gpt-5', OPENROUTER_BASE_URL: `${url}/v1`, OPENROUTER_API_KEY: 'k' },
  });

  it.each([
    [true, {}, 1],
    [false, {}, 1],
    [true, { is_byok: true, cost_details: { upstream_inference_cost: 20 } }, 21],
  ])('outranks the price list: %#', async (streamed, more, costUsd) => {
    const model = await fakeModel(() => ({ ...submit(), streamed, usage: { ...usage, total_tokens: 550, ...more } }));
    expect((await onePass(onOpenRouter(model))).usage).toMatchObject({ modelCalls: 1, costUsd });
  });

  it('counts against the dollar budget, before the next call', async () => {
    const model = await fakeModel(() => ({ ...call('grep', { pattern: 'x' }), usage }), 'gpt-5');
    const outcome = await onePass(model, { budget: { usd: 1.5 } });
    expect([outcome.failure.kind, outcome.usage.costUsd]).toEqual(['budget', 1]);
  });
});
