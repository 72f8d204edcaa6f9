import { once } from 'node:events';
import fs from 'node:fs';
import Database from 'libsql';
import { describe, expect, it } from 'vitest';
import { cli, review, start } from '../../support/cli.js';
import { FINDING, faultyRepo, numberedLines } from '../../support/fixtures.js';
import { fakeModel, general, never, submit } from '../../support/model.js';
import { Repo, scratch } from '../../support/repo.js';

const storeOf = (repo) => new Database(repo.path('.git/counterproof/store.db'));

describe('bad input exits 2 with one line, even with --exit-zero', () => {
  it.each([
    [['review', '--base', 'deadbeefdeadbeef'], 'unknown revision "deadbeefdeadbeef"'],
    [['review', '--head=--output=x'], 'unknown revision "--output=x"'],
    [['review', '--base', 'feature'], 'nothing to review'],
    [['review', '--model', 'openai/gpt-5'], 'set OPENAI_API_KEY'],
    [['review', '--model', 'compatible/x'], 'set COUNTERPROOF_BASE_URL'],
    [['review', '--model', 'gpt-5'], 'PROVIDER/ID'],
    [['review', '--budget-tokens', '1,000'], 'plain number'],
    [['review', '--context-tokens', '10'], '--context-tokens'],
    [['review', '--staged', '--head', 'main'], 'cannot be used with'],
    [['review', '--bse', 'main'], 'Did you mean --base'],
    [['review', '-C', '/nowhere'], '/nowhere is not a folder'],
    [['show', 'abc%'], 'no receipt "abc%"'],
  ])('%j', async (args, message) => {
    const { code, stdout, stderr } = await cli(faultyRepo(), [...args, '--exit-zero']);
    expect([code, stdout, stderr.trim().split('\n')]).toEqual([2, '', [expect.stringContaining(message)]]);
  });

  it('a misspelt setting, also as JSON', async () => {
    const { code, receipt } = await review(faultyRepo({ '.counterproof/config.yml': '\nexlude: []\n' }));
    expect([code, receipt]).toEqual([2, { error: expect.stringMatching(/config.yml:2: .*"exclude"/) }]);
  });

  it('a folder that is no repository, and a new branch with no commit', async () => {
    expect((await cli(new Repo(), ['review'])).stderr).toContain('not a git repository');
    expect((await cli(Repo.of({ 'a.md': 'a\n' }), ['review'])).stderr).toContain('nothing to review');
  });
});

it('--exit-zero turns 1 and 3 into 0', async () => {
  const results = [
    await review(faultyRepo(), undefined, '--exit-zero'),
    await review(faultyRepo(), await fakeModel(general(submit([FINDING]))), '--exit-zero'),
  ];
  expect(results.map(({ code, receipt }) => [code, receipt.verdict])).toEqual([
    [0, 'incomplete'],
    [0, 'request_changes'],
  ]);
});

