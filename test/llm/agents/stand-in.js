// Plays Claude Code by the plan in $HOME/plan.json, and logs what it was given to $HOME/runs.jsonl.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createInterface } from 'node:readline';

const { HOME } = process.env;
const args = process.argv.slice(2);
const prompt = fs.readFileSync(0, 'utf8');
const pass = /x-counterproof-pass: (.*)/.exec(process.env.ANTHROPIC_CUSTOM_HEADERS ?? '')?.[1] ?? 'implementer';
const plan = JSON.parse(fs.readFileSync(`${HOME}/plan.json`))[pass];
const server = JSON.parse(fs.readFileSync(args[args.indexOf('--mcp-config') + 1])).mcpServers.counterproof;
const run = {
  pass,
  args,
  prompt,
  env: process.env,
  cwd: process.cwd(),
  files: fs.readdirSync('.'),
  pids: [process.pid],
};
run.mode = fs.statSync(server.args[1].replace(/\/[^/]+$/, '')).mode & 0o777;

if (plan.detach) {
  // It has no group, parent, folder, stream or variable in common with us.
  const daemon = 'trap "" TERM; /bin/sleep 60 </dev/null >/dev/null 2>&1 & echo $!';
  run.pids.push(Number(spawnSync('/bin/sh', ['-c', daemon], { detached: true, env: {}, cwd: '/' }).stdout));
}
if (plan.hang) {
  process.on('SIGTERM', () => {});
  run.pids.push(spawn('sleep', ['60']).pid, spawn('sleep', ['60'], { detached: true }).pid);
}
fs.appendFileSync(`${HOME}/runs.jsonl`, `${JSON.stringify(run)}\n`);

if (plan.calls) {
  const relay = spawn(server.command, server.args);
  const lines = createInterface(relay.stdout)[Symbol.asyncIterator]();
  const send = (message) => relay.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const ask = (method, params) => {
    send({ id: 1, method, params });
    return lines.next();
  };
  await ask('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  for (const [name, input] of plan.calls) await ask('tools/call', { name, arguments: input });
}
for (const [name, content] of Object.entries(plan.files ?? {})) fs.writeFileSync(name, content);
while (plan.chatter) await new Promise((resolve) => process.stdout.write('blah '.repeat(200_000), resolve));
if (plan.says) process.stdout.write(plan.says);
if (!plan.hang) {
  const result = plan.result && JSON.stringify({ type: 'result', ...plan.result });
  process.stdout.write(`A line that is no event\n${result ?? ''}`, () => process.exit(plan.code ?? 0));
}
