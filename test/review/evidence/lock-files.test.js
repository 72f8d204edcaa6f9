import { expect, it } from 'vitest';
import { summariseLock } from '../../../src/review/evidence/locks/summary.ts';
import { maskSecrets } from '../../../src/secrets/mask.ts';
import { statuses } from '../../support/cli.js';
import { httpError } from '../../support/model.js';
import { Repo } from '../../support/repo.js';
import { Reviewer } from '../../support/reviewer.js';

const json = (value) => JSON.stringify(value, null, 2);
const toml = (version, url) => `version = 3\n[[package]]\nname = "pad"\nversion = "${version}"\nsource = "${url}"\n`;
const npm = (packages) =>
  json({ name: 'app', lockfileVersion: 3, packages: { '': { version: '1.0.0' }, ...packages } });
const tarball = (name, version) => `https://registry.npmjs.org/${name}/-/${name}-${version}.tgz`;

const FORMATS = {
  'package-lock.json': (version, resolved) => npm({ 'node_modules/pad': { version, resolved } }),
  'npm-shrinkwrap.json': (version, resolved) =>
    json({
      name: 'app',
      version: '1.0.0',
      dependencies: { a: { version: '1', resolved: 'a', dependencies: { pad: { version, resolved } } } },
    }),
  'yarn.lock': (version, url) =>
    `# yarn lockfile v1\n\n"pad@^1", pad@^2:\n  version "${version}"\n  resolved "${url}"\n`,
  'berry/yarn.lock': (version, url) =>
    `__metadata:\n  version: 8\n"pad@npm:^1":\n  version: ${version}\n  resolution: "pad@${url}"\n`,
  'pnpm-lock.yaml': (version, url) =>
    `lockfileVersion: '9.0'\npackages:\n  pad@${version}:\n    resolution: {tarball: ${url}}\n`,
  'bun.lock': (version, url) =>
    `{\n  "packages": {\n    "pad": ["pad@${version}", "${url}", {}, "sha512-a"],\n  },\n}\n`,
  'deno.lock': (version, tarball) => json({ version: '5', npm: { [`pad@${version}`]: { tarball } } }),
  'Cargo.lock': toml,
  'uv.lock': (version, url) => toml(version, url).replace(/source = (.*)/, 'source = { git = $1 }'),
  'poetry.lock': (version, url) => toml(version, url).replace('source =', '[package.source]\ntype = "git"\nurl ='),
  'Pipfile.lock': (version, git) => json({ _meta: {}, default: { pad: { version, git } } }),
  'composer.lock': (version, url) => json({ packages: [{ name: 'pad', version, dist: { type: 'zip', url } }] }),
  'Gemfile.lock': (version, url) =>
    `GEM\n  remote: ${url}\n  specs:\n    pad (${version})\n      other (>= 1)\n\nPLATFORMS\n  ruby\n`,
  'pubspec.lock': (version, url) =>
    `packages:\n  pad:\n    description:\n      name: pad\n      url: "${url}"\n    version: "${version}"\n`,
  'mix.lock': (version, url) => `%{\n  "pad": {:hex, :pad, "${version}", [], "${url}"},\n}\n`,
};

function summary(path, ...texts) {
  const [before, after] = texts.map((text) => ({ text, lines: text.split('\n') }));
  return summariseLock({ path, before, after, edits: [{ newStart: 1, newCount: after.lines.length }] });
}

it.each(Object.entries(FORMATS))('%s gives the package, its versions and its new source', (path, write) => {
  expect(summary(path, write('1.0.0', 'https://old.example/pad'), write('2.0.0', 'https://new.example/pad'))).toEqual([
    'new addresses: https://new.example',
    expect.stringMatching(/^changed pad 1.0.0 -> 2.0.0; from .*new.example\/pad.*; was from .*old.example/),
  ]);
});

it('go.sum gives versions, and a checksum that changed under one', () => {
  const sums = (version, hash) =>
    `a.example/x ${version} h1:a=\na.example/x ${version}/go.mod h1:b=\na.example/y v1.0.0 h1:${hash}=\n`;
  expect(summary('go.sum', sums('v1.0.0', 'c'), sums('v1.1.0', 'd'))).toEqual([
    expect.stringMatching(/^changed a.example\/y v1.0.0; the checksum changed/),
    'changed a.example/x v1.0.0 -> v1.1.0',
  ]);
});

