import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, it } from 'vitest';
import { WorkArea } from '../../../src/infra/sandbox/folders.ts';
import { seatbelt } from '../../../src/infra/sandbox/seatbelt.ts';
import { bundleScript } from '../../support/bundle.js';
import { Repo } from '../../support/repo.js';
import { needsSandbox } from '../../support/sandbox.js';

const NOBODY = 65_534;
const USERS = [['this user', undefined], ...(process.getuid() === 0 ? [['a user other than root', NOBODY]] : [])];

let program;
beforeAll(async () => {
  program = await bundleScript('run-sandboxed.js');
});

/** A command that can be told from all others on the machine. */
function sleeper() {
  const command = `sleep 100.${randomInt(1e9)}`;
  const commandLines = () => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return { command, running: () => commandLines().filter((line) => line === command).length };
}

describe.concurrent.each(USERS)('the sandbox, for %s', (_, uid) => {
  needsSandbox(uid && { uid, gid: uid });

  /** Anyone may read it, so only the sandbox can be what hides it. */
  function folderWith(files = {}, executable = []) {
    const repo = new Repo();
    repo.write(files);
    for (const name of executable) fs.chmodSync(repo.path(name), 0o755);
    fs.chmodSync(repo.dir, 0o755);
    if (uid) execFileSync('chown', ['-hR', `${uid}:${uid}`, repo.dir]);
    return repo.dir;
  }
  const start = (command, { hostEnv, stdio = [], ...request } = {}) =>
    spawn(process.execPath, [program, JSON.stringify({ uid, command, folder: folderWith(), ...request })], {
      env: { PATH: process.env.PATH, HOME: folderWith(), TMPDIR: folderWith(), ...hostEnv },
      stdio: ['ignore', 'pipe', 'inherit', ...stdio],
    });
  const run = async (...args) => JSON.parse(await text(start(...args).stdout));

  it('runs in the folder with no privilege, and keeps the status and the order of the output', async () => {
    const folder = folderWith({ in: 'one\n' });
    const command =
      'cat in; echo two >/dev/stderr; grep CapEff /proc/self/status; id -u | grep -cx 0; touch out; exit 7';
    expect(await run(command, { folder })).toEqual({
      exitCode: 7,
      failure: 'exited with status 7',
      output: 'one\ntwo\nCapEff:\t0000000000000000\n0\n',
    });
    expect(fs.readdirSync(folder)).toEqual(['in', 'out']);
    expect(fs.statSync(`${folder}/out`).uid).toBe(uid ?? process.getuid());
  });

  it("shows the user's own script on PATH without its secret", async () => {
    const home = folderWith({ 'bin/deploy': 'API_TOKEN="k3Jq8ZpW1xYv7TbN4mRc9Hs2Ld"\necho deployed\n' });
    const hostEnv = { HOME: home, PATH: `${home}/bin:${process.env.PATH}` };
    const { output } = await run(`sh ${home}/bin/deploy; grep -c k3Jq8 ${home}/bin/deploy`, { hostEnv });
    expect(output).toBe('deployed\n0\n');
  });

  it('hides a key in the environment, the home folder, a host file and an inherited descriptor', async () => {
    const home = folderWith({ '.ssh/id': 'planted' });
    const host = `${folderWith({ file: 'planted' })}/file`;
    const descriptor = fs.openSync(host);
    const command = `env; cat /proc/*/environ ~/.ssh/id ${home}/.ssh/id ${host} link; bash -c 'cat <&40'; echo done`;
    const options = () => ({
      folder: folderWith({ link: { linkTo: host } }),
      hostEnv: { HOME: home, SOME_SETTING: 'planted', PATH: `${home}:${path.dirname(home)}:${process.env.PATH}` },
      stdio: [...Array(37).fill('ignore'), descriptor],
    });
    const { output } = await run(command, options());
    expect(output).toMatch(/done\n$/);
    expect(output).not.toContain('planted');
    expect((await run(`cat ${host}`, { ...options(), noSandbox: true })).output).toBe('planted');
    fs.closeSync(descriptor);
  });

  it('finds toolchains in the home folder, without the logins beside them', async () => {
    const tools = {
      '.nvm/versions/node/v1/bin/a': '#!/bin/sh\ncat "$(dirname "$0")/../lib/name"',
      '.pyenv/shims/b': '#!/bin/sh\ncat "$(dirname "$0")/../versions/3/name"',
      '.cargo/bin/c': '#!/bin/sh\ncat "$RUSTUP_HOME/toolchains/stable/name"',
      '.local/bin/d': '#!/bin/sh\necho local',
    };
    const logins = ['.nvm/versions/node/v1/etc/npmrc', '.cargo/credentials.toml', '.local/share/keyrings/login'];
    const files = {
      '.nvm/versions/node/v1/lib/name': 'nvm ',
      '.pyenv/versions/3/name': 'pyenv ',
      '.rustup/toolchains/stable/name': 'rustup ',
      ...Object.fromEntries(logins.map((name) => [name, 'planted'])),
    };
    const home = folderWith({ ...tools, ...files }, Object.keys(tools));
    const PATH = [...Object.keys(tools).map((name) => path.dirname(`${home}/${name}`)), process.env.PATH].join(':');
    const command = `a; b; c; d; cd ${home}; { cat ${logins.join(' ')}; ls; touch .cargo/bin/x && echo wrote; } 2>/dev/null`;
    expect((await run(command, { hostEnv: { HOME: home, PATH } })).output).toBe('nvm pyenv rustup local\n');
  });

  it.each([
    ['a folder', { '.git/config': 'planted' }, ['.git']],
    ['a file', { '.git': 'planted' }, ['.git']],
    ['missing', {}, []],
  ])('lets nothing read or write .git where it is %s', async (_, files, left) => {
    const folder = folderWith(files);
    const writes = ['echo x > .git', 'mkdir -p .git/hooks', 'mv .git moved', 'rm -r .git', 'touch /x', 'touch /usr/x'];
    const command = `exec 2>/dev/null; cat .git .git/config; ${writes.map((write) => `(${write}) && echo wrote;`).join('')} echo done`;
    expect((await run(command, { folder })).output).toBe('done\n');
    expect(fs.readdirSync(folder)).toEqual(left);
  });

  it('reaches a listener on loopback only where the network is allowed', async ({ onTestFinished }) => {
    const listener = net.createServer((socket) => socket.destroy());
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => listener.close());
    const { port } = listener.address();
    const command = `bash -c 'exec 3<>/dev/tcp/127.0.0.1/${port}'`;
    expect(await run(command)).toMatchObject({ exitCode: 1, output: expect.stringContaining('refused') });
    expect(await run(command, { network: true })).toMatchObject({ exitCode: 0 });
  });

  it.each([
    ['it ends', 'true', {}, undefined],
    ['its time is up', 'trap "" TERM; sleep 100', { minutes: 0.01 }, 'minutes'],
    ['it prints too much', 'yes', { outputMb: 0.01 }, 'outputMb'],
  ])('leaves no daemon when %s', async (_, ending, limits, stoppedBy) => {
    const daemon = sleeper();
    const command = `(setsid sh -c 'touch up; exec ${daemon.command}' &); until [ -e up ]; do sleep 0.01; done; ${ending}`;
    const result = await run(command, { limits });
    expect([result.stoppedBy, result.exitCode, daemon.running()]).toEqual([stoppedBy, stoppedBy ? null : 0, 0]);
    expect(result.output.length).toBeLessThanOrEqual(10_486);
  });

  it('dies with a caller that is killed', async ({ expect }) => {
    const daemon = sleeper();
    const caller = start(`setsid ${daemon.command} & wait`);
    await expect.poll(daemon.running, { timeout: 30_000 }).toBe(1);
    caller.kill('SIGKILL');
    await expect.poll(daemon.running, { timeout: 30_000 }).toBe(0);
  });

  it('refuses one process too much memory, and stops several that take it together', async () => {
    const limits = { memoryMb: 64, minutes: 0.5 };
    const take = (size) => `dd if=/dev/zero bs=${size} count=1`;
    expect((await run(`${take('100M')} of=/dev/null`, { limits })).output).toContain('memory exhausted');
    const { failure } = await run(`for i in 1 2 3; do ${take('40M')} | sleep 100 & done; wait`, { limits });
    expect(failure).toBe('was stopped at its limit of 64 MB of memory (limits.memoryMb)');
  });

  it('refuses processes past the limit, and stops a command that stays there', async () => {
    const child = sleeper();
    const command = `(for i in $(seq 100); do ${child.command} & echo started; done); exec ${child.command}`;
    const { stoppedBy, output } = await run(command, { limits: { processes: 40, minutes: 0.5 } });
    expect([stoppedBy, child.running()]).toEqual(['processes', 0]);
    expect(output.match(/started/g).length).toBeLessThan(40);
  });
});

it('writes a macOS profile that denies all, and then allows the network or only the port of the proxy', () => {
  const area = new WorkArea();
  const [folder, home] = [area.folder('work'), area.folder('home')];
  const profile = (more) => seatbelt({ argv: ['true'], folder, home, area, readable: ['/a"b'], ...more }).argv[2];
  expect(profile()).toMatch(/^\(version 1\)\n\(deny default\).*\(subpath "\/a\\"b"\)/s);
  for (const link of ['/etc', '/var', '/tmp'])
    expect(profile().match(new RegExp(`\\(\\w+ "${link}"\\)`, 'g'))).toEqual([`(literal "${link}")`]);
  const accesses = [{}, { network: true }, { proxy: { port: 5000, loopback: [] } }];
  expect(accesses.map((access) => profile(access).match(/.*network.*/g))).toEqual([
    null,
    ['(allow network*)'],
    ['(allow network-outbound (remote tcp "localhost:5000"))'],
  ]);
  area.remove();
});
