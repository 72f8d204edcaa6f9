import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { call, events, eventText, fakeModel, general, httpError, never, serve, submit } from '../support/model.js';
import { inOrder, onePass } from './support.js';

const streamed = (answer) => ({ ...answer, streamed: true });
const delta = (fields, finish_reason) => ({ choices: [{ delta: fields, finish_reason }] });
const submission = (summary) =>
  delta({
    tool_calls: [
      { index: 0, id: 'c', function: { name: 'submit_review', arguments: JSON.stringify({ summary, findings: [] }) } },
    ],
  });
const slowly = (write) => ({ ...events(), body: write });

it('gets a review from a gateway that answers 524 unless the request streams, and says what the pass does', async () => {
  const script = general({ ...call('grep', { pattern: 'x' }), thought: 'Look first.' }, submit([{ title: 'Ünïcode' }]));
  const model = await fakeModel((request) => (request.body.stream ? streamed(script(request)) : httpError(524, '')));
  const { result, activities } = await onePass(model);
  expect([result.findings, model.requests.length]).toEqual([[{ title: 'Ünïcode' }], 2]);
  expect(activities).toEqual(['waiting for a reply', 'thinking', 'writing', 'grep', 'waiting for a reply', 'writing']);
});

it('reads the whole reply of a server that ignores the wish for a stream, with no second request', async () => {
  const model = await fakeModel();
  const { result, usage } = await onePass(model);
  expect([result.findings, usage.modelCalls, model.requests.map(({ body }) => body.stream)]).toEqual([[], 1, [true]]);
});

it('reads a stream that is labelled as JSON', async () => {
  const model = await fakeModel(() => ({ ...events(submission('Read.'), delta({}, 'tool_calls')), headers: {} }));
  expect([(await onePass(model)).result.summary, model.requests.length]).toEqual(['Read.', 1]);
});

it.each([
  ['ends early', events(submission('Half.'))],
  ['holds an error', events(submission('Half.'), { error: { message: 'Overloaded', code: 529 } })],
  ['is reset', slowly((to) => to.write(eventText(submission('Half.')), () => setTimeout(() => to.destroy(), 100)))],
  ['falls silent', slowly((to) => to.write(eventText(submission('Half.'))))],
])('takes nothing from a stream that %s, pays for it, and asks again', async (_, broken) => {
  const model = await fakeModel(inOrder(broken, { ...submit(), usage: { prompt_tokens: 100, completion_tokens: 1 } }));
  const { result, usage } = await onePass(model, { silenceSeconds: 1.5 });
  expect([result.summary, usage.modelCalls]).toEqual(['Looked at the change.', 2]);
  expect(usage.inputTokens).toBeGreaterThan(100);
});

it('limits the silence, and not the whole reply', async () => {
  const trickle = slowly(async (to) => {
    for (let sent = 0; sent < 8; sent++) await sleep(250, to.write(': keep-alive\n\n'));
    to.end(events(submission('Slow.'), delta({}, 'tool_calls')).body);
  });
  const { result, notices } = await onePass(await fakeModel(inOrder(never(), trickle)), { silenceSeconds: 1.5 });
  expect([result.summary, notices]).toEqual(['Slow.', ['compatible/fake sent nothing for 1.5 s; trying again in 1 s']]);
});

it('asks for whole replies where every stream is unreadable', async () => {
  const model = await fakeModel(({ body }) => (body.stream ? events('nonsense') : undefined));
  expect((await onePass(model)).result).toBeDefined();
  expect(model.requests.map(({ body }) => body.stream)).toEqual([true, true, undefined]);
});

async function claude(...replies) {
  const requests = [];
  const url = await serve(({ body }) => replies[requests.push(body) - 1]);
  const env = { COUNTERPROOF_MODEL: 'anthropic/claude-sonnet-5-5', ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'k' };
  return { env, requests };
}
const block = (index, content_block, ...deltas) => [
  { type: 'content_block_start', index, content_block },
  ...deltas.map((one) => ({ type: 'content_block_delta', index, delta: one })),
  { type: 'content_block_stop', index },
];
const toolUse = (index, name, input) =>
  block(
    index,
    { type: 'tool_use', id: name, name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  );
const message = (ending, ...blocks) =>
  events(
    { type: 'message_start', message: { id: 'm', model: 'x', usage: { input_tokens: 10 } } },
    ...blocks.flat(),
    { type: 'message_delta', delta: ending, usage: { output_tokens: 5 } },
    { type: 'message_stop' },
  );

it("waits out an overload inside Claude's stream, and sends its streamed thinking back signed", async () => {
  const thinking = block(
    0,
    { type: 'thinking', thinking: '' },
    ...['Look ', 'first.'].map((piece) => ({ type: 'thinking_delta', thinking: piece })),
    { type: 'signature_delta', signature: 'SIGNED' },
  );
  const server = await claude(
    events({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }),
    message({ stop_reason: 'tool_use' }, thinking, toolUse(1, 'grep', { pattern: 'x' })),
    message({ stop_reason: 'tool_use' }, toolUse(0, 'submit_review', { summary: 'Read.', findings: [] })),
  );
  const { result, notices } = await onePass(server);
  expect([result?.summary, notices]).toEqual(['Read.', [expect.stringMatching(/529: .*Overloaded/)]]);
  expect(server.requests[2].messages[1].content[0]).toEqual({
    type: 'thinking',
    thinking: 'Look first.',
    signature: 'SIGNED',
  });
});

it("shows the category of Claude's refusal", async () => {
  const server = await claude(
    message({ stop_reason: 'refusal', stop_details: { type: 'refusal', category: 'cyber' } }),
  );
  expect((await onePass(server)).failure.reason).toBe('anthropic/claude-sonnet-5-5 refused to answer (refusal: cyber)');
});
