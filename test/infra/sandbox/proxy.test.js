import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findRegistries } from '../../../src/infra/registry/registries.ts';
import { createAuthority } from '../../../src/infra/sandbox/proxy/certificates.ts';
import { Policy } from '../../../src/infra/sandbox/proxy/policy.ts';
import { RegistryProxy } from '../../../src/infra/sandbox/proxy/server.ts';
import { proxyFor } from '../../../src/infra/sandbox/proxy/upstream.ts';
import { settingsOf, useEnv } from '../../support/gates.js';
import { redirectTo, serve } from '../../support/registry.js';
import { Repo } from '../../support/repo.js';

const [ours, theirs] = [await createAuthority(), await createAuthority()];

/** Every name stands for this machine, so nothing is looked up. */
async function proxyWith(rules) {
  const defaults = { registries: [], indexes: [], hosts: [], upstream: {}, certificates: [theirs.certificate] };
  const proxy = new RegistryProxy({ ...defaults, ...rules }, ours, async () => ['127.0.0.1']);
  const { port } = await proxy.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => proxy.close());
  const connect = (path) => once(http.request({ host: '127.0.0.1', port, method: 'CONNECT', path }).end(), 'connect');
  const ask = async (address, { ca = ours.certificate, ...options } = {}) => {
    const url = new URL(address);
    let route = { host: '127.0.0.1', port, path: address, agent: false };
    if (url.protocol === 'https:') {
      const [{ statusCode }, socket] = await connect(`${url.hostname}:${url.port || 443}`);
      if (statusCode !== 200) return `${statusCode} to CONNECT`;
      route = { path: url.pathname, createConnection: () => tls.connect({ socket, host: url.hostname, ca }) };
    }
    const [response] = await once(http.request({ ...route, ...options }).end(), 'response');
    return `${response.statusCode} ${await text(response)}`;
  };
  return { proxy, ask, connect };
}

const npmPage = (tarball, more) => ({ versions: { '1.0.0': { dist: { tarball }, ...more } } });

describe.each(['http', 'https'])('the proxy, over %s', (scheme) => {
  const site = async (routes) => serve(routes, scheme === 'https' ? await theirs.issue('127.0.0.1') : undefined);
  const npmAt = ({ url }) => ({ registries: [url], indexes: [{ kind: 'npm', url: `${url}/` }] });

  it('downloads from a registry, and refuses another port of its host by name', async () => {
    const [registry, other] = [await site({ '/a': 'file' }), await site({ '/a': 'private' })];
    const { ask, proxy } = await proxyWith({ registries: [registry.url] });
    expect([await ask(`${registry.url}/a`), proxy.refusal]).toEqual(['200 file', undefined]);
    expect(await ask(`${other.url}/a`)).toMatch(/^403/);
    expect(proxy.refusal).toMatch(new RegExp(`refused ${other.host}: .*sandbox.setupHosts`));
    expect(other.connections).toBe(0);
  });

  it('sends no upload to a registry, but anything to a host that the user lists', async () => {
    const [registry, listed] = [await site({ '/a': '' }), await site({ '/a': 'stored' })];
    const { ask } = await proxyWith({ registries: [registry.url], hosts: [listed.host] });
    expect(await ask(`${registry.url}/a`, { method: 'PUT' })).toContain(`refused a PUT request to ${registry.host}`);
    expect(registry.requests).toEqual([]);
    expect(await ask(`${listed.url}/a`, { method: 'PUT', ca: theirs.certificate })).toBe('200 stored');
  });

  it("follows a registry's redirect without the login, and opens nothing else on that host", async () => {
    const storage = await site({ '/a?signed': 'file', '/b': 'private' });
    const registry = await site({ '/a': redirectTo(`${storage.url}/a?signed`) });
    const { ask } = await proxyWith({ registries: [registry.url] });
    expect(await ask(`${registry.url}/a`, { headers: { authorization: 'Bearer login' } })).toBe('200 file');
    expect(await ask(`${storage.url}/b`)).toMatch(/^403/);
    const logins = [registry, storage].map(({ requests }) => requests.map(({ headers }) => headers.authorization));
    expect(logins).toEqual([['Bearer login'], [undefined]]);
  });

  it("allows the host of a package's files, and not that of its home page", async () => {
    const [files, other] = [await site({ '/a.tgz': 'file' }), await site()];
    const registry = await site({ '/@us%2fa': npmPage(`${files.url}/a.tgz`, { homepage: other.url }) });
    const { ask } = await proxyWith(npmAt(registry));
    await ask(`${registry.url}/@us%2fa`);
    expect([await ask(`${files.url}/a.tgz`), await ask(other.url)]).toEqual([
      '200 file',
      expect.stringMatching(/^403/),
    ]);
  });

  it('learns no host that the request itself put into the answer', async () => {
    const other = await site();
    const registry = await site({
      [`/go?to=${other.url}`]: redirectTo(other.url),
      '/a': (response, { headers }) =>
        response.end(JSON.stringify(npmPage(`${scheme}://${headers['x-forwarded-host'] ?? headers.host}/a.tgz`))),
    });
    const { ask } = await proxyWith(npmAt(registry));
    const path = `${scheme === 'http' ? registry.url : ''}/go?to=${other.url}`;
    expect(await ask(registry.url, { path })).toBe('302 ');
    await ask(`${registry.url}/a`, { headers: { host: other.host, 'x-forwarded-host': other.host } });
    expect([await ask(other.url), other.connections]).toEqual([expect.stringMatching(/^403/), 0]);
  });
});

