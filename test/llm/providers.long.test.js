// aimock speaks each provider's own wire format. A recording proxy in front of it shows what was really sent.
import fs from 'node:fs';
import path from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { describe, expect, it, onTestFinished } from 'vitest';
import { addressFor } from '../../src/llm/providers/endpoints.ts';
import { passes, review } from '../support/cli.js';
import { FINDING, faultyRepo } from '../support/fixtures.js';
import { serve } from '../support/model.js';
import { scratch } from '../support/repo.js';

/** No test may reach a cloud, or the metadata service of the machine that runs it. */
const OFFLINE = {
  NODE_OPTIONS: `--import=${new URL('../support/loopback-only.js', import.meta.url)}`,
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential',
};

function fileWith(text) {
  const file = path.join(scratch(), 'file');
  fs.writeFileSync(file, text);
  return file;
}

/** What each cloud's credential service answers. */
const TOKENS = {
  '/google-token': { access_token: 'from-google', expires_in: 3600, token_type: 'Bearer' },
  '/azure-token': { access_token: 'from-azure', expires_on: '4102444800', resource: 'r', token_type: 'Bearer' },
  '/aws-token': { AccessKeyId: 'ROLE', SecretAccessKey: 's', Token: 'from-aws', Expiration: '2100-01-01T00:00:00Z' },
};

