import { afterAll, afterEach, inject, vi } from 'vitest';
import { stopServers } from './model.js';
import { removeScratch } from './repo.js';

if (inject('sharesProcess') && process.platform !== 'win32') await import('./git-launcher.js');

afterEach(stopServers);
afterAll(removeScratch, 60_000);
// The next file may run in this process.
afterAll(() => void vi.useRealTimers().unstubAllEnvs().restoreAllMocks());
