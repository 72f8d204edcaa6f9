import { once } from 'node:events';
import http from 'node:http';
import { text as readText } from 'node:stream/consumers';

const servers = [];

/** Serves `respond({ url, headers, body }) -> { status?, headers?, body }` on loopback. */
export async function serve(respond) {
  const server = http.createServer(async (request, response) => {
    const raw = await readText(request);
    const reply = await respond({ url: request.url, headers: request.headers, raw, body: raw && JSON.parse(raw) });
    if (reply.hangUp) return request.socket.destroy();
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  servers.push(server.listen(0, '127.0.0.1'));
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

export function stopServers() {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
}

export const call = (name, input) => ({ calls: [[name, input]] });
export const submit = (findings = [], summary = 'Looked at the change.') =>
  call('submit_review', { summary, findings });
export const conclude = (outcome, evidence) =>
  call('submit_verification', { outcome, reason: `It is ${outcome}.`, evidence });
export const prove = (language, code) => call('submit_proof', { language, code });
export const httpError = (status, message, headers) => ({ status, headers, body: { error: { message } } });
export const never = () => new Promise(() => {});

/** Searches where it is told that it must, finds nothing, upholds every finding and declines to prove it. */
function contented({ pass, turn, text }) {
  if (pass === 'verifier') return conclude('upheld');
  if (pass === 'proof') return call('submit_proof', { declined: 'No small program shows it.' });
  return turn === 0 && text.includes('## Not investigated') ? call('grep', { pattern: 'zzzz' }) : submit();
}

/**
 * A chat completions server. `script(request)` gives `{ calls }`, `{ prose }` or an HTTP reply, with optional `usage`
 * and `finish`; or nothing, for the contented answer.
 */
export async function fakeModel(script = () => undefined, id = 'fake') {
  const requests = [];
  const url = await serve(async ({ headers, body, raw }) => {
    const contents = (...roles) =>
      body.messages.filter(({ role }) => roles.includes(role)).map(({ content }) => content);
    const request = {
      pass: headers['x-counterproof-pass'],
      turn: contents('assistant').length,
      text: contents('system', 'user', 'tool').join('\n'),
      results: contents('tool'),
      at: performance.now(),
      headers,
      body,
      raw,
    };
    const serial = requests.push(request);
    const answer = (await script(request)) ?? contented(request);
    if (answer.status || answer.hangUp) return answer;

    const toolCalls = answer.calls?.map(([name, input], index) => ({
      id: `call-${serial}-${index}`,
      type: 'function',
      function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
    }));
    const message = { role: 'assistant', content: answer.prose ?? null, tool_calls: toolCalls };
    const choice = { index: 0, message, finish_reason: answer.finish ?? (toolCalls ? 'tool_calls' : 'stop') };
    const usage = answer.usage ?? { prompt_tokens: Math.ceil(raw.length / 4), completion_tokens: 50 };
    return { body: { id: `reply-${serial}`, created: 1, model: body.model, choices: [choice], usage } };
  });
  return {
    url,
    requests,
    env: { COUNTERPROOF_MODEL: `compatible/${id}`, COUNTERPROOF_BASE_URL: `${url}/v1` },
    of: (pass) => requests.filter((request) => request.pass === pass),
    /** Everything that any request held. */
    get seen() {
      return requests.map(({ text }) => text).join('\n');
    },
  };
}

/** A script that answers only the general pass, with one reply a turn. The last reply repeats. */
export const general =
  (...replies) =>
  ({ pass, turn }) =>
    pass === 'general' ? replies[Math.min(turn, replies.length - 1)] : undefined;
