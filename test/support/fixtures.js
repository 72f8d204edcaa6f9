import { createHash, generateKeyPairSync } from 'node:crypto';
import { Repo } from './repo.js';

const mean = (body) =>
  `export function mean(values: number[]): number {\n  const sum = values.reduce((a, b) => a + b, 0);\n  ${body}\n}\n`;

export const SOUND = mean('return sum / values.length;');
export const FAULTY = mean('return sum / (values.length - 1);');
export const CALLER = "import { mean } from './mean';\n\nexport const average = mean([2, 4]);\n";

export const FINDING = {
  severity: 'P1',
  title: 'The mean divides by one too few',
  explanation: 'mean([2, 4]) gives 6 where 3 is right.',
  path: 'src/mean.ts',
  startLine: 3,
  endLine: 3,
  quote: 'values.length - 1',
};

/** One faulty line on `feature`, with more files on either side as given. */
export const faultyRepo = (before = {}, after = {}) =>
  Repo.of({ 'src/mean.ts': SOUND, 'src/report.ts': CALLER, ...before }, { 'src/mean.ts': FAULTY, ...after });

export const numberedLines = (count, line = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('');

/** Made at run time, so that no scanner finds a credential in this repository. */
export const randomLooking = (seed, length) =>
  `${createHash('sha512').update(seed).digest('base64').replace(/\W/g, '')}`.slice(0, length - 2).concat('7q');
export const githubToken = (seed = 'github') => `ghp_${randomLooking(seed, 36)}`;
export const privateKey = (options) =>
  generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey.export({ type: 'pkcs8', format: 'pem', ...options });
