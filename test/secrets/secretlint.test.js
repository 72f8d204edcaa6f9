import fs from 'node:fs';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PROVIDER_SIGN } from '../../src/secrets/mask.ts';
import { findBySecretlint, RULES } from '../../src/secrets/secretlint.ts';
import { randomLooking } from '../support/fixtures.js';

/** Texts for each search in the rules' own source, so that a rule which an update adds is tried too. */
function samples() {
  const source = fs.readFileSync(
    createRequire(import.meta.url).resolve('@secretlint/secretlint-rule-preset-recommend'),
    'utf8',
  );
  const patterns = [...source.matchAll(/pattern = \/(.+)\/g[ui]?;$/gim)].map(([, pattern]) =>
    pattern.replace(/\(\?<?!.*?\)|\\b|\?<\w+>/g, '').replace(/\{(\d+),\d+\}/g, '{$1}'),
  );
  const account = Buffer.from(JSON.stringify({ secretKey: randomLooking('account', 81) })).toString('base64');
  return [
    ...patterns.flatMap((pattern) =>
      fc.sample(fc.stringMatching(new RegExp(`^(?:${pattern})$`)), { seed: 1, numRuns: 10 }),
    ),
    `SecretAccessKey: ${randomLooking('aws', 40)}`,
    `ops_${account}`,
    `SG.${randomLooking('sendgrid', 22)}.${randomLooking('sendgrid', 43)}`,
  ];
}

it('passes over no text in which a rule of secretlint finds a key', async () => {
  const kinds = new Set();
  for (const text of samples()) {
    for (const path of ['package.json', '.npmrc']) {
      const [span] = await findBySecretlint(text, path);
      if (!span) continue;
      kinds.add(span.kind);
      expect(text).toMatch(PROVIDER_SIGN);
    }
  }
  expect(kinds).toEqual(new Set(RULES.map(({ id }) => `${id.replace(/.*-rule-/, '')} credential`)));
});