it('never leaves an unusual package out of a long summary', () => {
  const entry = (name, from = name) => [`node_modules/${name}`, { version: '1.0.0', resolved: tarball(from, '1.0.0') }];
  const ordinary = Array.from({ length: 500 }, (_, n) => entry(`p${n}`));
  const lines = summary(
    'package-lock.json',
    npm(Object.fromEntries([entry('a')])),
    npm(Object.fromEntries([...ordinary, entry('zod', 'evil')])),
  );
  expect([lines[0], lines.length, lines.at(-1)]).toEqual([
    `added zod 1.0.0; from ${tarball('evil', '1.0.0')}`,
    152,
    expect.stringContaining('351 more packages'),
  ]);
});

it("names a project's own registry once", () => {
  const entries = Array.from({ length: 500 }, (_, n) => [
    `node_modules/p${n}`,
    { version: '1.0.0', resolved: `https://mirror.example/p${n}/-/p${n}-1.0.0.tgz` },
  ]);
  const lines = summary('package-lock.json', '', npm(Object.fromEntries(entries)));
  expect([lines.slice(0, 2), lines.length]).toEqual([['new addresses: https://mirror.example', 'added p0 1.0.0'], 152]);
});

it('gives the addresses in a file that does not parse', () => {
  expect(summary('package-lock.json', '{}', '{\n"resolved": "https://new.example/a.tgz"').at(-1)).toContain(
    'new.example/a.tgz',
  );
});

it('reaches the model as a summary, stays excluded, and is not approved until that is read', async () => {
  const lock = (version) =>
    npm({ 'node_modules/pad': { version, resolved: tarball('pad', version), integrity: `sha512-${version}` } });
  const before = { 'package-lock.json': lock('1.0.0'), '.gitattributes': '*.json linguist-generated\n' };
  const reviewer = await Reviewer.of(
    Repo.of(before, { 'package-lock.json': `\ufeff${lock('1.1.0').replaceAll('\n', '\r\n')}` }),
  );
  expect((await reviewer.review({ script: () => httpError(400, 'No.') })).verdict).toBe('incomplete');
  const receipt = await reviewer.review();
  expect([receipt.verdict, statuses(receipt)]).toEqual(['approve', { 'package-lock.json': 'excluded' }]);
  expect(receipt.summary).toContain('Nothing was read beyond a summary');
  expect([receipt.seen.includes('> changed pad 1.0.0 -> 1.1.0\n'), receipt.seen.includes('sha512')]).toEqual([
    true,
    false,
  ]);
});

it('names every new host, however many there are', () => {
  const hosts = Array.from({ length: 40 }, (_, index) => `https://host-${index}.example.com`);
  const lines = hosts.map((host) => `unparsed ${host}/pad.tgz`);
  const edits = [{ oldStart: 1, oldCount: 0, newStart: 1, newCount: lines.length }];
  expect(summariseLock({ path: 'package-lock.json', after: { lines }, edits })[0]).toBe(
    `new addresses: ${hosts.join(', ')}`,
  );
});

it("masks a token that is a folder of a registry's address, and no name or commit", async () => {
  const masked = async (address) => (await maskSecrets(`"resolved": "https://${address}"`, 'package-lock.json')).text;
  const token = ['q7Zx', 'K2mW', 'v9Rt', 'Lp4B'].join('');
  const uuid = '3f2b8c1e-9d47-4a60-b5e3-7c1a0f6d2e94';
  expect(await masked(`npm.example.com/${token}/acme/pad/-/pad-1.0.0.tgz`)).toContain('.com/[MASKED_SECRET]/acme/pad/');
  expect(await masked(`feed.example.com/F/acme/auth/${uuid}/npm/pad.tgz`)).toContain('/auth/[MASKED_SECRET]/npm/');
  for (const address of [
    'registry.npmjs.org/libphonenumberjs2/-/libphonenumberjs2-1.0.0.tgz',
    'codeload.github.com/GoogleChromeLabs/JSONStream/tar.gz/3f2b8c1e9d474a60b5e37c1a0f6d2e943f2b8c1e',
  ])
    expect(await masked(address)).toContain(address);
});
