import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { isRunning } from '../src/infra/sandbox/usage.ts';
import { cli } from './support/cli.js';
import { FINDING, faultyRepo } from './support/fixtures.js';
import { fakeModel, general, never, submit } from './support/model.js';
import { scratch } from './support/repo.js';

const LIBRARY = new URL('../dist/index.js', import.meta.url).href;

/** Runs `body` in a program of its own, which has to end by itself and may print only what the body returns. */
async function inProgram({ dir, env }, model, body) {
  const program = `import * as counterproof from '${LIBRARY}';
    const cwd = ${JSON.stringify(dir)};
    const failure = (promise) => promise.then(() => 'no failure', (error) => [error.name, error.message]);
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const options = { cwd: scratch(), env: { ...env, ...model?.env } };
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '-e', program],
    options,
  );
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

it('returns what --json prints, and throws where the command exits 2', async () => {
  const [repo, model] = [faultyRepo(), await fakeModel(general(submit([FINDING])))];
  const got = await inProgram(
    repo,
    model,
    `const [receipt, guarded] = await Promise.all([counterproof.review({ cwd, noProofs: true }), counterproof.guard({ cwd })]);
    await counterproof.mark({ cwd, key: receipt.findings[0].key, outcome: 'accepted-risk' });
    const failures = await Promise.all([{ base: 'nowhere' }, { head: 'HEAD', staged: true }].map((more) => failure(counterproof.review({ cwd, ...more }))));
    return { receipt, guarded, failures, marked: await counterproof.review({ cwd }), plan: await counterproof.review({ cwd, dryRun: true }) };`,
  );
  const printed = async (...args) => JSON.parse((await cli(repo, [...args, '--json'])).stdout);
  expect(got.receipt).toMatchObject({ verdict: 'request_changes', findings: [FINDING] });
  expect(got.receipt).toEqual(await printed('show', got.receipt.id));
  expect(got.guarded).toEqual(await printed('guard'));
  expect([got.marked.verdict, got.plan.dryRun, model.of('proof')]).toEqual(['approve', true, []]);
  expect(got.failures).toEqual([
    ['CannotRun', 'unknown revision "nowhere"'],
    ['CannotRun', '--staged cannot be used with --head'],
  ]);
});

it('stops a review at its signal, and keeps what was finished', async () => {
  const repo = faultyRepo();
  const model = await fakeModel(({ pass }) => (pass === 'general' ? submit([FINDING]) : never()));
  const stopped = await inProgram(
    repo,
    model,
    `const stop = new AbortController();
    const onProgress = ({ type, pass }) => type === 'pass-started' && pass === 'verifier' && stop.abort();
    return failure(counterproof.review({ cwd, signal: stop.signal, onProgress }));`,
  );
  expect(stopped[0]).toBe('AbortError');

  const next = await fakeModel();
  expect((await cli(repo, ['review', '--no-proofs'], next.env)).code).toBe(1);
  expect(next.requests.map(({ pass }) => pass)).toEqual(['verifier']);
});

it("kills a gate at the caller's signal", async () => {
  const repo = faultyRepo();
  const approved = repo.git('rev-parse', 'HEAD');
  repo.commit({ 'notes.md': 'More\n' });
  const file = `${scratch()}/pid`;
  const [stopped, pid] = await inProgram(
    repo,
    undefined,
    `const [stop, fs] = [new AbortController(), await import('node:fs')];
    setInterval(() => fs.existsSync('${file}') && stop.abort(), 20).unref();
    const gate = 'echo $$ > ${file}.new; mv ${file}.new ${file}; exec sleep 600';
    const asked = { cwd, approved: '${approved}', failedCheck: 'unit', gate, noSandbox: true, signal: stop.signal };
    return [await failure(counterproof.recheck(asked)), Number(fs.readFileSync('${file}', 'utf8'))];`,
  );
  expect([stopped[0], isRunning(pid)]).toEqual(['AbortError', false]);
});
