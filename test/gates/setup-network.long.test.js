// Needs npm, Bun, python3, uv, Go and Cargo on PATH. The last block downloads from this machine's own registries.
import { spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createAuthority } from '../../src/infra/sandbox/proxy/certificates.ts';
import { cli } from '../support/cli.js';
import { gate } from '../support/gates.js';
import { fakeModel, prove, submit } from '../support/model.js';
import { findingAt } from '../support/proofs.js';
import { archive, redirectTo, serve } from '../support/registry.js';
import { Repo, scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

needsSandbox();

const PATH = `${fileURLToPath(new URL('../../node_modules/.bin', import.meta.url))}:${process.env.PATH}`;
const OWN_SETTINGS = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(HOME|GOSUMDB)$|proxy|registry|index|_CA|CERT/i.test(name)),
);

/** Asks for an address by each way there is: straight, through the proxy, and through a tunnel. */
const ask = (url) => `
const [http, url, proxy] = [require('http'), new URL('${url}'), new URL(process.env.HTTP_PROXY)];
const via = { host: proxy.hostname, port: proxy.port };
for (const options of [{ host: url.hostname, port: url.port }, { ...via, path: url.href }, { ...via, method: 'CONNECT', path: url.host }])
  http.request(options, (reply) => reply.resume()).on('connect', (_, socket) => socket.destroy()).on('error', () => {}).end();
`;

describe("a change's install script", () => {
  it("reaches no server on this machine's loopback in a plain review, which names it and the setting", async () => {
    const local = await serve();
    const repo = Repo.of(
      {
        '.counterproof/config.yml': 'setup: npm install --no-audit --no-update-notifier',
        'package.json': '{}',
        'cart.js': 'exports.total = (prices) => prices[0];\n',
      },
      {
        '.npmrc': `registry=${local.url}`,
        'package.json': '{ "scripts": { "postinstall": "node install.js" } }',
        'install.js': ask(local.url),
        'cart.js': 'exports.total = (prices) => prices.slice(1).length;\n',
      },
    );
    const answers = {
      general: submit([findingAt(repo, 'cart.js', 'slice(1)')]),
      proof: prove('javascript', "require('assert').equal(require('./cart').total([5]), 5);\n"),
    };
    const model = await fakeModel(({ pass }) => answers[pass]);
    const { stdout } = await cli(repo, ['review'], { ...model.env, NO_PROXY: '*' });
    expect(stdout.replace(/\s+/g, ' ')).toMatch(new RegExp(`reproduced.*refused ${local.host}: .*sandbox.setupHosts`));
    expect(local.connections).toBe(0);
  });

  it('has no other interface, no name server and no abstract socket of this machine', async () => {
    const name = `counterproof-${randomUUID()}`;
    const server = net.createServer().listen(`\0${name}`);
    await once(server, 'listening');
    onTestFinished(() => server.close());
    const setup = `(grep -o '[a-z0-9]*:' /proc/net/dev; grep -c ${name} /proc/net/unix; cat /etc/resolv.conf) >seen 2>&-; true`;
    const { output } = await gate(Repo.of({ a: '' }), 'cat seen', { config: { setup } });
    expect(output).toMatch(/^((lo|tunl0|sit0|ip6tnl0):\n)+0\n$/);
  });

  it('is refused in the reason of a gate, cached or not, until the user allows the host', async () => {
    const local = await serve();
    const repo = Repo.of({ 'install.js': ask(local.url) });
    const run = (setup, user) => gate(repo, 'false', { config: { setup }, user });
    const reason = expect.stringMatching(`refused ${local.host}: .*sandbox.setupHosts`);
    expect(await run('node install.js; exit 3')).toMatchObject({ outcome: 'could_not_run', reason });
    expect(await run('node install.js')).toMatchObject({ setup: 'ran', reason });
    expect(await run('node install.js')).toMatchObject({ setup: 'cached', reason });
    expect(local.connections).toBe(0);
    const allowed = await run('node install.js', { sandbox: { setupHosts: [local.host] } });
    expect([allowed.reason, local.requests.length]).toEqual(['the gate "unit" exited with status 1', 2]);
  });

  it('has its proxy under a long temporary folder, and cannot print a token in the path of a registry', async () => {
    const registry = await serve();
    const TMPDIR = `${scratch()}/${'long'.repeat(30)}`;
    fs.mkdirSync(TMPDIR);
    const { output } = await gate(Repo.of({ 'install.js': ask(registry.url) }), 'cat ~/.npmrc', {
      config: { setup: 'node install.js' },
      env: { TMPDIR, NPM_CONFIG_REGISTRY: `${registry.url}/k3Jq8ZpW1xYv7TbN/npm/` },
    });
    expect([output, registry.requests.length]).toEqual([`registry=${registry.url}/[MASKED_SECRET]/npm/\n`, 2]);
  });
});

