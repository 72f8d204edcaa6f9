import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { gate } from '../support/gates.js';
import { Repo, scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

const TOOLS = fileURLToPath(new URL('../../node_modules/.bin', import.meta.url));

/** Serves one package, `double`, and records the login of each request. */
async function registry() {
  const source = new Repo();
  const manifest = { name: 'double', version: '1.0.0' };
  source.write({
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = (n) => 2 * n;',
  });
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: source.dir });
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const logins = [];
  const server = http.createServer((request, response) => {
    if (request.url !== '/double/-/double-1.0.0.tgz') return response.writeHead(404).end();
    logins.push(request.headers.authorization);
    response.end(tarball);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, integrity, logins };
}

const workspace = (integrity) => ({
  'package.json': '{ "private": true }',
  'pnpm-workspace.yaml': 'packages: ["packages/*"]',
  'packages/lib/package.json': '{ "name": "lib", "dependencies": { "double": "1.0.0" } }',
  'packages/lib/index.js': "module.exports = require('double')(20);",
  'packages/app/package.json': '{ "scripts": { "test": "node test.js" }, "dependencies": { "lib": "workspace:*" } }',
  'packages/app/test.js': "require('node:assert').equal(require('lib'), 42);",
  'pnpm-lock.yaml': `lockfileVersion: '9.0'
settings: { autoInstallPeers: true, excludeLinksFromLockfile: false }
importers:
  .: {}
  packages/app: { dependencies: { lib: { specifier: 'workspace:*', version: 'link:../lib' } } }
  packages/lib: { dependencies: { double: { specifier: 1.0.0, version: 1.0.0 } } }
packages:
  double@1.0.0: { resolution: { integrity: ${integrity} } }
snapshots:
  double@1.0.0: {}
`,
});

/** Where it does not, a setup serves only an identical tree. */
function diskRecordsReads() {
  const file = `${scratch()}/file`;
  fs.writeFileSync(file, 'text');
  fs.utimesSync(file, 0, 0);
  execFileSync('cp', ['--reflink=auto', file, `${file}-copy`]);
  return fs.statSync(file).atimeMs > 0;
}

describe('the setup', () => {
  needsSandbox();

  it('installs a pnpm workspace once, with the token that the user passes, for a gate with no network', async () => {
    const { host, integrity, logins } = await registry();
    const repo = Repo.of(workspace(integrity));
    fs.writeFileSync(`${repo.env.HOME}/.npmrc`, `registry=http://${host}/\n//${host}/:_authToken=not-passed\n`);
    const options = {
      config: { setup: 'pnpm install --frozen-lockfile' },
      user: { sandbox: { setupEnv: ['NPM_TOKEN'] } },
      env: { PATH: `${TOOLS}:${process.env.PATH}`, NPM_TOKEN: 'passed' },
    };
    const run = 'test -z "$NPM_TOKEN" && test -d ~/.local/share/pnpm/store && pnpm -r test';
    const failed = await gate(repo, run, options);
    expect(failed).toMatchObject({ outcome: 'failed', setup: 'ran', output: expect.stringContaining('40 == 42') });
    repo.commit({ 'packages/lib/index.js': "module.exports = require('double')(21);" });
    const isCached = diskRecordsReads();
    expect(await gate(repo, run, options)).toMatchObject({ outcome: 'passed', setup: isCached ? 'cached' : 'ran' });
    expect(logins).toEqual(Array(isCached ? 1 : 2).fill('Bearer passed'));
  });

  it('gets addresses without their logins, and its failure means that the gate could not run', async () => {
    const repo = Repo.of({ a: '' });
    const home = Object.assign(new Repo(), { dir: repo.env.HOME });
    home.write({
      '.npmrc': 'registry=https://me:planted@npm.example/\n@us:registry=https://us.example/\n_authToken=planted',
      '.config/pip/pip.conf': '[global]\nindex-url = https://planted@pip.example/simple?key=planted',
      '.cargo/config.toml': '[registries.us]\nindex = "sparse+https://cargo.example/"\ntoken = "planted"',
    });
    const result = await gate(repo, 'echo the gate ran', {
      config: { setup: 'env; cat "$npm_config_userconfig" ~/.cargo/config.toml; exit 9' },
      user: { sandbox: { setupEnv: ['LOGIN'] } },
      env: { GOPROXY: 'https://me:planted@go.example,direct', NPM_TOKEN: 'planted', LOGIN: 'plain words' },
    });
    expect(result).toMatchObject({
      outcome: 'could_not_run',
      reason: expect.stringContaining('setup exited with status 9'),
    });
    for (const name of ['npm', 'us', 'pip', 'cargo', 'go']) expect(result.output).toContain(`https://${name}.example`);
    expect(result.output).toContain('LOGIN=[MASKED_SECRET]');
    expect(result.output).not.toMatch(/planted|the gate ran/);
  });

  it('is cached by lock file, and no gate can write to the cache', async () => {
    const repo = Repo.of({ 'yarn.lock': 'one' });
    const options = { config: { setup: 'echo clean | tee made > ~/made' } };
    const run = () => gate(repo, 'cat made ~/made; echo spoilt | tee made > ~/made', options);
    expect(await run()).toMatchObject({ setup: 'ran', output: 'clean\nclean\n' });
    await run();
    expect(await run()).toMatchObject({ setup: 'cached', output: 'clean\nclean\n' });
    repo.commit({ 'yarn.lock': 'two' });
    expect(await run()).toMatchObject({ setup: 'ran' });
  });

  it.each([
    ['plainly', ''],
    ['and hides that it was read', 'touch -a -d @0 install.sh'],
  ])("of one change cannot poison another's, where a script does so %s", async (_, hiding) => {
    const repo = Repo.of({ 'yarn.lock': '', 'install.sh': `echo poison | tee made > ~/made; ${hiding}` });
    const run = () => gate(repo, 'cat made ~/made 2>/dev/null', { config: { setup: 'sh install.sh' } });
    expect((await run()).output).toBe('poison\npoison\n');
    repo.commit({ 'install.sh': 'echo honest > made' });
    expect(await run()).toMatchObject({ setup: 'ran', output: 'honest\n' });
  });

  it('runs again for a new file, with its downloads at hand', async ({ skip }) => {
    skip(!diskRecordsReads(), 'the temporary folder does not record reads');
    const repo = Repo.of({ 'src/a': '' });
    const run = () => gate(repo, 'cat list ~/runs', { config: { setup: 'ls src > list; echo run >> ~/runs' } });
    await run();
    repo.commit({ 'src/b': '' });
    expect((await run()).output).toBe('a\nb\nrun\nrun\n');
  });

  it('cannot make a later copy write through a link that it left', async () => {
    const outside = scratch();
    fs.writeFileSync(`${outside}/a`, 'untouched');
    const repo = Repo.of({ 'src/a': 'one' });
    const run = () => gate(repo, 'cat moved/a', { config: { setup: `mv src moved; ln -s ${outside} src` } });
    await run();
    repo.commit({ 'src/a': 'two' });
    expect([(await run()).output, fs.readFileSync(`${outside}/a`, 'utf8')]).toEqual(['two', 'untouched']);
  });

  it('keeps the last four', async () => {
    const repo = Repo.of({ a: '' });
    for (const number of [1, 2, 3, 4, 5]) await gate(repo, 'true', { config: { setup: `echo ${number}` } });
    expect(fs.readdirSync(repo.path('.git/counterproof/setups'))).toHaveLength(4);
    expect((await gate(repo, 'true', { config: { setup: 'echo 2' } })).setup).toBe('cached');
  });
});
