// aimock speaks each provider's own wire format. A recording proxy in front of it shows what was really sent.
import { LLMock } from '@copilotkit/aimock';
import { describe, expect, it, onTestFinished } from 'vitest';
import { addressFor } from '../../src/llm/providers/endpoints.ts';
import { passes, review } from '../support/cli.js';
import { FINDING, faultyRepo } from '../support/fixtures.js';
import { serve } from '../support/model.js';

async function provider(intercept = () => undefined) {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  const calls = (name, input) => ({
    toolCalls: [{ name, arguments: JSON.stringify(input) }],
    finishReason: 'stop',
    usage: {
      prompt_tokens: 1500,
      completion_tokens: 20,
      input_tokens: 1500,
      output_tokens: 20,
      promptTokenCount: 1500,
      candidatesTokenCount: 20,
    },
  });
  const when = (predicate, response) => mock.addFixture({ match: { predicate }, response });
  when(
    ({ tools }) => JSON.stringify(tools).includes('submit_verification'),
    calls('submit_verification', { outcome: 'upheld', reason: 'Traced.' }),
  );
  when(
    ({ messages }) => JSON.stringify(messages).includes('(head, 3 lines)'),
    calls('submit_review', { summary: 'Read.', findings: [FINDING] }),
  );
  when(() => true, calls('read_file', { path: 'src/report.ts' }));
  await mock.start();
  onTestFinished(() => mock.stop());

  const requests = [];
  const url = await serve(async (request) => {
    requests.push(request);
    const forward = async () => {
      const response = await fetch(mock.url + request.url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: request.raw,
      });
      return { status: response.status, body: await response.text() };
    };
    return (await intercept(request, requests.length)) ?? forward();
  });
  return { url, requests };
}

const PROVIDERS = {
  'anthropic/claude-sonnet-5-5': {
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'k' }),
    path: '/v1/messages',
    key: ['x-api-key', 'k'],
  },
  'openai/gpt-5': {
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'k' }),
    path: '/v1/responses',
    key: ['authorization', 'Bearer k'],
  },
  'google/gemini-2.5-pro': {
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'k' }),
    path: '/v1beta/models/gemini-2.5-pro:generateContent',
    key: ['x-goog-api-key', 'k'],
  },
  'openrouter/anthropic/claude-sonnet-4.5': {
    env: (url) => ({ OPENROUTER_BASE_URL: `${url}/v1`, OPENROUTER_API_KEY: 'k' }),
    path: '/v1/chat/completions',
    key: ['authorization', 'Bearer k'],
  },
  'ollama/qwen3:8b': {
    env: (url) => ({ OLLAMA_HOST: url.replace('http://', '') }),
    path: '/api/chat',
    key: ['authorization', undefined],
  },
  'compatible/gpt-5': {
    env: (url) => ({ COUNTERPROOF_BASE_URL: `${url}/v1/`, COUNTERPROOF_API_KEY: 'k' }),
    path: '/v1/chat/completions',
    key: ['authorization', 'Bearer k'],
  },
};

async function reviewThrough(name, intercept, ...flags) {
  const { url, requests } = await provider(intercept);
  const result = await review(
    faultyRepo({ '.counterproof/config.yml': 'proofs: false\n' }),
    { env: PROVIDERS[name].env(url) },
    '--model',
    name,
    ...flags,
  );
  return { ...result, requests: requests.filter((request) => request.url !== '/api/show') };
}

it.each(Object.entries(PROVIDERS))(
  '%s reads a file, reports a finding and verifies it',
  async (name, { path, key: [header, value] }) => {
    const { code, receipt, requests, stderr } = await reviewThrough(name);
    expect([code, passes(receipt)], stderr).toEqual([1, ['general completed', 'verifier completed']]);
    expect(requests.map(({ url, headers }) => [url, headers['x-counterproof-pass'], headers[header]])).toEqual(
      ['general', 'general', 'verifier'].map((pass) => [path, pass, value]),
    );
    for (const { raw } of requests) expect(raw).not.toMatch(/"temperature"|"(required|any|ANY)"[,}]/);
    expect(receipt.usage.inputTokens).toBeGreaterThan(0);
    expect(receipt.usage.costUsd > 0).toBe(!name.startsWith('ollama'));
  },
);

