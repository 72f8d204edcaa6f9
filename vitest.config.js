import fs from 'node:fs';
import os from 'node:os';
import { defineConfig } from 'vitest/config';

const common = { setupFiles: ['test/support/setup.js'], testTimeout: 60_000 };

const files = fs
  .readdirSync(new URL('test', import.meta.url), { recursive: true })
  .map((name) => `test/${name.replaceAll('\\', '/')}`)
  .filter((file) => /(?<!\.long)\.test\.js$/.test(file));

/**
 * Files share a process, which then loads the source once. One that imports `vi` may replace a module, or a variable
 * that a module reads only once, so it gets a process of its own. The guard's tests are kept apart because they load
 * every grammar, and a large process is slow to start git.
 */
function groupOf(file) {
  const text = fs.readFileSync(new URL(file, import.meta.url), 'utf8');
  if (/^import .*\bvi\b.* from 'vitest';$/m.test(text)) return 'separate';
  return /^test\/(guard|infra\/syntax)\//.test(file) ? 'languages' : 'general';
}

// Starting git takes the longer, the more memory and threads the worker has.
const execArgv = ['--max-semi-space-size=2', '--v8-pool-size=1', '--single-threaded-gc'];

const projects = ['general', 'languages', 'separate'].map((name) => ({
  test: {
    ...common,
    name,
    execArgv,
    isolate: name === 'separate',
    provide: { sharesProcess: name !== 'separate' },
    include: files.filter((file) => groupOf(file) === name),
  },
}));

// Tests that need a server or a toolchain which `.ci/run` installs, or that take long, run by `npm run test:long`.
export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'long' ? { ...common, include: ['test/**/*.long.test.js'] } : { projects }),
    reporters: ['default', './test/support/name-skipped.js'],
    // In the quick suite, one more uses the time that the others spend waiting for the disk or a retry.
    maxWorkers: os.availableParallelism() + (mode === 'long' ? 0 : 1),
  },
}));
