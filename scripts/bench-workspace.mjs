// Times one program in the sandbox, cold and warm, and measures the setup cache.
// Usage: node scripts/bench-workspace.mjs [REPOSITORY SETUP]
// With no arguments it compares a setup that installs 30,000 files with one that installs none.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { median, timed } from './timing.mjs';

const WARM_RUNS = 9;
const INSTALL = `const fs = require('node:fs');
for (let file = 0; file < Number(process.argv[2]); file++) {
  const folder = 'node_modules/package-' + Math.floor(file / 30);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(folder + '/' + file + '.js', ('// ' + file + '\\n').repeat(400));
}
`;

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'counterproof-bench-'));
process.on('exit', () => execFileSync('rm', ['-rf', root]));
const modules = ['gates/run-program', 'infra/config/settings', 'infra/git/objects', 'infra/git/repository'];
await build({
  stdin: {
    contents: modules.map((name) => `export * from './${name}.ts';`).join(''),
    resolveDir: fileURLToPath(new URL('../src', import.meta.url)),
  },
  banner: { js: "import{createRequire as __from}from'node:module';const require=__from(import.meta.url);" },
  ...{ bundle: true, outfile: `${root}/product.mjs`, format: 'esm', platform: 'node' },
});
const { sandboxRunner, resolveSettings, ObjectStore, openRepository } = await import(`${root}/product.mjs`);

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8' }).trim();
const megabytes = (folder) => Math.round(Number.parseInt(run(root, 'du', '-sk', folder), 10) / 1024);

function commit(folder, name, text) {
  fs.appendFileSync(path.join(folder, name), text);
  run(folder, 'git', 'add', '.');
  run(folder, 'git', '-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', 'commit', '-qm', name);
  return run(folder, 'git', 'rev-parse', 'HEAD');
}

async function open(name, setup, origin) {
  const folder = path.join(root, name);
  run(root, 'git', ...(origin ? ['clone', '-q', path.resolve(origin)] : ['init', '-q']), folder);
  const base = commit(folder, 'bench-install.cjs', INSTALL);
  // A new file makes the setup run again, which is the worst case for the cache's size.
  const head = commit(folder, 'bench-added.txt', 'new\n');
  const repository = await openRepository(folder);
  const objects = new ObjectStore(repository);
  const runner = sandboxRunner({ repository, objects, settings: resolveSettings([{ values: { setup } }]) });
  const time = async (revision) => {
    const job = { revision, files: { 'proof.cjs': '' }, withheld: [], run: 'node proof.cjs' };
    const { ms, result } = await timed(() => runner.run(job));
    if (result.failure) throw new Error(`${result.failure}\n${result.output}`);
    return Math.round(ms);
  };
  const cache = path.join(folder, '.git/counterproof/setups');
  const coldBaseMs = await time(base);
  const installMb = megabytes(path.join(cache, fs.readdirSync(cache)[0], 'work'));
  const coldHeadMs = await time(head);
  const facts = { name, coldBaseMs, coldHeadMs, installMb, cacheMb: megabytes(cache) };
  return { facts, objects, warm: [], time: () => time(head) };
}

const [origin, setup] = process.argv.slice(2);
const cases = [
  await open('none', origin ? 'true' : 'node bench-install.cjs 0', origin),
  await open('installed', setup ?? 'node bench-install.cjs 30000', origin),
];
// In turns, so that other load on the machine falls on both alike.
for (let round = 0; round < WARM_RUNS; round++) for (const one of cases) one.warm.push(await one.time());
for (const { objects } of cases) objects.close();
console.table(cases.map(({ facts, warm }) => ({ ...facts, warmMs: median(warm) })));