describe('signed reasoning goes back as it came', () => {
  const input = { path: 'src/report.ts' };

  it('to Anthropic, with the shared prefix marked for the cache', async () => {
    const content = [
      { type: 'thinking', thinking: 'Look first.', signature: 'SIGNED' },
      { type: 'tool_use', id: 'toolu_1', name: 'read_file', input },
    ];
    const usage = { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90, output_tokens: 5 };
    const first = {
      body: { type: 'message', id: 'm', role: 'assistant', model: 'x', content, stop_reason: 'tool_use', usage },
    };
    const { requests, receipt } = await reviewThrough('anthropic/claude-sonnet-5-5', (_, serial) =>
      serial === 1 ? first : undefined,
    );
    expect(requests[1].body.messages[1].content).toMatchObject(content);
    expect(requests[0].body.messages[0].content.map((part) => part.cache_control)).toEqual([
      { type: 'ephemeral' },
      undefined,
    ]);
    expect(requests[1].body.messages.at(-1).content.at(-1).cache_control).toEqual({ type: 'ephemeral' });
    expect(receipt.passes[0].usage).toMatchObject({ inputTokens: 2500, cachedInputTokens: 900 });
  });

  it('to Google', async () => {
    const parts = [{ functionCall: { name: 'read_file', args: input }, thoughtSignature: 'SIGNED' }];
    const first = { body: { candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] } };
    const { requests } = await reviewThrough('google/gemini-2.5-pro', (_, serial) =>
      serial === 1 ? first : undefined,
    );
    expect(requests[1].body.contents[1].parts).toMatchObject(parts);
  });

  it('to OpenAI, which is asked to store nothing', async () => {
    const output = [
      { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'SIGNED' },
      { type: 'function_call', id: 'fc_1', call_id: 'c1', name: 'read_file', arguments: JSON.stringify(input) },
    ];
    const first = { body: { id: 'r', created_at: 1, model: 'gpt-5', output } };
    const { requests } = await reviewThrough('openai/gpt-5', (_, serial) => (serial === 1 ? first : undefined));
    expect(requests[1].body).toMatchObject({
      store: false,
      input: expect.arrayContaining([expect.objectContaining({ encrypted_content: 'SIGNED' })]),
    });
  });
});

it('knows the 400 with which Google rejects a key', async () => {
  const error = { code: 400, message: 'API key not valid. Please pass a valid API key.', status: 'INVALID_ARGUMENT' };
  const { code, stderr } = await reviewThrough('google/gemini-2.5-pro', () => ({ status: 400, body: { error } }));
  expect([code, stderr]).toEqual([2, expect.stringContaining('rejected the key in GEMINI_API_KEY')]);
});

describe('Ollama', () => {
  const trainedFor =
    (tokens) =>
    ({ url }) =>
      url === '/api/show' ? { body: { model_info: { 'qwen3.context_length': tokens } } } : undefined;

  it('is given a context size within its limit, and forbidden to cut', async () => {
    const { requests } = await reviewThrough('ollama/qwen3:8b', trainedFor(16_384), '--context-tokens', '100000');
    expect(requests).toHaveLength(3);
    for (const { body } of requests)
      expect(body).toMatchObject({ truncate: false, shift: false, options: { num_ctx: 16_384 } });
  });

  it('is refused where the model is too small', async () => {
    const { code, stderr, requests } = await reviewThrough('ollama/qwen3:8b', trainedFor(2048));
    expect([code, stderr, requests]).toEqual([2, expect.stringContaining('context of 2048 tokens'), []]);
  });

  it('is refused behind the compatible provider', () => {
    expect(() => addressFor('compatible', {}, 'http://localhost:11434/v1')).toThrow('ollama/ID');
  });
});

it.each([
  ['openrouter/anthropic/claude-sonnet-4.5', 'messages', { cache_control: { type: 'ephemeral' } }, []],
  ['openai/gpt-5', 'input', { prompt_cache_breakpoint: { mode: 'explicit' } }, ['--model', 'openai/gpt-5.6']],
])('through %s the shared prefix ends with a cache marker', async (name, field, marker, flags) => {
  const { requests } = await reviewThrough(name, undefined, ...flags);
  const [evidence, ask] = requests[0].body[field].find(({ role }) => role === 'user').content;
  expect(evidence).toMatchObject({ ...marker, text: expect.stringContaining('## The diff') });
  expect(Object.keys(ask).sort()).toEqual(['text', 'type']);
});