describe('the proxy', () => {
  it.each([
    ['npm', '/@us%2fa', '/@us/a/-/a-1.0.0.tgz', npmPage],
    ['python', '/my-lib/', '/My_Lib-1.0-py3-none-any.whl', (link) => `<a href="${link}#sha256=0">file</a>`],
    ['python', '/my-lib/', '/my.lib-1.0.tar.gz', (url) => ({ files: [{ url }] })],
    ['cargo', '/config.json', '/a/1.0.0/download', (link) => ({ dl: `${new URL(link).origin}/{crate}` })],
  ])('asks a %s index at %s about %s, which a lock file names', async (kind, page, file, pageWith) => {
    const files = await serve({ [file]: 'file' });
    const { url } = await serve({ [page]: pageWith(files.url + file) });
    const { ask, proxy } = await proxyWith({ registries: [url], indexes: [{ kind, url: `${url}/` }] });
    expect([await ask(files.url + file), proxy.refusal]).toEqual(['200 file', undefined]);
  });

  it('does not trust a registry that the user does not', async () => {
    const registry = await serve({ '/a': 'file' }, await ours.issue('127.0.0.1'));
    const { ask } = await proxyWith({ registries: [registry.url] });
    expect(await ask(`${registry.url}/a`)).toMatch(/^502 .*certificate/);
  });

  it("goes through the user's own proxy with its login, for what is allowed and no more", async () => {
    const file = 'https://files.test/a/-/a-1.0.0.tgz';
    const sites = {
      'files.test:443': await serve({ '/a/-/a-1.0.0.tgz': 'file' }, await theirs.issue('files.test')),
      'listed.test:443': await serve({ '/': 'listed' }, await theirs.issue('listed.test')),
    };
    const upstream = await serve({ 'http://registry.test/a': npmPage(file) });
    upstream.server.on('connect', (request, near) => {
      upstream.requests.push(request);
      const far = net.connect(sites[request.url].port, '127.0.0.1').on('error', () => {});
      near.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      near.pipe(far).pipe(near);
    });
    const address = `http://me:p%40ss@${upstream.host}`;
    const { ask, proxy } = await proxyWith({
      ...{ registries: ['http://registry.test'], indexes: [{ kind: 'npm', url: 'http://registry.test/' }] },
      ...{ hosts: ['listed.test'], upstream: { HTTPS_PROXY: address, http_proxy: address } },
    });
    expect([await ask(file), proxy.refusal]).toEqual(['200 file', undefined]);
    expect(await ask('https://listed.test/', { ca: theirs.certificate })).toBe('200 listed');
    expect(await ask('https://other.test/')).toMatch(/^403 .*other.test:443/);
    expect(upstream.requests.map(({ url, headers }) => [url, atob(headers['proxy-authorization'].slice(6))])).toEqual(
      ['http://registry.test/a', ...Object.keys(sites)].map((url) => [url, 'me:p@ss']),
    );
  });

  it.each([
    ['', true],
    ['a.test, .example.test', false],
    ['npm.example.test:443', false],
    ['npm.example.test:8443,ample.test,10.0.0.0/8', true],
    ['*', false],
  ])('with NO_PROXY=%s uses the upstream proxy: %s', (NO_PROXY, isUsed) => {
    const chosen = proxyFor(new URL('https://npm.example.test'), { HTTPS_PROXY: 'proxy.test:1', NO_PROXY });
    expect(chosen).toBe(isUsed ? 'http://proxy.test:1' : undefined);
  });
});

