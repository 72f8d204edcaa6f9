import path from 'node:path';
import { sandboxRunner } from '../../src/gates/run-program.ts';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { openRepository } from '../../src/infra/git/repository.ts';
import { openChange } from '../../src/review/evidence/change.ts';
import { listChange } from '../../src/review/evidence/listing.ts';
import { tryProgram } from '../../src/review/proofs/trial.ts';
import { settingsOf, useEnv } from './gates.js';
import { perFile, scratch } from './repo.js';

/** A P1 on the line of `path` that holds `quote`. */
export function findingAt(repo, path, quote, side = 'head') {
  const lines = repo.git('show', `${side === 'head' ? 'feature' : 'main'}:${path}`).split('\n');
  const line = lines.findIndex((text) => text.includes(quote)) + 1;
  const wording = { title: 'The first price is dropped', explanation: 'The total of one price is 0.' };
  return { severity: 'P1', ...wording, path, startLine: line, endLine: line, quote, side };
}

/** Go would otherwise compile its standard library for every program. */
const builds = perFile(scratch);
const cache = { file: (name) => path.join(builds(), name) };

/** Runs a program on `main` and `feature`, in this process and with no model. */
export async function attempt(repo, cited, language, code, config) {
  useEnv(repo.env);
  const repository = await openRepository(repo.dir);
  const objects = new ObjectStore(repository);
  const [base, head] = repo.git('rev-parse', 'main', 'feature').split('\n');
  const change = await openChange(await listChange(objects, { base, mergeBase: base, head }, []));
  const { run } = sandboxRunner({ repository, objects, settings: settingsOf(config) });
  const runner = { run: (job) => run({ ...job, cache }) };
  return tryProgram({ language, code }, cited, change, runner).finally(() => objects.close());
}