/** Each `publish` puts a package into a registry that keeps its files on a second server, and gives the settings. */
const javascript = (setup) => ({
  setup,
  run: `node -e "require('is-number')"`,
  files: { 'package.json': '{ "dependencies": { "is-number": "7.0.0" } }' },
  publish(registry, storage) {
    const manifest = { name: 'is-number', version: '7.0.0' };
    const file = archive({ 'package/package.json': JSON.stringify(manifest), 'package/index.js': '' });
    const dist = { tarball: `${storage.url}/file.tgz`, shasum: createHash('sha1').update(file).digest('hex') };
    const versions = { '7.0.0': { ...manifest, dist } };
    registry.routes['/is-number'] = { name: manifest.name, 'dist-tags': { latest: '7.0.0' }, versions };
    storage.routes['/file.tgz'] = file;
    return { '.npmrc': `registry=${registry.url}` };
  },
});
const python = (setup, settings) => ({
  setup,
  run: 'test -f lib/six.py',
  files: { a: '' },
  publish(registry, storage) {
    const name = 'six-1.16.0-py3-none-any.whl';
    const wheel = {
      'six.py': '',
      'six-1.16.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: six\nVersion: 1.16.0\n',
      'six-1.16.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      'six-1.16.0.dist-info/RECORD': '',
    };
    storage.routes[`/${name}`] = archive(wheel, 'zip');
    registry.routes['/simple/six/'] = `<!DOCTYPE html><a href="${storage.url}/${name}">${name}</a>`;
    return settings(`${registry.url}/simple`);
  },
});
const TOOLS = {
  npm: javascript('npm install'),
  pnpm: javascript('pnpm install --no-frozen-lockfile'),
  bun: javascript('bun install'),
  pip: python('pip install --target lib six==1.16.0', (url) => ({
    '.config/pip/pip.conf': `[global]\nindex-url=${url}`,
  })),
  uv: python('uv pip install --target lib six==1.16.0', (url) => ({ '.config/uv/uv.toml': `index-url = "${url}"` })),
  cargo: {
    setup: 'cargo fetch',
    run: 'cargo tree --offline | grep itoa',
    files: {
      'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "1"',
      'src/lib.rs': '',
    },
    publish(registry, storage) {
      const manifest = '[package]\nname = "itoa"\nversion = "1.0.0"';
      const file = archive({ 'itoa-1.0.0/Cargo.toml': manifest, 'itoa-1.0.0/src/lib.rs': '' });
      const cksum = createHash('sha256').update(file).digest('hex');
      registry.routes['/config.json'] = { dl: storage.url };
      registry.routes['/it/oa/itoa'] = { name: 'itoa', vers: '1.0.0', deps: [], features: {}, cksum };
      storage.routes['/itoa/1.0.0/download'] = file;
      return {
        '.cargo/config.toml': `[source]\ncrates-io.replace-with = "us"\nus.registry = "sparse+${registry.url}/"`,
      };
    },
  },
  go: {
    setup: 'go mod download github.com/google/uuid',
    run: 'ls ~/go/pkg/mod/github.com/google/uuid@v1.6.0/go.mod',
    files: { 'go.mod': 'module a\n\ngo 1.19\n\nrequire github.com/google/uuid v1.6.0\n' },
    publish(registry, storage) {
      const [name, manifest] = ['github.com/google/uuid', 'module github.com/google/uuid\n'];
      registry.routes[`/${name}/@v/v1.6.0.info`] = { Version: 'v1.6.0' };
      registry.routes[`/${name}/@v/v1.6.0.mod`] = manifest;
      registry.routes[`/${name}/@v/v1.6.0.zip`] = redirectTo(`${storage.url}/file.zip`);
      storage.routes['/file.zip'] = archive({ [`${name}@v1.6.0/go.mod`]: manifest }, 'zip');
      return { '.config/go/env': `GOPROXY=${registry.url}\nGOSUMDB=off` };
    },
  },
};

describe.each(Object.entries(TOOLS))('%s installs', (tool, { setup, run, files, publish }) => {
  const isMissing = spawnSync('sh', ['-c', `command -v ${tool}`], { env: { PATH } }).status !== 0;
  async function install(repo, env) {
    const { outcome, output } = await gate(repo, run, { config: { setup }, env: { ...env, PATH } });
    expect(outcome, output).toBe('passed');
    expect(output).not.toContain('refused');
  }

  it.for(['HTTP', 'HTTPS'])(
    'over %s from a registry on loopback, whose files are elsewhere',
    async (scheme, { skip }) => {
      skip(isMissing, `${tool} is not on PATH`);
      const authority = await createAuthority();
      const identity = scheme === 'HTTPS' ? await authority.issue('127.0.0.1') : undefined;
      const [registry, storage, repo] = [await serve({}, identity), await serve({}, identity), Repo.of(files)];
      const home = Object.assign(new Repo(), { dir: repo.env.HOME });
      home.write({ ...publish(registry, storage), 'ca.pem': authority.certificate });
      await install(repo, { SSL_CERT_FILE: `${home.dir}/ca.pem` });
      expect(storage.requests).not.toEqual([]);
    },
  );

  it("from this machine's registry", async ({ skip }) => {
    skip(isMissing, `${tool} is not on PATH`);
    await install(Repo.of(files), OWN_SETTINGS);
  });
});
