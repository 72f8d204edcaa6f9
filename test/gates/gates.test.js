import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { gatesFor } from '../../src/gates/run-gate.ts';
import { cli } from '../support/cli.js';
import { gate, settingsOf } from '../support/gates.js';
import { Repo, scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

/** A PATH with git and the given scripts on it, and no bubblewrap. */
function pathWith(scripts = {}) {
  const folder = scratch();
  fs.symlinkSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(), `${folder}/git`);
  for (const [name, text] of Object.entries(scripts)) fs.writeFileSync(`${folder}/${name}`, text, { mode: 0o755 });
  return folder;
}

const sandboxCheck = async (repo, env) =>
  JSON.parse((await cli(repo, ['doctor', '--json'], env)).stdout).checks.find(({ name }) => name === 'sandbox');

describe('settings', () => {
  it('choose the gates of a stage by the changed paths', () => {
    const gates = [
      { name: 'all', run: 'true' },
      { name: 'docs', run: 'true', paths: ['docs/', '!*.png'] },
      { name: 'late', run: 'true', stage: 'integration' },
    ];
    const names = (...args) => gatesFor(settingsOf({ gates }), ...args).map(({ name }) => name);
    expect(names(['a.js', 'docs/a.md'], 'handoff')).toEqual(['all', 'docs']);
    expect(names(['a.js', 'docs/a.png'], 'handoff')).toEqual(['all']);
    expect(names(['a.js'], 'integration')).toEqual(['late']);
  });

  it('let no repository pass anything into the sandbox', () => {
    expect(() => settingsOf({ sandbox: { env: ['KEY'] } })).toThrow('only your own config file');
    expect(() => settingsOf({}, { sandbox: { env: ['KEY=1'] } })).toThrow('without its value');
  });
});

describe.runIf(process.platform === 'linux')('with no working sandbox', () => {
  const refusing = { bwrap: '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1' };

  it.each([
    [{}, 'install the bubblewrap package'],
    [refusing, 'No permissions to create new namespace'],
  ])('nothing runs until --no-sandbox: %#', async (scripts, cause) => {
    const [repo, trace] = [Repo.of({ a: '' }), `${scratch()}/ran`];
    const options = { env: { PATH: pathWith(scripts), SOME_SETTING: 'planted' } };
    const run = `echo "$SOME_SETTING" >> ${trace}`;
    for (const config of [{}, { setup: run }]) {
      const { outcome, reason } = await gate(repo, run, { ...options, config });
      expect([outcome, reason]).toEqual(['could_not_run', expect.stringMatching(`${cause}.*--no-sandbox`)]);
    }
    expect((await gate(repo, run, { ...options, noSandbox: true })).outcome).toBe('passed');
    expect(fs.readFileSync(trace, 'utf8')).toBe('\n');
  });

  it('doctor warns, and fails where there are gates', async () => {
    const env = { PATH: pathWith() };
    const gated = Repo.of({ '.counterproof/config.yml': 'gates: [{ name: unit, run: "true" }]' });
    expect(await sandboxCheck(Repo.of({ a: '' }), env)).toMatchObject({ status: 'warning' });
    expect(await sandboxCheck(gated, env)).toMatchObject({
      status: 'failed',
      detail: expect.stringMatching('bubblewrap'),
    });
  });
});

