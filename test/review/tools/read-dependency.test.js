import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { unpack } from '../../../src/infra/registry/archives.ts';
import { isWellFormed } from '../../../src/infra/registry/package.ts';
import { systemHeaders } from '../../../src/infra/registry/system-headers.ts';
import { readingTools } from '../../../src/review/evidence/tools.ts';
import { releasesIn } from '../../../src/review/tools/locked-releases.ts';
import { changeOf } from '../../support/change.js';
import { githubToken, numberedLines } from '../../support/fixtures.js';
import { archive, redirectTo, serve } from '../../support/registry.js';
import { Repo } from '../../support/repo.js';

const sha256 = (bytes, encoding = 'hex') => createHash('sha256').update(bytes).digest(encoding);
const integrityOf = (bytes) => `sha512-${createHash('sha512').update(bytes).digest('base64')}`;
const npmLock = (packages) => JSON.stringify({ lockfileVersion: 3, packages }, null, 2);
const manifest = (version) => JSON.stringify({ name: 'pad', version });

let registry;
let home;
beforeEach(async () => {
  [registry, home] = [await serve(), new Repo()];
  for (const name of Object.keys(process.env))
    if (/^(npm_|pip_|uv_|go|cargo_|yarn_|bun_|xdg_|virtual_env)/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home.dir);
  vi.stubEnv('NPM_CONFIG_REGISTRY', `${registry.url}/npm`);
  vi.stubEnv('PIP_INDEX_URL', `${registry.url}/simple`);
  vi.stubEnv('GOPROXY', `${registry.url}/go,direct`);
  home.write({
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+${registry.url}/cargo/"\n`,
  });
});
afterEach(() => vi.unstubAllEnvs());

async function readerOf(committed, { changed = { 'a.js': 'x\n' }, untracked = {} } = {}) {
  const repo = Repo.of(committed, changed);
  repo.write(untracked);
  const tool = readingTools(await changeOf(repo)).find(({ name }) => name === 'read_dependency');
  return async (input, maxBytes = 4000) => (await tool.run(tool.schema.parse(input), maxBytes)).text;
}

function publish(version, files = { 'index.js': `pad ${version}\n` }) {
  const tarball = archive(Object.fromEntries(Object.entries(files).map(([name, text]) => [`package/${name}`, text])));
  registry.routes[`/npm/pad/-/pad-${version}.tgz`] = tarball;
  return { version, integrity: integrityOf(tarball) };
}
const asked = () => registry.requests.map(({ url }) => url);
const INDEX = { name: 'pad', path: 'index.js' };

