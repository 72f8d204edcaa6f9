import { defineConfig } from 'vitest/config';

// Tests that need a server or a toolchain which `.ci/run` installs, or that take long, run by `npm run test:long`.
export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'long' ? 'test/**/*.long.test.js' : 'test/**/*.test.js'],
    exclude: mode === 'long' ? [] : ['**/*.long.test.js'],
    setupFiles: ['test/support/setup.js'],
    reporters: ['default', './test/support/name-skipped.js'],
    testTimeout: 60_000,
    maxWorkers: '100%',
  },
}));
