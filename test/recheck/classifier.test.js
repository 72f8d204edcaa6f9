import { once } from 'node:events';
import http from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { classify } from '../../src/recheck/classify.ts';
import { failureExcerpt, plainLog } from '../../src/recheck/failure-log.ts';
import { fitPacket, MAX_PACKET_BYTES } from '../../src/recheck/packet.ts';
import { APPROVE_ALL, answersTo, fakeClassifier } from '../support/classifier.js';
import { httpError, never } from '../support/model.js';

const section = (name, bytes, rank) => ({ name, text: `${name} ${'x'.repeat(bytes)}`, rank });
const SECTIONS = [section('diff', 5000), section('log', 5000, 4), section('source', 20_000, 2)];
const AT_ONCE = { 'retry-after': '0' };
const altered = (change) => (request) => {
  const body = answersTo(request, APPROVE_ALL);
  change(body, body.answers.gate_repair);
  return { body };
};

it("asks the panel's three questions in one request, over one state", async () => {
  const classifier = await fakeClassifier();
  const { decision, usage, packet } = await classify(classifier, 'findings', SECTIONS, {});
  expect(classifier.requests).toMatchObject([
    {
      url: '/v1/systemone',
      headers: { authorization: 'Bearer a-key-for-tests' },
      model: 'jev-1.13.0',
      state: packet.text,
    },
  ]);
  const questions = Object.entries(classifier.requests[0].questions).map(([id, { type, criteria }]) => [
    id,
    type,
    Object.keys(criteria),
  ]);
  expect(questions).toEqual(
    ['lenient', 'strict', 'objector'].map((name) => [`panel_${name}`, 'choice', ['unclear', 'not_fixed', 'fixed']]),
  );
  expect(decision.route).toBe('cleared');
  expect(usage.costUsd).toBeCloseTo(0.000042, 9);
});