describe('npm', () => {
  it('lists, reads and searches one download, masked and bounded', async () => {
    const pad = publish('1.0.0', {
      'index.js': `const key = '${githubToken()}';\r\nexport const width = 8;\r\n`,
      'lib/long.js': numberedLines(2000),
      '.env': 'width=1\n',
      'out.js': { linkTo: '../../outside' },
    });
    const read = await readerOf({ 'package-lock.json': npmLock({ 'node_modules/pad': pad }) });
    expect(await read({ name: 'pad' })).toMatch(
      /^npm:pad@1.0.0.*matches.*\n.*cannot be cited.*\n.env\nindex.js\nlib\/long.js$/,
    );
    expect(await read(INDEX)).toContain('2| export const width = 8;');
    expect(await read(INDEX)).not.toContain(githubToken());
    expect(await read({ name: 'pad', path: '.env' })).toContain('withheld');
    expect(await read({ name: 'pad/lib', pattern: 'width.*;$|width=' })).toMatch(
      /width=\nindex.js:2\n.*\n 2\| export.*$/,
    );
    expect(await read({ name: 'pad', pattern: 'ghp_|const key' })).toContain('No matches');
    expect(await read({ name: 'pad', pattern: '(' })).toContain('The pattern was refused');
    expect(await read({ name: 'pad', pattern: 'line', offset: 80 })).toMatch(/line\nlib\/long.js:81\|.*offset=160/s);
    const long = await read({ name: 'pad', path: 'lib/long.js' });
    expect(long).toMatch(/go on with startLine=\d+]$/);
    expect(long.length).toBeLessThan(4100);
    expect(asked()).toEqual(['/npm/pad/-/pad-1.0.0.tgz']);
  });

  it("follows the registry's own link, and refuses what the checksum does not match", async () => {
    const pad = publish('1.0.0');
    const files = await serve({ '/a': redirectTo('/b'), '/b': registry.routes['/npm/pad/-/pad-1.0.0.tgz'] });
    registry.routes['/npm/@own%2fpad'] = { versions: { '1.0.0': { dist: { tarball: `${files.url}/a` } } } };
    const packages = { 'node_modules/@own/pad': pad, 'node_modules/pad': { ...pad, integrity: integrityOf('other') } };
    const read = await readerOf({ 'package-lock.json': npmLock(packages) });
    expect(await read({ ...INDEX, name: '@own/pad' })).toContain('1| pad 1.0.0');
    expect(await read(INDEX)).toMatch(/does not match the lock's checksum\.$/);
  });

  it('asks no address that the change names', async () => {
    const other = await serve();
    const read = await readerOf({
      '.npmrc': `registry=${other.url}\n`,
      'package-lock.json': npmLock({
        'node_modules/pad': { ...publish('1.0.0'), resolved: `${other.url}/pad.tgz` },
        'node_modules/bare': { version: '1.0.0', resolved: `${other.url}/bare.tgz` },
        'node_modules/fork': { version: '1.0.0', resolved: `git+${other.url}/fork.git#abc` },
        'node_modules/odd': { version: '1/../../admin', integrity: integrityOf('') },
        'packages/own': { name: 'own', version: '1.0.0' },
      }),
    });
    expect(await read(INDEX)).toContain('1| pad 1.0.0');
    for (const name of ['bare', 'fork', 'odd']) expect(await read({ name })).toContain('address that the change names');
    expect(await read({ name: 'own' })).toContain('part of this project');
    expect(await read({ name: 'pa' })).toContain('Similar names: pad');
    expect([other.connections, asked().length]).toEqual([0, 1]);
  });

  it('prefers the nearest lock and the version that its manifest asks for, and names the others', async () => {
    const read = await readerOf(
      {
        'package-lock.json': npmLock({ 'node_modules/pad': publish('3.0.0') }),
        'web/package.json': '{ "dependencies": { "pad": "^1.0.0" } }',
        'web/package-lock.json': npmLock({
          'node_modules/a/node_modules/pad': publish('2.0.0'),
          'node_modules/pad': publish('1.2.0'),
        }),
      },
      { changed: { 'web/a.js': 'x\n' } },
    );
    expect(await read(INDEX)).toMatch(/Also locked.*pad@2.0.0.*pad@3.0.0.*1\| pad 1.2.0/s);
    expect(await read({ ...INDEX, name: 'npm:pad@3.0.0' })).toContain('1| pad 3.0.0');
    expect(await read({ name: 'pad@9.0.0' })).toContain('does not lock that version');
  });

  it('uses an installed copy only at the locked version, and follows no link out of it', async () => {
    const lock = { 'package-lock.json': npmLock({ 'node_modules/pad': publish('1.0.0') }) };
    const copy = (folder, version) => ({
      [`${folder}/package.json`]: manifest(version),
      [`${folder}/index.js`]: 'local\n',
    });
    const links = { 'node_modules/pad/out.js': { linkTo: '../../a.js' }, 'node_modules/pad/up': { linkTo: '../..' } };
    const read = await readerOf(lock, { untracked: { ...copy('node_modules/pad', '1.0.0'), ...links } });
    expect(await read({ name: 'pad' })).toMatch(/installed.*\n.*\nindex.js\npackage.json$/);
    expect(await read({ name: 'pad', path: '../../a.js' })).toContain('It has no file');
    expect(asked()).toEqual([]);

    home.write(copy('node_modules/pad', '1.0.0'));
    for (const untracked of [
      copy('node_modules/pad', '1.0.1'),
      { node_modules: { linkTo: home.path('node_modules') } },
      { ...copy('notes', '1.0.0'), 'node_modules/pad': { linkTo: '../notes' } },
    ])
      expect(await (await readerOf(lock, { untracked }))(INDEX)).toContain('1| pad 1.0.0');
  });
});

