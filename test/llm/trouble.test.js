import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { underPolicy } from '../../src/entry/server/policy.ts';
import { resolveSettings } from '../../src/infra/config/settings.ts';
import { reviewerFallbacks } from '../../src/tasks/rules.ts';
import { faultyRepo } from '../support/fixtures.js';
import { fakeModel, httpError, stopServers } from '../support/model.js';
import { Reviewer } from '../support/reviewer.js';
import { onePass, passRunner } from './support.js';

/** Each wait between attempts passes at once, and moves the clock on. Gives the seconds that have passed so. */
function skipWaits() {
  const [{ setTimeout }, { now }] = [globalThis, Date];
  let skipped = 0;
  vi.spyOn(Date, 'now').mockImplementation(() => now() + skipped);
  vi.spyOn(globalThis, 'setTimeout').mockImplementation((wake, milliseconds, ...rest) => {
    if (wake.name !== 'wake') return setTimeout(wake, milliseconds, ...rest);
    skipped += milliseconds;
    return setTimeout(wake, 0);
  });
  onTestFinished(() => vi.restoreAllMocks());
  return () => skipped / 1000;
}

const OVERLOADED = httpError(529, 'Overloaded');

describe('an overload with no Retry-After', () => {
  it.each([20, 240])('is waited out for %i seconds, and the user is told', async (lasting) => {
    const seconds = skipWaits();
    const { failure, notices } = await onePass(await fakeModel(() => (seconds() < lasting ? OVERLOADED : undefined)));
    expect([failure, notices[0]]).toEqual([undefined, 'compatible/fake answered 529: Overloaded; trying again in 1 s']);
    expect(notices.length).toBeLessThan(15);
  });

  it('is given up after minutes, which later passes do not spend again', async () => {
    const seconds = skipWaits();
    const run = await passRunner(await fakeModel(() => OVERLOADED));
    expect((await run()).failure.reason).toContain('529');
    const first = seconds();
    await run();
    expect([first > 240, first < 360, seconds() - first < 5]).toEqual([true, true, true]);
  });

  it('is not waited for past the deadline', async () => {
    const seconds = skipWaits();
    const { failure } = await onePass(await fakeModel(() => OVERLOADED), { budget: { minutes: 1 } });
    expect([failure.kind, seconds() < 60]).toEqual(['budget', true]);
  });
});

it('gives up on a wrong address in seconds, and waits for one that has answered before', async () => {
  const seconds = skipWaits();
  const model = await fakeModel();
  const [known, wrong] = [await passRunner(model), await passRunner(model)];
  await known();
  stopServers();
  await known();
  const waited = seconds();
  expect([waited > 240, (await wrong()).failure.reason]).toEqual([true, expect.stringContaining('cannot reach')]);
  expect(seconds() - waited).toBeLessThan(5);
});

it("shows the category of Azure's refusal", async () => {
  const content_filter_result = { hate: { filtered: false }, violence: { filtered: true, severity: 'high' } };
  const error = { message: 'Filtered.', code: 'content_filter', innererror: { content_filter_result } };
  const { failure } = await onePass(await fakeModel(() => ({ status: 400, body: { error } })));
  expect(failure.reason).toBe('compatible/fake refused to answer (violence; 400: Filtered.)');
});

describe('a fallback', () => {
  const failing =
    (reply) =>
    ({ body }) =>
      body.model === 'fake' ? reply : undefined;

  it.each([
    ['an outage', OVERLOADED, '529'],
    ['a refusal', { prose: '', finish: 'content_filter' }, 'refused'],
    ['the end of the credit', httpError(402, 'Pay up'), 'out of credit'],
  ])('takes over after %s, and the receipt says so', async (_, reply, reason) => {
    const seconds = skipWaits();
    const reviewer = await Reviewer.of(faultyRepo(), { fallback: ['compatible/spare'] });
    const { verdict, passes, usage, requests } = await reviewer.review({ script: failing(reply) });
    expect([verdict, usage.modelCalls, seconds() <= 30]).toEqual(['approve', requests.length, true]);
    const fallbackFrom = [{ model: 'compatible/fake', reason: expect.stringContaining(reason) }];
    expect(passes).toMatchObject([{ model: 'compatible/spare', fallbackFrom }]);
  });

  it.each([httpError(401, 'Bad key'), httpError(404, 'No such model'), { prose: 'Fine.' }])(
    'hides no other failure: %j',
    async (reply) => {
      const model = await fakeModel(failing(reply));
      expect((await onePass(model, { fallback: 'compatible/spare' })).failure).toBeDefined();
      expect(new Set(model.requests.map(({ body }) => body.model))).toEqual(new Set(['fake']));
    },
  );

  it('answers every pass while a long Retry-After lasts', async () => {
    const model = await fakeModel(failing(httpError(429, 'Later', { 'retry-after': '600' })));
    const run = await passRunner(model, { fallback: 'compatible/spare' });
    expect([(await run()).model, (await run()).model]).toEqual(['compatible/spare', 'compatible/spare']);
    expect(model.requests.map(({ body }) => body.model)).toEqual(['fake', 'spare', 'spare']);
  });

  const settingsOf = ({ flags = {}, repository = {}, user = {} }) =>
    resolveSettings([{ values: flags }, { values: repository, isRepository: true }, { values: user }]);
  const [local, hosted, fallback] = [
    { model: 'ollama/qwen3' },
    { model: 'openai/gpt-5' },
    ['anthropic/claude-sonnet-5-5'],
  ];

  it.each([
    [{ repository: { ...hosted, fallback } }, fallback],
    [{ repository: hosted, user: { fallback } }, fallback],
    [{ user: { ...local, fallback } }, fallback],
    [{ flags: { fallback }, user: local }, fallback],
    [{ flags: local, user: { fallback: [...fallback, 'ollama/gpt-oss'] } }, ['ollama/gpt-oss']],
    [{ repository: local, user: { fallback } }, []],
    [{ repository: { ...local, fallback } }, []],
    [{ repository: { fallback }, user: local }, []],
    [{ flags: hosted, repository: { ...hosted, fallback } }, []],
    [{ flags: local, repository: { fallback: 'ollama/gpt-oss:120b-cloud' } }, []],
  ])('under %j is %j', (layers, expected) => {
    expect(settingsOf(layers).fallbacks.get('verifier')).toEqual(expected);
  });

  it("is of no family that wrote a task's work", () => {
    const { fallbacks } = settingsOf({ user: { ...hosted, fallback: [...fallback, 'google/gemini-3-pro'] } });
    const left = (sameFamily) =>
      reviewerFallbacks({ options: { sameFamily }, authors: ['cli/claude'] }, fallbacks).get('general');
    expect([left(false), left(true).length]).toEqual([['google/gemini-3-pro'], 2]);
  });

  it('needs the leave of a server, and of the user where it is an agent', () => {
    const [asked, own] = [settingsOf({ repository: { ...hosted, fallback } }), settingsOf({ user: hosted })];
    expect(() => underPolicy(asked, own, { allowed: [], caps: [] })).toThrow('does not allow the model anthropic/');
    expect(settingsOf({ repository: { ...hosted, fallback: 'cli/claude' } }).unaskedAgents).toEqual(['claude']);
  });
});
