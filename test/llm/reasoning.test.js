import { describe, expect, it } from 'vitest';
import { familyOf } from '../../src/domain/family.ts';
import { resolveSettings } from '../../src/infra/config/settings.ts';
import { review } from '../support/cli.js';
import { FINDING, faultyRepo } from '../support/fixtures.js';
import { fakeModel, general, httpError, serve, submit } from '../support/model.js';
import { onePass, passRunner } from './support.js';

async function firstBody(name, values, shown = {}) {
  let sent;
  const url = await serve(({ url, body }) => {
    if (url === '/api/show') return { body: shown };
    sent = body;
    return httpError(401, 'Enough.');
  });
  const env = {
    ...{ COUNTERPROOF_MODEL: name, COUNTERPROOF_BASE_URL: url, OLLAMA_HOST: url },
    ...{ ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: url, GOOGLE_GEMINI_BASE_URL: url },
    ...{ ANTHROPIC_API_KEY: 'k', OPENAI_API_KEY: 'k', GEMINI_API_KEY: 'k' },
  };
  await onePass({ env }, values);
  return sent;
}

it.each([
  ['anthropic/claude-opus-4-8', {}, { thinking: { type: 'adaptive' } }],
  ['anthropic/claude-sonnet-4-6', {}, { thinking: { type: 'adaptive' } }],
  ['anthropic/claude-sonnet-5-5', { effort: 'low' }, { output_config: { effort: 'low' } }],
  ['anthropic/claude-haiku-4-5', {}, { thinking: { type: 'enabled', budget_tokens: 8192 }, max_tokens: 32_000 }],
  ['anthropic/claude-haiku-4-5', { outputTokens: 4000 }, { thinking: { budget_tokens: 2000 }, max_tokens: 4000 }],
  ['openai/gpt-5.2', {}, { reasoning: { effort: 'medium' } }],
  ['openai/gpt-5.1', { effort: 'high' }, { reasoning: { effort: 'high' }, max_output_tokens: 64_000 }],
  [
    'google/gemini-3-flash-preview',
    { effort: 'low' },
    { generationConfig: { thinkingConfig: { thinkingLevel: 'low' } } },
  ],
  ['compatible/own', { effort: 'high', outputTokens: 20_000 }, { reasoning_effort: 'high', max_tokens: 20_000 }],
  ['ollama/qwen3:8b', {}, { think: true }],
  ['ollama/qwen3:8b', { effort: 'low' }, { think: false }],
  ['ollama/gpt-oss:20b', { effort: 'high' }, { think: 'high' }],
])('%s with %j is asked for %j', async (name, values, fields) => {
  expect(await firstBody(name, values, { capabilities: ['thinking'] })).toMatchObject(fields);
});

it.each([
  'anthropic/claude-3-5-haiku-20241022',
  'openai/gpt-4.1',
  'google/gemini-2.0-flash',
  'compatible/own',
  'ollama/llama3.1',
])('%s is not asked to reason', async (name) => {
  expect(JSON.stringify(await firstBody(name))).not.toMatch(/think|reasoning/);
});

it('takes an effort for the review and for each pass from flags', async () => {
  const model = await fakeModel(general(submit([FINDING])));
  await review(faultyRepo(), model, '--no-proofs', '--effort', 'low', '--pass-effort', 'verifier=high');
  expect(model.requests.map(({ pass, body }) => `${pass} ${body.reasoning_effort}`)).toEqual([
    'general low',
    'verifier high',
  ]);
});

it("lets a stronger layer's effort outrank a weaker one's efforts", () => {
  const layers = [{ efforts: { proof: 'high' } }, { effort: 'low' }, { efforts: { verifier: 'high' } }];
  expect(resolveSettings(layers.map((values) => ({ values }))).efforts).toEqual({
    byPass: new Map([['proof', 'high']]),
    others: 'low',
  });
});

describe('a reply that is cut off while thinking', () => {
  const needing =
    (tokens) =>
    ({ body }) =>
      body.max_tokens < tokens
        ? { thought: 'Hm.', finish: 'length', usage: { prompt_tokens: 200, completion_tokens: body.max_tokens } }
        : undefined;

  it('is asked for again with a higher limit, which later passes start from', async () => {
    const model = await fakeModel(needing(100_000), 'gpt-5');
    const run = await passRunner(model);
    expect([(await run()).failure, (await run()).failure]).toEqual([undefined, undefined]);
    expect(model.requests.map(({ body, turn }) => [body.max_tokens, turn])).toEqual(
      [32_000, 64_000, 128_000, 128_000].map((limit) => [limit, 0]),
    );
  });

  it('fails the pass where no limit is enough', async () => {
    const { failure } = await onePass(await fakeModel(needing(Infinity)));
    expect(failure.reason).toContain('cut off at the output limit');
  });
});

it.each([
  ['bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0', 'claude'],
  ['bedrock/arn:aws:bedrock:us-east-1:1:inference-profile/us.meta.llama4-scout-17b-instruct-v1:0', 'llama'],
  ['bedrock/us.amazon.nova-pro-v1:0', 'nova'],
  ['vertex/claude-sonnet-4-5@20250929', 'claude'],
  ['azure/reviews/gpt-5', 'gpt'],
])('%s is of the family %s', (name, family) => {
  expect(familyOf(name)).toBe(family);
});
