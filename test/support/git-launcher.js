// Has a small shell start git for this worker. Node starts a process by copying its own memory map, which in a worker
// costs three times what git does. The arguments, the environment and git are the same; input and output go through
// files. The long suite, the built command and the files that have a process of their own start git directly.
import childProcess from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough, Writable } from 'node:stream';

const CHUNK_BYTES = 65_536;
const { execFileSync, spawn } = childProcess;

// A caller that blocks reads its exit code from a named pipe. The shell ends when the worker does.
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'git-launcher-'));
execFileSync('mkfifo', ['commands', 'codes'], { cwd: folder });
const shell = spawn('/bin/sh', ['-c', 'trap : INT TERM; /bin/sh <commands 3>codes; rm -rf "$0"', folder], {
  cwd: folder,
  env: {},
  stdio: ['ignore', 'pipe', 'ignore'],
});
const commands = fs.openSync(path.join(folder, 'commands'), 'w');
const codes = fs.openSync(path.join(folder, 'codes'), 'r');
const reports = new EventEmitter().setMaxListeners(0);
createInterface({ input: shell.stdout }).on('line', (line) => reports.emit(...line.split(' ')));

const quoted = (text) => `'${String(text).replaceAll("'", "'\\''")}'`;
let serial = 0;

/** The shell's command for one run of git, and the way to collect its output. */
function prepare(args, { cwd, env }, input = '') {
  const id = serial++;
  const files = ['in', 'out', 'err'].map((name) => path.join(folder, `${id}.${name}`));
  if (input.length > 0) fs.writeFileSync(files[0], input);
  const variables = Object.entries(env).filter(([name, value]) => /^[a-z_]\w*$/i.test(name) && value !== undefined);
  const exports = variables.map(([name, value]) => `export ${name}=${quoted(value)};`).join(' ');
  const streams = `<${input.length > 0 ? `${id}.in` : '/dev/null'} >${id}.out 2>${id}.err 3>&-`;
  return {
    id,
    command: `(cd -P ${quoted(path.resolve(cwd))} || exit; ${exports} exec git ${args.map(quoted).join(' ')}) ${streams}`,
    collect() {
      const output = files.slice(1).map((file) => fs.readFileSync(file));
      for (const file of files.slice(input.length > 0 ? 0 : 1)) fs.unlinkSync(file);
      return output;
    },
  };
}

function runSync(args, options) {
  const { command, collect } = prepare(args, options, options.input);
  fs.writeFileSync(commands, `${command}; echo $? >&3\n`);
  const reply = Buffer.alloc(8);
  const status = Number.parseInt(reply.toString('latin1', 0, fs.readSync(codes, reply)), 10);
  const [stdout, stderr] = collect().map((bytes) => (options.encoding ? bytes.toString(options.encoding) : bytes));
  if (status === 0) return stdout;
  throw Object.assign(new Error(`Command failed: git ${args.join(' ')}\n${stderr}`), { status, stdout, stderr });
}

/** Git starts when its input has ended. */
function run(args, options) {
  const input = [];
  const stdin = new Writable({ write: (chunk, _, done) => input.push(chunk) && done() });
  const outputs = [new PassThrough(), new PassThrough()];
  const closed = Promise.all(outputs.map((stream) => once(stream, 'close')));
  const child = Object.assign(new EventEmitter(), { stdin, stdout: outputs[0], stderr: outputs[1], kill() {} });
  stdin.on('finish', async () => {
    const { id, command, collect } = prepare(args, options, Buffer.concat(input));
    const [started, ended] = [once(reports, `${id}:pid`), once(reports, `${id}:code`)];
    // `jobs` lets the shell forget those that have ended.
    fs.writeFileSync(commands, `{ ${command} & echo ${id}:pid $!; wait $!; echo ${id}:code $?; } & jobs >/dev/null\n`);
    child.kill = () => void started.then(([pid]) => process.kill(Number(pid))).catch(() => {});
    const [code] = await ended;
    child.kill = () => {};
    for (const [index, bytes] of collect().entries()) {
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) outputs[index].write(bytes.subarray(at, at + CHUNK_BYTES));
      outputs[index].end();
    }
    await closed;
    child.emit('close', Number(code), null);
  });
  return child;
}

/** A git that is talked to while it runs is started detached, and so directly. */
function isPlainGit(file, args, { cwd, env, detached, stdio = 'pipe' } = {}) {
  return file === 'git' && env && !detached && stdio === 'pipe' && fs.existsSync(cwd) && !args.join().includes('\0');
}

childProcess.spawn = (...call) => (isPlainGit(...call) ? run(...call.slice(1)) : spawn(...call));
childProcess.execFileSync = (...call) => (isPlainGit(...call) ? runSync(...call.slice(1)) : execFileSync(...call));
syncBuiltinESMExports();