const bedrock = (url) => ({ AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url, AWS_REGION: 'eu-west-1' });
const vertex = (url) => ({ GOOGLE_VERTEX_BASE_URL: url, GOOGLE_CLOUD_PROJECT: 'p', GOOGLE_CLOUD_LOCATION: 'us-east5' });
const googleLogin = (url) => ({
  ...vertex(url),
  GOOGLE_APPLICATION_CREDENTIALS: fileWith(
    JSON.stringify({
      type: 'external_account',
      audience: 'pool',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${url}/google-token`,
      credential_source: { file: fileWith('identity') },
    }),
  ),
});
const signedBy = (key) => expect.stringMatching(`^AWS4-HMAC-SHA256 Credential=${key}/\\d+/eu-west-1/bedrock/`);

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
    ({ messages }) => JSON.stringify(messages).includes('## The finding to check'),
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
    const token = TOKENS[request.url.replace(/\/?\?.*/, '')];
    if (token) return { body: token };
    requests.push(request);
    const forward = async () => {
      // Claude on Vertex speaks Anthropic's format at an address of its own.
      const isClaudeOnVertex = request.url.endsWith(':streamRawPredict');
      const response = await fetch(mock.url + (isClaudeOnVertex ? '/v1/messages' : request.url), {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: isClaudeOnVertex ? JSON.stringify({ ...request.body, model: 'claude' }) : request.raw,
      });
      const bytes = Buffer.from(await response.arrayBuffer());
      request.replyType = response.headers.get('content-type');
      return { status: response.status, headers: { 'content-type': request.replyType }, body: (to) => to.end(bytes) };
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
    asks: { thinking: { type: 'adaptive' }, output_config: { effort: 'high' }, max_tokens: 64_000 },
  },
  'openai/gpt-5': {
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'k' }),
    path: '/v1/responses',
    asks: { reasoning: { effort: 'medium' }, max_output_tokens: 32_000 },
    key: ['authorization', 'Bearer k'],
  },
  'google/gemini-2.5-pro': {
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'k' }),
    path: '/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse',
    asks: { generationConfig: { thinkingConfig: { thinkingBudget: expect.any(Number) } } },
    key: ['x-goog-api-key', 'k'],
  },
  'openrouter/anthropic/claude-sonnet-4.5': {
    env: (url) => ({ OPENROUTER_BASE_URL: `${url}/v1`, OPENROUTER_API_KEY: 'k' }),
    asks: { reasoning: { effort: 'medium' }, max_tokens: 32_000 },
    path: '/v1/chat/completions',
    key: ['authorization', 'Bearer k'],
  },
  'ollama/qwen3:8b': {
    env: (url) => ({ OLLAMA_HOST: url.replace('http://', '') }),
    path: '/api/chat',
    asks: { stream: true },
    key: ['authorization', undefined],
  },
  'bedrock/eu.anthropic.claude-haiku-4-5-20251001-v1:0': {
    env: (url) => ({ ...bedrock(url), AWS_ACCESS_KEY_ID: 'KEY', AWS_SECRET_ACCESS_KEY: 's' }),
    path: '/model/eu.anthropic.claude-haiku-4-5-20251001-v1%3A0/converse-stream',
    key: ['authorization', signedBy('KEY')],
    asks: {
      additionalModelRequestFields: { thinking: { type: 'enabled', budget_tokens: 8192 } },
      inferenceConfig: { maxTokens: 32_000 },
      messages: [{ content: [{}, { cachePoint: { type: 'default' } }, {}] }],
    },
  },
  'vertex/gemini-2.5-pro': {
    env: googleLogin,
    path: '/v1/projects/p/locations/us-east5/publishers/google/models/gemini-2.5-pro:streamGenerateContent?alt=sse',
    key: ['authorization', 'Bearer from-google'],
    asks: { generationConfig: { thinkingConfig: { thinkingBudget: expect.any(Number), includeThoughts: true } } },
  },
  'vertex/claude-sonnet-4-5@20250929': {
    env: googleLogin,
    path: '/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-sonnet-4-5@20250929:streamRawPredict',
    key: ['authorization', 'Bearer from-google'],
    asks: {
      anthropic_version: 'vertex-2023-10-16',
      thinking: { type: 'enabled', budget_tokens: 8192 },
      messages: [{ content: [{ cache_control: { type: 'ephemeral' } }, {}] }],
    },
  },
  'azure/reviews/gpt-5': {
    env: (url) => ({ AZURE_OPENAI_ENDPOINT: `${url}/`, AZURE_OPENAI_API_KEY: 'k' }),
    path: '/openai/v1/responses',
    key: ['api-key', 'k'],
    asks: { model: 'reviews', reasoning: { effort: 'medium' }, store: false, prompt_cache_key: expect.any(String) },
  },
  'compatible/gpt-5': {
    asks: { reasoning_effort: 'medium', stream_options: { include_usage: true } },
    env: (url) => ({ COUNTERPROOF_BASE_URL: `${url}/v1/`, COUNTERPROOF_API_KEY: 'k' }),
    path: '/v1/chat/completions',
    key: ['authorization', 'Bearer k'],
  },
};

async function reviewThrough(name, intercept, ...flags) {
  const { url, requests } = await provider(intercept);
  const result = await review(
    faultyRepo({ '.counterproof/config.yml': 'proofs: false\n' }),
    { env: { ...OFFLINE, ...PROVIDERS[name].env(url) } },
    '--model',
    name,
    ...flags,
  );
  return { ...result, requests: requests.filter((request) => request.url !== '/api/show') };
}

it.each(Object.entries(PROVIDERS))(
  '%s streams, reasons, reads a file, reports a finding and verifies it',
  async (name, { path, asks, key: [header, value] }) => {
    const { code, receipt, requests, stderr } = await reviewThrough(name);
    expect([code, passes(receipt)], stderr).toEqual([1, ['general completed', 'verifier completed']]);
    expect(requests.map(({ url, headers }) => [url, headers['x-counterproof-pass'], headers[header]])).toEqual(
      ['general', 'general', 'verifier'].map((pass) => [path, pass, value]),
    );
    expect(requests[0].body).toMatchObject(asks);
    for (const { replyType } of requests) expect(replyType).toMatch(/event-?stream|ndjson/);
    for (const { raw } of requests) expect(raw).not.toMatch(/"temperature"|"(required|any|ANY)"[,}]/);
    expect(receipt.usage.inputTokens).toBeGreaterThan(0);
    expect(receipt.usage.costUsd > 0).toBe(!name.startsWith('ollama'));
  },
);

describe("a cloud's credentials", () => {
  const [onBedrock, onVertex, onAzure] = ['bedrock/', 'vertex/', 'azure/'].map((provider) =>
    Object.keys(PROVIDERS).find((name) => name.startsWith(provider)),
  );
  const azure = (url) => ({ AZURE_OPENAI_ENDPOINT: url });
  async function firstRequest(name, env) {
    const { url, requests } = await provider(() => ({ status: 401, body: { message: 'Enough.' } }));
    const { code, stderr } = await review(faultyRepo(), { env: { ...OFFLINE, ...env(url) } }, '--model', name);
    return { code, stderr, headers: requests[0]?.headers };
  }

  it.each([
    [
      'a Bedrock key',
      onBedrock,
      (url) => ({ ...bedrock(url), AWS_BEARER_TOKEN_BEDROCK: 'k' }),
      { authorization: 'Bearer k' },
    ],
    [
      'an AWS profile',
      onBedrock,
      (url) => ({
        ...bedrock(url),
        AWS_PROFILE: 'work',
        AWS_SHARED_CREDENTIALS_FILE: fileWith('[work]\naws_access_key_id = WORK\naws_secret_access_key = s\n'),
      }),
      { authorization: signedBy('WORK') },
    ],
    [
      "a container's role",
      onBedrock,
      (url) => ({ ...bedrock(url), AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/aws-token` }),
      { authorization: signedBy('ROLE'), 'x-amz-security-token': 'from-aws' },
    ],
    [
      'a Vertex key',
      onVertex,
      (url) => ({ GOOGLE_VERTEX_BASE_URL: url, GOOGLE_VERTEX_API_KEY: 'k' }),
      { 'x-goog-api-key': 'k' },
    ],
    [
      'a managed identity',
      onAzure,
      (url) => ({
        ...azure(url),
        AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential',
        IDENTITY_ENDPOINT: `${url}/azure-token`,
        IDENTITY_HEADER: 'h',
      }),
      { authorization: 'Bearer from-azure' },
    ],
  ])('may be %s', async (_, name, env, headers) => {
    expect(await firstRequest(name, env)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('rejected'),
      headers,
    });
  });

  it.each([
    [onBedrock, bedrock, 'AWS_PROFILE'],
    [onVertex, vertex, 'gcloud auth application-default login'],
    [onAzure, azure, 'az login'],
  ])('that are missing stop %s before any request', async (name, env, advice) => {
    expect(await firstRequest(name, env)).toEqual({ code: 2, stderr: expect.stringContaining(advice) });
  });
});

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