describe('the policy', () => {
  it('lets no link lead closer to this machine than its registry is', async () => {
    const zones = [['203.0.113.7'], ['10.1.2.3'], ['203.0.113.7', '::ffff:127.0.0.1']];
    const policy = new Policy({ registries: [], hosts: [] }, async (host) => zones[host.at(-1)]);
    for (const from of zones.keys())
      for (const to of zones.keys()) {
        const file = new URL(`https://files${from}${to}`);
        policy.addFiles(new URL(`https://registry${from}`), [file]);
        expect(await policy.allowsDownload(file)).toBe(to <= from);
      }
  });

  it('allows a host and port only where both match', () => {
    const policy = new Policy({ registries: ['https://a.test/npm/'], hosts: ['B.test:81', '*.c.test'] });
    const hosts = fc.constantFrom(
      'a.test',
      'xa.test',
      'x.a.test',
      'a.test.x',
      'b.test',
      'c.test',
      'xc.test',
      'x.c.test',
    );
    const allowed = ['a.test:443', 'b.test:81', 'x.c.test:80', 'x.c.test:443'];
    const property = fc.asyncProperty(hosts, fc.constantFrom(80, 81, 443, 4430), async (host, port) => {
      expect(await policy.allowsDownload(new URL(`http://${host}:${port}`))).toBe(allowed.includes(`${host}:${port}`));
    });
    return fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("takes more hosts from the user's file alone, and says how to write one", () => {
    const sandbox = (host) => ({ sandbox: { setupHosts: [host] } });
    expect(settingsOf({}, sandbox('[::1]:80')).sandbox.setupHosts).toEqual(['[::1]:80']);
    expect(() => settingsOf(sandbox('a.test'))).toThrow('only your own config file');
    for (const host of ['https://a.test', '*', 'a.test:99999', ''])
      expect(() => settingsOf({}, sandbox(host))).toThrow('give a host such as');
  });
});

describe('the registries', () => {
  function hostsWith(files, variables) {
    const repo = new Repo();
    Object.assign(repo, { dir: repo.env.HOME }).write(files);
    useEnv({ HOME: repo.dir, ...variables });
    return findRegistries(process.env).addresses.map((address) => new URL(address).host);
  }

  it("are the user's own, in place of the public ones", () => {
    const files = {
      '.npmrc': '\ufeffregistry = https://npm.test\r\n@us:registry=http://localhost:4873/\r\n',
      '.bunfig.toml': '[install]\nregistry = { url = "https://bun.test", token = "login" }',
      '.config/pip/pip.conf':
        '[global]\nindex_url=https://pip.test\nextra-index-url =\n  https://a.test\n  https://b.test',
      '.config/uv/uv.toml': '[[index]]\nurl = "https://me:login@uv.test/simple"\ndefault = true',
      '.config/go/env': 'GOPROXY=https://go.test|other.test,direct\nGOSUMDB=sum.test+key',
      '.cargo/config.toml': '[source]\ncrates-io.replace-with = "us"\nus.registry = "sparse+https://cargo.test/"',
    };
    expect(hostsWith(files, { CARGO_REGISTRIES_MY_OWN_INDEX: 'sparse+https://own.test/' }).join(' ')).toBe(
      'npm.test localhost:4873 bun.test pip.test a.test b.test uv.test go.test other.test sum.test cargo.test own.test',
    );
    expect(JSON.stringify(findRegistries(process.env))).not.toContain('login');
  });

  it("leave out what pnpm exported from the checkout's .npmrc", () => {
    const variables = { npm_config_registry: 'https://change.test', npm_config_user_agent: 'pnpm/10.0.0' };
    expect(hostsWith({ '.npmrc': 'registry=https://npm.test' }, variables)[0]).toBe('npm.test');
  });
});