describe('a gate', () => {
  needsSandbox();

  it('has a sandbox that doctor finds working', async () => {
    expect(await sandboxCheck(Repo.of({ a: '' }))).toMatchObject({ status: 'ok' });
  });

  it('passes on 0, fails on another status or a limit, and cannot run with no command', async () => {
    const repo = Repo.of({ a: '' });
    expect(await gate(repo, 'echo fine')).toMatchObject({ outcome: 'passed', exitCode: 0, output: 'fine\n' });
    expect(await gate(repo, 'exit 4')).toMatchObject({ outcome: 'failed', exitCode: 4 });
    expect(await gate(repo, 'yes', { config: { limits: { outputMb: 0.01 } } })).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('limits.outputMb'),
    });
    expect(await gate(repo, ' ')).toMatchObject({ outcome: 'could_not_run' });
  });

  it.for([
    ['python3', 'python3 -c "import json, ssl"'],
    ['go', 'go list -json .'],
    ['cargo', 'cargo metadata --format-version 1'],
  ])("runs this machine's %s", async ([program, run], { skip }) => {
    skip(Boolean(spawnSync(program, ['--help']).error), `${program} is not installed`);
    const repo = Repo.of({
      'go.mod': 'module sample',
      'main.go': 'package main',
      'Cargo.toml': '[package]\nname = "sample"\nversion = "0.1.0"',
      'src/lib.rs': '',
    });
    expect(await gate(repo, run)).toMatchObject({ outcome: 'passed' });
  });

  it('keeps long output whole, and masks it', async () => {
    const key = `AKIA${'Q7'.repeat(8)}`;
    const { output } = await gate(Repo.of({ key }), 'seq 100000; cat key');
    expect(output.split('\n')).toEqual([...Array.from({ length: 1e5 }, (_, n) => `${n + 1}`), '[MASKED_SECRET]']);
  });

  it('sees the commit as git stores it, whatever the attributes and the work tree say', async () => {
    const repo = Repo.of({
      'a b\n-é': '$Id$ $Format:%H$\n',
      big: 'x'.repeat(6e6),
      run: 'echo ran',
      link: { linkTo: 'run' },
    });
    fs.chmodSync(repo.path('run'), 0o755);
    fs.writeFileSync(Buffer.from(repo.path('\xff'), 'latin1'), 'odd\n');
    repo.commit({});
    repo.write({ '.gitattributes': '* export-ignore export-subst ident eol=crlf filter=shout' });
    repo.git('add', '.gitattributes');
    repo.git('commit', '-qm', 'Add attributes');
    repo.git('config', 'filter.shout.smudge', 'tr a-z A-Z');
    repo.write({ run: 'echo edited', untracked: '' });
    const { output } = await gate(
      repo,
      `cat a* "$(printf '\\377')"; wc -c < big; ./link; test -e untracked || echo clean`,
    );
    expect(output).toBe('$Id$ $Format:%H$\nodd\n6000000\nran\nclean\n');
  });

  it("does not take a script from the user's checkout by way of PATH", async () => {
    const repo = Repo.of({ 'bin/check': '' });
    const options = { env: { PATH: `${repo.path('bin')}:${process.env.PATH}` } };
    expect((await gate(repo, `test ! -e ${repo.path('bin/check')}`, options)).outcome).toBe('passed');
  });

  it('takes the overlay from another commit, and never writes it through a link', async () => {
    const outside = scratch();
    const repo = Repo.of({ code: 'old ', 'test/a': 'approved ' });
    const approved = repo.git('rev-parse', 'HEAD');
    fs.rmSync(repo.path('test'), { recursive: true });
    repo.commit({ code: 'new ', test: { linkTo: outside }, 'added.test': '' });
    const overlay = { revision: approved, paths: ['test/a', 'added.test'] };
    expect((await gate(repo, 'cat code test/a; ls', { overlay })).output).toBe('new approved code\ntest\n');
    expect(fs.readdirSync(outside)).toEqual([]);
  });

  it.each(['..', '.GIT', 'link'])('cannot run on a hand-made tree with a folder named %s', async (name) => {
    const [repo, outside] = [Repo.of({ a: '' }), scratch()];
    const git = (input, ...args) =>
      execFileSync('git', args, { cwd: repo.dir, env: repo.env, input }).toString().trim();
    const link = git(outside, 'hash-object', '-w', '--stdin');
    const tree = git(`120000 blob ${link}\tlink\n040000 tree ${repo.git('rev-parse', 'HEAD:')}\t${name}\n`, 'mktree');
    const result = await gate(repo, 'true', { revision: repo.git('commit-tree', '-m', 'Odd', tree) });
    expect(result).toMatchObject({ outcome: 'could_not_run', reason: expect.stringContaining(name) });
    expect(fs.readdirSync(outside)).toEqual([]);
  });
});
