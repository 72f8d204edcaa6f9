// Tries each documented way to get the command, from the committed tree.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { fakeModel, stopServers } from '../test/support/model.js';
import { Repo, removeScratch, scratch } from '../test/support/repo.js';

const project = fileURLToPath(new URL('..', import.meta.url));
const npm = (cwd, ...args) =>
  execFileSync('npm', ['--loglevel=error', '--no-audit', '--no-fund', ...args], { cwd, encoding: 'utf8' });

const brokenImport = () =>
  Repo.of(
    { 'price.py': 'def total():\n    return 1\n', 'cart.py': 'from .price import total\n' },
    { 'price.py': 'def grand_total():\n    return 1\n' },
  );

async function assertReviews(label, command) {
  const repo = brokenImport();
  const model = await fakeModel();
  const env = { ...repo.env, ...model.env };
  const { code, stdout, stderr } = await promisify(execFile)(command, ['review', '--json'], {
    cwd: repo.dir,
    env,
  }).catch((error) => error);
  assert.equal(code, 1, `${label}: ${stderr}`);
  const { findings, passes } = JSON.parse(stdout);
  assert.deepEqual([findings[0].path, passes[0].status], ['cart.py', 'completed']);
  await assertServesPages(command, repo);
  console.log(`ok: ${label}`);
}

async function assertServesPages(command, { dir, env }) {
  const ui = spawn(command, ['ui'], { cwd: dir, env, stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const [printed] = await once(ui.stdout, 'data', { signal: AbortSignal.timeout(60_000) });
    const [address] = /http:[^#]+/.exec(printed);
    const files = [...(await (await fetch(address)).text()).matchAll(/assets\/[\w.]+/g)].flat();
    assert.ok(files.includes('assets/main.js'));
    for (const file of files) assert.equal((await fetch(address + file)).status, 200, file);
  } finally {
    ui.kill();
  }
}

/** In a project of its own, whose only package is ours: the example runs, and its types need nothing else. */
async function assertServesAsLibrary(tarball) {
  const app = scratch();
  fs.cpSync(path.join(project, 'examples/library'), app, { recursive: true });
  npm(app, 'install', '--prefix', app, tarball);
  const tsc = [path.join(project, 'node_modules/typescript/bin/tsc'), '--project', app];
  execFileSync(process.execPath, tsc, { stdio: 'inherit' });

  const [repo, model] = [brokenImport(), await fakeModel()];
  const env = { ...repo.env, ...model.env };
  const { code, stdout } = await promisify(execFile)(process.execPath, ['main.js', repo.dir], { cwd: app, env }).catch(
    (error) => error,
  );
  assert.equal(code, 1);
  assert.match(stdout, /^P1 cart\.py:1 /);
  console.log('ok: the library, from a tarball');
}

function installGlobally(...source) {
  const prefix = scratch();
  npm(prefix, 'install', '--global', '--prefix', prefix, ...source);
  return path.join(prefix, 'bin', 'counterproof');
}

try {
  const clone = scratch();
  execFileSync('git', ['clone', '--quiet', project, clone]);
  const example = npm(clone, 'start');
  assert.match(example, /assertion-loosened .* `members save a tenth`/);
  assert.match(example, /`formatPrice` is imported, but no longer exists/);
  console.log('ok: npm start in a fresh clone');

  const [{ filename }] = JSON.parse(npm(clone, 'pack', '--json'));
  const tarball = path.join(scratch(), filename);
  fs.renameSync(path.join(clone, filename), tarball);
  fs.rmSync(clone, { recursive: true });
  await assertReviews('installed from a tarball', installGlobally(tarball));
  await assertServesAsLibrary(tarball);
  await assertReviews('installed from a git URL', installGlobally('--install-links', `git+file://${project}`));
} finally {
  stopServers();
  removeScratch();
}
