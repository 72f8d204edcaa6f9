import { posix } from 'node:path';
import { foldersAbove } from '../../domain/paths.ts';
import { TIMEOUTS } from '../frameworks/javascript/runner.ts';
import { everyTerm, part } from '../terms/term.ts';
import { numberOf } from '../terms/values.ts';
import type { RevisionReader } from '../versions.ts';
import { descendants, type TestCase } from './model.ts';

const CONFIGS = ['vitest', 'jest', 'vite'].flatMap((runner) =>
  ['ts', 'mts', 'js', 'mjs', 'cjs'].map((ending) => `${runner}.config.${ending}`),
);

/** Where Vitest's or Jest's config sets a timeout, that holds for a test with none of its own. */
export async function applyConfiguredTimeout(file: TestCase, side: RevisionReader): Promise<void> {
  const own = descendants(file)
    .flatMap(({ budgets }) => budgets)
    .filter(({ label, unset }) => label === 'timeout' && unset === TIMEOUTS.jest);
  if (own.length === 0) return;
  const entries = await side.entries();
  const nearest = foldersAbove(file.path)
    .flatMap((folder) => CONFIGS.map((name) => posix.join(folder, name)))
    .find((path) => entries.has(path));
  const config = nearest ? await side.codeAt(nearest) : undefined;
  const [setting, other] = (config ? everyTerm(config.term()) : []).filter(
    ({ kind, text }) => kind === 'pair' && text === 'testTimeout',
  );
  const timeout = setting && !other ? numberOf(part(setting, 1)) : undefined;
  if (timeout) for (const budget of own) budget.unset = timeout;
}