it('reads a Python package from the file whose hash is locked, or from a virtual environment', async () => {
  const [wheel, sdist] = [archive({ 'pad/a.py': 'wheel\n' }, 'zip'), archive({ 'py-pad-1.0/pad/a.py': 'sdist\n' })];
  const files = {
    'py_pad-1.0-py3-none-any.whl': wheel,
    'py-pad-1.0.tar.gz': sdist,
    'py-pad-2.0.tar.gz': Buffer.from(''),
  };
  for (const [name, bytes] of Object.entries(files)) registry.routes[`/files/${name}`] = bytes;
  registry.routes['/simple/py-pad/'] = Object.entries(files)
    .map(([name, bytes]) => `<a href="../../files/${name}#sha256=${sha256(bytes)}">${name}</a>`)
    .join('\n');
  const read = async (text, untracked) =>
    (await readerOf({ 'requirements.txt': text }, { untracked }))({ name: 'py_pad', path: 'pad/a.py' });
  expect(await read('Py.Pad[x]==1.0.0\n')).toMatch(/no checksum.*1\| wheel/s);
  expect(await read(`\ufeffpy-pad==1.0 \\\r\n  --hash=sha256:${sha256(sdist)}\r\n`)).toMatch(/matches.*1\| sdist/s);
  const site = '.venv/lib/python3.12/site-packages';
  const venv = { [`${site}/py_pad-1.0.dist-info/RECORD`]: 'pad/a.py,,\n', [`${site}/pad/a.py`]: 'local\n' };
  expect(await read('py-pad==1.0\n', venv)).toContain('1| local');
});

it('reads the Go module that go.mod selects, unless it is private', async () => {
  const file = 'example.com/Own/pad@v1.1.0/pad.go';
  registry.routes['/go/example.com/!own/pad/@v/v1.1.0.zip'] = archive({ [file]: 'package pad\n' }, 'zip');
  const checksum = sha256(`${sha256('package pad\n')}  ${file}\n`, 'base64');
  const read = async (sum) =>
    (
      await readerOf({
        'go.mod': 'module a\nrequire (\n\texample.com/Own/pad v1.1.0 // indirect\n)\n',
        'go.sum': `example.com/Own/pad v1.0.0 h1:old=\nexample.com/Own/pad v1.1.0 h1:${sum}\nexample.com/Own/pad v1.1.0/go.mod h1:mod=\n`,
      })
    )({ name: 'example.com/Own/pad/inner', path: 'pad.go' });
  expect(await read(checksum)).toContain('1| package pad');
  expect(await read('other=')).toContain('does not match');
  vi.stubEnv('GOPRIVATE', '*.com/Own');
  expect(await read(checksum)).toContain('no registry that may be asked');
  home.write({
    'go/pkg/mod/example.com/!own/pad@v1.1.0/pad.go': 'local\n',
    'go/pkg/mod/cache/download/example.com/!own/pad/@v/v1.1.0.ziphash': `h1:${checksum}`,
  });
  expect(await read(checksum)).toContain('1| local');
  expect(await read('other=')).not.toContain('1| local');
  expect(asked()).toHaveLength(2);
});

it("reads a crate from the registry that replaces crates.io, or from Cargo's cache", async () => {
  const crate = archive({ 'pad-1.0.0/src/lib.rs': 'fn pad() {}\n' });
  registry.routes['/cargo/config.json'] = { dl: `${registry.url}/dl/{prefix}/{crate}-{version}` };
  registry.routes['/dl/3/p/pad-1.0.0'] = crate;
  const source = 'registry+https://github.com/rust-lang/crates.io-index';
  const lock = `[[package]]\nname = "pad"\nversion = "1.0.0"\nsource = "${source}"\nchecksum = "${sha256(crate)}"\n`;
  const read = async () => (await readerOf({ 'Cargo.lock': lock }))({ name: 'pad', path: 'src/lib.rs' });
  expect(await read()).toContain('1| fn pad() {}');
  home.write({
    '.cargo/registry/src/own/pad-1.0.0/src/lib.rs': 'local\n',
    '.cargo/registry/cache/own/pad-1.0.0.crate': crate,
  });
  expect(await read()).toContain('1| local');
});

