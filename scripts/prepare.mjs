// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work in a fresh clone.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined);

const { dependencies, devDependencies } = JSON.parse(read('package.json'));
const isInstalled = ([name, version]) =>
  JSON.parse(read(`node_modules/${name}/package.json`) ?? '{}').version === version;

if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  console.error('Installing dependencies…');
  // An outer `npm install --global` or `npm pack --dry-run` passes its flags down through the environment.
  const local = '--global=false --dry-run=false --prefix=. --include=dev';
  execSync(`npm ci ${local} --ignore-scripts --no-audit --no-fund --loglevel=error`, { stdio: ['ignore', 2, 2] });
}

const hash = createHash('sha256');
const sources = ['src', 'web'].flatMap((folder) =>
  fs.readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
);
for (const file of [
  'package.json',
  'package-lock.json',
  'scripts/build.mjs',
  'scripts/trim-dependencies.mjs',
  ...sources.sort(),
]) {
  if (fs.statSync(file).isFile()) hash.update(`${file}\0${read(file)}\0`);
}
const buildId = hash.digest('hex');

if (read('dist/build-id') !== buildId) {
  const { build } = await import('./build.mjs');
  await build();
  fs.writeFileSync('dist/build-id', buildId);
  const { warmUp } = await import('./warm-up.mjs');
  await warmUp();
}
