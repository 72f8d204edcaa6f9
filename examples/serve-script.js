// Serves a script as a model. It speaks OpenAI's chat completions, as the provider `compatible` expects.
import http from 'node:http';
import { json } from 'node:stream/consumers';

/** `answer({ pass, model, messages })` gives the name and the arguments of one tool call. */
export function serveScript(port, answer) {
  const server = http.createServer(async (request, response) => {
    const { model, messages, tools } = (await json(request).catch(() => undefined)) ?? {};
    if (!messages) return response.writeHead(400).end('Expected a chat completion request.\n');
    const [name, input] = answer({ pass: request.headers['x-counterproof-pass'], model, messages });
    const call = { id: 'call_1', type: 'function', function: { name, arguments: JSON.stringify(input) } };
    response.writeHead(200, { 'content-type': 'application/json' }).end(
      JSON.stringify({
        choices: [{ index: 0, message: { role: 'assistant', tool_calls: [call] }, finish_reason: 'tool_calls' }],
        usage: { prompt_tokens: Math.ceil(JSON.stringify([tools, messages]).length / 4), completion_tokens: 100 },
      }),
    );
  });
  server.listen(port, '127.0.0.1', () =>
    console.log(`The scripted model is at http://127.0.0.1:${server.address().port}/v1`),
  );
}