describe('the store', () => {
  it('shows a receipt as it was printed, and its transcripts on request', async () => {
    const [repo, model] = [faultyRepo(), await fakeModel(general(submit([FINDING])))];
    const { receipt } = await review(repo, model);
    const later = await cli(repo, ['review'], model.env);
    expect(JSON.parse((await cli(repo, ['show', receipt.id.slice(0, 8), '--json'])).stdout)).toEqual(receipt);
    expect(await cli(repo, ['show'])).toEqual({ code: 0, stdout: later.stdout, stderr: '' });
    const { transcripts } = JSON.parse((await cli(repo, ['show', receipt.id, '--transcripts', '--json'])).stdout);
    expect(
      transcripts[0].transcript
        .slice(0, 2)
        .map(({ text }) => text)
        .join('\n'),
    ).toBe(model.requests[0].text);
    expect(transcripts[1].transcript.at(-1).calls[0].tool).toBe('submit_verification');
  });

  it('takes eight first reviews at once', async () => {
    const [repo, model] = [faultyRepo(), await fakeModel()];
    const results = await Promise.all(Array.from({ length: 8 }, () => review(repo, model, '--worktree')));
    expect(results.map(({ code }) => code)).toEqual(Array(8).fill(0));
    expect(storeOf(repo).prepare('select id from receipts').all()).toHaveLength(8);
  });

  it.each([
    ['SIGHUP', 129],
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ])('keeps what was read before %s reached the whole process group', async (signal, code) => {
    const repo = faultyRepo();
    const model = await fakeModel(({ pass }) =>
      pass === 'general' ? submit([FINDING]) : process.kill(-child.pid, signal) && never(),
    );
    const temporary = scratch();
    const child = start(repo, ['review'], { ...model.env, TMPDIR: temporary }, { detached: true });
    expect(await once(child, 'exit')).toEqual([code, null]);
    expect(fs.readdirSync(temporary)).toEqual([]);

    const next = await fakeModel();
    const { receipt } = await review(repo, next, '--no-proofs');
    expect(next.requests.map(({ pass }) => pass)).toEqual(['verifier']);
    expect(receipt).toMatchObject({ verdict: 'request_changes', findings: [{ title: FINDING.title }] });
  });

  it('never counts the unit that Ctrl+C broke off as read', async () => {
    const text = (name) => numberedLines(1500, (n) => `register('${name}', ${n}, 'some text to fill the line');`);
    const repo = Repo.of(
      { '.counterproof/config.yml': 'concurrency: 1\n' },
      { 'a/one.js': text('one'), 'b/two.js': text('two') },
    );
    const rowsIn = (requests) => requests.flatMap((request) => request.text.match(/^\+\d+\| .*/gm) ?? []);
    const model = await fakeModel(() => (model.requests.length < 2 ? submit() : child.kill('SIGINT') && never()));
    const child = start(repo, ['review'], model.env);
    expect(await once(child, 'exit')).toEqual([130, null]);

    const next = await fakeModel();
    expect((await review(repo, next)).code).toBe(0);
    const rows = rowsIn([model.requests[0], ...next.requests]);
    expect([rows.length, new Set(rows).size]).toEqual([3000, 3000]);
  });

  it('stays whole after SIGKILL, with the passes that had ended', async () => {
    const repo = faultyRepo();
    const earlier = await review(repo);
    const model = await fakeModel(({ pass }) =>
      pass === 'general' ? submit([FINDING]) : child.kill('SIGKILL') && never(),
    );
    const child = start(repo, ['review'], { ...model.env, TMPDIR: scratch() });
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);

    expect(storeOf(repo).prepare('pragma integrity_check').all()).toEqual([{ integrity_check: 'ok' }]);
    expect(storeOf(repo).prepare('select log from passes').all()).toHaveLength(1);
    expect((await cli(repo, ['show'])).stdout).toContain(earlier.receipt.id);
    expect((await review(repo, await fakeModel())).code).toBe(1);
  });

  it('opens what the first release stored', async () => {
    const repo = faultyRepo();
    fs.mkdirSync(repo.path('.git/counterproof'));
    storeOf(repo).exec(fs.readFileSync(new URL('../../infra/store/dumps/version-1.sql', import.meta.url), 'utf8'));
    const { code, stdout } = await cli(repo, ['show', '--transcripts']);
    expect(code).toBe(0);
    for (const kept of [FINDING.title, 'Changes requested', '=== Pass 2: verifier']) expect(stdout).toContain(kept);
  });

  it('is left alone when a newer release wrote it, or it is damaged', async () => {
    const repo = faultyRepo();
    await review(repo);
    storeOf(repo).exec('insert into migrations values (999)');
    expect((await cli(repo, ['show'])).stderr).toContain('a newer Counterproof');
    repo.write({ '.git/counterproof/store.db': 'Not a database, but long enough to be taken for one.'.repeat(20) });
    expect(await review(repo)).toMatchObject({ code: 2, stderr: expect.stringContaining('store.db') });
    expect(fs.readFileSync(repo.path('.git/counterproof/store.db'), 'utf8')).toMatch(/^Not a database/);
  });
});
