import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    setupFiles: ['test/support/setup.js'],
    reporters: ['default', './test/support/name-skipped.js'],
    testTimeout: 60_000,
    maxWorkers: '100%',
  },
});
