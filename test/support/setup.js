import { afterAll, afterEach } from 'vitest';
import { stopServers } from './model.js';
import { removeScratch } from './repo.js';

afterEach(stopServers);
afterAll(removeScratch, 60_000);
