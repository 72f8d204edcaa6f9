import { createRequire } from 'node:module';
import * as published from '@pydantic/genai-prices';
import esbuild from 'esbuild';
import { expect, it } from 'vitest';
import { trimDependencies } from '../scripts/trim-dependencies.mjs';
import { scratch } from './support/repo.js';

it('quotes every model from the bundled price list as from the published one', async () => {
  const outfile = `${scratch()}/prices.cjs`;
  const options = { bundle: true, format: 'cjs', plugins: [trimDependencies] };
  await esbuild.build({ ...options, entryPoints: ['@pydantic/genai-prices'], outfile });
  const bundled = createRequire(import.meta.url)(outfile);

  const usage = { input_tokens: 300_000, cache_read_tokens: 2000, cache_write_tokens: 1000, output_tokens: 500 };
  const timestamp = new Date('2026-06-01T12:00:00Z');
  const providers = await published.waitForUpdate();
  const quotesOf = ({ calcPrice }) =>
    providers.flatMap(({ id: providerId, models }) =>
      models.map(({ id }) => {
        const quote = calcPrice(usage, id, { providerId, timestamp });
        return [quote?.model.id, quote?.model.context_window, quote?.total_price];
      }),
    );
  const quotes = quotesOf(published);
  expect(quotes.filter(([, , price]) => price > 0).length).toBeGreaterThan(500);
  expect(quotesOf(bundled)).toEqual(quotes);
});