describe('falls through, with the reason, on', () => {
  it.each([
    ['a rejected key', () => httpError(401, 'bad key a-key-for-tests'), 1, /401.*bad key …/],
    ['a model that is not served', () => httpError(404, 'no such model'), 1, /404/],
    ['a 408', () => httpError(408, 'slow', AT_ONCE), 3, /408/],
    ['a rate limit', () => httpError(429, 'later', AT_ONCE), 3, /429/],
    ['a server error', () => httpError(503, 'down', AT_ONCE), 3, /503/],
    [
      'a page of HTML',
      () => ({ headers: { 'content-type': 'text/html' }, body: '<html>Sign in</html>' }),
      1,
      /not valid \(the body/,
    ],
    ['a missing answer', altered((body) => delete body.answers.gate_repair), 1, /not valid \(answers\.gate_repair/],
    ['a label that was not offered', altered((_, answer) => Object.assign(answer, { choice: 'fine' })), 1, /choice/],
    [
      'a score as text',
      altered((_, { probabilities }) => Object.assign(probabilities, { preserves: '0.99' })),
      1,
      /probabilities/,
    ],
    [
      'scores that do not add up',
      altered((_, { probabilities }) => Object.assign(probabilities, { weakens: 0.9 })),
      1,
      /add up/,
    ],
    [
      'a reply from another model',
      altered((body) => Object.assign(body, { model: 'jev-1.16.0' })),
      1,
      /jev-1\.16\.0 answered in place of jev-1\.13\.0/,
    ],
    ['a packet that is always too long', () => httpError(400, 'max_tokens_exceeded'), 3, /max_tokens_exceeded/],
  ])('%s', async (_, script, calls, reason) => {
    const classifier = await fakeClassifier(APPROVE_ALL, script);
    const { decision, votes } = await classify(classifier, 'gate', SECTIONS, {});
    expect(decision).toMatchObject({ route: 'general_review', by: 'fallback', reason: expect.stringMatching(reason) });
    expect([classifier.requests.length, votes.filter(({ vote }) => vote !== 'none')]).toEqual([calls, []]);
  });

  it('a server that never answers', async () => {
    const classifier = { ...(await fakeClassifier(APPROVE_ALL, never)), deadlineMs: 50 };
    expect((await classify(classifier, 'gate', SECTIONS, {})).decision).toMatchObject({
      route: 'general_review',
      cause: 'classifier_timeout',
    });
  });

  it('a state that the SDK refuses, or a missing key', async () => {
    const image = [{ name: 'diff', text: `<image:${'ab'.repeat(16)}>` }];
    const results = [
      await classify(await fakeClassifier(), 'gate', image, {}),
      await classify({ id: 'jev-1.13.0' }, 'gate', SECTIONS, {}),
    ];
    expect(results.map(({ decision }) => decision.reason)).toEqual([
      expect.stringMatching(/Image references/),
      expect.stringMatching(/TYPESAFE_API_KEY/),
    ]);
  });
});

it('goes through HTTPS_PROXY', async () => {
  const tunnels = [];
  const proxy = http.createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void [proxy.close(), vi.unstubAllEnvs()]);
  for (const name of ['https_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTPS_PROXY', `http://127.0.0.1:${proxy.address().port}`);
  await classify({ id: 'jev-1.13.0', baseUrl: 'https://classifier.invalid', deadlineMs: 1500 }, 'gate', SECTIONS, {});
  expect(tunnels).toContain('classifier.invalid:443');
});

it('takes null counts, and scores whose rounding misses 1', async () => {
  const script = altered((body, { probabilities }) => {
    Object.assign(probabilities, { preserves: 0.67, weakens: 0.17, unclear: 0.17 });
    body.usage.input_tokens = null;
  });
  const { decision, usage } = await classify(await fakeClassifier(APPROVE_ALL, script), 'gate', SECTIONS, {});
  expect([decision.route, usage.costUsd]).toEqual(['cleared', null]);
});

it('records the answers of a model that has no thresholds, and lets them decide nothing', async () => {
  const { decision, votes } = await classify({ ...(await fakeClassifier()), id: 'jev-1.14.0' }, 'gate', SECTIONS, {});
  expect([decision.cause, votes]).toEqual([
    'shadow',
    [{ question: 'gate_repair', label: 'preserves', score: 0.99, vote: 'none' }],
  ]);
});

it('shrinks a packet that is too long, whatever a gateway wraps the error in, and sends none twice', async () => {
  const wrapped = {
    status: 400,
    body: { error: { message: 'Provider error', metadata: { raw: '{"detail":"max_tokens_exceeded"}' } } },
  };
  const classifier = await fakeClassifier(APPROVE_ALL, ({ state }) => (state.length > 8000 ? wrapped : undefined));
  const { decision, packet } = await classify(classifier, 'gate', SECTIONS, {});
  expect([decision.route, packet.omitted]).toEqual(['cleared', ['log', 'source']]);
  expect(classifier.requests.map(({ state }) => Math.round(state.length / 1000))).toEqual([30, 10, 5]);
});

describe('a packet', () => {
  it('drops context first, and says what it dropped', () => {
    const { text, omitted, isWhole } = fitPacket([section('diff', 60_000), ...SECTIONS.slice(1)]);
    expect([omitted, isWhole]).toEqual([['source'], true]);
    expect(text).toMatch(/## Left out of this packet\nsource$/);
  });

  it('fits, and is not whole, where the diff alone is too long', () => {
    const { text, isWhole } = fitPacket(Array.from({ length: 300 }, (_, at) => section(`é${at}`.repeat(40), 1000)));
    expect([Buffer.byteLength(text) <= MAX_PACKET_BYTES, isWhole]).toEqual([true, false]);
  });
});

it("keeps a long log's failure and its end, without colours", () => {
  const passing = (from) => Array.from({ length: 3000 }, (_, at) => `\x1b[32m✓\x1b[0m handles error ${from + at}`);
  const log = [...passing(0), 'FAIL cart.test.ts', 'expected 3, got 2', ...passing(3000), 'Tests: 1 failed'].join(
    '\r\n',
  );
  const told = failureExcerpt(plainLog(log));
  expect(told).toMatch(
    /^\[…\]\n✓ handles error 2998\n.*FAIL cart\.test\.ts\nexpected 3, got 2\n.*\[…\].*Tests: 1 failed$/s,
  );
  expect(told.length).toBeLessThan(1000);
});
