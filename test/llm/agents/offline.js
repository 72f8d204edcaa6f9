// Runs inside a namespace that has only loopback. It serves a scripted model, runs one command, and prints what happened.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { json, text } from 'node:stream/consumers';
import { protocolAt } from './wire.js';

const { argv, input, port, scripts } = await json(process.stdin);
const requests = [];

/** `scripts` has a list of steps for each tool that ends a pass. `ours` is a tool's name without the agent's prefix. */
function stepFor(protocol, body, raw) {
  const ending = Object.keys(scripts).find((name) => raw.includes(name));
  const step = scripts[ending]?.[protocol.turn(body)] ?? { text: 'Done.' };
  const tools = protocol.tools(body);
  const name = step.ours ? tools.find((one) => one.includes('counterproof') && one.endsWith(step.ours)) : step.own;
  // Codex has most models call tools from a script.
  const exec = !tools.includes(name) && tools.find((one) => /(^|\.)exec$/.test(one));
  if (!exec || !(step.ours || step.own) || step.direct) return { ...step, name };
  const call = `tools.${step.own ?? `mcp__counterproof__${step.ours}`}(${JSON.stringify(step.input)})`;
  return { name: exec, input: `// @exec: {"yield_time_ms": 60000}\ntext(await ${call});` };
}

const server = http.createServer(async (request, response) => {
  const raw = await text(request);
  const protocol = request.method === 'POST' && protocolAt(request.url);
  if (!protocol) return response.writeHead(404).end('{}');
  const body = JSON.parse(raw);
  const serial = requests.push({ raw, headers: request.headers, tools: protocol.tools(body) });
  const step = stepFor(protocol, body, raw);
  if (step.status)
    response.writeHead(step.status, { 'content-type': 'application/json' }).end(JSON.stringify(step.body));
  else response.writeHead(200, { 'content-type': 'text/event-stream' }).end(protocol.reply(step, serial, body));
});
await once(server.listen(port, '127.0.0.1'), 'listening');

const child = spawn(argv[0], argv.slice(1));
child.stdin.end(input);
const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
const left = fs
  .readdirSync('/proc')
  .filter((name) => Number(name) > process.pid)
  .map((pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8'))
  .filter(Boolean);
process.stdout.write(JSON.stringify({ code, stdout, stderr, requests, left }), () => process.exit());