const HEX = 'a'.repeat(64);
it.each([
  ['pnpm-lock.yaml', 'packages:\n  pad@1.0.0:\n    resolution: {integrity: sha512-AA==}\n', ['sha512-AA==']],
  [
    'yarn.lock',
    '"other@npm:pad@^1":\n  version "1.0.0"\n  resolved "https://registry.yarnpkg.com/pad/-/pad-1.0.0.tgz#0"\n  integrity sha512-AA==\n',
    ['sha512-AA=='],
  ],
  [
    'yarn.lock',
    `__metadata:\n  version: 8\n"pad@npm:^1":\n  version: 1.0.0\n  resolution: "pad@npm:1.0.0"\n  checksum: 10c0/${HEX}\n`,
    [],
  ],
  ['bun.lock', '{ "packages": {\n"pad": ["pad@1.0.0", "", {}, "sha512-AA=="],\n} }', ['sha512-AA==']],
  [
    'package-lock.json',
    npmLock({ 'node_modules/other': { name: 'pad', version: '1.0.0', integrity: 'sha512-AA==' } }),
    ['sha512-AA=='],
  ],
  [
    'uv.lock',
    `[[package]]\nname = "pad"\nversion = "1.0.0"\nwheels = [{ url = "https://example.com/a.whl", hash = "sha256:${HEX}" }]\n`,
    [HEX],
  ],
  [
    'poetry.lock',
    `[[package]]\nname = "pad"\nversion = "1.0.0"\ndescription = ".NET, github: a.git"\nfiles = [{ file = "a.whl", hash = "sha256:${HEX}" }]\n`,
    [HEX],
  ],
  ['Pipfile.lock', JSON.stringify({ default: { pad: { version: '==1.0.0', hashes: [`sha256:${HEX}`] } } }), [HEX]],
  ['go.mod', 'require other v0.1.0\nreplace other => pad 1.0.0\n', []],
])('finds the real name, version and checksum in %s', async (lock, text, checksums) => {
  const source = expect.stringMatching(/listed|implied/);
  expect(await releasesIn(lock, async () => text)).toMatchObject([
    { name: 'pad', version: '1.0.0', checksums, source },
  ]);
});

it('accepts no name or version that changes the shape of an address', () => {
  const piece = fc.constantFrom('a', '1', '1', '.', '..', '/', '@', '%2e', '\\', '?', '#', ':', '-', '\n');
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));
  const property = fc.property(
    fc.constantFrom('npm', 'pypi', 'go', 'cargo'),
    text,
    text,
    (ecosystem, name, version) => {
      fc.pre(isWellFormed({ ecosystem, name, version: '1' }) || isWellFormed({ ecosystem, name: 'a', version }));
      const path = isWellFormed({ ecosystem, name, version: '1' }) ? name : version;
      expect(new URL(`./${path}/x`, 'http://localhost/root/').pathname).toBe(`/root/${path}/x`);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('refuses an archive that is broken, compressed twice, or too large unpacked', async () => {
  const tarball = archive({ 'a/b': 'c' });
  for (const broken of [tarball.subarray(0, 40), gzipSync(tarball), Buffer.from('PK'), gzipSync('text')])
    await expect(unpack(broken)).rejects.toThrow('no sound archive');
  await expect(unpack(Buffer.concat(Array(160).fill(gzipSync(Buffer.alloc(1e6)))))).rejects.toThrow('unpacks to more');
});

it('shows only headers that lie in an include folder', () => {
  home.write({ 'include/ssl/a.h': 'int a;\n', 'include/ssl/out.h': { linkTo: '../../own.h' }, 'own.h': 'x\n' });
  const names = (name) => [...(systemHeaders(name, [home.path('include')])?.files.keys() ?? [])];
  expect([names('ssl/a.h'), names('ssl')]).toEqual([['ssl/a.h'], ['a.h']]);
  expect(['ssl/out.h', '../own.h', 'ssl/../../own.h', home.path('own.h')].flatMap(names)).toEqual([]);
});

it.skipIf(!fs.existsSync('/usr/include/stdio.h'))('searches a system header by its name', async () => {
  expect(await (await readerOf({ 'a.c': '' }))({ name: 'stdio.h', pattern: 'fopen' })).toMatch(/stdio.h:\d+/);
});
