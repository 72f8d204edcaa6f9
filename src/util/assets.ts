import { createRequire } from 'node:module';

/** Where a shipped file is. The package's `imports` give the same answer from the source and from the bundle. */
export const assetPath = (name: `#${'dist' | 'prompts' | 'workflows'}/${string}`): string =>
  createRequire(import.meta.url).resolve(name);
